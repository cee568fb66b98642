"""One decision of a person on a paper. docs/review.md has the format."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, Field, StringConstraints, model_validator

from sotakit.paper import Cell, Table
from sotakit.paper.result_table import Kind, Label, Position, Role

NAMES = ("task", "dataset", "metric", "model", "own", "subset", "split", "setting")
ON_RESULTS = ("accept", "reject", "edit", "add")
MARKS = {"accept": "accepted", "edit": "edited", "add": "added"}
_LONG_AGO = datetime.min.replace(tzinfo=UTC)

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Place = Annotated[int, Field(ge=0)]


class Where(BaseModel):
    """A cell needs only `table`, `row` and `col`. Storing a decision fills in the rest."""

    table: Place | None = None
    row: Place | None = None
    col: Place | None = None
    part: Place | None = None
    start: Place | None = None
    end: Place | None = None
    text: str | None = None
    page: int | None = None
    box: list[float] | None = None


class StoredLabel(BaseModel, extra="forbid"):
    """A `Label` as a file states it. A facet that is left out stays as it was, and one that is null is cleared."""

    rows: list[Place] | None = None
    cols: list[Place] | None = None
    part: Place | None = None
    skip: bool | None = None
    task: str | None = None
    dataset: str | None = None
    subset: str | None = None
    split: str | None = None
    metric: str | None = None
    setting: str | None = None
    system: str | None = None
    role: Role | None = None

    @property
    def label(self) -> Label:
        return Label.from_dict(self.model_dump(exclude_unset=True))


def stored_labels(labels: Iterable[Label]) -> list[StoredLabel]:
    return [StoredLabel(**label.to_dict()) for label in labels]


class Extracted(BaseModel, extra="forbid"):
    """The extractor's labels of a table, as the person saw them."""

    kind: Kind
    labels: list[StoredLabel]


class ReviewedTable(BaseModel, extra="forbid"):
    """A table as it was reviewed, by which it is known again after a change of a reader."""

    name: str
    # A line a cell: row, column, their spans, 1 for a header, and text. As lists, a large review would be slow to open.
    cells: Annotated[str, StringConstraints(pattern=r"^(?:(?:[0-9]{1,6} ){4}[01] [^\n]*\n)*$")]

    @classmethod
    def of(cls, name: str, table: Table) -> "ReviewedTable":
        lines = (f"{c.row} {c.col} {c.rowspan} {c.colspan} {c.header:d} {c.text}" for c in table.cells)
        return cls(name=name, cells="".join(line.replace("\n", " ") + "\n" for line in lines))

    @property
    def table(self) -> Table:
        cells = []
        for line in self.cells.split("\n")[:-1]:
            row, col, rows, cols, header, text = line.split(" ", 5)
            cells.append(Cell(text, int(row), int(col), int(rows), int(cols), header == "1"))
        return Table("", cells)


class Decision(BaseModel, extra="forbid"):
    id: str = ""
    paper: str
    action: Literal["label", "accept-table", "accept", "reject", "edit", "add", "no-results", "undo"]
    at: AwareDatetime | None = None
    sha256: str | None = None  # of the paper's source, as it was reviewed
    table: str | None = None  # its key
    kind: Kind | None = None
    labels: list[StoredLabel] = []
    extracted: Extracted | None = None
    repeated: bool = False  # copied from another table, so that nobody has looked at this one
    cell: Position | None = None  # of a single result that its table's labels give
    result: str = ""  # the id of a single result
    task: Name | None = None
    dataset: Name | None = None
    metric: Name | None = None
    subset: Name | None = None
    split: Name | None = None
    setting: Name | None = None
    score: Name | None = None
    model: Name | None = None
    own: bool | None = None
    evidence: Where | None = None
    keys: list[str] | None = None  # the tables of a paper that has no results
    undoes: list[str] = []

    @model_validator(mode="after")
    def _is_complete(self) -> "Decision":
        if self.action == "add" and not (self.cell or (self.task and self.dataset and self.metric and self.score)):
            raise ValueError("add needs a task, a dataset, a metric and a score")
        if self.action in ("accept", "reject", "edit") and not (self.result or self.cell):
            raise ValueError(f"{self.action} needs the id of a result")
        if not self.table and (self.action in ("label", "accept-table") or self.cell or self.labels):
            raise ValueError(f"{self.action} needs the key of a table")
        if self.action == "edit" and any(self.stated.get(name, True) is None for name in ("task", "dataset", "metric")):
            raise ValueError("it leaves the task, the dataset or the metric empty")
        return self

    @property
    def stated(self) -> dict[str, Any]:
        """The names that it gives a single result."""
        return {name: getattr(self, name) for name in NAMES if name in self.model_fields_set}

    @property
    def time(self) -> datetime:
        return self.at or _LONG_AGO

    def changed(self, **values: Any) -> "Decision":
        return self.model_copy(update=values)

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)


def in_force(decisions: Iterable[Decision]) -> list[Decision]:
    """Those that are not undone, the oldest first. An undo without ids is of all earlier ones on its result."""
    undone: set[str] = set()
    undone_results: set[tuple[str, str]] = set()
    kept = []
    for decision in sorted(decisions, key=lambda decision: decision.time)[::-1]:
        is_on_table = decision.action in ("label", "accept-table") or (decision.cell and not decision.result)
        if decision.id in undone or (not is_on_table and (decision.paper, decision.result) in undone_results):
            continue
        if decision.action != "undo":
            kept.append(decision)
        elif decision.undoes:
            undone.update(decision.undoes)
        else:
            undone_results.add((decision.paper, decision.result))
    return kept[::-1]
