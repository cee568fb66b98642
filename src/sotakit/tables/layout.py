"""Which headers, row labels and group titles stand over each number of a table."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from sotakit.paper import Cell, Number, Table
from sotakit.paper.grid import plain_name
from sotakit.paper.numbers import cell_values
from sotakit.paper.result_table import Position
from sotakit.tables.words import folded

Side = Literal["above", "beside", "group"]

_TICK = re.compile(r"[✓✔☑✅√●•]\ufe0f?|(?i:yes)")
_BULLET = re.compile(r"^[•◦∘○●▸►] ?(?=\w)")
_NOTHING = re.compile(r"(?i)[\W_]*|n/?a|oo[mt]|no|x")
_PART_BREAK = re.compile(r"\s?[/|]\s?")
_BRACKETED_PARTS = re.compile(r"(.*?)\(([^()]*/[^()]*)\)(.*)")
_STEM = re.compile(r"\w+[-@](?=\w{1,3}$)")  # of ROUGE-1/2/L
_SHOTS = re.compile(r"(?i)\W*(?:[nk]|num|no|of)?\W*(?:few.)?shots?\W*")
_MOST_ABOVE, _MOST_BESIDE = 5, 8
_LONGEST = 200  # characters of a header
_SPARSE = 0.7  # a column of labels that fills fewer of its rows names groups of them


@dataclass(slots=True, eq=False)
class Header:
    """A cell that labels numbers. `level` is its row if it is above them, and its column if it is beside them."""

    cell: Cell
    name: str
    side: Side
    level: int
    block: int
    title: str = ""  # what heads its own column or row, such as `Model` or `Shots`
    is_tick: bool = False
    values: list["Value"] = field(default_factory=list)
    features: dict[str, float] = field(default_factory=dict)
    parts: tuple[dict[str, float], ...] = ()  # its features with those of its place, its level and its table
    roles: dict[str, float] = field(default_factory=dict)  # the probability that it names each facet
    key: str = field(init=False)

    def __post_init__(self) -> None:
        self.key = folded(self.name)


@dataclass(slots=True, eq=False)
class Value:
    position: Position
    cell: Cell
    number: Number
    parts: int  # how many values its cell has
    headers: list[Header]  # those above it from the top, its group's title, and those beside it from the left
    block: int  # stacked tables in one grid are separate blocks
    segment: int  # which stretch between two rules or group titles it lies in
    probability: float = 0  # that the meaning which it is given is right
    size: float = field(init=False)  # of its number, on a log scale

    def __post_init__(self) -> None:
        self.size = math.log(abs(self.number.value) + 1e-3)


@dataclass(slots=True)
class _Row:
    index: int
    cells: list[Cell]
    above: dict[int, list[Cell]]
    group: Cell | None
    block: int
    segment: int


def _is_word(cell: Cell) -> bool:
    return bool(cell.citations or _TICK.fullmatch(cell.text)) or not _NOTHING.fullmatch(cell.text)


def _covered(cells: list[Cell], below: list[Cell]) -> dict[int, Cell]:
    """The header of each column. Where a format has no spans, a header also stands over the blanks after it."""
    found = {col: cell for cell in cells for col in range(cell.col, cell.col + cell.colspan)}
    if below and all(cell.colspan == 1 for cell in cells) and 2 * sum(c.col > 0 for c in cells) <= len(below):
        for col in range(1, below[-1].col + 1):
            if col not in found and col - 1 in found and found[col - 1].col > 0:
                found[col] = found[col - 1]
    return found


def _body_rows(table: Table) -> list[_Row]:
    rows = [list(cells) for _, cells in groupby(table.cells, key=lambda cell: cell.row)]
    rules, body = set(table.rules), []
    above: dict[int, list[Cell]] = {}
    group, block, segment, in_body = None, 0, 0, False
    for cells, following in zip(rows, [*rows[1:], []], strict=False):
        segment += cells[0].row in rules
        if cells[0].header:
            covered = _covered(cells, following if following and following[0].header else [])
            if in_body:
                above = {col: headers for col, headers in above.items() if col not in covered}
                group, block, in_body = None, block + 1, False
            above = above | {col: [*above.get(col, ()), cell][-_MOST_ABOVE:] for col, cell in covered.items()}
        elif len({cell.text for cell in cells}) == 1 and cells[0].rowspan == 1 and not cell_values(cells[0].text):
            group, segment = cells[0], segment + 1
        else:
            in_body = True
            body.append(_Row(cells[0].row, cells, above, group, block, segment))
    return body


def _label_columns(rows: list[_Row]) -> set[int]:
    """The columns whose numbers may be labels, as sizes, shots and swept settings are."""
    cells = [(cell, cell_values(cell.text)) for row in rows for cell in row.cells]
    filled = Counter(cell.col for cell, _ in cells)
    worded = Counter(cell.col for cell, values in cells if not values and not _NOTHING.fullmatch(cell.text))
    decimal = Counter(cell.col for cell, values in cells if values and values[0].decimals and not values[0].unit)
    first = min(filled, default=0)
    first_decimal = min((col for col in decimal if col > first and 2 * decimal[col] > filled[col]), default=first)
    return {col for col in filled if col == first or col < first_decimal or 2 * worded[col] > filled[col]}


def _labels_by_row(rows: list[_Row]) -> list[dict[int, Cell]]:
    """Each row's labels by column: its own, those that span it, and those that its blanks repeat."""
    numeric = _label_columns(rows)
    found: list[dict[int, Cell]] = []
    spanning: list[Cell] = []
    for row in rows:
        spanning = [cell for cell in spanning if cell.row + cell.rowspan > row.index]
        own = [c for c in row.cells if (c.col in numeric or c.rowspan > 1 or not cell_values(c.text)) and _is_word(c)]
        found.append({cell.col: cell for cell in (*spanning, *own)})
        spanning += [cell for cell in own if cell.rowspan > 1]
    filled = Counter(col for labels in found for col in labels)
    full = min((col for col in filled if filled[col] >= _SPARSE * len(rows)), default=max(numeric, default=0) + 1)
    for col in sorted(col for col in filled if col <= full)[:_MOST_BESIDE]:
        for _, members in groupby(zip(rows, found, strict=True), key=lambda pair: (pair[0].block, pair[0].segment)):
            stretch = list(members)
            named = {id(labels[col]): labels[col] for _, labels in stretch if col in labels}
            # A group's only label may be set in its middle row.
            last = next(iter(named.values())) if len(named) == 1 and col < full else None
            for row, labels in stretch:
                if col in labels:
                    last = None if labels[col].colspan > 1 or _TICK.fullmatch(labels[col].text) else labels[col]
                elif last and not any(cell.col <= col < cell.col + cell.colspan for cell in row.cells):
                    labels[col] = last
    return found


def _part_of(name: str, part: int, parts: int) -> str:
    """Under `PSNR / SSIM`, the second value of a cell has the header `SSIM`."""
    if match := _BRACKETED_PARTS.fullmatch(name):
        pieces = _PART_BREAK.split(match[2])
        return f"{match[1]}({pieces[part]}){match[3]}" if len(pieces) == parts else name
    pieces = _PART_BREAK.split(name)
    if len(pieces) != parts:
        return name
    stem = _STEM.match(pieces[0])
    return stem[0] + pieces[part] if stem and part and len(pieces[part]) < 4 else pieces[part]


def _named(cell: Cell, title: str) -> str:
    """A tick or a bare number says nothing without the title of its column or row."""
    name = plain_name(cell.text[:_LONGEST])
    name = _BULLET.sub("", name)
    if name[:1] == "(" and name.find(")") == len(name) - 1:
        name = name[1:-1]
    if _TICK.fullmatch(name):
        return title
    values = cell_values(name)
    if not values or values[0].unit or not title:
        return name
    return f"{name}-shot" if _SHOTS.fullmatch(title) else f"{title} {name}"


class Layout:
    def __init__(self, table: Table) -> None:
        self.values: list[Value] = []
        self._headers: dict[tuple[int, str], Header] = {}
        self._above_headers: dict[tuple[int, int, int], Header] = {}
        self._row_titles = {
            cell.row: plain_name(cell.text)
            for cell in table.cells
            if cell.header and cell.col == 0 and cell.rowspan == 1 and not cell_values(cell.text)
        }
        self.corner = list(self._row_titles.values())[:_MOST_ABOVE]  # the headers over the first column
        rows = _body_rows(table)
        for row, labels in zip(rows, _labels_by_row(rows), strict=True):
            self._read(row, [self._beside(labels[col], row) for col in sorted(labels)])
        self.headers = [header for header in self._headers.values() if header.values]
        self.levels: dict[tuple[Side, int, int], list[Header]] = defaultdict(list)
        for header in self.headers:
            self.levels[header.side, header.block, header.level].append(header)

    def _header(self, cell: Cell, name: str, side: Side, level: int, block: int, title: str = "") -> Header:
        if (id(cell), name) not in self._headers:
            is_tick = bool(_TICK.fullmatch(cell.text))
            self._headers[id(cell), name] = Header(cell, name, side, level, block, title, is_tick)
        return self._headers[id(cell), name]

    def _beside(self, cell: Cell, row: _Row) -> Header:
        titles = row.above.get(cell.col)
        title = plain_name(titles[-1].text[:_LONGEST]) if titles else ""
        return self._header(cell, _named(cell, title), "beside", cell.col, row.block, title)

    def _above(self, cell: Cell, row: _Row, part: int, parts: int) -> Header:
        if (place := (id(cell), part, parts)) not in self._above_headers:
            title = self._row_titles.get(cell.row, "")
            name = _named(cell, title if _SHOTS.fullmatch(title) or len(title) < 4 else "")
            name = _part_of(name, part, parts) if parts > 1 else name
            self._above_headers[place] = self._header(cell, name, "above", cell.row, row.block, title)
        return self._above_headers[place]

    def _read(self, row: _Row, labels: list[Header]) -> None:
        group = []
        if row.group:
            group.append(self._header(row.group, plain_name(row.group.text[:_LONGEST]), "group", 0, row.block))
        for cell in row.cells:
            if not (numbers := cell_values(cell.text)):
                continue
            # Two tables side by side repeat their titles, and then the nearer label counts.
            before = {label.title or label.level: label for label in labels if label.level < cell.col}
            beside = list(before.values()) or [label for label in labels if label.cell is not cell][:1]
            for part, number in enumerate(numbers):
                above = [self._above(over, row, part, len(numbers)) for over in row.above.get(cell.col, ())]
                labelled = [label for label in above if label.name] + group + beside[:_MOST_BESIDE]
                position = Position(cell.row, cell.col, part)
                value = Value(position, cell, number, len(numbers), labelled, row.block, row.segment)
                self.values.append(value)
                for header in labelled:
                    header.values.append(value)
