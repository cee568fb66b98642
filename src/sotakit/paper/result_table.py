"""What a table says. Its headers are labelled, and each number takes its meaning from the labels over it."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sotakit.paper.document import Cell, Paper, Table, plain_dict
from sotakit.paper.grid import Grid, plain_name
from sotakit.paper.notebook import html_table
from sotakit.paper.numbers import Number, cell_values

Kind = Literal["main", "analysis", "other"]
Role = Literal["main", "variant", "baseline"]

NAME_FACETS = ("task", "dataset", "subset", "split", "metric", "setting", "system")
FACETS = (*NAME_FACETS, "role")
UNKNOWN = "?"  # a dataset or metric that the paper never names
HEADER_REFERENCE = re.compile(r"\{([rc])(\d{1,5})\}")


class Position(NamedTuple):
    """A number's place in its table, from 0. `part` counts the values of a cell such as 74.9/92.1."""

    row: int
    col: int
    part: int = 0


@dataclass(frozen=True, slots=True)
class Meaning:
    """What a score measures, and for which system."""

    task: str | None = None
    dataset: str | None = None
    subset: str | None = None
    split: str | None = None
    metric: str | None = None
    setting: str | None = None
    system: str | None = None
    role: Role = "baseline"

    @property
    def own(self) -> bool:
        return self.role != "baseline"


@dataclass(slots=True)
class Label:
    """Facets for a region: the whole table, some rows, some columns, or where those cross.

    In a name, `{r0}` stands for the text above the number in row 0, and `{c1}` for the text beside it in column 1. A
    facet that is None clears what an earlier label said. `skip` says whether the numbers are no scores.
    """

    rows: list[int] | None = None
    cols: list[int] | None = None
    part: int | None = None
    facets: dict[str, str | None] = field(default_factory=dict)
    skip: bool | None = None

    def covers(self, position: Position) -> bool:
        in_rows, in_cols = (
            self.rows is None or position.row in self.rows,
            self.cols is None or position.col in self.cols,
        )
        return in_rows and in_cols and self.part in (None, position.part)

    def to_dict(self) -> dict[str, Any]:
        stated = {name: value for name, value in plain_dict(self).items() if value is not None and name != "facets"}
        return stated | self.facets

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Label":
        facets = {name: data[name] for name in FACETS if name in data}
        return cls(data.get("rows"), data.get("cols"), data.get("part"), facets, data.get("skip"))


class Score(NamedTuple):
    position: Position
    cell: Cell
    number: Number
    meaning: Meaning


def numbers_of(table: Table) -> Iterator[tuple[Position, Cell, Number]]:
    """Every value of the table, those in header rows too."""
    for cell in table.cells:
        for part, number in enumerate(cell_values(cell.text)):
            yield Position(cell.row, cell.col, part), cell, number


def filled(name: str | None, grid: Grid, position: Position) -> str | None:
    """`name` with the headers' texts in place of its references to them."""
    if not name or "{" not in name:
        return name or None

    def header(reference: re.Match[str]) -> str:
        index = int(reference[2])
        return grid.above(index, position.col) if reference[1] == "r" else grid.beside(position.row, index)

    return " ".join(HEADER_REFERENCE.sub(header, name).replace("()", "").split()).strip(" ,") or None


@dataclass(slots=True)
class ResultTable:
    """The labels of one of a paper's tables. A later label overrides an earlier one."""

    table: int  # its index in `Paper.tables`
    key: str  # see `table_keys`
    kind: Kind
    labels: list[Label] = field(default_factory=list)
    source: str = "embedded"  # who labelled it: embedded, llm or review
    probabilities: dict[Position, float] = field(default_factory=dict)  # that dataset, subset, metric and own are right
    unstated: list[str] = field(default_factory=list)  # names of its labels that stand nowhere in the paper

    def stated(self, table: Table) -> Iterator[tuple[Position, Cell, Number, dict[str, str | None], bool]]:
        """Each number with the facets that its labels give it, and whether it is skipped, as a header row's are."""
        in_row: dict[int | None, list[tuple[int, Label, set[int] | None]]] = defaultdict(list)
        for order, label in enumerate(self.labels):
            entry = (order, label, None if label.cols is None else set(label.cols))
            for row in [None] if label.rows is None else set(label.rows):
                in_row[row].append(entry)
        applying: dict[int, list[tuple[int, Label, set[int] | None]]] = {}
        for position, cell, number in numbers_of(table):
            if position.row not in applying:
                applying[position.row] = sorted(in_row[None] + in_row[position.row], key=lambda entry: entry[0])
            facets: dict[str, str | None] = {}
            skip = cell.header
            for _, label, cols in applying[position.row]:
                if (cols is None or position.col in cols) and label.part in (None, position.part):
                    facets |= label.facets
                    if label.skip is not None and (label.rows is not None or not cell.header):
                        skip = label.skip
            yield position, cell, number, facets, skip

    def scores(self, table: Table) -> list[Score]:
        """The numbers that are scores: those that are not skipped, and have a dataset and a metric."""
        if self.kind == "other":
            return []
        grid, found = Grid(table), []
        for position, cell, number, facets, skip in self.stated(table):
            if skip:
                continue
            names: dict[str, Any] = {name: filled(text, grid, position) for name, text in facets.items()}
            if names.get("dataset") and names.get("metric"):
                meaning = Meaning(**names | {"role": names.get("role") or "baseline"})
                found.append(Score(position, cell, number, meaning))
        return found

    def cell_id(self, paper_id: str, position: Position) -> str:
        """Lasts as long as the table's cells do, whatever they are labelled."""
        return hashlib.sha256(json.dumps([paper_id, self.key, *position]).encode()).hexdigest()[:16]

    def to_dict(self) -> dict[str, Any]:
        return plain_dict(self) | {
            "labels": [label.to_dict() for label in self.labels],
            "probabilities": [[*position, probability] for position, probability in self.probabilities.items()],
        }

    def _repr_html_(self) -> str:
        headers = ("rows", "cols", "part", *FACETS, "skip")
        rows = (map(label.to_dict().get, headers) for label in self.labels)
        return html_table(headers, rows, f"The labels of tables[{self.table}], whose kind is {self.kind}")

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "ResultTable":
        parts: dict[str, Any] = {
            "labels": [Label.from_dict(label) for label in data["labels"]],
            "probabilities": {Position(*place): probability for *place, probability in data.get("probabilities", ())},
        }
        return cls(**data | parts)


def table_keys(paper: Paper) -> list[str]:
    """A hash of each table's cells. Captions and citation numbers are left out, since edits elsewhere change them."""
    seen: Counter[str] = Counter()
    keys = []
    for table in paper.tables:
        cells = [(cell.row, cell.col, plain_name(cell.text)) for cell in table.cells]
        content = hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]
        seen[content] += 1
        keys.append(content if seen[content] == 1 else f"{content}-{seen[content]}")
    return keys
