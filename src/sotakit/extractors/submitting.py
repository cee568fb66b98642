"""What is submitted: the tuples that a curator would list, under the catalogue's names."""

from dataclasses import replace

from sotakit.extractors.grounding import result_id
from sotakit.names.catalogue import FIELDS
from sotakit.paper import Answer, Result

# F1 is flat around these, on out-of-fold predictions and on the dev sets. The threshold is a floor and a share of the
# paper's best result, since on a benchmark that the catalogue lacks every confidence is low.
_FLOOR, _SHARE_OF_BEST = 0.035, 0.2
_NAMES_WEIGHT, _TUPLE_WEIGHT, _NUMBER_WEIGHT = 0.6, 0.3, 0.2


def catalogue_names(weighed: Result) -> dict[str, str] | None:
    """Of a grounded tuple. One that stands in a row of cited work is never submitted, and has none."""
    return {name: getattr(weighed, name) for name in FIELDS} if weighed.own else None


def as_listed(paper: str, result: Result) -> Result:
    """The tuple that was weighed for a result, without what its table's labels say."""
    task, dataset, metric = _names(result)
    return replace(
        result, id=result_id(paper, task, dataset, metric, result.score), task=task, dataset=dataset, metric=metric,
        own=True, role="main", subset=None, split=None, setting=None, probability=None, beside=None, unstated=[],
        evidence=result.evidence and replace(result.evidence, part=None),
    )  # fmt: skip


def _names(result: Result) -> tuple[str, ...]:
    assert result.catalogue_names is not None
    return tuple(result.catalogue_names[name] for name in FIELDS)


def _without_repeats(results: list[Result]) -> list[Result]:
    scored = {_names(result) for result in results if result.score is not None}
    return [result for result in results if result.score is not None or _names(result) not in scored]


def _worth(result: Result, *, earns_names: bool) -> float:
    """The official measure also pays for a right number under other names, and for names without their number."""
    names = (earns_names and result.names_confidence) or result.confidence
    if result.score is None:
        return _NAMES_WEIGHT * names
    number = result.score_confidence or result.confidence
    return _NAMES_WEIGHT * names + _TUPLE_WEIGHT * result.confidence + _NUMBER_WEIGHT * number


def _worths(weighed: list[Result]) -> list[float]:
    """A benchmark is listed once far more often than twice, so only its likeliest score earns its names."""
    scored = sorted((result for result in weighed if result.score is not None), key=lambda result: -result.confidence)
    likeliest = {_names(result): result for result in reversed(scored)}
    return [_worth(result, earns_names=likeliest.get(_names(result)) is result) for result in weighed]


def worth_submitting(results: list[Result], min_confidence: float | None = None) -> list[Result]:
    """Of the results that have `catalogue_names`. An LLM or a vote has made its own choice already."""
    weighed = [result for result in results if result.catalogue_names]
    if min_confidence is not None:
        return _without_repeats([result for result in weighed if result.confidence >= min_confidence])
    worths = _worths(weighed)
    threshold = _FLOOR + _SHARE_OF_BEST * max(worths, default=0)
    chosen = [r for r, worth in zip(weighed, worths, strict=True) if r.claimed or r.votes or worth >= threshold]
    return _without_repeats(chosen or weighed[:1])


def mark_submitted(results: list[Result]) -> None:
    for result in results:
        result.listed_as = None
    for result in worth_submitting(results):
        result.listed_as = result.catalogue_names


def is_answerable(answer: Answer) -> bool:
    """For the shared task. A paper's tables may hold results although no tuple was found for a curator to list."""
    has_tuples = any(result.catalogue_names or result.claimed for result in answer.results)
    return answer.status == "results" and (has_tuples or not answer.results)
