"""A paper cut into the pieces that a budget keeps or drops whole: sentences and table rows."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from sotakit.listing.grid import Walker
from sotakit.paper import Cell, Paper, Table
from sotakit.paper.numbers import cell_values
from sotakit.paper.sentences import Sentences

_LONGEST_PIECE = 1200  # characters
_COMPACT_CAPTION = 260
_BREAK = re.compile(r"(?<![\d.,+\-−]) |(?<=\d) (?=\d)|(?<=[^\d.,+\-−])(?=[^\d.,%\x00-\x7f])| ")
_NAMED_TABLE = re.compile(r"tab(?:les?)?(?![a-z])", re.IGNORECASE)
_SPREAD = re.compile(r" ?\(?± ?\d*\.?\d+%?\)?")


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    kind: Literal["title", "heading", "sentence", "caption", "header", "row"]
    start: int
    end: int
    text: str
    needs: tuple["Piece", ...] = ()  # it is never shown without these


@dataclass(slots=True)
class TablePieces:
    table: Table
    head: list[Piece] = field(default_factory=list)  # the caption and the column headers
    rows: list[Piece] = field(default_factory=list)


def _bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A run of text without sentence ends, cut between words. What has no such place stays whole."""
    while end - start > _LONGEST_PIECE and (cut := _BREAK.search(text, start + _LONGEST_PIECE // 2, end - 1)):
        yield start, cut.start()
        start = cut.end()
    yield start, end


def _compact_caption(caption: str) -> str:
    if len(caption) <= _COMPACT_CAPTION:
        return caption
    end = caption.rfind(". ", 60, _COMPACT_CAPTION) + 1 or caption.find(" ", _COMPACT_CAPTION)
    return caption[:end] if end > 0 else caption


def _compact_cell(cell: Cell) -> str:
    text = cell.text.replace("|", "¦")
    if cell.header or not cell_values(text):
        return text
    text = _SPREAD.sub("", text) if "±" in text else text
    return f"**{text}**" if cell.bold else text


def _compact_line(by_column: dict[int, str], columns: list[int]) -> str:
    return "|".join(by_column.get(column, "") for column in columns).rstrip("|")


def _table_pieces(paper: Paper, index: int, above: tuple[Piece, ...], compact: bool) -> TablePieces:
    """A compact table has its number, one header line and every row's own labels, so that a row can be read alone."""
    text, table = paper.text, paper.tables[index]
    words = _compact_caption(table.caption) if compact else table.caption
    name = paper.table_name(index) if compact else "Table"
    label = words if _NAMED_TABLE.match(words) else f"{name}: {words}".strip(": ")
    caption = Piece("caption", table.start - 1, table.start + len(table.caption), label, above)
    pieces = TablePieces(table, [caption])
    columns = sorted({cell.col for cell in table.cells})
    walker = Walker(table)
    headers: list[Piece] = []
    group: list[Piece] = []
    for row, grouped in groupby(table.cells, key=lambda cell: cell.row):
        cells = list(grouped)
        start, end = cells[0].start, cells[-1].end
        line = " | " * cells[0].col + text[start:end]
        if cells[0].header:
            if walker.in_body:
                headers, group = [], []
            walker.header_row(cells)
            if compact:
                stacked = {col: " ".join(map(_compact_cell, found)) for col, found in walker.headers.items()}
                line = _compact_line(stacked, columns)
                del pieces.head[len(pieces.head) - len(headers) :]
                headers = []
            headers.append(Piece("header", start, end, line, (*above, caption)))
            pieces.head.append(headers[-1])
            continue
        values = list(walker.body_row(row, cells))
        if compact:
            labels = [label for value in values[:1] + values[-1:] for label in value.beside]
            line = _compact_line({cell.col: _compact_cell(cell) for cell in labels + cells}, columns)
        if not values and len(cells) == 1 and cells[0].rowspan == 1:
            group = [Piece("header", start, end, cells[0].text, (*above, caption, *headers[-6:]))]
            pieces.rows += group
        else:
            pieces.rows.append(Piece("row", start, end, line, (*above, caption, *headers[-6:], *group)))
    return pieces


class Outline:
    def __init__(self, paper: Paper, *, compact: bool) -> None:
        self.paper = paper
        self._starts = [section.start for section in paper.sections]
        self._trails: list[tuple[Piece, ...]] = []
        trail: dict[int, Piece] = {}
        for section in paper.sections:
            trail = {level: heading for level, heading in trail.items() if level < section.level}
            if section.title and not compact:
                end = section.start + len(section.title)
                trail[section.level] = Piece("heading", section.start, end, f"{'#' * section.level} {section.title}")
            self._trails.append(tuple(trail.values()))
        self.title = [Piece("title", 0, len(paper.title), paper.title)] if paper.title else []
        self.tables = [_table_pieces(paper, n, self._above(t.start), compact) for n, t in enumerate(paper.tables)]
        elsewhere = [(0, len(paper.title)), *((table.start, table.end) for table in paper.tables)]
        elsewhere += [(section.start, section.start + len(section.title)) for section in paper.sections]
        elsewhere.sort()
        self.sentences = [
            Piece("sentence", start, end, paper.text[start:end], self._above(start))
            for bounds in Sentences(paper).bounds
            if bounds[0] >= elsewhere[bisect_right(elsewhere, (bounds[0], len(paper.text))) - 1][1]
            for start, end in _bounded(paper.text, *bounds)
        ]

    def _above(self, offset: int) -> tuple[Piece, ...]:
        index = bisect_right(self._starts, offset) - 1
        return self._trails[index] if index >= 0 else ()
