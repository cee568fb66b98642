"""What each factor does to the measure, from pairs of configurations that differ in it alone."""

from typing import Any

import numpy as np

from sotakit.experiments.comparison import Record, Statistics
from sotakit.scoring.measures import Counts
from sotakit.scoring.significance import interval


def _differ_only_in(factor: str, one: dict[str, Any], other: dict[str, Any]) -> bool:
    return all(name == factor or None in (value, other[name]) or value == other[name] for name, value in one.items())


def effects(factors: list[dict[str, Any]], counts: list[Counts], statistics: Statistics) -> list[Record]:
    """For each value of a factor: the mean measure, and the mean gain over the factor's first value."""
    values = np.array([statistics.value(found) for found in counts])
    draws = np.array([found[statistics.measure] for found in statistics.draws(counts)])
    found = []
    for factor in factors[0]:
        levels = list(dict.fromkeys(row[factor] for row in factors if row[factor] is not None))
        members = [[place for place, row in enumerate(factors) if row[factor] == level] for level in levels]
        for level, own in zip(levels, members, strict=True) if len(levels) > 1 else ():
            pairs = [
                (a, b) for a in own for b in members[0] if a != b and _differ_only_in(factor, factors[a], factors[b])
            ]
            effect = {"factor": factor, "value": level, "mean": round(float(values[own].mean()), 2)}
            effect |= {"against": levels[0], "gain": None, "low": None, "high": None}
            if pairs and level != levels[0]:
                ours, theirs = np.array(pairs).T
                low, high = interval((draws[ours] - draws[theirs]).mean(0))
                effect |= {"gain": round(float((values[ours] - values[theirs]).mean()), 2), "low": low, "high": high}
            found.append(effect)
    return found
