"""A number in a PDF's table is the one that a reader of the page sees."""

import pytest
from support.papers import cell, rows
from support.pdf_maker import LEFT, PLAIN_RESULTS, RESULTS, bitmap_paper, note

import sotakit
from sotakit.paper.numbers import cell_values

X, Y = LEFT + 110, 237  # of the score under test


@pytest.fixture
def pdf():
    made = note()
    grid = [["Model", "Score"], ["Theirs", "7.5"], ["Ours", ""]]
    made.text(LEFT, made.table(LEFT, 200, grid, (125,)), "Table 1: Results.")
    return made


def values(pdf, folder):
    (table,) = pdf.read(folder).tables
    assert [len(row) for row in rows(table)] == [2, 2, 2]
    return [number.value for number in cell_values(table.cells[-1].text)]


RAISED, LOWERED, THIN, SPACE = -3.3, 1.5, 1.5, 2.3


@pytest.mark.parametrize(
    ("pieces", "value"),
    [
        (["1.2 × 10", ("-3", RAISED)], 1.2e-3),
        (["4 · 10", ("–4", RAISED)], 4e-4),
        (["2.5×10", ("4", RAISED)], 2.5e4),
        ([("1", RAISED), "93.2"], 93.2),
        ([("a", RAISED), "93.2"], 93.2),
        (["93.2", ("1,2", RAISED)], 93.2),
        (["93.3", (".2", LOWERED)], 93.3),
        ([".086", (".002", LOWERED)], 0.086),
        (["40.49", ("-6.06", LOWERED)], 40.49),
        (["40.49", SPACE, ("0.3", 0)], 40.49),
        (["50", THIN, "254"], 50254),
        (["1", THIN, "050", THIN, "254.5"], 1050254.5),
        (["–", SPACE, "89.2"], -89.2),
    ],
)
def test_scripts_thin_spaces_and_signs(pdf, tmp_path, pieces, value):
    x = X
    for piece in pieces:
        if isinstance(piece, float):
            x += piece
        else:
            x = pdf.text(x, Y, piece, size=9) if isinstance(piece, str) else pdf.text(x, Y + piece[1], piece[0], size=6)
    assert values(pdf, tmp_path) == [pytest.approx(value)]


@pytest.mark.parametrize("how", ["white", "as its row", "transparent", "unpainted"])
def test_a_digit_that_cannot_be_seen_is_not_read(pdf, tmp_path, how):
    if how == "as its row":
        pdf.shade(X - 10, Y - 9, X + 40, Y + 2, 0.9)
    pdf.canvas.saveState()
    if how == "transparent":
        pdf.canvas.setFillAlpha(0)
    elif how == "unpainted":
        pdf.canvas.addLiteral("3 Tr")
    else:
        pdf.canvas.setFillGray(1 if how == "white" else 0.9)
    x = pdf.text(X, Y, "1", size=9)
    pdf.canvas.restoreState()
    pdf.text(x, Y, "93.2", size=9)
    assert values(pdf, tmp_path) == [93.2]


def test_white_digits_in_a_dark_cell_are_read(pdf, tmp_path):
    pdf.shade(X - 10, Y - 9, X + 40, Y + 2, 0.2)
    pdf.canvas.setFillGray(1)
    pdf.text(X, Y, "93.2", size=9)
    (table,) = pdf.read(tmp_path).tables
    assert [c.text for c in table.cells if c.shaded] == ["93.2"]


def test_a_struck_out_number_is_dropped_and_an_underlined_one_is_marked(pdf, tmp_path):
    end = pdf.text(X - 12, Y, "93.0", size=9)
    pdf.rule(X - 12, end, Y - 2.4)
    pdf.rule(end + 3, pdf.text(end + 3, Y, "93.8", size=9), Y + 1.3)
    (table,) = pdf.read(tmp_path).tables
    assert rows(table)[-1] == ["Ours", "93.8"]
    assert [c.text for c in table.cells if c.marked] == ["93.8"]


@pytest.mark.parametrize(("angle", "size", "grey"), [(45, 60, 0.8), (30, 40, 0), (45, 10, 0.8), (0, 50, 0.85)])
def test_a_watermark_is_no_part_of_the_paper(tmp_path, angle, size, grey):
    pdf = note()
    pdf.turned(LEFT + 20, 245, "DRAFT", angle, size, grey)
    pdf.text(LEFT, pdf.table(LEFT, 200, RESULTS, (125, 168, 206)), "Table 1: Results.")
    found = pdf.read(tmp_path)
    assert rows(found.tables[0]) == PLAIN_RESULTS and "DRAFT" not in found.text


def test_bitmap_fonts_give_their_points_signs_and_ligatures(tmp_path):
    lines = [
        (100, (60, "TA classi\x0cer that runs at a ratio of 3:1 on all the data")),
        (200, (60, "TTable 1: Scores.")),
        (220, (60, "TModel"), (160, "TGain"), (260, "TSize")),
        (233, (60, "TTheirs"), (160, "S\x00", "T1", "I:", "T5"), (260, "T{0.4")),
        (246, (60, "TOurs"), (160, "T96", "I:", "T6", "S\x06", "T0", "I:", "T1"), (260, "T1", "I;", "T250")),
    ]
    found = sotakit.read(bitmap_paper(tmp_path / "a.pdf", lines))
    (table,) = found.tables
    assert rows(table)[1:] == [["Theirs", "−1.5", "–0.4"], ["Ours", "96.6±0.1", "1,250"]]
    assert cell(table, "Gain").header and "A classifier that runs at a ratio of 3:1" in found.text
    assert "bitmap fonts" in found.warnings[0]
