"""Writes small papers, and looks into what a reader made of them."""


def document(body, preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def rows(table):
    numbers = sorted({cell.row for cell in table.cells})
    return [[cell.text for cell in table.cells if cell.row == row] for row in numbers]


def cell(table, text):
    return next(found for found in table.cells if found.text == text)


def assert_offsets_hold(paper):
    for table in paper.tables:
        assert paper.text[table.start :].startswith(table.caption)
        for found in table.cells:
            assert paper.text[found.start : found.end] == found.text
    for span in paper.spans:
        assert paper.text[span.start : span.end] == span.text
    for section in paper.sections:
        assert paper.text[section.start : section.end].startswith(section.title)


def generated_papers(folder, count):
    """Paper n reports an F1 of n.25."""
    text = r"\section{Results} Our model reaches an F1 of %d.25 on the Toy dataset."
    return write(folder, {f"p{n:03}.tex": document(text % n) for n in range(count)})


def labelled_papers(folder, count):
    """Generated papers, each in a folder with its gold."""
    for number, paper in enumerate(sorted(generated_papers(folder, count).iterdir())):
        gold = f"Named Entity Recognition (NER)#Toy#F1#{number}.25"
        write(folder / paper.stem, {"paper.tex": paper.read_text(), "annotations.txt": gold})
        paper.unlink()
    return folder
