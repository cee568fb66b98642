"""A PDF's tables come out as they do from the paper's source."""

import pytest
from support.papers import cell, rows
from support.pdf_maker import BOLD, FILLER, HEIGHT, LEFT, PLAIN_RESULTS, RESULTS, RIGHT, note

SCORES = [["Theirs", "71.5", "62.5", "53.5"], ["Ours", "74.5", "65.5", "56.5"]]
NAMES = ["Open Birds", "Cars-196", "Long Flowers"]


@pytest.fixture
def pdf():
    return note()


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize(("angle", "shift"), [(90, 3), (45, 0), (45, -16), (60, -10), (270, -3)])
def test_turned_headers_stand_over_their_columns(pdf, tmp_path, angle, shift, ruled):
    centres = (90, 130, 170)
    pdf.text(LEFT, 205, "Table 4: Accuracy.")
    pdf.table(LEFT, 255, [["Model"], *SCORES], centres, ruled=False)
    for name, centre in zip(NAMES, centres, strict=True):
        pdf.turned(LEFT + centre + shift, 216 if angle == 270 else 266, name, angle)
    for y in (211, 270, 297) if ruled else ():
        pdf.rule(LEFT, LEFT + 215, y)
    (table,) = pdf.read(tmp_path).tables
    assert rows(table) == [["Model", *NAMES], *SCORES]
    assert table.number == "4" and cell(table, "Cars-196").header


@pytest.mark.parametrize(("x", "col"), [(10, 0), (127, 2)])
def test_a_turned_label_spans_its_group(pdf, tmp_path, x, col):
    pdf.text(LEFT, pdf.table(LEFT + 14, 200, [["Model", *"ABC"], *SCORES * 2], (90, 130, 170), False), "Table 1: All.")
    for y in (201, 215, 268):
        pdf.rule(LEFT, LEFT + 200, y)
    pdf.turned(LEFT + x, 264, "Zero shot")
    label = cell(pdf.read(tmp_path).tables[0], "Zero shot")
    assert (label.row, label.col, label.rowspan) == (1, col, 4)


def test_a_table_turned_on_an_upright_page(pdf, tmp_path):
    pdf.canvas.translate(HEIGHT, 0)
    pdf.canvas.rotate(90)
    pdf.text(LEFT, pdf.table(LEFT, 300, RESULTS, (125, 168, 206)), "Table 1: Turned.")
    found = pdf.read(tmp_path)
    assert found.title == "A Short Note" and [rows(table) for table in found.tables] == [PLAIN_RESULTS]


@pytest.mark.parametrize("is_stacked", [False, True])
@pytest.mark.parametrize("is_above", [True, False])
def test_subtables_have_the_caption_and_their_own(pdf, tmp_path, is_stacked, is_above):
    pdf.text(LEFT + 90 if is_stacked else 280, 200, "Table 2: Results.", centred=True)
    for place, name in enumerate(("(a) Birds", "(b) Cars")):
        x, y = (LEFT, 222 + 62 * place) if is_stacked else (LEFT + 250 * place, 222)
        pdf.table(x, y, [["Model", *"ABC"], *SCORES], (90, 130, 170))
        pdf.text(x + 95, y - 4 if is_above else y + 52, name, size=8, centred=True)
    found = pdf.read(tmp_path)
    assert [(table.number, table.caption) for table in found.tables] == [
        ("2a", "Results. Birds"),
        ("2b", "Results. Cars"),
    ]
    assert all(rows(table)[1:] == SCORES for table in found.tables) and found.text.count("Cars") == 1


@pytest.mark.parametrize("head", ["header", "nothing", "Table 3: (continued)", "Table 3 continued from previous page"])
def test_a_table_that_runs_on_to_the_next_page_is_one(pdf, tmp_path, head):
    grid = [["Model", *"ABC"], *([f"Net {letter}", "1.5", "2.5", "3.5"] for letter in "KLMNOP")]
    pdf.text(LEFT, 620, "Table 3: Long.")
    pdf.text(LEFT + 100, pdf.table(LEFT, 626, grid, (90, 130, 170)) - 5, "Continued on next page", size=9)
    pdf.page()
    if head.startswith("Table"):
        pdf.text(LEFT, 74, head)
    y = pdf.table(LEFT, 80, SCORES if head == "nothing" else [grid[0], *SCORES], (90, 130, 170), head != "nothing")
    pdf.paragraph(LEFT, y + 20, FILLER, 490)
    found = pdf.read(tmp_path)
    (table,) = found.tables
    assert (table.caption, rows(table)) == ("Long.", grid + SCORES)
    assert found.box_of(table.cells[-1].start, table.end).page == 2 and not cell(table, "Theirs").header


def test_tables_with_their_own_captions_stay_apart_across_a_page_break(pdf, tmp_path):
    for number, y in enumerate((670, 80), 1):
        pdf.text(LEFT, y - 6, f"Table {number}: Results.")
        pdf.table(LEFT, y, RESULTS, (125, 168, 206))
        pdf.page()
    assert [(table.number, len(rows(table))) for table in pdf.read(tmp_path).tables] == [("1", 4), ("2", 4)]


def test_a_caption_beside_its_table(pdf, tmp_path):
    pdf.table(LEFT, 200, RESULTS, (125, 168, 206))
    pdf.text(RIGHT, 215, "Table 1: Beside.")
    assert [(table.caption, rows(table)) for table in pdf.read(tmp_path).tables] == [("Beside.", PLAIN_RESULTS)]


def test_a_caption_does_not_take_the_lines_of_its_neighbour(pdf, tmp_path):
    first = ["Table 1: Scores of every tagger on the first set of", "news, with the mean of three runs."]
    second = ["Table 2: Scores on the second set, of", "letters that were written by hand and then", "typed again."]
    x = pdf.text(LEFT, 282, first[0]) + 15
    pdf.text(LEFT, 294, first[1])
    pdf.lines(x, 270, second)
    pdf.table(LEFT, 225, [["Model", *"ABC"], *SCORES], (90, 130, 170))
    pdf.table(x, 213, [["Model", *"ABC"], *SCORES], (70, 110, 150))
    captions = [f"Table {table.number}: {table.caption}" for table in pdf.read(tmp_path).tables]
    assert sorted(captions) == [" ".join(first), " ".join(second)]


def test_the_heading_under_a_table_is_not_its_last_row(pdf, tmp_path):
    pdf.text(LEFT, 194, "Table 1: Results.")
    y = pdf.table(LEFT, 200, RESULTS, (125, 168, 206))
    pdf.text(LEFT, y + 4, "3.2", BOLD)
    pdf.text(LEFT + 28, y + 4, "Analysis", BOLD)
    found = pdf.read(tmp_path)
    assert rows(found.tables[0]) == PLAIN_RESULTS and [section.title for section in found.sections] == ["Analysis"]


def test_the_longest_name_does_not_join_the_score_beside_it(pdf, tmp_path):
    names = ["Model", "Small", "A rather long name", "Large"]
    x = max(pdf.text(LEFT + 4, 211 + 13 * row, name, size=9) for row, name in enumerate(names)) + 3 - LEFT
    grid = [["", "A", "B"], *(["", f"{row}1.5", f"{row}2.5"] for row in (1, 2, 3))]
    pdf.text(LEFT, pdf.table(LEFT, 200, grid, (x + 8, x + 40)), "Table 1: Tight.")
    assert rows(pdf.read(tmp_path).tables[0])[2] == ["A rather long name", "21.5", "22.5"]


def test_a_header_between_two_rows_spans_both_and_joins_no_other(pdf, tmp_path):
    grid = [["", "", "Birds", ""], ["", "8", "16", "32"], *SCORES]
    pdf.text(LEFT, pdf.table(LEFT, 200, grid, (90, 130, 170), header_rows=2), "Table 1: Samples.")
    pdf.text(LEFT + 4, 217.5, "Model", size=9)
    (table,) = pdf.read(tmp_path).tables
    assert (cell(table, "Model").rowspan, cell(table, "Birds").colspan, cell(table, "16").row) == (2, 3, 1)


def test_labels_on_top_of_their_groups_and_ticks_keep_to_their_rows(pdf, tmp_path):
    names = [("Birds", "Small", ""), ("", "Base", "+"), ("", "Large", ""), ("Cars", "Small", "")]
    grid = [["Data", "Size", "Gate", "F1"], *([*row, "1.5"] for row in [*names, ("", "Base", ""), ("", "Large", "+")])]
    pdf.text(LEFT, pdf.table(LEFT, 200, grid, (70, 120, 170)), "Table 1: Groups.")
    (table,) = pdf.read(tmp_path).tables
    assert cell(table, "Cars").row == 4 and [c.row for c in table.cells if c.text == "+"] == [2, 6]


def test_spreads_on_a_line_of_their_own_join_their_scores(pdf, tmp_path):
    grid = [["Model", *"ABC"], SCORES[0], ["", "(0.1)", "(0.2)", "(0.3)"], SCORES[1], ["", "±0.4", "±0.5", "±0.6"]]
    pdf.text(LEFT, pdf.table(LEFT, 200, grid, (90, 130, 170)), "Table 1: Spreads.")
    assert [row[:2] for row in rows(pdf.read(tmp_path).tables[0])[1:]] == [
        ["Theirs", "71.5 (0.1)"],
        ["Ours", "74.5 ±0.4"],
    ]


def test_a_header_in_lower_case_above_the_first_rule_is_no_running_text(pdf, tmp_path):
    pdf.text(LEFT, 192, "Table 1: Shifts.")
    x = LEFT + 62
    for name in ("mild label shift", "long label shift", "both at once"):
        x = pdf.text(x, 213, name, size=9) + 7
    pdf.table(LEFT, 213, [["Model", *"ABC"], *SCORES], (89, 150, 206), ruled=False)
    pdf.rule(LEFT, LEFT + 232, 228)
    pdf.rule(LEFT, LEFT + 232, 254)
    assert rows(pdf.read(tmp_path).tables[0])[0] == ["mild label shift", "long label shift", "both at once"]


def test_a_bold_gain_does_not_make_its_score_bold(pdf, tmp_path):
    pdf.text(LEFT, pdf.table(LEFT, 200, [["Model", "A"], ["Theirs", "*7.5"], ["Ours", "6.5"]], (90,)), "Table 1: All.")
    pdf.text(LEFT + 98, 237, "(-1.0)", BOLD, 9)
    (table,) = pdf.read(tmp_path).tables
    assert cell(table, "7.5").bold and not cell(table, "6.5 (-1.0)").bold
