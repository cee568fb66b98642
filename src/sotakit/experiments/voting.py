"""The vote of several runs on one paper's results."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace

from sotakit.extractors.grounding import result_id
from sotakit.names import Benchmarks
from sotakit.names.catalogue import FIELDS
from sotakit.paper import Result
from sotakit.paper.numbers import first_value

_TRUST = ("exact", "rescaled", "elsewhere", "missing")


def _names(result: Result) -> tuple[str, ...]:
    return tuple(Benchmarks.load().key_of(field)(getattr(result, field)) for field in FIELDS)


@dataclass(slots=True)
class _VoteGroup:
    """What runs agree on, with each run's results that say so, in the order of the runs."""

    support: list[tuple[int, Result]] = field(default_factory=list)

    @property
    def voters(self) -> set[int]:
        return {voter for voter, _ in self.support}

    def is_about(self, result: Result) -> bool:
        """Of an equal number: whether it stands in the same place, or is for the same dataset and metric."""
        return any(r.evidence == result.evidence or _names(r)[1:] == _names(result)[1:] for _, r in self.support)

    def by_names(self) -> dict[tuple[str, ...], "_VoteGroup"]:
        found: dict[tuple[str, ...], _VoteGroup] = defaultdict(_VoteGroup)
        for voter, result in self.support:
            found[_names(result)].support.append((voter, result))
        return found

    def best_named(self) -> list["_VoteGroup"]:
        """The names with the most votes. A tie goes to the earliest run, which may give a number several names."""
        rivals = list(self.by_names().values())
        best = max((len(rival.voters), -min(rival.voters)) for rival in rivals)
        return [rival for rival in rivals if (len(rival.voters), -min(rival.voters)) == best]

    def result(self, votes: int, electorate: int) -> Result:
        confidences = {voter: result.confidence for voter, result in reversed(self.support)}
        best = min((result for _, result in self.support), key=lambda result: _TRUST.index(result.grounding))
        return replace(best, votes=votes, confidence=round(sum(confidences.values()) / electorate, 4))


def _numbers(ballots: list[list[Result]]) -> list[_VoteGroup]:
    by_value: dict[float, list[_VoteGroup]] = defaultdict(list)
    for voter, results in enumerate(ballots):
        for result in results:
            if number := first_value(result.score or ""):
                groups = by_value[number.value]
                if not (group := next((group for group in groups if group.is_about(result)), None)):
                    groups.append(group := _VoteGroup())
                group.support.append((voter, result))
    return [group for groups in by_value.values() for group in groups]


def _without_score(result: Result, paper: str) -> Result:
    identity = result_id(paper, result.task, result.dataset, result.metric, None)
    unscored = replace(result.unrated(), id=identity, score=None, grounding="missing", evidence=None)
    return result if result.score is None else unscored


def votes_needed(electorate: int, min_votes: int | None) -> int:
    return min_votes or math.ceil(electorate / 2)


def elect(paper: str, ballots: list[list[Result]], needed: int, warnings: list[str]) -> list[Result]:
    """Runs vote on the number first and on its names second, so that a quarrel over a name loses no number."""
    numbers = _numbers(ballots)
    carried = [group for group in numbers if len(group.voters) >= needed]
    results = [named.result(len(m.voters), len(ballots)) for m in carried for named in m.best_named()]
    if outvoted := len(numbers) - len(carried):
        warnings.append(f"{outvoted} score(s) had fewer than {needed} votes and are left out")

    everything = _VoteGroup([(voter, result) for voter, cast in enumerate(ballots) for result in cast])
    settled = {_names(result) for group in carried for _, result in group.support}
    benchmarks = [group for names, group in everything.by_names().items() if names not in settled]
    bare = [group for group in benchmarks if len(group.voters) >= needed]
    if benchmarks and not results and not bare:
        bare = [max(benchmarks, key=lambda group: len(group.voters))]
        warnings.append("the runs agree that there are results, but on none; one benchmark is kept, without a score")
    results += [_without_score(group.result(len(group.voters), len(ballots)), paper) for group in bare]
    results.sort(key=lambda result: (-(result.votes or 0), -result.confidence))
    return list({result.id: result for result in reversed(results)}.values())[::-1]
