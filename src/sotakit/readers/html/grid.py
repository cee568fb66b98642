"""Turns an HTML table, or one that LaTeXML made of spans, into a grid of cells."""

import re
from collections.abc import Iterator

from sotakit.paper import Cell, Table
from sotakit.readers import limits
from sotakit.readers.headers import mark_headers
from sotakit.readers.html.inline import Inline
from sotakit.readers.html.style import look_of
from sotakit.readers.html.tree import Element, has_class

_COUNT = re.compile(r"\s*(\d{1,9})")
_SPAN_CLASS = {name: re.compile(rf"ltx_{name}_(\d{{1,9}})") for name in ("rowspan", "colspan")}
_LINE_ABOVE = re.compile(r"ltx_border_[tT]|border-top: ?(?!0(?![.\d])|none)")
_LINE_BELOW = re.compile(r"ltx_border_[bB]|border-bottom: ?(?!0(?![.\d])|none)")
_LAYOUT_CELLS = 12  # a table that only sets others side by side has fewer


def is_table(element: Element) -> bool:
    if element.tag == "table":
        return not has_class(element, "ltx_eqn_table")
    return has_class(element, "ltx_tabular")


def _rows(parent: Element) -> Iterator[Element]:
    for child in sorted(parent, key=lambda child: child.tag == "tfoot"):
        if look_of(child).hidden or is_table(child) or child.tag == "caption":
            continue
        if child.tag == "tr" or has_class(child, "ltx_tr"):
            yield child
        elif child.tag not in ("td", "th"):
            yield from _rows(child)
        elif (before := child.getprevious()) is None or before.tag not in ("td", "th"):
            yield parent  # its <tr> was left out, as browsers allow


def _cells(row: Element) -> list[Element]:
    return [child for child in row if child.tag in ("td", "th") or has_class(child, "ltx_td")]


def _is_grid(table: Element) -> bool:
    widths = [len(_cells(row)) for row in _rows(table)]
    return len(widths) > 1 and sum(widths) - len(widths) > 1


def is_layout(table: Element) -> bool:
    """Whether it only arranges other tables, as opposed to stacking a cell's lines with one."""
    rows = [_cells(row) for row in _rows(table)]
    if all(len(row) < 2 for row in rows):
        return True
    cells = [cell for row in rows for cell in row]
    inner = (element for cell in cells for element in cell.iter("table", "span", "div") if is_table(element))
    return len(cells) < _LAYOUT_CELLS and any(map(_is_grid, inner))


def _span(cell: Element, name: str) -> int:
    count = _COUNT.match(cell.get(name, "")) or _SPAN_CLASS[name].search(cell.get("class", ""))
    return int(count[1]) if count else 1


def _has_line(line: re.Pattern[str], row: Element, cells: list[Element]) -> bool:
    def has(element: Element) -> bool:
        return bool(line.search(f"{element.get('class', '')} {element.get('style', '')}"))

    return has(row) or all(map(has, cells))


def _cell(element: Element, row: Element, notes: list[Element]) -> Cell:
    own, of_row = look_of(element), look_of(row)
    writer = Inline()
    writer.in_cell, writer.notes, writer.shaded = True, notes, own.shaded or of_row.shaded
    if not own.hidden:
        writer.contents(element)
    bold, marked = writer.bold or own.bold or of_row.bold, writer.marked or own.marked
    return Cell(writer.text(), 0, 0, bold=bold, marked=marked, shaded=writer.shaded)


def read_grid(element: Element, notes: list[Element]) -> Table:
    """The footnotes of its cells are added to `notes`."""
    table = Table("", [])
    rows = [(row, _cells(row)) for row in _rows(element)]
    limits.check_cell(len(rows) - 1, 0)
    covered: dict[int, int] = {}  # for each column, the first row that no cell above reaches into
    index, ruled, was_head = 0, False, False
    for row, elements in rows:
        col, before = 0, len(table.cells)
        is_covered = any(end > index for end in covered.values())
        for child in elements:
            while covered.get(col, 0) > index:
                col += 1
            limits.check_cell(index, col)
            cell = _cell(child, row, notes)
            cell.row, cell.col = index, col
            cell.colspan = max(1, min(_span(child, "colspan"), limits.COLUMN_SPAN))
            cell.rowspan = _span(child, "rowspan") or len(rows)
            if cell.rowspan > 1:
                covered.update(dict.fromkeys(range(col, col + cell.colspan), index + cell.rowspan))
            if cell.text:
                table.cells.append(cell)
            col += cell.colspan
        # LaTeXML guesses its <thead>, so only its lines count.
        is_head = "ltx_" not in row.get("class", "") and (
            next(row.iterancestors("thead", "table"), row).tag == "thead" or {c.tag for c in elements} == {"th"}
        )
        ruled = ruled or (was_head and not is_head)
        ruled = ruled or (not is_covered and bool(elements) and _has_line(_LINE_ABOVE, row, elements))
        if len(table.cells) > before or len(elements) > 1 or is_covered:
            if ruled:
                table.rules.append(index)
            index, ruled, was_head = index + 1, False, is_head
        if elements and all(end <= index for end in covered.values()):
            ruled = ruled or _has_line(_LINE_BELOW, row, elements)
    for cell in table.cells:
        cell.rowspan = min(cell.rowspan, index - cell.row)
    if table.cells:
        mark_headers(table)
    return table
