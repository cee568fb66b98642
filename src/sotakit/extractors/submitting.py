"""What is submitted: the tuples that a curator would list, under the catalogue's names."""

from collections.abc import Sequence
from dataclasses import replace

from sotakit.extractors.grounding import result_id
from sotakit.listing.bundle import FIRST_RULE, SubmissionRule
from sotakit.names.catalogue import FIELDS
from sotakit.paper import Answer, Result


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


def _without_repeats(results: Sequence[Result]) -> list[Result]:
    """A benchmark that has a score is not submitted again without one."""
    scored = {_names(result) for result in results if result.score is not None}
    return [result for result in results if result.score is not None or _names(result) not in scored]


def signs_of(weighed: Sequence[Result]) -> list[dict[str, float]]:
    """What a rule weighs. The official measure also pays for a number under other names, and for names without it."""
    scored = sorted((result for result in weighed if result.score is not None), key=lambda result: -result.confidence)
    likeliest = {_names(result): result for result in reversed(scored)}

    def signs(result: Result) -> dict[str, float]:
        accuracy = result.names_accuracy or 0
        if result.score is None:
            return {"bare_names": result.confidence, "accuracy": accuracy}
        names, number = result.names_confidence or result.confidence, result.score_confidence or result.confidence
        found = {"tuple": result.confidence, "number": number, "named_number": number * accuracy}
        # A benchmark is listed once far more often than twice.
        if likeliest[_names(result)] is result:
            return found | {"names": names, "accuracy": accuracy}
        return found | {"repeated_names": names, "repeated_tuple": result.confidence}

    return list(map(signs, weighed))


def _is_chosen_already(result: Result) -> bool:
    """By a vote, or by an outside source whose claims the listing model has not weighed."""
    return bool(result.votes or (result.claimed and result.names_accuracy is None))


def worth_submitting(results: Sequence[Result], rule: SubmissionRule) -> list[Result]:
    """Of the results that have `catalogue_names`, at least one."""
    weighed = [result for result in results if result.catalogue_names]
    passes = rule.passes(signs_of(weighed))
    chosen = [result for result, passed in zip(weighed, passes, strict=True) if passed or _is_chosen_already(result)]
    return _without_repeats(chosen or weighed[:1])


def chosen_anew(results: Sequence[Result], min_confidence: float | None, *, scored_only: bool) -> list[Result]:
    """For options that replace or narrow a run's stored choice."""
    weighed = [r for r in results if r.catalogue_names and (r.score is not None or not scored_only)]
    if min_confidence is not None:
        return _without_repeats([result for result in weighed if result.confidence >= min_confidence])
    if all(result.names_accuracy is None for result in weighed):  # as the first release chose, from the scored alone
        return worth_submitting(weighed, FIRST_RULE)
    return [result for result in weighed if result.listed_as] or weighed[:1]


def mark_submitted(results: Sequence[Result], rule: SubmissionRule = FIRST_RULE) -> None:
    for result in results:
        result.listed_as = None
    for result in worth_submitting(results, rule):
        result.listed_as = result.catalogue_names


def is_answerable(answer: Answer) -> bool:
    """For the shared task. A paper's tables may hold results although no tuple was found for a curator to list."""
    has_tuples = any(result.catalogue_names or result.claimed for result in answer.results)
    return answer.status == "results" and (has_tuples or not answer.results)
