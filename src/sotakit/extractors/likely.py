"""Which of a paper's stored results are likely enough to use. A run keeps more than any one use wants."""

from sotakit.paper import Result

# Tuned for F1 on out-of-fold predictions for the training papers. Each threshold is a floor and a share of the
# paper's best confidence, since on a benchmark that the catalogue lacks every confidence is low.
_CONFIDENT = (0.04, 0.15)
_LIKELY_NUMBER = (0.2, 0.6)
_SHOWN_NUMBER = (0.1, 0.15)


def _without_repeats(results: list[Result]) -> list[Result]:
    scored = {(r.task, r.dataset, r.metric) for r in results if r.score is not None}
    return [r for r in results if r.score is not None or (r.task, r.dataset, r.metric) not in scored]


def _own(results: list[Result]) -> list[Result]:
    return [result for result in results if result.own and not result.beside]


def _likely(own: list[Result], number_threshold: tuple[float, float]) -> list[Result]:
    """A result counts if the whole tuple is likely, or if the number is and only the curator's names are in doubt.

    An LLM or a vote has made its own choice already.
    """
    best = max((result.confidence for result in own), default=0)
    whole, number = (floor + share * best for floor, share in (_CONFIDENT, number_threshold))
    likely = [r for r in own if r.claimed or r.votes or r.confidence >= whole or (r.score_confidence or 0) >= number]
    return _without_repeats(likely or own[:1])


def worth_submitting(results: list[Result], min_confidence: float | None = None) -> list[Result]:
    if min_confidence is None:
        return _likely(_own(results), _LIKELY_NUMBER)
    return _without_repeats([result for result in _own(results) if result.confidence >= min_confidence])


def worth_showing(results: list[Result], min_confidence: float | None = None) -> list[Result]:
    """The other rows of a column are shown with the result that they stand beside."""
    if min_confidence is not None:
        return [result for result in results if result.confidence >= min_confidence]
    if any(result.claimed or result.votes for result in results):
        return results
    shown = _likely(_own(results), _SHOWN_NUMBER)
    ids = {result.id for result in shown}
    return shown + [result for result in results if result.beside in ids]
