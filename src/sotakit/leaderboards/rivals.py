"""The numbers that a score stands among in its table, which tell its scale and which way is better."""

from collections import defaultdict
from dataclasses import dataclass

from sotakit.names.directions import Direction
from sotakit.paper import Cell, Number, Paper, Result
from sotakit.paper.numbers import cell_values


@dataclass(frozen=True, slots=True)
class Among:
    numbers: list[Number]
    bold: set[float]

    @property
    def direction_by_bold(self) -> Direction | None:
        values = [number.value for number in self.numbers]
        is_highest, is_lowest = max(values) in self.bold, min(values) in self.bold
        return None if is_highest == is_lowest else "higher" if is_highest else "lower"

    def largest_fraction(self, header: str) -> float | None:
        """None if they cannot be fractions, which have two decimals. A header's `%` is believed up to that many."""
        largest = max(abs(number.value) for number in self.numbers)
        if largest > 1 or any(n.percent for n in self.numbers) or all(n.decimals < 2 for n in self.numbers):
            return None
        return None if "%" in header and any(number.decimals <= 2 for number in self.numbers) else largest


class Rivals:
    def __init__(self, paper: Paper) -> None:
        self._paper = paper
        self._bold = {cell.start for table in paper.tables for cell in table.cells if cell.bold}
        self._lines: dict[int, dict[tuple[str, int], list[Cell]]] = {}

    def _line(self, table: int, kind: str, index: int) -> list[Cell]:
        if table not in self._lines:
            self._lines[table] = defaultdict(list)
            for cell in self._paper.tables[table].cells:
                self._lines[table]["row", cell.row].append(cell)
                self._lines[table]["col", cell.col].append(cell)
        return self._lines[table][kind, index]

    def _printed_with(self, result: Result) -> list[tuple[Number, bool]]:
        place = result.evidence
        if place is None or place.table is None or place.row is None or place.col is None:
            return []
        row, header = self._line(place.table, "row", place.row), result.wording.get("header", "")
        is_transposed = any(header.endswith(cell.text) for cell in row if any(map(str.isalpha, cell.text)))
        line = row if is_transposed else self._line(place.table, "col", place.col)
        part = next((n for n, number in enumerate(cell_values(place.text)) if number.text == result.score), 0)
        return [(n, cell.bold) for cell in line if not cell.header for n in cell_values(cell.text)[part : part + 1]]

    def of(self, column: list[tuple[Result, Number]]) -> Among:
        """`column` holds one table's scores on one benchmark. If it lacks the baselines, the printed line has them."""
        found = [(number, bool(result.evidence and result.evidence.start in self._bold)) for result, number in column]
        if all(result.own for result, _ in column):
            found += self._printed_with(column[0][0])
        return Among([number for number, _ in found], {number.value for number, is_bold in found if is_bold})
