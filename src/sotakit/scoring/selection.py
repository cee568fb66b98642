"""Which of a run's stored results are submitted or shown. A run keeps more than any one use wants."""

from dataclasses import dataclass

from sotakit.errors import SotakitError
from sotakit.paper import Answer, Result
from sotakit.paper.numbers import first_value
from sotakit.readers.annotations import Annotation, Entry, write_annotation
from sotakit.runs import Run

# Tuned for F1 on out-of-fold predictions for the training papers. Each threshold is a floor and a share of the
# paper's best confidence, since on a benchmark that the catalogue lacks every confidence is low.
_CONFIDENT = (0.06, 0.2)
_LIKELY_NUMBER = (0.14, 0.4)
_SHOWN_NUMBER = (0.1, 0.15)


def entry_of(result: Result) -> Entry:
    """The scorer reads only ASCII digits with a decimal point, so `32,34` is written as `32.34`."""
    number = first_value(result.score) if result.score else None
    return Entry(result.task, result.dataset, result.metric, number.plain if number else "")


def _likely(results: list[Result], number_threshold: tuple[float, float]) -> list[Result]:
    """A result counts if the whole tuple is likely, or if the number is and only the curator's names are in doubt.

    An LLM or a vote has made its own choice already.
    """
    own = [result for result in results if result.own]
    best = max((result.confidence for result in own), default=0)
    whole, number = (floor + share * best for floor, share in (_CONFIDENT, number_threshold))
    likely = [r for r in own if r.claimed or r.votes or r.confidence >= whole or (r.score_confidence or 0) >= number]
    return _without_repeats(likely or own[:1])


def _without_repeats(results: list[Result]) -> list[Result]:
    scored = {(r.task, r.dataset, r.metric) for r in results if r.score is not None}
    return [r for r in results if r.score is not None or (r.task, r.dataset, r.metric) not in scored]


def worth_showing(results: list[Result]) -> list[Result]:
    return results if any(result.claimed or result.votes for result in results) else _likely(results, _SHOWN_NUMBER)


@dataclass(frozen=True, slots=True)
class Selection:
    min_confidence: float | None = None
    scored_only: bool = False
    raw: bool = False  # what the LLM claimed, without naming or grounding

    def check(self, run: Run) -> None:
        if self.raw and not run.is_prompted:
            raise SotakitError(f"{run.path}: was not made by one LLM, so it has no raw claims. Leave out --raw.")
        if self.raw and self.min_confidence is not None:
            raise SotakitError("raw claims have no confidence. Leave out --raw or --min-confidence.")

    def _claimed(self, answer: Answer) -> list[Entry] | None:
        entries = [Entry._make(claim[name] or "" for name in Entry._fields) for claim in answer.claims or ()]
        return [entry for entry in entries if entry.score or not self.scored_only] if entries else None

    def results(self, answer: Answer) -> list[Result]:
        results = [result for result in answer.results if result.score is not None or not self.scored_only]
        if self.min_confidence is None:
            return _likely(results, _LIKELY_NUMBER)
        return _without_repeats([r for r in results if r.own and r.confidence >= self.min_confidence])

    def annotation(self, answer: Answer) -> Annotation:
        """A paper with results stays answerable even if none of them is selected."""
        if self.raw:
            entries = self._claimed(answer)
        else:
            entries = list(dict.fromkeys(map(entry_of, self.results(answer)))) if answer.status == "results" else None
        return Annotation(write_annotation(entries), entries or [], entries is not None)
