"""What `boards` and `table` return."""

from typing import Any

from sotakit.api.records.shown import as_html
from sotakit.paper.notebook import MOST_ROWS
from sotakit.paper.record import Record, Records


class RowSource(Record):
    paper: str
    title: str
    url: str | None
    date: str | None
    run: str
    id: str
    score: str
    own: bool
    confidence: float
    probability: float | None
    grounding: str
    review: str | None


class BoardRow(Record):
    rank: int | None
    system: str
    model: str | None
    score: str
    spread: str | None
    value: float
    own: bool
    cites: str | None
    date: str | None
    date_from: str | None
    url: str | None
    review: str | None
    doubtful: bool
    doubt: str | None
    impossible: bool
    outlier: bool
    papers: int
    conflicts: list[dict[str, Any]]
    sources: Records[RowSource]


class Board(Record):
    task: str
    dataset: str
    metric: str
    subset: str | None
    split: str | None
    setting: str | None
    direction: str | None
    direction_from: str | None
    papers: int
    rows: Records[BoardRow]

    def _repr_html_(self) -> str:
        from sotakit.output.board_tables import board_table

        return as_html([board_table(self, MOST_ROWS)])


class SurveyRow(Record):
    """Its other keys are the table's columns, such as "MMLU Accuracy" and "MMLU Accuracy notes"."""

    system: str
    cite: str | None
    sources: str
