"""A result as an extractor states it, before anything has checked it against the paper."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Claim:
    task: str
    dataset: str
    metric: str
    score: str | None
    model: str | None = None
    confidence: float = 1.0
    score_confidence: float | None = None
    place: int | None = None  # the number's own offset, where the extractor knows it
    cited: tuple[int, int] | None = None  # the row or sentence that an LLM points to
    names_confidence: float | None = None
    from_outside: bool = False  # an LLM's words are kept in the result, under `claimed`
    names_accuracy: float | None = None
