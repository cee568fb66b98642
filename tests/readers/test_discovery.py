import json

import pytest
from support.archives import zip_of
from support.papers import document, write

import sotakit
from sotakit import SotakitError, UnreadablePaper
from sotakit.readers import discover

WHOLE, LEAD = document("Text."), document(r"Text. \bibliography{refs}")
MARKDOWN = "# On Toys\n\nOur results follow.\n\n| Model | F1 |\n|---|---|\n| Ours | 91.25 |\n"
CARD = "---\nlicense: mit\n---\n" + MARKDOWN
NOTE = "# Monday\n\nAsk about the deadline.\n"
PAGE = "<!DOCTYPE html><html><body><h1>On Toys</h1><p>Text.</p></body></html>"
DOCLING = json.dumps({"schema_name": "DoclingDocument", "version": "1.0.0"})
SORTED_DOCLING = json.dumps({"body": {"children": [{"$ref": "#/texts/0"}] * 500}, "schema_name": "DoclingDocument"})
MINERU = {"p.md": MARKDOWN, "p_origin.pdf": "", "p_layout.pdf": "", "p_content_list.json": "[]", "images/1.jpg": ""}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


@pytest.mark.parametrize(
    ("files", "papers", "unread"),
    [
        ({"a.htm": PAGE, "b.mmd": MARKDOWN, "c.nxml": "", "d.json": SORTED_DOCLING, "e.json": "{}"}, "a b c d", ""),
        ({"a.md": MARKDOWN, "a.html": PAGE, "a.json": DOCLING}, "a=a.json", "a.html a.md"),
        ({"a.pdf": "", "a.jats.xml": ""}, "a=a.pdf", "a.jats.xml"),
        ({"a.tex": WHOLE, "b.html": PAGE, "c.docx": "", "d.txt": "Text.", "e.png": ""}, "a b", "c.docx d.txt"),
        ({"a.html": PAGE, "a_files/frame.html": PAGE, "a_files/figure.pdf": ""}, "a", ""),
        (under("p/auto", MINERU), "p=p.md", ""),
        (under("auto", MINERU), "p=p.md", ""),
        (MINERU, "p=p.md", ""),
        (under("p", {"full.md": MARKDOWN, "0a1b_origin.pdf": "", "layout.json": "{}"}), "p=full.md", ""),
        ({"README.md": CARD, "config.json": "{}", "USE_POLICY.md": NOTE}, "in=README.md", "USE_POLICY.md"),
        ({"README.md": NOTE}, "in=README.md", ""),
        ({"org/x/README.md": CARD, "y/README.md": MARKDOWN, "figures/README.md": NOTE}, "x y", ""),
        ({"README.md": MARKDOWN, "a.md": MARKDOWN}, "a", ""),
        # Pages and Markdown leave the sources and PDFs of a folder as they are.
        ({"a.tex": WHOLE, "README.md": MARKDOWN, "code/README.md": MARKDOWN}, "a", ""),
        ({"a.tex": WHOLE, "monday.md": NOTE, "CHANGELOG.md": MARKDOWN}, "a", "CHANGELOG.md monday.md"),
        ({"a.pdf": "", "a.md": MARKDOWN, "pages/a.html": PAGE, "pages/b.html": PAGE}, "a=a.pdf b", "a.md a.html"),
        ({"p/paper.pdf": "", "p/converted.md": MARKDOWN}, "p=paper.pdf", "converted.md"),
        ({"p/top/main.tex": WHOLE, "p/monday.md": NOTE}, "p=main.tex", "monday.md"),
        ({"main.tex": LEAD, "refs.bib": "", "results.md": MARKDOWN}, "in", "results.md"),
        ({"notes.tex": LEAD, "refs.bib": "", "notes.pdf": "", "a.pdf": "", "b.pdf": ""}, "in", "a.pdf b.pdf"),
        ({"p/a.tex": document(r"\fig{f}"), "p/f.pdf": "", "p/other.pdf": ""}, "p", "other.pdf"),
        ({"1/x.md": MARKDOWN, "1/annotations.txt": "", "2/y.html": PAGE}, "1=x.md 2=y.html", ""),
    ],
)
def test_the_papers_of_a_folder_and_the_files_left_unread(tmp_path, caplog, files, papers, unread):
    found = discover([write(tmp_path / "in", files)])
    assert len(found) == len(papers.split())
    for paper, expected in zip(found, papers.split(), strict=True):
        assert expected in (paper.id, f"{paper.id}={paper.path.name}")
    if unread:
        assert f"{len(unread.split())} file(s) were not read" in caplog.text
        assert all(name in caplog.text for name in unread.split())
    else:
        assert not caplog.text


@pytest.mark.parametrize(
    ("files", "ids"),
    [
        ({"a/main.tex": WHOLE, "b/main.tex": WHOLE, "b/main.pdf": ""}, "a b"),
        ({"a/main.tex": WHOLE, "b/main.tex": WHOLE, "c/draft.tex": WHOLE, "d.tex": WHOLE}, "a b c d"),
        ({"a/paper.pdf": "", "b/paper.md": MARKDOWN, "org/x/README.md": CARD}, "a b x"),
        ({"a/src/main.tex": WHOLE, "b/src/main.tex": WHOLE, "c/1/p.tex": WHOLE, "c/1/annotations.txt": ""}, "a b 1"),
        ({"a/main.tex": WHOLE, "b/main.tex": WHOLE, "many/c.pdf": "", "many/d.pdf": ""}, "a b c d"),
    ],
)
def test_folders_whose_papers_share_a_name_have_the_ids_that_they_have_under_their_parent(tmp_path, files, ids):
    parent = write(tmp_path, files)
    assert [paper.id for paper in discover(sorted(parent.iterdir()))] == ids.split()
    assert {paper.id for paper in discover([parent])} == set(ids.split())


def test_folders_whose_papers_differ_in_name_keep_their_files_ids(tmp_path):
    write(tmp_path, {"a/main.tex": WHOLE, "b/draft.tex": WHOLE})
    assert [paper.id for paper in discover([tmp_path / "a", tmp_path / "b"])] == ["main", "draft"]


def test_a_paper_that_is_named_after_its_folder_is_still_read_once(tmp_path):
    write(tmp_path, {"a/main.tex": WHOLE, "b/main.tex": WHOLE})
    assert [paper.id for paper in discover(tmp_path / name for name in ("a", "b", "a/main.tex"))] == ["a", "b"]


def test_folders_of_one_name_are_still_an_error(tmp_path):
    write(tmp_path, {"x/a/main.tex": WHOLE, "y/a/main.tex": WHOLE})
    with pytest.raises(SotakitError, match="both have the id 'a'"):
        discover([tmp_path / "x/a", tmp_path / "y/a"])


def test_a_card_given_by_name_has_its_folders_name(tmp_path):
    cards = ["toy-7b/README.md", "models--org--toy/snapshots/0a1b/README.md"]
    write(tmp_path, dict.fromkeys(cards, CARD))
    assert [paper.id for paper in discover([tmp_path / card for card in cards])] == ["toy-7b", "org--toy"]


def test_a_report_saved_among_the_papers_is_no_paper(example_run, tmp_path):
    sotakit.report(example_run, write(tmp_path, {"a.tex": WHOLE}) / "report.html")
    assert [paper.id for paper in discover([tmp_path])] == ["a"]


def test_reading_a_folder_takes_its_only_source(tmp_path, caplog):
    assert sotakit.read(write(tmp_path, {"a.tex": WHOLE, "b.md": MARKDOWN})).id == "a"
    assert "b.md" in caplog.text


def test_a_folder_without_papers_names_what_it_has(tmp_path):
    with pytest.raises(SotakitError, match=r"no papers found.*thesis\.docx"):
        discover([write(tmp_path, {"thesis.docx": ""})])


def test_a_converters_output_in_an_archive(read_text):
    paper = read_text(zip_of(under("p/auto", MINERU) | {"README.md": NOTE}), "p.zip")
    assert "91.25" in paper.text and not paper.warnings


@pytest.mark.parametrize(
    ("own", "other", "title"),
    [
        ("main.tex", "conf_2024.tex", "Formatting Instructions For Conf 2024"),
        ("draft.tex", "main.tex", "Conference Paper Title"),
    ],
)
def test_a_leftover_template_is_not_the_paper(read_text, own, other, title):
    template = document("Use ten points. " * 50, rf"\title{{{title}}}")
    paper = read_text(zip_of({own: document("Our own text."), other: template}), "p.zip")
    assert paper.text == "Our own text.\n\n" and other in paper.warnings[0]


def test_a_stub_called_main_is_not_the_paper(read_text):
    paper = read_text(zip_of({"main.tex": WHOLE, "conf_2024.tex": document("Our own text. " * 50)}), "p.zip")
    assert "Our own text" in paper.text


@pytest.mark.parametrize("name", ["p.pdf", "p.tar.gz"])
def test_a_web_page_in_place_of_a_download(read_text, name):
    with pytest.raises(UnreadablePaper, match=r"it is a web page.*download failed"):
        read_text(PAGE, name)
