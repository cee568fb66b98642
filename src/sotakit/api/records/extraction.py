"""What `references`, `dry_run` and `context` return."""

from sotakit.paper.record import Record, Records


class BibliographyEntry(Record):
    key: str
    text: str
    year: int | None
    doi: str | None
    arxiv: str | None
    page: int | None
    start: int | None
    end: int | None
    lines: list[int]  # only for a lines.jsonl


class Bibliography(Record):
    entries: Records[BibliographyEntry]
    method: str
    confidence: float | None

    def _repr_html_(self) -> str:
        return self.entries._repr_html_()


class Cost(Record):
    """The costs are in dollars, and None where the model's prices are not known."""

    papers: int
    calls: int
    prompt_tokens: int
    usual_reply_tokens: int
    max_reply_tokens: int
    cost: float | None
    max_cost: float | None


class Forecast(Cost):
    tokenizer: str
    window: int | None
    prefiltered: int
    failed: dict[str, str]
    paper: str | None  # whose `prompt` is given
    prompt: str | None


class PaperContext(Record):
    paper: str
    text: str | None
    tokens: int
    truncated: bool
    tokenizer: str | None
    warnings: list[str]
    error: str | None
