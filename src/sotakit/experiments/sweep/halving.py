"""Successive halving: the papers double each round, and only what is clearly losing is dropped."""

import math

from sotakit.experiments.comparison import Statistics
from sotakit.scoring.measures import Counts
from sotakit.scoring.significance import LEVEL


def rounds(papers: int, first: int | None) -> list[int]:
    """How many papers have been read at the end of each round."""
    sizes = []
    while first and first < papers:
        sizes.append(first)
        first *= 2
    return [*sizes, papers]


def clear_losers(counts: list[Counts], statistics: Statistics) -> list[int]:
    """Of the worse half, those that a paired test puts behind the leader."""
    values = [statistics.value(found) for found in counts]
    leader, *_ = order = sorted(range(len(counts)), key=lambda place: -values[place])
    if not (worse := order[math.ceil(len(order) / 2) :]):
        return []
    tests = statistics.p_values(counts[leader], [counts[place] for place in worse])
    return [place for place, test in zip(worse, tests, strict=True) if test[statistics.measure] < LEVEL]
