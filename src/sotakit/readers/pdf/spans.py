"""Which columns a header stands over, and which rows a label stands beside. Print shows that only by centring."""

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from sotakit.paper import Cell
from sotakit.paper.numbers import cell_values
from sotakit.readers.pdf.page import Rule, Run

_WIDEST_SPAN = 30


@dataclass(slots=True)
class Column:
    x0: float
    x1: float

    @property
    def centre(self) -> float:
        return (self.x0 + self.x1) / 2


@dataclass(slots=True, eq=False)
class Placed:
    runs: list[Run]  # one for each printed line
    first: int  # the columns that its words touch
    last: int
    is_turned: bool = False
    cell: Cell = field(init=False)

    @property
    def text(self) -> str:
        return " ".join(run.text for run in self.runs)


def _underlined(cell: Placed, row: list[Placed], columns: list[Column], rules: list[Rule]) -> range | None:
    run = cell.runs[-1]
    for rule in rules:
        if 0 < rule.at - run.baseline < run.size and rule.start < run.centre < rule.end:
            over = [place for place, column in enumerate(columns) if rule.start < column.centre < rule.end]
            is_own = not any(rule.start < other.runs[0].centre < rule.end for other in row if other is not cell)
            if over and is_own and (over[0] > 0 or cell.first == 0) and len(over) < len(columns):
                return range(over[0], over[-1] + 1)
    return None


def _choices(cell: Placed, free: range, columns: list[Column], walls: list[float]) -> list[tuple[range, float]]:
    """The spans that the header is centred over, each with its merit."""
    run, own = cell.runs[0], range(cell.first, cell.last + 1)
    choices = [(own, 0.0)]
    for first in range(max(free.start, cell.last - _WIDEST_SPAN, min(cell.first, 1)), cell.first + 1):
        for last in range(cell.last, min(free.stop, first + _WIDEST_SPAN)):
            x0, x1 = columns[first].x0, columns[last].x1
            error = abs((x0 + x1) / 2 - run.centre) / (0.3 * (x1 - x0) / (last - first + 1) + 0.4 * run.size)
            is_walled = any(columns[first].centre < wall < columns[last].centre for wall in walls)
            if error < 1 and not is_walled:
                choices.append((range(first, last + 1), 2 * math.sqrt(last - first + 1) - error))
    return choices


def _widen_row(row: list[Placed], choices: list[list[tuple[range, float]]]) -> None:
    """Of the ways that do not overlap, the one that covers most columns, and most evenly."""
    best: dict[int, tuple[float, list[range]]] = {0: (0, [])}
    for options in choices:
        reached: dict[int, tuple[float, list[range]]] = {}
        for span, merit in options:
            for stop, (total, spans) in best.items():
                if stop <= span.start and total + merit >= reached.get(span.stop, (0, []))[0]:
                    reached[span.stop] = total + merit, [*spans, span]
        best = reached
    for cell, span in zip(row, max(best.values(), key=lambda way: way[0], default=(0, []))[1], strict=False):
        cell.cell.col, cell.cell.colspan = span.start, len(span)


def widen_headers(rows: list[list[Placed]], columns: list[Column], rules: list[Rule], vertical: list[Rule]) -> None:
    for place, row in enumerate(rows[:-1]):
        if not row[0].cell.header:
            continue
        # Beside a header of two rows, the lower row has a blank that is nobody's.
        taken = {c.cell.col for c in rows[place - 1] if c.cell.header and c.cell.colspan == 1} if place else set()
        walls = [rule.at for rule in vertical if rule.start < row[0].runs[0].top + 2 < rule.end]
        starts, stops = [0, *(cell.last + 1 for cell in row)], [*(cell.first for cell in row[1:]), len(columns)]
        choices = []
        for cell, start, stop in zip(row, starts, stops, strict=False):
            ruled, centred = _underlined(cell, row, columns, rules), _choices(cell, range(start, stop), columns, walls)
            centred = centred[:1] + [choice for choice in centred[1:] if taken.isdisjoint(choice[0])]
            fits = ruled and start <= ruled.start and ruled.stop <= stop
            choices.append([(ruled, len(columns)), *centred] if ruled and fits else centred)
        _widen_row(row, choices)


def _used(rows: list[list[Placed]]) -> set[tuple[int, int]]:
    cells = [placed.cell for row in rows for placed in row]
    return {(c.row + down, c.col + across) for c in cells for down in range(c.rowspan) for across in range(c.colspan)}


def _height(label: Placed) -> float:
    return (label.runs[0].baseline + label.runs[-1].baseline) / 2


class _Labels:
    def __init__(self, rows: list[list[Placed]], heights: list[float], rules: list[Rule]) -> None:
        self.rows, self.heights, self.rules, self.used = rows, heights, rules, _used(rows)

    def _reach(self, label: Placed, step: int) -> tuple[int, bool]:
        """The farthest row that is blank in the label's column, and whether the group of rows plainly ends there."""
        x, row = label.runs[0].centre, label.cell.row
        walls = [rule.at for rule in self.rules if rule.start < x < rule.end]
        while 0 <= (beyond := row + step) < len(self.rows):
            is_walled = any((at - self.heights[row]) * (at - self.heights[beyond]) < 0 for at in walls)
            if is_walled or self.rows[beyond][0].cell.header or len(self.rows[beyond]) == 1:
                break
            if (beyond, label.cell.col) in self.used:
                return row, False
            row = beyond
        return row, True

    def _heads_its_group(self, label: Placed, first: int) -> bool:
        """Whether the rows' names start over at the label as they did at the one before, as when labels are on top."""

        def name(row: int) -> str | None:
            return next((other.text for other in self.rows[row] if other.first > label.last), None)

        is_after_label = any(c.cell.col == label.cell.col and c.cell.rowspan == 1 for c in self.rows[first - 1])
        return is_after_label and name(first - 1) == name(label.cell.row) != name(first)

    def widen(self, label: Placed) -> None:
        cell, y, heights = label.cell, _height(label), self.heights
        (first, is_closed_above), (last, is_closed_below) = self._reach(label, -1), self._reach(label, 1)
        is_worded = any(map(str.isalnum, label.text))
        is_alone = is_closed_above and is_closed_below and y > heights[first] + 0.3 * label.runs[0].size
        # The only label of a group names all of it, even if it is off centre.
        is_outermost = all(other.cell.rowspan > 1 for other in self.rows[cell.row] if other.last < label.first)
        if not (is_alone and is_worded and (is_outermost or label.is_turned)):
            last = min(range(cell.row, last + 1), key=lambda row: abs((heights[first] + heights[row]) / 2 - y))
            is_centred = abs((heights[first] + heights[last]) / 2 - y) < 0.9 * label.runs[0].size
            is_tick = not is_worded and not is_alone  # it marks its own row
            if not is_centred or is_tick or (not is_closed_above and self._heads_its_group(label, first)):
                return
        cell.row, cell.rowspan = first, last - first + 1
        self.used.update((row, cell.col) for row in range(first, last + 1))


def widen_labels(rows: list[list[Placed]], heights: list[float], rules: list[Rule]) -> None:
    """A label with blanks above it, up to a rule or another label, is centred on as many rows below."""
    body = [cell for row in rows if len(row) > 1 for cell in row if not cell.cell.header]
    scored = Counter(cell.first for cell in body if cell.first and cell_values(cell.text))
    first_value = min((col for col, count in scored.items() if 2 * count >= max(scored.values())), default=0)
    labels = _Labels(rows, heights, rules)
    for label in body:
        if label.last < first_value or label.is_turned:
            labels.widen(label)


def lengthen_lowered(rows: list[list[Placed]], heights: list[float]) -> None:
    """A cell that is printed halfway to the next row, and has a blank there, belongs to both."""
    used = _used(rows)
    for number, (height, following) in enumerate(pairwise(heights)):
        for placed in rows[number]:
            cell = placed.cell
            is_lowered = 0.3 < (_height(placed) - height) / (following - height or 1) < 0.7
            is_free = used.isdisjoint((number + 1, col) for col in range(cell.col, cell.col + cell.colspan))
            if is_lowered and is_free and cell.rowspan == 1 and cell.header == rows[number + 1][0].cell.header:
                cell.rowspan = 2
