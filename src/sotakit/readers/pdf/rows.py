"""Gathers a table's printed lines into rows: a label between two baselines, or a cell's second line, is no row."""

import re
from dataclasses import dataclass

from sotakit.paper.numbers import cell_values
from sotakit.readers.pdf.spans import Placed

_CONTINUES = re.compile(r"[(\[a-z]")
_BREAKS_OFF = re.compile(r"\w ?[-,+&/]$")
_SPREAD = re.compile(r"\(? ?± ?[\d.]+%?\)?|\([-−+↑↓]?[\d.]+%?\)|\[[-−\d.]+, ?[-−\d.]+\]")


@dataclass(slots=True)
class Row:
    baseline: float
    cells: list[Placed]

    @property
    def has_values(self) -> bool:
        return any(cell_values(cell.text) for cell in self.cells if cell.first)

    def clashes(self, cell: Placed) -> list[Placed]:
        return [other for other in self.cells if other.first <= cell.last and cell.first <= other.last]

    def is_clear_of(self, row: "Row") -> bool:
        return not any(map(self.clashes, row.cells))

    def has_room_for(self, row: "Row", *, is_between: bool) -> bool:
        clashing = [cell for cell in row.cells if self.clashes(cell)]
        if not clashing:
            return len(self.cells) > len(row.cells) or (is_between and not row.has_values)
        is_worded = all(_SPREAD.fullmatch(cell.text) or not cell_values(cell.text) for cell in clashing)
        return self.has_values and len(self.cells) > len(row.cells) and is_worded

    def goes_on_in(self, row: "Row", size: float) -> bool:
        """Whether `row` holds only the next lines of this one's cells: wrapped text, or spreads under their scores."""
        above = [self.clashes(cell) for cell in row.cells]
        if not self.has_values or any(len(cells) != 1 for cells in above):
            return False
        pairs = [(cells[0], cell) for cells, cell in zip(above, row.cells, strict=True)]
        if any(cell.runs[0].baseline - upper.runs[-1].baseline > 1.6 * size for upper, cell in pairs):
            return False
        if any(_SPREAD.fullmatch(cell.text) for cell in row.cells):
            return all(_SPREAD.fullmatch(cell.text) or _CONTINUES.match(cell.text) for cell in row.cells)
        is_text = not row.has_values and not any(cell_values(upper.text) for upper, _ in pairs)
        return is_text and all(_CONTINUES.match(cell.text) or _BREAKS_OFF.search(upper.text) for upper, cell in pairs)

    def take(self, cells: list[Placed]) -> None:
        for cell in cells:
            if clashing := self.clashes(cell):
                clashing[0].runs = sorted(clashing[0].runs + cell.runs, key=lambda run: run.baseline)
            else:
                self.cells = sorted([*self.cells, cell], key=lambda other: other.first)


def header_rows(lines: list[Row], size: float) -> list[Row]:
    """A header that is centred on two rows joins the upper one."""
    kept: list[Row] = []
    for place, line in enumerate(lines):
        is_between = any(line.is_clear_of(below) for below in lines[place + 1 : place + 2])
        reach = (1.4 if is_between else 0.95) * size
        if kept and line.is_clear_of(kept[-1]) and line.baseline - kept[-1].baseline < reach:
            kept[-1].take(line.cells)
        else:
            kept.append(line)
    return kept


def body_rows(lines: list[Row], rules: list[float], size: float) -> list[Row]:
    kept: list[Row] = []
    for place, row in enumerate(lines):
        around = [*kept[-1:], *lines[place + 1 : place + 2]]
        around = [o for o in around if not any((at - o.baseline) * (at - row.baseline) < 0 for at in rules)]
        near = [other for other in around if abs(other.baseline - row.baseline) < 0.85 * size]
        if len(around) == 2 and all(o.has_values and o.is_clear_of(row) for o in around) and not row.has_values:
            near = [other for other in around if abs(other.baseline - row.baseline) < 1.05 * size]
        hosts = [other for other in near if other.has_room_for(row, is_between=len(near) == 2)]
        if hosts:
            min(hosts, key=lambda other: sum(len(other.clashes(cell)) for cell in row.cells)).take(row.cells)
        elif kept and kept[-1] in around and kept[-1].goes_on_in(row, size):
            kept[-1].take(row.cells)
        else:
            kept.append(row)
    return kept
