"""Reads the answers of a format-1 run, which stored no choice of what to show or to submit.

The rule by which the first release showed results lives on here, so that an old run shows what it showed.
"""

from collections.abc import Iterable
from typing import Any

from sotakit.extractors.submitting import catalogue_names, mark_submitted
from sotakit.paper import Answer, Result

# Each threshold is a floor and a share of the paper's best confidence.
_SHOWN_TUPLE, _SHOWN_NUMBER = (0.06, 0.2), (0.1, 0.15)
_BARE_BAR = 1.5  # a benchmark without its score had to be likelier
_SOME_SUPPORT, _CLEAR_SUPPORT = 0.15, 0.3
_SURE = 0.25  # outweighed a place whose words do not confirm the names


def _threshold(rule: tuple[float, float], ratings: Iterable[float]) -> float:
    return rule[0] + rule[1] * max(ratings, default=0)


def _worth(result: Result) -> float:
    if result.score is None:
        return 0.6 * result.confidence
    return 0.6 * result.confidence + 0.3 * result.confidence + 0.2 * (result.score_confidence or result.confidence)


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
    for result in sorted(backed, key=_worth, reverse=True):
        if (result.support or 0) >= _CLEAR_SUPPORT and _column(result) not in covered:
            covered.add(_column(result))
            shown[result.id] = result
    chosen = list(shown.values()) or own[:1]
    scored = {(r.task, r.dataset, r.metric) for r in chosen if r.score is not None}
    return [r for r in chosen if r.score is not None or (r.task, r.dataset, r.metric) not in scored]


def _shown_ids(results: list[Result]) -> set[str]:
    if any(result.claimed or result.votes for result in results):
        return {result.id for result in results}
    ids = {result.id for result in _trustworthy([r for r in results if r.own and not r.beside])}
    return ids | {result.id for result in results if result.beside in ids}


def migrated(record: dict[str, Any]) -> dict[str, Any]:
    """A line of `results.jsonl` in format 2."""
    answer = Answer.from_dict(record)
    shown = _shown_ids(answer.results)
    for result in answer.results:
        result.likely = result.id in shown
        result.role = ("variant" if result.beside else "main") if result.own else "baseline"
        result.table_kind = "main" if result.evidence and result.evidence.table is not None else None
        result.catalogue_names = None if result.beside else catalogue_names(result)
    mark_submitted(answer.results)
    return answer.to_dict()
