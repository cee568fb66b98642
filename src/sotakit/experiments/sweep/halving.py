"""Successive halving: the papers double each round, and only what is clearly losing is dropped."""

import math

from sotakit.experiments.comparison import Statistics
from sotakit.scoring.measures import Counts, measures_of
from sotakit.scoring.significance import LEVEL, paired_p_values


def rounds(papers: int, first: int | None) -> list[int]:
    """How many papers have been read at the end of each round."""
    sizes = []
    while first and first < papers:
        sizes.append(first)
        first *= 2
    return [*sizes, papers]


def clear_losers(counts: list[Counts], statistics: Statistics) -> list[int]:
    """Of the worse half, those that a paired test puts behind the leader."""
    values = [float(measures_of(found.sum(0))[statistics.measure]) for found in counts]
    leader, *_ = order = sorted(range(len(counts)), key=lambda place: -values[place])
    if not (worse := order[math.ceil(len(order) / 2) :]):
        return []
    tests = paired_p_values(counts[leader], [counts[place] for place in worse], statistics.resamples, statistics.seed)
    return [place for place, test in zip(worse, tests, strict=True) if test[statistics.measure] < LEVEL]
