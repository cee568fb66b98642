"""Which of a paper's stored results are likely enough to use. A run keeps more than any one use wants."""

from collections.abc import Iterable
from functools import partial

from sotakit.paper import Result

# F1 is flat around these, on out-of-fold predictions and on the dev sets. Each threshold is a floor and a share of the
# paper's best result, since on a benchmark that the catalogue lacks every confidence is low.
_SUBMITTED = (0.035, 0.2)
_NAMES_WEIGHT, _TUPLE_WEIGHT, _NUMBER_WEIGHT = 0.6, 0.3, 0.2
_SHOWN_TUPLE, _SHOWN_NUMBER = (0.06, 0.2), (0.1, 0.15)
_BARE_BAR = 1.5  # a benchmark without its score must be likelier to be worth a line
_SOME_SUPPORT, _CLEAR_SUPPORT = 0.15, 0.3
_SURE = 0.25  # outweighs a place whose words do not confirm the names


def _without_repeats(results: list[Result]) -> list[Result]:
    scored = {(r.task, r.dataset, r.metric) for r in results if r.score is not None}
    return [r for r in results if r.score is not None or (r.task, r.dataset, r.metric) not in scored]


def _own(results: list[Result]) -> list[Result]:
    return [result for result in results if result.own and not result.beside]


def _threshold(rule: tuple[float, float], ratings: Iterable[float]) -> float:
    return rule[0] + rule[1] * max(ratings, default=0)


def _worth(result: Result, *, earns_names: bool) -> float:
    """The official measure also pays for a right number under other names, and for names without their number."""
    names = (earns_names and result.names_confidence) or result.confidence
    if result.score is None:
        return _NAMES_WEIGHT * names
    number = result.score_confidence or result.confidence
    return _NAMES_WEIGHT * names + _TUPLE_WEIGHT * result.confidence + _NUMBER_WEIGHT * number


def _worths(own: list[Result]) -> list[float]:
    """A benchmark is listed once far more often than twice, so only its likeliest score earns its names."""
    scored = sorted((result for result in own if result.score is not None), key=lambda result: -result.confidence)
    likeliest = {(r.task, r.dataset, r.metric): r for r in reversed(scored)}
    return [_worth(r, earns_names=likeliest.get((r.task, r.dataset, r.metric)) is r) for r in own]


def worth_submitting(results: list[Result], min_confidence: float | None = None) -> list[Result]:
    """An LLM or a vote has made its own choice already."""
    own = _own(results)
    if min_confidence is not None:
        return _without_repeats([result for result in own if result.confidence >= min_confidence])
    worths = _worths(own)
    threshold = _threshold(_SUBMITTED, worths)
    chosen = [r for r, worth in zip(own, worths, strict=True) if r.claimed or r.votes or worth >= threshold]
    return _without_repeats(chosen or own[:1])


def _column(result: Result) -> tuple[object, ...]:
    return result.dataset, result.metric, result.evidence and result.evidence.table, result.wording.get("header")


def _trustworthy(own: list[Result]) -> list[Result]:
    """The likely results that the paper backs, and the best of each other column that it backs clearly."""
    whole, number = (_threshold(rule, (r.confidence for r in own)) for rule in (_SHOWN_TUPLE, _SHOWN_NUMBER))
    backed = [
        r for r in own if (r.support or 1) >= _SOME_SUPPORT and (r.grounding != "elsewhere" or r.confidence > _SURE)
    ]
    likely = (
        r
        for r in backed
        if r.confidence >= whole * (1 if r.score else _BARE_BAR) or (r.score_confidence or 0) >= number
    )
    shown = {result.id: result for result in likely}
    covered = set(map(_column, shown.values()))
    for result in sorted(backed, key=partial(_worth, earns_names=False), reverse=True):
        if (result.support or 0) >= _CLEAR_SUPPORT and _column(result) not in covered:
            covered.add(_column(result))
            shown[result.id] = result
    return _without_repeats([result for result in own if result.id in shown] or own[:1])


def worth_showing(results: list[Result], min_confidence: float | None = None) -> list[Result]:
    """The other rows of a column are shown with the result that they stand beside."""
    if min_confidence is not None:
        return [result for result in results if result.confidence >= min_confidence]
    if any(result.claimed or result.votes for result in results):
        return results
    shown = _trustworthy(_own(results))
    ids = {result.id for result in shown}
    return shown + [result for result in results if result.beside in ids]
