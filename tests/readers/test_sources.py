import gzip
import random

import pytest
from support.archives import as_bytes, tar_of, zip_of
from support.papers import document, write

import sotakit
from sotakit import SotakitError, UnreadablePaper
from sotakit.readers import PaperInput, discover, limits, read_paper

SOURCE = {
    "a_figure.tex": r"\documentclass{standalone}\begin{document}Figure.\end{document}",
    "paper.tex": document("\\input{parts/one} \\include{parts/two.tex} \\input parts/three\n% \\input{old}"),
    "parts/one.tex": r"First \input{parts/deep}",
    "parts/deep.tex": "and deep.",
    "parts/two.tex": "Second.".encode("utf-16"),
    "parts/three.tex": "Third.",
    "old.tex": "Unused.",
}
TEXT = "First and deep. Second. Third.\n\n"


def test_a_folder_is_one_paper(tmp_path):
    paper = sotakit.read(write(tmp_path / "2401.00001", SOURCE))
    assert (paper.id, paper.text, paper.warnings) == ("2401.00001", TEXT, [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.1v2.tar.gz", tar_of({f"./{name}": text for name, text in SOURCE.items()})),
        ("p.1v2.gz", tar_of(SOURCE)),
        ("p.1v2", tar_of(SOURCE)),
        ("p.1v2.tar", tar_of(SOURCE, "w")),
        ("p.1v2.zip", zip_of({f"top/{name}": text for name, text in SOURCE.items()} | {"__MACOSX/._paper.tex": "\0"})),
        ("p.1v2.tex.gz", gzip.compress(document(TEXT).encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_archives(read_text, name, content):
    paper = read_text(content, name)
    assert (paper.id, paper.text) == ("p.1v2", TEXT)


def test_includes_never_leave_the_folder(tmp_path):
    write(tmp_path, {"outside.tex": "private"})
    body = rf"Text \input{{../outside}} \input{{{tmp_path.as_posix()}/outside}} \input{{link}} \input{{main}}"
    folder = write(tmp_path / "paper", {"main.tex": document(body)})
    (folder / "link.tex").symlink_to(tmp_path / "outside.tex")
    for given in (PaperInput("as a folder", folder), PaperInput("as a file", folder / "main.tex")):
        paper = read_paper(given)
        assert paper.text == "Text\n\n"
        assert len(paper.warnings) == 4


def test_includes_do_not_follow_a_linked_folder_out_of_the_source(tmp_path):
    write(tmp_path / "outside", {"part.tex": "private"})
    folder = write(tmp_path / "paper", {"main.tex": document(r"Text \input{link/part}")})
    (folder / "link").symlink_to(tmp_path / "outside")
    assert read_paper(PaperInput("p", folder)).text == "Text\n\n"


def test_the_paper_is_preferred_to_its_supplement(tmp_path):
    files = {"main.tex": document(r"Paper \input{x}"), "x.tex": "text.", "supp.tex": document("More words than it.")}
    paper = sotakit.read(write(tmp_path, files))
    assert paper.text == "Paper text.\n\n"
    assert "supp.tex" in paper.warnings[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.tex", b"", "empty"),
        ("p.tex", b" \n", "empty"),
        ("p.tex", random.Random(0).randbytes(5000), "binary"),
        ("p.tex", b"\0" * 5000, "binary"),
        ("p.tex", document("Some text and more.")[:-25], "cut off"),
        ("p.tex", document("% only a comment"), "no readable text"),
        ("p.tex", "Not found", "plain text"),
        ("p.tex", "<!DOCTYPE html><html>Rate limited</html>", "an error page"),
        ("p.tex", document("{" * 5000 + "deep" + "}" * 5000), "nest more than"),
        ("p.tex", document("\\begin{center}" * 5000), "nest more than"),
        ("p.tex", document("\\begin{tabular}{l}" + "1 & " * 3000 + "\\end{tabular}"), "2,000 columns"),
        ("p.xml", "<TEI>" + "<div>" * 300 + "</div>" * 300 + "</TEI>", "not well-formed"),
        ("p.pdf", b"%PDF-1.5 data", "PDF is cut off"),
        ("p.tar.gz", tar_of({"a.tex": random.Random(0).randbytes(9000)})[:4000], "cut off or damaged"),
        ("p.tar.gz", tar_of(SOURCE)[:-6], "cut off or damaged"),
        ("p.zip", zip_of(SOURCE)[:300], "cut off or damaged"),
        ("p.zip", zip_of({"../a.tex": document("Text.")}), "leads out"),
        ("p.zip", zip_of({"figure.png": "x"}), "no LaTeX or TEI"),
        ("p.gz", gzip.compress(zip_of(SOURCE)), "archive inside an archive"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_input_names_the_file_and_the_cause(read_text, name, content, cause):
    with pytest.raises(UnreadablePaper, match=f"{name}: .*{cause}"):
        read_text(content, name)


@pytest.mark.parametrize(
    "pack", [as_bytes, gzip.compress, lambda t: zip_of({"a.tex": t}), lambda t: tar_of({"a.tex": t})]
)
def test_oversized_text_is_refused_however_it_is_packed(read_text, pack):
    with pytest.raises(UnreadablePaper, match=r"too large.*20 MB"):
        read_text(pack(b"\\section{a}" + b" " * limits.TEXT_BYTES))


def test_including_one_file_again_and_again_is_bounded(tmp_path):
    files = {f"f{n}.tex": f"\\input{{f{n + 1}}}" * 10 for n in range(12)} | {"main.tex": document(r"\input{f0}")}
    with pytest.raises(UnreadablePaper, match="too large"):
        sotakit.read(write(tmp_path, files | {"f12.tex": "text"}) / "main.tex")


WHOLE, TEI = document("Text."), "<TEI><text><p>Text.</p></text></TEI>"


@pytest.mark.parametrize(
    ("files", "ids"),
    [
        (
            {"a.tex": WHOLE, "b.TEI.XML": TEI, "c.tar.gz": "", "manifest.tsv": "", "README.md": "", ".x.tex": ""},
            "a b c",
        ),
        ({"1v1/x.tex": WHOLE, "1v1/annotations.json": "", "2/y.xml": TEI, "labels.json": "{}"}, "1v1 2"),
        ({"1/annotations.txt": "", "2/y.tex": WHOLE}, "1 2"),
        ({"a.tex": WHOLE, "a.pdf": "", "damaged.tex": r"\section{No preamble}"}, "a damaged"),
        ({"main.tex": document(r"\includegraphics{figs/f}"), "figs/f.pdf": "", "main.pdf": ""}, "in"),
        ({"a.tex": document(r"\input{part}"), "part.tex": "Text.", "b.tex": WHOLE}, "a b"),
        ({"a.tex": document(r"\input{part}"), "part.tex": "Text.", "other/b.tex": WHOLE}, "a other"),
        ({"2023/a.tex": WHOLE, "2023/b.tex": WHOLE, "2024/c.xml": TEI, "2024/d.xml": TEI}, "a b c d"),
        ({"p/top/main.tex": WHOLE, "run/run.json": "{}", "run/papers/x.json.gz": ""}, "p"),
        ({"paper.tex": WHOLE, "annotations.json": "unanswerable"}, "in"),
    ],
)
def test_which_papers_a_folder_holds(tmp_path, files, ids):
    assert [paper.id for paper in discover([write(tmp_path / "in", files)])] == ids.split()


def test_two_papers_with_one_id_are_an_error_that_names_both(tmp_path):
    with pytest.raises(SotakitError, match=r"a\.tei\.xml and .*a\.tex both have the id 'a'"):
        discover([write(tmp_path, {"a.tex": WHOLE, "a.tei.xml": TEI})])


def test_one_paper_given_twice_is_one_paper(tmp_path):
    assert len(discover([write(tmp_path, {"a.tex": WHOLE}), tmp_path / "a.tex"])) == 1
