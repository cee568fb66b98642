import json

import pytest
from support.converted import article, docling_cell, pointers
from support.papers import cell, rows

from sotakit import UnreadablePaper

TABLE = """<table-wrap id="T2"><label>Table 2</label><caption><title>Scores.</title><p>On news.</p></caption>
<alternatives><graphic/><table><thead><tr><th>Model</th><th colspan="2">F1</th></tr></thead><tbody>
<tr><td>Base<sup><xref ref-type="bibr" rid="R1">1</xref></sup></td><td>&minus;0.5</td>
<td>80.1<xref ref-type="table-fn" rid="F1">2</xref></td></tr>
<tr><td>Ours</td><td><bold>91.2</bold></td><td><inline-formula><tex-math>\\documentclass{minimal}
\\begin{document}$$90.1 \\pm 0.2$$\\end{document}</tex-math></inline-formula></td></tr></tbody></table></alternatives>
<table-wrap-foot><p>Mean of three runs.</p></table-wrap-foot></table-wrap>"""


def test_jats(read_text):
    text = '<p>See <xref ref-type="table" rid="T2">Table 2</xref>.</p>'
    body = f"<body><sec><label>1.</label><title>Results</title><sec><title>News</title>{text}{TABLE}</sec></sec></body>"
    paper = read_text(article(body), "paper.xml")
    assert (paper.title, paper.abstract, paper.authors) == ("Small Taggers", "We tag.", ["Ada Quill"])
    assert (paper.date, paper.link) == ("2025-03-06", "https://doi.org/10.5555/tag.12")
    assert [(section.title, section.level) for section in paper.sections] == [("Results", 1), ("News", 2)]
    [table] = paper.tables
    assert (table.number, table.caption) == ("2", "Scores. On news.")
    assert rows(table) == [["Model", "F1"], ["Base [1]", "−0.5", "80.1^2"], ["Ours", "91.2", "90.1±0.2"]]
    assert cell(table, "91.2").bold and cell(table, "Base [1]").citations == ["R1"]
    assert paper.spans[0].target in table.labels and "Mean of three runs." in paper.text
    assert [(entry.key, entry.text, entry.year) for entry in paper.references] == [("R1", "Renner B Spans 2021", 2021)]


def test_a_jats_table_that_is_an_image_is_named(read_text):
    body = "<body><table-wrap><label>Table 4</label><caption><p>Scores.</p></caption><graphic/>"
    body += "<table-wrap-foot><p>A note.</p></table-wrap-foot></table-wrap></body>"
    assert read_text(article(body), "paper.nxml").warnings[0].startswith("table 4 could not be read")


def test_jats_entities_are_never_expanded(read_text, tmp_path):
    (other := tmp_path / "other.txt").write_text("private words")
    doctype = f'<!DOCTYPE article [<!ENTITY own SYSTEM "{other.as_uri()}">]>'
    assert "Before after." in read_text(article("<body><p>Before &own; after.</p></body>", doctype), "paper.xml").text


DOCLING = {
    "schema_name": "DoclingDocument",
    "body": {"children": pointers("texts/0", "texts/1", "texts/2", "texts/3", "groups/0", "tables/0", "pictures/0")},
    "groups": [{"children": pointers("texts/4", "groups/0")}],
    "texts": [
        {"label": "page_header", "content_layer": "furniture", "text": "arXiv:2501.01234v1  [cs.CL]  6 Mar 2025"},
        {"label": "section_header", "text": "Small Taggers"},
        {"label": "text", "text": "Ada Quill, Bo Renner"},
        {"label": "text", "text": "Abstract. We tag."},
        {"label": "list_item", "text": "Table 3 has the scores."},
        {"label": "caption", "text": "Table 3: Scores."},
        {"label": "text", "text": "An axis label"},
    ],
    "pictures": [{"label": "picture", "children": pointers("texts/6")}],
    "tables": [
        {
            "label": "table",
            "captions": pointers("texts/5"),
            "data": {
                "table_cells": [
                    docling_cell(*place)
                    for place in [("Ours", 1, 0), ("91 . 2", 1, 1), ("90.1", 1, 2), ("Model", 0, 0), ("F1", 0, 1, 2)]
                ]
            },
        }
    ],
}


def test_docling(read_text):
    paper = read_text(json.dumps(DOCLING), "paper.json")
    assert (paper.title, paper.abstract, paper.authors) == ("Small Taggers", "We tag.", ["Ada Quill", "Bo Renner"])
    assert (paper.date, paper.link) == ("2025-03-06", "https://arxiv.org/abs/2501.01234v1")
    [table] = paper.tables
    assert (table.number, table.caption, rows(table)) == ("3", "Scores.", [["Model", "F1"], ["Ours", "91.2", "90.1"]])
    assert cell(table, "F1").colspan == 2 and cell(table, "F1").header
    assert paper.spans[0].target in table.labels and "axis" not in paper.text


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("p.xml", article(""), "only the article's abstract"),
        ("p.xml", article("<body/>")[:-30], "cut off"),
        ("p.xml", article("<body>" + "<sec>" * 300 + "</sec>" * 300 + "</body>"), "nested over 150"),
        ("p.json", json.dumps(DOCLING)[:-30], "cut off or damaged"),
        ("p.json", json.dumps(DOCLING | {"texts": [{"text": []}]}), "texts.0.text"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input(read_text, name, text, cause):
    with pytest.raises(UnreadablePaper, match=cause):
        read_text(text, name)
