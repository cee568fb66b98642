"""Entry F1 for reference lists: an entry is right when both its ends are."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Tally:
    right: int = 0
    predicted: int = 0
    gold: int = 0

    @classmethod
    def of(cls, predicted: Iterable[Hashable], gold: Iterable[Hashable]) -> "Tally":
        ours, theirs = Counter(predicted), Counter(gold)
        return cls((ours & theirs).total(), ours.total(), theirs.total())

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.right + other.right, self.predicted + other.predicted, self.gold + other.gold)

    @property
    def precision(self) -> float:
        return self.right / (self.predicted or 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.predicted + self.gold or 1)


def total(tallies: Iterable[Tally]) -> Tally:
    return sum(tallies, Tally())
