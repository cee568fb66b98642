"""Cells as web pages and converters spell them, and rows that a converter merged."""

import json

import pytest
from support.converted import article, docling_cell, pointers
from support.papers import rows, write
from support.publishing import ner_paper, run_of
from support.running import command

import sotakit
from sotakit.paper.numbers import cell_values, find_numbers, spread_of
from sotakit.readers import discover


def html_table(grid):
    body = "".join("<tr>" + "".join(f"<td>{text}</td>" for text in row) + "</tr>" for row in grid)
    return f"<table>{body}</table>"


def page(grid):
    return f"<html><body>{html_table(grid)}</body></html>", "p.html"


def pipes(grid):
    lines = ["| " + " | ".join(row) + " |" for row in (grid[0], ["---"] * len(grid[0]), *grid[1:])]
    return "# Toys\n\n" + "\n".join(lines) + "\n", "p.md"


def docling(grid):
    cells = [docling_cell(text, row, col) for row, texts in enumerate(grid) for col, text in enumerate(texts)]
    tables = [{"data": {"table_cells": cells}}]
    document = {"schema_name": "DoclingDocument", "body": {"children": pointers("tables/0")}, "tables": tables}
    return json.dumps(document), "p.json"


def jats(grid):
    return article(f"<body><table-wrap>{html_table(grid)}</table-wrap></body>"), "p.nxml"


@pytest.fixture
def values(read_text):
    def read(form, source):
        table = read_text(*form([["Model", "F1"], ["Ours", source]])).tables[0]
        return [number.value for number in cell_values(table.cells[-1].text)]

    return read


@pytest.mark.parametrize("form", [page, pipes, docling, jats])
@pytest.mark.parametrize(
    ("source", "value"),
    [
        *((source, 64.1) for source in ("６４．１", "𝟔𝟒.𝟏", "64\u2060.1", "64. 1", "6̶3̶.̶0̶ 64.1", r"64.1 \pm 0.2")),
        *((source, 64.1) for source in ("$^{2}$64.1", r"$\mathbf{64.1}_{\pm 0.3}$")),
        (r"\(61\,407\)", 61407),
        (r"4.1$\times$10$^{-3}$", 0.0041),
        ("—7.5", -7.5),
    ],
)
def test_a_number_is_read_as_it_is_shown(values, form, source, value):
    assert values(form, source) == [value]


@pytest.mark.parametrize("form", [page, pipes])
@pytest.mark.parametrize(
    "source",
    [
        '<span style="color: rgba(0, 0, 0, 0)">1</span>64.1',
        '<span style="color:#00000000">1</span>64.1',
        '<span style="opacity:0.0">1</span>64.1',
        '<span class="invisible">1</span>64.1',
        '<span style="vertical-align:super">1</span>64.1',
        '<a href="#note">1</a>64.1',
        '64.1<span style="font-size:8px">3</span>',
        '<span style="font-size:9pt">64</span><span style="font-size:9pt">.1</span>',
        "64<wbr>.1",
    ],
)
def test_styled_digits_beside_a_score_do_not_join_it(values, form, source):
    assert values(form, source) == [64.1]


def test_numbers_on_two_lines_are_not_one(values, latex):
    assert values(page, "61<br>407") == values(pipes, "61<br>407") == values(jats, "61<break/>407") == [61, 407]
    table = latex(r"Text. \begin{tabular}{lc}Model & F1\\Ours & \makecell{61\\407}\end{tabular}").tables[0]
    assert [number.value for number in cell_values(table.cells[-1].text)] == [61, 407]


def test_a_footnote_in_a_cell_does_not_hide_its_score(values):
    assert values(jats, "64.1<fn><p>Mean of 3 runs.</p></fn>") == [64.1]


@pytest.mark.parametrize(
    ("text", "roles", "spread"),
    [
        ("-0.37 (0.35)", ["value", "spread"], "0.35"),
        ("64.12 [+ 1.25%]", ["value", "change"], None),
        ("64.1 [62.0, 66.3]", ["value", "bound", "bound"], None),
        ("0.64 (0.61–0.66)", ["value", "bound", "bound"], None),
        ("64.1 (70.2, 81.3)", ["value", "value", "value"], None),
        ("64.1 (63.8)", ["value", "value"], None),
    ],
)
def test_what_stands_in_brackets_after_a_score(text, roles, spread):
    numbers = find_numbers(text, cell=True)
    assert [number.role for number in numbers] == roles
    assert spread_of(text, numbers[0], cell=True) == spread


def test_a_dash_in_a_sentence_is_no_minus():
    assert [number.value for number in find_numbers("Our best score —64.1— is new.")] == [64.1]


@pytest.mark.parametrize("sizes", [["330B", "660B", "1320B"], ["8.39B", "20.97B", "29.36B"]])
def test_sizes_name_columns(read_text, sizes):
    table = read_text(*pipes([["Dataset", *sizes], ["ToyQA", "25.8", "36.3", "51.5"]])).tables[0]
    assert {cell.row for cell in table.cells if cell.header} == {0}


@pytest.mark.parametrize("form", [pipes, docling])
def test_merged_rows_are_parted(read_text, form):
    grid = [["Model", "P", "R"], ["Ash [1] Birch [2]", "61.2 63.4", "58.1 59.9"], ["Ours", "70.1", "68.2"]]
    assert rows(read_text(*form(grid)).tables[0])[1:] == [
        ["Ash [1]", "61.2", "58.1"],
        ["Birch [2]", "63.4", "59.9"],
        ["Ours", "70.1", "68.2"],
    ]


def test_a_label_that_cannot_be_parted_spans_its_rows(read_text):
    grid = [["Steps", "P", "R"], ["2 steps", "70.1", "68.2"], ["4 steps", "61.2 63.4", "58.1 59.9"]]
    cells = read_text(*pipes(grid)).tables[0].cells
    assert [(cell.text, cell.row, cell.rowspan) for cell in cells if cell.col == 0][-1] == ("4 steps", 2, 2)


@pytest.mark.parametrize(
    "body",
    [
        [["Big Ash", "61.2 63.4", "58.1 59.9"], ["Ours", "70.1 72.3", "68.2 69.0"]],
        [["Big Ash", "61.2 0.4", "58.1 0.9"], ["Ours", "70.1", "68.2"]],
    ],
)
def test_two_metrics_or_a_spread_in_a_cell_are_no_two_rows(read_text, body):
    assert rows(read_text(*pipes([["Model", "Dev", "Test"], *body])).tables[0])[1:] == body


@pytest.mark.parametrize(
    ("header", "parted"),
    [("AshNet [3] BiRCH ElmSR", ["AshNet [3]", "BiRCH", "ElmSR"]), ("Toy Question Answering", None)],
)
def test_merged_headers_are_parted(read_text, header, parted):
    head = f'<table><tr><td>Metric</td><td colspan="3">{header}</td></tr>'
    text = "# Toys\n\n" + html_table([["PSNR", "24.9", "25.3", "25.1"]]).replace("<table>", head)
    assert rows(read_text(text, "p.md").tables[0])[0][1:] == (parted or [header])


def test_a_card_without_a_title_is_named_by_its_first_sentence(read_text):
    card = "## Model Information\n\nThe Alder 2.1 collection of models is small.\n"
    assert read_text(card, "p.md").title == "Alder 2.1"


def test_a_journals_banner_is_no_title(read_text):
    paper = read_text("# Research Article\n\n# Small Taggers\n\nAda Quill, Bo Reed\n\nAbstract: We tag.\n", "p.md")
    assert (paper.title, paper.authors) == ("Small Taggers", ["Ada Quill", "Bo Reed"])


def test_what_sotakit_wrote_among_the_papers_is_no_paper(tmp_path):
    run = run_of(tmp_path / "work", {"a": ner_paper("Net", "93.1")})
    folder = write(tmp_path / "papers", {"p.md": "## Results\n\n| Model | F1 |\n| --- | --: |\n| Ours | 91.2 |\n"})
    assert "93.1" in sotakit.export(run, folder / "boards.md").read_text()
    assert command("table", run.path, "--dataset", "CoNLL 2003", "--out", folder / "survey.md").returncode == 0
    assert [paper.id for paper in discover([folder])] == ["p"]
