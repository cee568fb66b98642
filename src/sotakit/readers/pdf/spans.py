"""Which columns a header stands over, and which rows a label stands beside. Print shows that only by centring."""

import math
from dataclasses import dataclass, field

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


def widen_labels(rows: list[list[Placed]], heights: list[float], rules: list[Rule]) -> None:
    """A label with blanks above it, up to a rule or another label, is centred on as many rows below."""
    used = {(c.cell.row, col) for row in rows for c in row for col in range(c.cell.col, c.cell.col + c.cell.colspan)}
    values = [
        cell.first for row in rows for cell in row if cell.first and not cell.cell.header and cell_values(cell.text)
    ]
    for label in (cell for row in rows if len(row) > 1 for cell in row if cell.last < min(values, default=0)):
        cell, x = label.cell, label.runs[0].centre
        y = (label.runs[0].baseline + label.runs[-1].baseline) / 2
        walls = [rule.at for rule in rules if rule.start < x < rule.end]
        top = max((at for at in walls if at < y), default=0)
        bottom = min((at for at in walls if at > y), default=float("inf"))

        def reach(step: int, cell: Cell = cell, top: float = top, bottom: float = bottom) -> int:
            row = cell.row + step
            while 0 <= row < len(rows) and top < heights[row] < bottom and (row, cell.col) not in used:
                if rows[row][0].cell.header or len(rows[row]) == 1:
                    break
                row += step
            return row - step

        first, last = reach(-1), reach(1)
        last = min(range(cell.row, last + 1), key=lambda row: abs((heights[first] + heights[row]) / 2 - y))
        if (
            not cell.header
            and first < last
            and abs((heights[first] + heights[last]) / 2 - y) < 0.9 * label.runs[0].size
        ):
            cell.row, cell.rowspan = first, last - first + 1
            used.update((row, cell.col) for row in range(first, last + 1))
