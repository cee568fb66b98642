"""Which of a run's stored results are submitted or shown. A run keeps more than any one use wants."""

from dataclasses import dataclass

from sotakit.paper import Answer, Result
from sotakit.paper.numbers import first_value
from sotakit.scoring.annotations import Annotation, Entry, write_annotation

# Tuned for F1 on out-of-fold predictions for the training papers.
_CONFIDENT = 0.15
_LIKELY_NUMBER = 0.35
_SHOWN_NUMBER = 0.2


def entry_of(result: Result) -> Entry:
    """The scorer reads only ASCII digits with a decimal point, so `32,34` is written as `32.34`."""
    number = first_value(result.score) if result.score else None
    return Entry(result.task, result.dataset, result.metric, number.plain if number else "")


def _likely(results: list[Result], number_threshold: float) -> list[Result]:
    """A result counts if the whole tuple is likely, or if the number is and only the curator's names are in doubt."""
    own = [result for result in results if result.own]
    likely = [r for r in own if r.confidence >= _CONFIDENT or (r.score_confidence or 0) >= number_threshold]
    return _without_repeats(likely or own[:1])


def _without_repeats(results: list[Result]) -> list[Result]:
    scored = {(r.task, r.dataset, r.metric) for r in results if r.score is not None}
    return [r for r in results if r.score is not None or (r.task, r.dataset, r.metric) not in scored]


def worth_showing(results: list[Result]) -> list[Result]:
    return _likely(results, _SHOWN_NUMBER)


@dataclass(frozen=True, slots=True)
class Selection:
    min_confidence: float | None = None
    scored_only: bool = False

    def results(self, answer: Answer) -> list[Result]:
        results = [result for result in answer.results if result.score is not None or not self.scored_only]
        if self.min_confidence is None:
            return _likely(results, _LIKELY_NUMBER)
        return _without_repeats([r for r in results if r.own and r.confidence >= self.min_confidence])

    def annotation(self, answer: Answer) -> Annotation:
        """A paper with results stays answerable even if none of them is selected."""
        entries = list(dict.fromkeys(map(entry_of, self.results(answer)))) if answer.status == "results" else None
        return Annotation(write_annotation(entries), entries or [], entries is not None)
