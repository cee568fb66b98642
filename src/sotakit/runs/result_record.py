"""A result with its paper, as one flat record."""

from sotakit.paper.record import Record
from sotakit.paper.result import Grounding
from sotakit.paper.result_table import Kind, Role


class ResultRecord(Record):
    """An item of `Run.records()`, and a row of a CSV or JSONL export."""

    paper: str
    title: str
    task: str
    dataset: str
    metric: str
    score: str | None
    value: float | None
    model: str | None
    own: bool
    cites: str | None
    confidence: float
    likely: bool
    grounding: Grounding
    review: str | None
    evidence: str | None
    table: int | None
    row: int | None
    col: int | None
    page: int | None
    start: int | None
    end: int | None
    date: str | None
    url: str | None
    id: str
    run: str
    table_number: str | None
    subset: str | None
    split: str | None
    setting: str | None
    role: Role | None
    table_kind: Kind | None
    spread: str | None
    probability: float | None
    listed_as: dict[str, str] | None
