"""Builds grids from GROBID's tables, whose cells often run together."""

from collections import Counter

from sotakit.paper import Cell, Table
from sotakit.readers import limits
from sotakit.readers.flattened_tables import Row, tokens_of, words_of
from sotakit.readers.headers import mark_headers


def _values_apart(cell: Cell) -> list[str]:
    """`Ours 91.2 88.0` as a label and two values; any other cell whole."""
    tokens = tokens_of(cell.text)
    count = next((index for index, (_, is_value) in enumerate(reversed(tokens)) if not is_value), len(tokens))
    label, values = (
        [text for text, _ in tokens[: len(tokens) - count]],
        [text for text, _ in tokens[len(tokens) - count :]],
    )
    if label:
        while values and "." not in values[0]:
            label.append(values.pop(0))
        if len(label) > 8 or (len(values) < 2 and cell.colspan < 2):
            return [cell.text]
    return [" ".join(label), *values] if label else values


def _separate(cells: list[Cell]) -> list[Cell]:
    """Gives every value a column, widening the grid where most rows need it."""
    pieces = [_values_apart(cell) for cell in cells]
    widths = [1] * max(cell.col + cell.colspan for cell in cells)
    for cell, parts in sorted(zip(cells, pieces, strict=True), key=lambda pair: pair[0].colspan):
        lacking = len(parts) - sum(widths[cell.col : cell.col + cell.colspan])
        if lacking > 0 and sum(widths) + lacking <= limits.TABLE_COLUMNS:
            widths[cell.col + cell.colspan - 1] += lacking
    starts = [sum(widths[:col]) for col in range(len(widths) + 1)]
    numeric_rows = {cell.row for cell in cells if any(flag and "." in text for text, flag in tokens_of(cell.text)[-1:])}
    separated = []
    for cell, parts in zip(cells, pieces, strict=True):
        col, width = starts[cell.col], starts[cell.col + cell.colspan] - starts[cell.col]
        if len(parts) == 1 and width > 1 and cell.row not in numeric_rows:
            words = words_of(cell.text)
            names = all(not word.islower() for word in words)
            if len(words) == width and (cell.row + 1 in numeric_rows or (names and width > 2)):
                parts = words
        if len(parts) > width:
            parts = [cell.text]
        step = width // len(parts)
        col += width - step * len(parts)
        for index, text in enumerate(parts):
            separated.append(Cell(text, cell.row, col + index * step, cell.rowspan, step, cell.header))
    return separated


def _flattened_cells(rows: list[Row], first_row: int, width: int) -> list[Cell]:
    """Values are set flush right, since it is labels that differ in length."""
    cells = []
    for index, row in enumerate(rows, first_row):
        values = row.values
        if row.label:
            cells.append(Cell(" ".join(row.label), index, 0))
        cells += [Cell(text, index, col) for col, text in enumerate(values, max(1, width - len(values)))]
    return cells


def assemble(caption: str, cells: list[Cell], flattened: list[Row], heading: str = "") -> Table:
    """One grid from the cells that GROBID found, the rows that it lost, and a `heading` of header words."""
    cells = _separate(cells) if cells else []
    width = max((cell.col + cell.colspan for cell in cells), default=0)
    if flattened:
        usual = Counter(len(row.values) for row in flattened).most_common(1)[0][0]
        width = max(width, usual + 1)
        words = words_of(heading)
        if not cells and len(words) >= usual:
            cells = [Cell(word, 0, col) for col, word in enumerate(words[-usual:], 1)]
            heading = " ".join(words[:-usual])
        cells += _flattened_cells(flattened, cells[-1].row + 1 if cells else 0, width)
    table = Table(f"{caption} {heading}".strip(), cells)
    if cells:
        limits.check_cell(cells[-1].row, max(cell.col for cell in cells))
        mark_headers(table)
    return table
