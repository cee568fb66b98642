"""What an extractor says about a paper."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from sotakit.paper.document import Reference, Span, plain_dict
from sotakit.paper.notebook import RESULT_HEADERS, html_table
from sotakit.paper.result_table import Kind, ResultTable, Role

Grounding = Literal["exact", "rescaled", "elsewhere", "missing"]
Status = Literal["results", "unanswerable", "failed", "pending"]
_ONLY_IF_SET = (
    "votes", "beside", "usual_form", "support", "names_confidence", "names_accuracy", "catalogue_names", "unstated",
)  # fmt: skip
DOUBTFUL_BELOW = 0.5  # a probability
_CITED = ("key", "text", "year", "doi", "arxiv")


@dataclass(frozen=True, slots=True)
class Evidence:
    """A sentence, or with `table`, `row` and `col`, a cell."""

    start: int
    end: int
    text: str
    table: int | None = None
    row: int | None = None
    col: int | None = None
    page: int | None = None  # in a PDF
    box: list[float] | None = field(default=None, hash=False)  # x0, top, x1, bottom
    part: int | None = None  # which value of a cell such as 74.9/92.1, if not the first

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in plain_dict(self).items() if value is not None}


@dataclass(slots=True)
class Result:
    id: str
    task: str
    dataset: str
    metric: str
    score: str | None
    model: str | None
    own: bool
    confidence: float
    grounding: Grounding
    evidence: Evidence | None
    mentions: list[Span] = field(default_factory=list)
    wording: dict[str, str] = field(default_factory=dict)  # the paper's own words for task, dataset and metric
    score_confidence: float | None = None  # the probability that a curator lists this number, under whatever names
    claimed: dict[str, str | None] | None = None  # what an outside source said, before grounding and naming
    votes: int | None = None  # in an ensemble, how many runs give this result
    cites: list[Reference] = field(default_factory=list)  # the works that its row cites
    beside: str | None = None  # for a row of --all-rows, the id of the result whose column it shares
    usual_form: str | None = None  # as the benchmark's curators write the score, such as 0.934 or 93.4%
    support: float | None = None  # only in runs of format 1: from 0 to 1, how well the paper backs it
    names_confidence: float | None = None  # the probability that a curator lists these names, with whatever score
    subset: str | None = None
    split: str | None = None
    setting: str | None = None
    role: Role | None = None
    table_kind: Kind | None = None  # None for a sentence
    spread: str | None = None  # the ± part, as printed
    probability: float | None = None  # that the dataset, subset, metric and `own` are all right
    likely: bool = False  # whether it is shown by default
    catalogue_names: dict[str, str] | None = None  # the task, dataset and metric that `confidence` is about
    listed_as: dict[str, str] | None = None  # the same, if it is submitted by default
    unstated: list[str] = field(default_factory=list)  # the facets whose names stand nowhere in the paper
    names_accuracy: float | None = None  # the expected share of its `catalogue_names` that a curator would write

    @property
    def is_confirmed(self) -> bool:
        """Whether it is the paper's own, and the words around its number bear out its names."""
        return self.own and self.grounding in ("exact", "rescaled")

    @property
    def is_doubtful(self) -> bool:
        if self.probability is not None:
            return self.probability < DOUBTFUL_BELOW
        return self.grounding == "elsewhere"

    @property
    def column(self) -> tuple[object, ...]:
        """Equal for the scores that compete on one benchmark in one table."""
        table = self.evidence.table if self.evidence else None
        return table, self.dataset, self.subset, self.split, self.metric, self.setting

    def unrated(self) -> "Result":
        """Without what was said or estimated about its own score."""
        return replace(
            self, score_confidence=None, names_confidence=None, claimed=None, usual_form=None, support=None,
            names_accuracy=None, spread=None, table_kind=None, probability=None,
        )  # fmt: skip

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in plain_dict(self).items() if value or name not in _ONLY_IF_SET} | {
            "evidence": self.evidence.to_dict() if self.evidence else None,
            "mentions": [{"label": s.label, "start": s.start, "end": s.end, "text": s.text} for s in self.mentions],
            "cites": [{name: getattr(work, name) for name in _CITED} for work in self.cites],
        }

    def _repr_html_(self) -> str:
        return html_table(RESULT_HEADERS, [[getattr(self, name) for name in RESULT_HEADERS]])

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Result":
        parts: dict[str, Any] = {
            "evidence": Evidence(**data["evidence"]) if data["evidence"] else None,
            "mentions": [Span(**mention) for mention in data["mentions"]],
            "cites": [Reference(**work) for work in data.get("cites", ())],
        }
        return cls(**data | parts)


@dataclass(slots=True)
class Answer:
    """One paper's line in a run. A failure has an `error` and no results."""

    paper: str
    status: Status
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    source: dict[str, Any] = field(default_factory=dict)  # `path`, `sha256`, and the `parts` that the hash covers
    claims: list[dict[str, str | None]] | None = None  # all that an LLM said, untouched; None without an LLM
    tables: list[ResultTable] = field(default_factory=list)

    @property
    def answered(self) -> bool:
        return self.status in ("results", "unanswerable")

    def to_dict(self) -> dict[str, Any]:
        return plain_dict(self) | {
            "results": [result.to_dict() for result in self.results],
            "tables": [table.to_dict() for table in self.tables],
        }

    def _repr_html_(self) -> str:
        rows = ([getattr(result, name) for name in RESULT_HEADERS] for result in self.results)
        return html_table(RESULT_HEADERS, rows, f"{self.paper}: {self.error or self.status}")

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Answer":
        parts: dict[str, Any] = {
            "results": [Result.from_dict(result) for result in data["results"]],
            "tables": [ResultTable.from_dict(table) for table in data.get("tables", ())],
        }
        return cls(**data | parts)
