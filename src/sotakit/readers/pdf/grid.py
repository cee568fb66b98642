"""Rebuilds a table's grid from the alignment of its words and from its rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from sotakit.paper import Cell, Table
from sotakit.paper.document import Box
from sotakit.paper.numbers import cell_values
from sotakit.readers import limits
from sotakit.readers.headers import mark_headers
from sotakit.readers.pdf.page import Page, Run, Word, joined, rows_of
from sotakit.readers.pdf.spans import Column, Placed, widen_headers, widen_labels
from sotakit.readers.pdf.table_regions import Region

_CELL_GAP = 0.62  # ems; a space in a typewriter font is 0.6
_VALUE = re.compile(r"[-−+]?\d*\.\d+%?[*∗†‡]*|[-–—]")
_CONTINUES = re.compile(r"[(\[a-z]")


def _is_break(earlier: Word, word: Word, page: Page) -> bool:
    gap, size = word.x0 - earlier.x1, max(word.size, earlier.size)
    if gap < 0.15 * size:
        return False
    if gap > _CELL_GAP * size or (_VALUE.fullmatch(earlier.text) and _VALUE.fullmatch(word.text)):
        return True
    return any(
        earlier.x1 - 1 < rule.at < word.x0 + 1 and rule.start < word.baseline < rule.end for rule in page.vertical
    )


def _pieces(row: list[Run], page: Page) -> list[Run]:
    """A row's words, parted into cells."""
    words = joined(row).words
    cuts = [place for place in range(1, len(words)) if _is_break(words[place - 1], words[place], page)]
    cuts = [place for place in cuts if not words[place].text.startswith("±") and words[place - 1].text != "±"]
    return [Run(words[start:end], page.number) for start, end in pairwise([0, *cuts, len(words)])]


def _sideways(page: Page, region: Region) -> Iterator[Run]:
    """Turned headers and labels, each as if it stood upright at its middle."""
    lines: list[list[tuple[str, Box]]] = []
    for text, box in page.sideways:
        if region.x0 < (box.x0 + box.x1) / 2 < region.x1 and region.top < (box.top + box.bottom) / 2 < region.bottom:
            last = lines[-1][-1][1] if lines else None
            if not last or abs(last.x0 - box.x0) > 2 or max(last.top - box.bottom, box.top - last.bottom) > 5:
                lines.append([])
            lines[-1].append((text, box))
    for line in lines:
        first, middle = line[0][1], (min(b.top for _, b in line) + max(b.bottom for _, b in line)) / 2
        text = " ".join(text for text, _ in line)
        yield Run([Word(text, first.x0, min(first.x1, first.x0 + 10), middle + 2, 7)], page.number)


def _has_values(row: list[Run]) -> bool:
    return len(row) > 1 and any(cell_values(run.text) for run in row[1:])


def _first_value(rows: list[list[Run]]) -> float:
    return min((run.x0 for row in rows for run in row[1:] if cell_values(run.text)), default=0)


def _columns(rows: list[list[Run]], header_end: float) -> list[Column]:
    """Narrow cells first, so that one across two columns cannot join them; and the body before the headers."""
    columns: list[Column] = []
    body = [row for row in rows if _has_values(row) and row[0].baseline > header_end]
    body = body or [row for row in rows if len(row) > 1]
    for run in sorted((run for row in body for run in row), key=lambda run: run.x1 - run.x0):
        touched = [column for column in columns if run.overlap(column.x0, column.x1) > 0]
        if not touched:
            columns.append(Column(run.x0, run.x1))
        elif len(touched) == 1:
            touched[0].x0, touched[0].x1 = min(touched[0].x0, run.x0), max(touched[0].x1, run.x1)
    values_from = _first_value(body)
    for run in (run for row in rows for run in row if row[0].baseline > header_end and run.x1 < values_from):
        if all(run.overlap(column.x0, column.x1) < -2 for column in columns):
            columns.append(Column(run.x0, run.x1))  # of labels that stand between the rows
    columns.sort(key=lambda column: column.x0)
    return _without_splinters(columns, body) or [Column(rows[0][0].x0, rows[0][0].x1)]


def _without_splinters(columns: list[Column], body: list[list[Run]]) -> list[Column]:
    """Two neighbours that no row fills apart are one column, such as indented labels or dashes beside numbers."""
    kept: list[Column] = []
    for column in columns:
        used = [
            {n for n, row in enumerate(body) for run in row if run.overlap(c.x0, c.x1) > 0}
            for c in (*kept[-1:], column)
        ]
        both = [row for n, row in enumerate(body) if kept and n in used[0] & used[1]]
        is_apart = any(sum(run.overlap(kept[-1].x0, column.x1) > 0 for run in row) > 1 for row in both)
        if kept and not is_apart and (both or column.x0 - kept[-1].x1 < 4):
            kept[-1].x1 = column.x1
        else:
            kept.append(column)
    return kept


def _placed(row: list[Run], columns: list[Column]) -> list[Placed]:
    placed: list[Placed] = []
    for run in row:
        touched = [place for place, column in enumerate(columns) if run.overlap(column.x0, column.x1) > 0]
        touched = touched or [max(range(len(columns)), key=lambda n: run.overlap(columns[n].x0, columns[n].x1))]
        if placed and touched[0] <= placed[-1].last:
            if touched[-1] > placed[-1].last or placed[-1].first < touched[0]:
                placed[-1].last = max(placed[-1].first, touched[0] - 1)
                touched = [place for place in touched if place > placed[-1].last]
            else:
                placed[-1].runs[0] = joined([placed[-1].runs[0], run])
                continue
        placed.append(Placed([run], touched[0], touched[-1]))
    return placed


def _split_across(cell: Placed, columns: list[Column]) -> list[Placed]:
    """Tightly set headers run together, but their words still stand over a column each."""
    run, spanned = cell.runs[0], columns[cell.first : cell.last + 1]
    groups: list[list[Word]] = [[] for _ in spanned]
    for word in run.words:
        groups[
            max(range(len(spanned)), key=lambda n: min(word.x1, spanned[n].x1) - max(word.x0, spanned[n].x0))
        ].append(word)
    if len(spanned) == 1 or not all(groups):
        return [cell]
    parts = [Run(words, run.page) for words in groups]
    is_centred = all(abs(part.centre - c.centre) < 0.5 * run.size for part, c in zip(parts, spanned, strict=True))
    is_spaced = all(b.x0 - a.x1 > 0.4 * run.size for a, b in pairwise(parts))
    if not is_spaced and not (is_centred and len(parts) > 2):
        return [cell]
    return [Placed([part], col, col) for col, part in enumerate(parts, cell.first)]


@dataclass(slots=True)
class _Row:
    baseline: float
    cells: list[Placed]

    @property
    def has_values(self) -> bool:
        return any(cell_values(cell.text) for cell in self.cells if cell.first)

    def clashes(self, cell: Placed) -> list[Placed]:
        return [other for other in self.cells if other.first <= cell.last and cell.first <= other.last]

    def has_room_for(self, row: "_Row", *, is_between: bool) -> bool:
        clashing = [cell for cell in row.cells if self.clashes(cell)]
        if not clashing:
            return len(self.cells) > len(row.cells) or (is_between and not row.has_values)
        return self.has_values and len(self.cells) > len(row.cells) and not any(cell_values(c.text) for c in clashing)

    def take(self, cells: list[Placed]) -> None:
        for cell in cells:
            if clashing := self.clashes(cell):
                clashing[0].runs = sorted(clashing[0].runs + cell.runs, key=lambda run: run.baseline)
            else:
                self.cells = sorted([*self.cells, cell], key=lambda other: other.first)


def _settled(rows: list[_Row], rules: list[float], size: float) -> list[_Row]:
    """A label between two baselines, or the second line of one, is no row of its own."""
    kept: list[_Row] = []
    for place, row in enumerate(rows):
        around = [*kept[-1:], *rows[place + 1 : place + 2]]
        around = [o for o in around if not any((at - o.baseline) * (at - row.baseline) < 0 for at in rules)]
        near = [other for other in around if abs(other.baseline - row.baseline) < 0.85 * size]
        hosts = [other for other in near if other.has_room_for(row, is_between=len(near) == 2)]
        is_wrapped = len(row.cells) == 1 and _CONTINUES.match(row.cells[0].text) and not row.has_values
        if hosts:
            min(hosts, key=lambda other: sum(len(other.clashes(cell)) for cell in row.cells)).take(row.cells)
        elif is_wrapped and kept and kept[-1] in around and kept[-1].has_values and kept[-1].clashes(row.cells[0]):
            kept[-1].take(row.cells)
        else:
            kept.append(row)
    return kept


def table_of(page: Page, region: Region, runs: list[Run]) -> tuple[Table, list[list[Run]]]:
    """The table without its caption, and the printed lines of each of its cells."""
    pieces = [_pieces(row, page) for row in rows_of([*runs, *_sideways(page, region)], 0.35)]
    limits.check_cell(len(pieces), max(map(len, pieces)))
    inside = [r for r in page.horizontal if region.top - 2 < r.at < region.bottom + 2 and region.beside(r.start, r.end)]
    full = [rule.at for rule in inside if rule.end - rule.start > 0.85 * (region.x1 - region.x0)]
    under_header = min((at for at in full if at > pieces[0][0].baseline), default=0)
    columns = _columns(pieces, under_header if under_header < pieces[len(pieces) // 2][0].baseline else 0)
    rows = [
        _Row(row[0].baseline, [part for cell in _placed(row, columns) for part in _split_across(cell, columns)])
        for row in pieces
    ]
    rows = _settled(rows, full, median(run.size for run in runs))
    for row, below in pairwise(rows[1:]):
        (first, *others), middle = row.cells, (columns[0].x0 + columns[-1].x1) / 2
        if not others and below.has_values and abs(first.runs[0].centre - middle) < 8 and not cell_values(first.text):
            first.first, first.last = 0, len(columns) - 1  # the title of a group of rows
    placed = [cell for row in rows for cell in row.cells]
    for number, row in enumerate(rows):
        for cell in row.cells:
            words = [word for run in cell.runs for word in run.words if any(map(str.isalnum, word.text))]
            is_bold = any(word.is_bold for word in words)
            cell.cell = Cell(cell.text, number, cell.first, colspan=cell.last - cell.first + 1, bold=is_bold)
    heights = [row.baseline for row in rows]
    table = Table("", [cell.cell for cell in placed], rules=sorted({sum(y < at for y in heights) for at in full}))
    table.rules = [row for row in table.rules if row < len(rows)]
    mark_headers(table)
    widen_headers([row.cells for row in rows], columns, inside, page.vertical)
    widen_labels([row.cells for row in rows], heights, inside)
    order = sorted(placed, key=lambda cell: (cell.cell.row, cell.cell.col))
    table.cells = [cell.cell for cell in order]
    return table, [cell.runs for cell in order]
