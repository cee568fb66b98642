"""Rebuilds a table's grid from the alignment of its words and from its rules."""

from itertools import pairwise
from statistics import median

from sotakit.paper import Cell, Table
from sotakit.paper.numbers import cell_values
from sotakit.readers import limits
from sotakit.readers.headers import mark_headers
from sotakit.readers.pdf.cells import columns_under, has_values, parted_at_gutters, pieces_of, placed_in
from sotakit.readers.pdf.page import Page, Run, Turned, rows_of
from sotakit.readers.pdf.pairing import Region
from sotakit.readers.pdf.rows import Row, body_rows, header_rows
from sotakit.readers.pdf.spans import Column, Placed, lengthen_lowered, widen_headers, widen_labels

_MOST_HEADER_LINES = 7


def _header_length(lines: list[list[Run]], rules: list[float]) -> int:
    """The lines down to the first rule, or down to the first line of values."""
    under = min((at for at in rules if at > lines[0][0].baseline), default=0)
    ruled = [line for line in lines if line[0].baseline < under]
    most_numeric = 2 if len(ruled) <= len(lines) / 2 else 1
    if 0 < len(ruled) < min(len(lines), _MOST_HEADER_LINES + 1) and sum(map(has_values, ruled)) <= most_numeric:
        return len(ruled)
    first = next((place for place, line in enumerate(lines) if has_values(line)), 0)
    while first and len(lines[first - 1]) == 1:  # a label or a title of the first rows
        first -= 1
    return first if first <= _MOST_HEADER_LINES else 0


def _upright(line: Turned, x: float, baseline: float) -> Run:
    """As if it stood upright in a narrow space. Its box stays the printed one."""
    half = 0.4 * line.size
    run = Run([line.words[0]._replace(x0=x - half, x1=x + half, baseline=baseline)], line.page)
    run.top, run.bottom = line.top, line.bottom
    return run


def _add_turned_headers(rows: list[Row], lines: list[Turned], columns: list[Column]) -> None:
    """A slanted header is either centred over its column or rises from it. All of a table's do the same."""

    def nearest(x: float) -> int:
        return min(range(len(columns)), key=lambda place: max(columns[place].x0 - x, x - columns[place].x1))

    def misfit(anchors: list[float]) -> tuple[int, float]:
        return -len(set(map(nearest, anchors))), sum(abs(columns[nearest(x)].centre - x) for x in anchors)

    anchors = min([line.centre for line in lines], [line.foot for line in lines], key=misfit)
    bottom, top = max(line.bottom for line in lines), min(line.top for line in lines)
    turned = Row(bottom, [])
    for line, col in zip(lines, map(nearest, anchors), strict=True):
        turned.take([Placed([_upright(line, columns[col].centre, bottom)], col, col)])
    for row in [row for row in rows if top < row.baseline < bottom + 4 and row.is_clear_of(turned)]:
        turned.take(row.cells)
        rows.remove(row)
    rows.append(turned)
    rows.sort(key=lambda row: row.baseline)


def _add_turned_labels(rows: list[Row], labels: list[Run], columns: list[Column]) -> None:
    for label in labels:
        row = min(rows, key=lambda row: abs(row.baseline - label.baseline))
        row.take([Placed(cell.runs, cell.first, cell.last, is_turned=True) for cell in placed_in(columns, [label])])


def _span_titles(rows: list[Row], columns: list[Column], region: Region) -> None:
    """A lone label in the middle of the table is the title of a group of rows."""
    middles = (columns[0].x0 + columns[-1].x1) / 2, (region.x0 + region.x1) / 2
    for row, below in pairwise(rows[1:]):
        first, *others = row.cells
        is_centred = any(abs(first.runs[0].centre - middle) < 8 for middle in middles)
        if not others and below.has_values and is_centred and not cell_values(first.text):
            first.first, first.last = 0, len(columns) - 1


def _cell(placed: Placed, row: int, shades: list[list[float]]) -> Cell:
    words = [word for run in placed.runs for word in run.words if any(map(str.isalnum, word.text))]
    if len(cell_values(placed.text)) == 1:  # a bold gain does not make its score the best
        words = sorted(words, key=lambda word: -round(word.size))[:1]
    run = placed.runs[0]
    return Cell(
        placed.text,
        row,
        placed.first,
        colspan=placed.last - placed.first + 1,
        bold=any(word.is_bold for word in words),
        marked=bool(words) and words[0].is_marked,
        shaded=any(x0 < run.centre < x1 and top < run.baseline - 2 < bottom for x0, top, x1, bottom in shades),
    )


def _rows(page: Page, region: Region, runs: list[Run], rules: list[float]) -> tuple[list[Row], list[Column]]:
    lines = [pieces_of(row, page) for row in rows_of(runs, 0.35)]
    limits.check_cell(len(lines), max(map(len, lines)))
    turned = list(filter(region.holds, page.turned))
    first_value = next((line[0].top for line in lines if has_values(line)), region.top)
    headers = [line for line in turned if line.bottom < first_value + 2]
    labels = [_upright(t, t.centre, (t.top + t.bottom) / 2 + 0.3 * t.size) for t in turned if t not in headers]
    length = _header_length(lines, rules)
    header, body = lines[:length], parted_at_gutters(lines[length:])
    columns, size = columns_under(header, body, labels), median(run.size for run in runs)
    printed = [Row(median(run.baseline for run in line), placed_in(columns, line)) for line in header + body]
    above, below = header_rows(printed[:length], size), body_rows(printed[length:], rules, size)
    _add_turned_labels(below, labels, columns)
    rows = above + below
    if headers:
        _add_turned_headers(rows, headers, columns)
    _span_titles(rows, columns, region)
    return rows, columns


def table_of(page: Page, region: Region, runs: list[Run]) -> tuple[Table, list[list[Run]]]:
    """The table without its caption, and the printed lines of each of its cells."""
    inside = [r for r in page.horizontal if region.top - 2 < r.at < region.bottom + 2 and region.beside(r.start, r.end)]
    full = [rule.at for rule in inside if rule.end - rule.start > 0.85 * (region.x1 - region.x0)]
    rows, columns = _rows(page, region, runs, full)
    heights = [row.baseline for row in rows]
    # A box around the whole table shades no cell more than another.
    shades = [box for box in page.shades if box[1] > heights[0] or box[3] < heights[-1]]
    for number, row in enumerate(rows):
        for cell in row.cells:
            cell.cell = _cell(cell, number, shades)
    placed = [cell for row in rows for cell in row.cells]
    ruled = {sum(y < at for y in heights) for at in full} - {len(rows)}
    table = Table("", [cell.cell for cell in placed], rules=sorted(ruled))
    mark_headers(table)
    widen_headers([row.cells for row in rows], columns, inside, page.vertical)
    widen_labels([row.cells for row in rows], heights, inside)
    lengthen_lowered([row.cells for row in rows], heights)
    order = sorted(placed, key=lambda cell: (cell.cell.row, cell.cell.col))
    table.cells = [cell.cell for cell in order]
    return table, [cell.runs for cell in order]
