"""The vote on a paper's tuples, among an LLM's samples or an ensemble's runs. `tables.vote` votes on labels."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from sotakit.paper import Evidence

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Vote(Generic[Item]):
    item: Item
    names: tuple[str, ...]  # the identities of its task, dataset and metric
    value: float | None
    evidence: Evidence | None = None

    def has_the_subject_of(self, other: "Vote[Item]") -> bool:
        """Whether two equal numbers stand in the same place, or are for the same dataset and metric."""
        return self.names[1:] == other.names[1:] or (self.evidence is not None and self.evidence == other.evidence)


@dataclass(frozen=True, slots=True)
class Elected(Generic[Item]):
    items: list[tuple[int, Item]]  # those with the winning names, each with its voter, in the voters' order
    votes: int
    has_score: bool


@dataclass(slots=True)
class _Group(Generic[Item]):
    """Votes that agree, each with its voter."""

    cast: list[tuple[int, Vote[Item]]] = field(default_factory=list)

    @property
    def voters(self) -> set[int]:
        return {voter for voter, _ in self.cast}

    def by_names(self) -> dict[tuple[str, ...], "_Group[Item]"]:
        found: dict[tuple[str, ...], _Group[Item]] = defaultdict(_Group)
        for voter, vote in self.cast:
            found[vote.names].cast.append((voter, vote))
        return found

    def best_named(self) -> list["_Group[Item]"]:
        """The names with the most votes. A tie goes to the earliest voter, who may give a number several names."""
        rivals = list(self.by_names().values())
        best = max((len(rival.voters), -min(rival.voters)) for rival in rivals)
        return [rival for rival in rivals if (len(rival.voters), -min(rival.voters)) == best]

    def elected(self, votes: int, *, has_score: bool) -> Elected[Item]:
        return Elected([(voter, vote.item) for voter, vote in self.cast], votes, has_score)


def _by_number(everything: _Group[Item]) -> list[_Group[Item]]:
    by_value: dict[float, list[_Group[Item]]] = defaultdict(list)
    for voter, vote in everything.cast:
        if vote.value is not None:
            groups = by_value[vote.value]
            group = next((g for g in groups if any(vote.has_the_subject_of(other) for _, other in g.cast)), None)
            if group is None:
                groups.append(group := _Group())
            group.cast.append((voter, vote))
    return [group for groups in by_value.values() for group in groups]


def votes_needed(voters: int, min_votes: int | None = None) -> int:
    return min_votes or math.ceil(voters / 2)


def elect(ballots: Sequence[list[Vote[Item]]], needed: int, warnings: list[str]) -> list[Elected[Item]]:
    """The vote is on the number first and on its names second, so that a quarrel over a name loses no number."""
    everything = _Group([(voter, vote) for voter, ballot in enumerate(ballots) for vote in ballot])
    numbers = _by_number(everything)
    carried = [group for group in numbers if len(group.voters) >= needed]
    scored = [named.elected(len(group.voters), has_score=True) for group in carried for named in group.best_named()]
    if outvoted := len(numbers) - len(carried):
        warnings.append(f"{outvoted} score(s) had fewer than {needed} votes and are left out")

    settled = {vote.names for group in carried for _, vote in group.cast}
    benchmarks = [group for names, group in everything.by_names().items() if names not in settled]
    bare = [group for group in benchmarks if len(group.voters) >= needed]
    if benchmarks and not scored and not bare:
        bare = [max(benchmarks, key=lambda group: len(group.voters))]
        warnings.append("the voters agree that there are results, but on none; one benchmark is kept, without a score")
    return scored + [group.elected(len(group.voters), has_score=False) for group in bare]
