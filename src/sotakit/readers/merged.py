"""Parts the rows and headers that a PDF converter ran together into one cell."""

from collections import Counter
from dataclasses import replace
from itertools import accumulate, groupby

from sotakit.paper import Cell, Table
from sotakit.paper.numbers import cell_values
from sotakit.readers import limits
from sotakit.readers.flattened_tables import tokens_of, words_of


def _values(cell: Cell) -> list[str]:
    """The values of a cell that holds nothing else, such as `0.965 0.969`."""
    tokens = tokens_of(cell.text)
    return [text for text, _ in tokens] if all(is_value for _, is_value in tokens) else []


def _depth(row: list[Cell]) -> int:
    """How many rows stand in this one: the count of values that most of its scores' cells agree on."""
    scores = [cell for cell in row if "." in cell.text and cell_values(cell.text)]
    counts = Counter(
        count for cell in scores if (count := len(cell_values(cell.text))) > 1 and count == len(_values(cell))
    )
    depth, agreeing = counts.most_common(1)[0] if counts else (1, 0)
    return depth if agreeing > 1 and 2 * agreeing > len(scores) and not row[0].header else 1


def _parts(cell: Cell, depth: int, single: list[Cell]) -> list[str]:
    """The cell's text for each of its rows, or whole. `single` holds its column's cells in the rows that are right."""
    if values := _values(cell):
        return values if len(values) == depth else [cell.text]
    words = words_of(cell.text)
    lengths = Counter(len(words_of(other.text)) for other in single)
    length = lengths.most_common(1)[0][0] if lengths else 1
    if len(words) != length * depth or cell.rowspan > 1:
        return [cell.text]
    return [" ".join(words[start : start + length]) for start in range(0, len(words), length)]


def _part_rows(table: Table) -> None:
    rows = [list(cells) for _, cells in groupby(table.cells, key=lambda cell: cell.row)]
    depths = {row[0].row: depth for row in rows if (depth := _depth(row)) > 1}
    if not depths:
        return
    single: dict[int, list[Cell]] = {}
    for cell in table.cells:
        if not cell.header and cell.row not in depths:
            single.setdefault(cell.col, []).append(cell)
    stacked = [cell for cell in table.cells if cell.row in depths]
    parts = {id(cell): _parts(cell, depths[cell.row], single.get(cell.col, [])[:20]) for cell in stacked}
    # Several values in every row are several metrics, unless every row also has as many names.
    named = {cell.row for cell in stacked if len(parts[id(cell)]) > 1 and not _values(cell)}
    scored = {cell.row for cells in single.values() for cell in cells if cell_values(cell.text)}
    if len(named) < len(depths) > len(scored):
        return
    height = max(cell.row + cell.rowspan for cell in table.cells)
    starts = list(accumulate((depths.get(row, 1) for row in range(height)), initial=0))
    limits.check_cell(starts[-1] - 1, 0)
    cells = []
    for cell in table.cells:
        first, texts = starts[cell.row], parts.get(id(cell), [cell.text])
        if len(texts) > 1:  # nothing says which of them was the bold one
            cells += [Cell(text, row, cell.col, colspan=cell.colspan) for row, text in enumerate(texts, first)]
        else:
            cells.append(replace(cell, row=first, rowspan=starts[cell.row + cell.rowspan] - first))
    table.cells = sorted(cells, key=lambda cell: (cell.row, cell.col))
    table.rules = [starts[min(rule, height)] for rule in table.rules]


def _part_headers(table: Table) -> None:
    """A last header that spans three columns or more, with a name for each: `DiffBIR SeeSR SUPIR`."""
    body = next((cell.row for cell in table.cells if not cell.header), 0)
    cells = []
    for cell in table.cells:
        names = words_of(cell.text) if cell.colspan > 2 and cell.row + cell.rowspan == body else []
        is_phrase = any(map(str.islower, names)) or all(name.isalpha() and name.istitle() for name in names)
        if len(names) == cell.colspan and not is_phrase:
            cells += [replace(cell, text=name, col=col, colspan=1) for col, name in enumerate(names, cell.col)]
        else:
            cells.append(cell)
    table.cells = cells


def part_merged_cells(table: Table) -> None:
    """For a table whose header rows are marked."""
    _part_headers(table)
    _part_rows(table)
