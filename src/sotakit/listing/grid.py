"""Reads a table as people do: which headers, row labels and group titles apply to each value."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from sotakit.paper import Cell, Number, Table
from sotakit.paper.numbers import cell_values


@dataclass(slots=True)
class Value:
    cell: Cell
    numbers: list[Number]
    above: list[Cell]  # column headers, outermost first
    beside: list[Cell]  # row labels, leftmost first
    group: str
    block: int  # stacked tables in one grid are separate blocks
    segment: int


def _has_words(cell: Cell) -> bool:
    return any(character.isalnum() for character in cell.text)


class Walker:
    """Takes a table's rows in order, and knows the headers and labels that apply."""

    def __init__(self, table: Table) -> None:
        self.rules = set(table.rules)
        self.headers: dict[int, list[Cell]] = defaultdict(list)
        self.panel_starts = [0]
        self.carried: list[Cell] = []
        self.first_column: Cell | None = None
        self.group = ""
        self.block = self.segment = 0
        self.in_body = False

    def header_row(self, cells: list[Cell]) -> None:
        if self.in_body:
            covered = {col for cell in cells for col in range(cell.col, cell.col + cell.colspan)}
            self.headers = defaultdict(list, {col: v for col, v in self.headers.items() if col not in covered})
            self.block, self.group, self.in_body, self.carried = self.block + 1, "", False, []
        for cell in cells:
            for col in range(cell.col, cell.col + cell.colspan):
                self.headers[col] = [*self.headers[col][-5:], cell]
        if cells[0].col == 0:  # two tables side by side repeat their first header
            self.panel_starts = [cell.col for cell in cells if cell.text == cells[0].text]

    def body_row(self, row: int, cells: list[Cell]) -> Iterator[Value]:
        self.segment += row in self.rules
        numbers = [cell_values(cell.text) for cell in cells]
        self.carried = [cell for cell in self.carried if cell.row + cell.rowspan > row]
        if not any(numbers) and len(cells) == 1 and cells[0].rowspan == 1:
            self.group = cells[0].text
            return
        self.in_body = self.in_body or any(numbers)
        is_label = [
            not found or (cell.col == 0 and found[0].decimals == 0 and len(cells) > 1)
            for cell, found in zip(cells, numbers, strict=True)
        ]
        labels = self.carried + [cell for cell, flag in zip(cells, is_label, strict=True) if flag and _has_words(cell)]
        self.carried = [cell for cell in labels if cell.row + cell.rowspan > row + 1]
        if cells[0].col == 0:
            self.first_column = cells[0] if is_label[0] and cells[0].rowspan == 1 else None
        elif self.first_column and row not in self.rules and not any(cell.col == 0 for cell in labels):
            labels.append(self.first_column)  # a blank under a label repeats it
        labels.sort(key=lambda cell: cell.col)
        for cell, found, flag in zip(cells, numbers, is_label, strict=True):
            if not flag:
                beside = self._in_panel(labels, cell.col)[:8]
                yield Value(cell, found, self.headers[cell.col], beside, self.group, self.block, self.segment)

    def _in_panel(self, labels: list[Cell], col: int) -> list[Cell]:
        if len(self.panel_starts) == 1:
            return labels
        start = max(first for first in self.panel_starts if first <= col)
        return [cell for cell in labels if start <= cell.col < col]


def values_of(table: Table) -> list[Value]:
    walker = Walker(table)
    values: list[Value] = []
    for row, grouped in groupby(table.cells, key=lambda cell: cell.row):
        cells = list(grouped)
        if cells[0].header:
            walker.header_row(cells)
        else:
            values += walker.body_row(row, cells)
    return values
