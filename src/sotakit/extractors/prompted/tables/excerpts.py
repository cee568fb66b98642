"""A table as the model sees it: numbered rows under a caption, whole or a range of rows at a time."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sotakit.extractors.prompted.tables.places import Size, spans
from sotakit.paper import Cell, Table
from sotakit.paper.grid import CITATION, Grid
from sotakit.paper.numbers import cell_values
from sotakit.paper.result_table import numbers_of

_LONGEST_CELL = 100  # characters
_REPEATED_HEADERS = 4  # rows
_SPREAD = re.compile(r" ?\(?± ?\d*\.?\d+%?\)?")
_NOT_ABOUT_SCORES = re.compile(
    r"hyper-?param|\bstatistics\b|\bnotations?\b|\bconfigurations? (?:of|for|used)\b"
    r"|(?:implementation|training) details",
    re.IGNORECASE,
)
_ABOUT_SCORES = re.compile(
    r"result|perform|accura|\bacc\b|score|ablat|compar|evaluat|effect|impact|influen|sensitiv|analys|study|error|"
    r"\brates?\b(?<!learning rate)|\bf1|agreement|correlat|different|varying|@|[↑↓%±]",
    re.IGNORECASE,
)
# Fitted to the replies that the training labels make.
_REPLY_FOR_A_TABLE, _REPLY_FOR_A_COLUMN, _REPLY_FOR_A_ROW = 130, 21, 9


@dataclass(frozen=True, slots=True)
class Excerpt:
    table: int  # its index in `Paper.tables`
    rows: range  # those to be labelled; headers from above them are shown too
    text: str
    usual_reply: int  # tokens


def may_hold_scores(table: Table) -> bool:
    """False only where it is plain: there is no number, or the caption announces settings and nothing hints at more."""
    if not any(cell_values(cell.text) for cell in table.cells):
        return False
    if not _NOT_ABOUT_SCORES.search(table.caption):
        return True
    return any(map(_ABOUT_SCORES.search, (table.caption, *(cell.text for cell in table.cells))))


def size_of(table: Table) -> Size:
    return Size(
        max(cell.row for cell in table.cells) + 1,
        max(cell.col + cell.colspan for cell in table.cells),
        max((position.part + 1 for position, _, _ in numbers_of(table)), default=1),
    )


def clipped(text: str, length: int) -> str:
    """On one line, so that a paper's text cannot pass for a row of a table."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[:length] + "…"


def _cell_text(cell: Cell) -> str:
    text = _SPREAD.sub("", cell.text) if cell_values(cell.text) else CITATION.sub(" [ref]", cell.text)
    return clipped(text.replace("|", "¦"), _LONGEST_CELL)


class Lines:
    """A table's rows as lines. Header cells carry their columns' numbers, so that the model need not count."""

    def __init__(self, table: Table) -> None:
        self.size, self._grid = size_of(table), Grid(table)
        self._cells: dict[int, list[Cell]] = defaultdict(list)
        for cell in table.cells:
            self._cells[cell.row].append(cell)
        self._with_numbers = {position.row for position, _, _ in numbers_of(table)}
        self._headers = sorted(row for row, cells in self._cells.items() if cells[0].header)
        self._titles = sorted(
            row for row, cells in self._cells.items() if len(cells) == 1 and row not in self._with_numbers
        )
        self._top = next((at for at, row in enumerate(self._headers) if at != row), len(self._headers)) or 1
        self._rules = set(table.rules) if 2 * len(table.rules) < self.size.rows else set()

    def _numbered(self, row: int) -> str:
        cells = self._cells[row]
        return "|".join(f"{spans('c', range(c.col, c.col + c.colspan))[0]}:{_cell_text(c)}" for c in cells)

    def _in_place(self, row: int, first: int) -> str:
        texts = []
        for col in range(self.size.cols):
            cell = self._grid.at(row, col)
            if cell is None:
                texts.append("")
            elif cell.col < col:
                texts.append("<")
            else:
                texts.append("^" if max(cell.row, first) < row else _cell_text(cell))
        return "|".join(texts).rstrip("|<")

    def _line(self, row: int, first: int) -> str:
        is_header = self._cells[row][0].header
        mark = " (header)" if is_header and row in self._with_numbers else ""
        rule = "--\n" if row in self._rules and row > max(self._top, first) else ""
        return f"{rule}r{row + 1}{mark} {self._numbered(row) if is_header or not row else self._in_place(row, first)}"

    def _above(self, first: int) -> list[int]:
        """The table's first headers, and the nearest header and group title."""
        nearest = [row for rows in (self._headers, self._titles) for row in rows[: bisect_left(rows, first)][-1:]]
        return sorted({*range(min(self._top, first, _REPEATED_HEADERS)), *nearest})

    def excerpt(self, table: int, rows: range, head: str) -> Excerpt:
        lines = [self._line(row, rows.start) for row in (*self._above(rows.start), *rows) if row in self._cells]
        if self.size.parts > 1:
            lines.insert(0, f"Some cells hold several values, p1 to p{self.size.parts}.")
        if len(rows) < self.size.rows:
            lines.insert(0, f"Only {spans('r', rows)[0]} of its {self.size.rows} rows are to be labelled here.")
        reply = _REPLY_FOR_A_TABLE + _REPLY_FOR_A_COLUMN * self.size.cols + _REPLY_FOR_A_ROW * len(rows)
        return Excerpt(table, rows, "\n".join([head, *lines]), reply)

    def cut(self, table: int, head: str, fits: Callable[[Excerpt], bool]) -> Iterator[Excerpt]:
        """As few excerpts as will do. One that has a single row may still not fit."""
        start, end = 0, self.size.rows

        def is_too_long(stop: int) -> bool:
            return not fits(self.excerpt(table, range(start, stop), head))

        while start < end:
            reach = 16
            while start + reach < end and not is_too_long(start + reach):
                reach *= 2
            stops = range(start + 1, min(start + reach, end) + 1)
            fitting = bisect_left(stops, True, key=is_too_long) if is_too_long(stops[-1]) else len(stops)
            rows = range(start, start + max(fitting, 1))
            if not self._with_numbers.isdisjoint(rows):
                yield self.excerpt(table, rows, head)
            start = rows.stop
