"""From the meaning of each number to a few labels on the table's rows and columns."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from functools import cache
from operator import attrgetter
from statistics import mode

from sotakit.paper import Table
from sotakit.paper.grid import Grid
from sotakit.paper.result_table import FACETS, Label, Meaning, Position, filled, numbers_of

Region = tuple[tuple[int, ...] | None, tuple[int, ...] | None, int | None]  # rows, columns and part
Value = str | bool | None
Options = Mapping[Position, tuple[Value, ...]]  # the values that give each number its facet, the plainest first
Members = dict[Region, list[Position]]
Headers = tuple[tuple[str, str], ...]  # the text of each, and the reference to it

_WHOLE: Region = (None, None, None)
_MOST_HEADERS = 12


def _commonest(options: Options, positions: list[Position]) -> Value:
    return mode([value for position in positions for value in options[position]])


class _Regions:
    """Some numbers, grouped in each of the ways in which a label can cover them."""

    def __init__(self, positions: Collection[Position]) -> None:
        self.has_parts = any(position.part for position in positions)
        self.whole = {_WHOLE: list(positions)}
        self.parts: Members = defaultdict(list)
        self.rows: Members = defaultdict(list)
        self.columns: Members = defaultdict(list)
        for position in positions:
            self.rows[(position.row,), None, None].append(position)
            self.columns[None, (position.col,), self._part(position)].append(position)
            if self.has_parts:
                self.parts[None, None, position.part].append(position)

    def _part(self, position: Position) -> int | None:
        return position.part if self.has_parts else None

    def cell(self, position: Position) -> Region:
        return (position.row,), (position.col,), self._part(position)


def _cover(options: Options, regions: _Regions, start: Value, rows_first: bool) -> list[tuple[Region, Value]]:
    """Values for the whole table, then for one axis, then the other, and last for single cells."""
    given: dict[Position, Value] = dict.fromkeys(options, start)
    found: list[tuple[Region, Value]] = []

    def assign(members: Members, least_gain: int) -> None:
        for region, positions in members.items():
            if wrong := [position for position in positions if given[position] not in options[position]]:
                value = _commonest(options, wrong)
                mended = sum([value in options[position] for position in positions]) - len(positions) + len(wrong)
                if mended >= min(least_gain, len(positions)):
                    found.append((region, value))
                    given.update(dict.fromkeys(positions, value))

    assign(regions.whole, 1)
    assign(regions.parts, 2)
    for axis in (regions.rows, regions.columns) if rows_first else (regions.columns, regions.rows):
        assign(axis, 1)
    return found + [(regions.cell(at), values[0]) for at, values in options.items() if given[at] not in values]


def _joined(cover: list[tuple[Region, Value]]) -> list[tuple[Region, Value]]:
    """Single cells with one value become blocks. They come last in a cover, so their order is free."""
    cols: dict[tuple[Hashable, ...], list[int]] = defaultdict(list)
    rows: dict[tuple[tuple[int, ...], int | None, Value], list[int]] = defaultdict(list)
    lines = []
    for (in_rows, in_cols, part), value in cover:
        if in_rows and in_cols:
            cols[in_rows[0], part, value].append(in_cols[0])
        else:
            lines.append(((in_rows, in_cols, part), value))
    for (row, part, value), members in cols.items():  # type: ignore[assignment]
        rows[tuple(members), part, value].append(row)  # type: ignore[arg-type]
    return lines + [((tuple(members), in_cols, part), value) for (in_cols, part, value), members in rows.items()]


def _shortest_cover(options: Options, regions: _Regions, start: Value) -> list[tuple[Region, Value]]:
    if len(distinct := {values[0] for values in options.values()}) == 1:
        return [(_WHOLE, value) for value in distinct if value != start]
    covers = (_joined(_cover(options, regions, start, rows_first)) for rows_first in (False, True))
    return min(covers, key=len)


def _held(name: str, headers: list[tuple[str, str]]) -> Headers:
    return tuple(header for header in headers if header[0] in name and (len(header[0]) > 1 or header[0] == name))


class _References:
    """Writes a name with references in place of the headers that it repeats."""

    def __init__(self, table: Table, body: list[Position]) -> None:
        self.grid = Grid(table)
        numbers = {(position.row, position.col) for position in body}
        others = [cell for cell in table.cells if (cell.row, cell.col) not in numbers]
        self.rows = sorted({cell.row for cell in others if cell.header})[:_MOST_HEADERS]
        self.cols = sorted({cell.col for cell in others if not cell.header} | {0})[:_MOST_HEADERS]
        self._above = cache(lambda col: [(self.grid.above(row, col), f"{{r{row}}}") for row in self.rows])
        self._beside = cache(lambda row: [(self.grid.beside(row, col), f"{{c{col}}}") for col in self.cols])
        self._held_above = cache(lambda name, col: _held(name, self._above(col)))
        self._held_beside = cache(lambda name, row: _held(name, self._beside(row)))
        self._options: dict[tuple[str, Headers], tuple[Value, ...]] = {}

    def options(self, name: str | None, position: Position) -> tuple[Value, ...]:
        if not name:
            return (None,)
        held = self._held_above(name, position.col) + self._held_beside(name, position.row)
        if (name, held) not in self._options:
            written = name
            for text, reference in sorted(held, key=lambda pair: -len(pair[0])):
                written = written.replace(text, reference, 1)
            is_right = written != name and filled(written, self.grid, position) == name
            self._options[name, held] = (name, written) if is_right else (name,)
        return self._options[name, held]


def _stage(region: Region, rows_first: bool) -> int:
    rows, cols, part = region
    if rows is None and cols is None:
        return 0 if part is None else 1
    return 5 if rows and cols else 3 if cols else 2 if rows_first else 4


def _in_order(covers: Mapping[str, list[tuple[Region, Value]]]) -> list[Label]:
    """One label for each region, and one for all the rows, or all the columns, that say the same."""
    said: dict[tuple[int, Region], dict[str, Value]] = defaultdict(dict)
    for facet, cover in covers.items():
        last_column = max((at for at, ((rows, cols, _), _) in enumerate(cover) if cols and not rows), default=-1)
        for at, (region, value) in enumerate(cover):
            said[_stage(region, at < last_column), region][facet] = value
    labels: dict[Hashable, Label] = {}
    for (stage, (rows, cols, part)), values in sorted(said.items(), key=lambda item: item[0][0]):
        skip = values.pop("skip", None)
        facets = {facet: None if value is None else str(value) for facet, value in values.items()}
        alike = stage, part, skip, tuple(facets.items()), (rows, cols) if rows and cols else None
        empty = Label([] if rows else None, [] if cols else None, part, facets, None if skip is None else bool(skip))
        label = labels.setdefault(alike, empty)
        for members, added in ((label.rows, rows), (label.cols, cols)):
            if members is not None and added:
                members += added
    return list(labels.values())


def labels_for(table: Table, meanings: Mapping[Position, Meaning]) -> list[Label]:
    """Labels under which these numbers have these meanings, and no other number is a score."""
    if not meanings:
        return []
    numbers = [(position, cell) for position, cell, _ in numbers_of(table)]
    body = [position for position, cell in numbers if not cell.header]
    references, regions = _References(table, body), _Regions(meanings)
    covers = {}
    for facet in FACETS:
        names = dict(zip(meanings, map(attrgetter(facet), meanings.values()), strict=True))
        if facet in ("task", "role") or len(set(names.values())) == 1:
            options: Options = {position: (name,) for position, name in names.items()}
        else:
            options = {position: references.options(name, position) for position, name in names.items()}
        covers[facet] = _shortest_cover(options, regions, None)
    in_header = {position.row for position, cell in numbers if cell.header and position in meanings}
    covers["skip"] = _shortest_cover(
        {position: (position not in meanings,) for position in body}, _Regions(body), False
    )
    labels = _in_order(covers)
    for row in sorted(in_header):
        labels += [Label([row], sorted({position.col for position in meanings if position.row == row}), skip=False)]
    return labels
