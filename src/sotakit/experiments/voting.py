"""The results that win the vote of several runs on one paper."""

from dataclasses import replace

from sotakit.extractors.grounding import result_id
from sotakit.extractors.voting import Elected, Vote, elect
from sotakit.names import Benchmarks
from sotakit.names.catalogue import FIELDS
from sotakit.paper import Result
from sotakit.paper.numbers import first_value

_TRUST = ("exact", "rescaled", "elsewhere", "missing")


def _vote_for(result: Result) -> Vote[Result]:
    names = tuple(Benchmarks.load().key_of(field)(getattr(result, field)) for field in FIELDS)
    number = first_value(result.score or "")
    return Vote(result, names, number.value if number else None, result.evidence)


def _result(paper: str, elected: Elected[Result], runs: int) -> Result:
    """The best-grounded of the runs' results, with their mean confidence."""
    confidences = {run: result.confidence for run, result in reversed(elected.items)}
    best = min((result for _, result in elected.items), key=lambda result: _TRUST.index(result.grounding))
    best = replace(best, votes=elected.votes, confidence=round(sum(confidences.values()) / runs, 4))
    if elected.has_score or best.score is None:
        return best
    identity = result_id(paper, best.task, best.dataset, best.metric, None)
    return replace(best.unrated(), id=identity, score=None, grounding="missing", evidence=None)


def elect_results(paper: str, ballots: list[list[Result]], needed: int, warnings: list[str]) -> list[Result]:
    votes = [list(map(_vote_for, ballot)) for ballot in ballots]
    results = [_result(paper, elected, len(ballots)) for elected in elect(votes, needed, warnings)]
    results.sort(key=lambda result: (-(result.votes or 0), -result.confidence))
    return list({result.id: result for result in reversed(results)}.values())[::-1]
