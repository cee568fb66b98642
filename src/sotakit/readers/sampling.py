"""Seeded samples of a labelled folder that keep its mix of papers."""

import hashlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping

_STRATA = (0, 2, 7)  # the most gold tuples of each stratum but the last


def stratified_order(tuple_counts: Mapping[str, int], seed: int) -> list[str]:
    """Paper ids, shuffled so that the first N are a stratified sample for any N, and hold every smaller sample."""
    strata: dict[int, list[str]] = defaultdict(list)
    for paper in sorted(tuple_counts, key=lambda paper: hashlib.sha256(ascii((seed, paper)).encode()).digest()):
        strata[bisect_left(_STRATA, tuple_counts[paper])].append(paper)
    places = [
        ((rank + 0.5) / len(papers), -stratum, paper)
        for stratum, papers in strata.items()
        for rank, paper in enumerate(papers)
    ]
    return [paper for _, _, paper in sorted(places)]
