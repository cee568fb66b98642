"""Intervals and paired tests over papers. They work on counts by paper, so no tuple is paired twice."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from sotakit.scoring.measures import Counts, Measures, measures_of

LEVEL = 0.05
_BLOCK = 2_000_000  # weights drawn at once, which bounds memory
_SHUFFLES_PER_TEST = 200  # with fewer, Holm's correction of many tests could not reach the level at all


def _totals(weights_of: Callable[[int], Counts], draws: int, counts: Counts) -> Counts:
    size = max(_BLOCK // len(counts), 1)

    def blocks() -> Iterator[Counts]:
        for start in range(0, draws, size):
            yield weights_of(min(size, draws - start)) @ counts

    return np.concatenate(list(blocks()))


def bootstrap(
    systems: Sequence[Counts], resamples: int, seed: int, measures: Measures = measures_of
) -> list[dict[str, Counts]]:
    """Each system's measures on the same resamples of the papers, so that their differences are paired."""
    dice, papers = np.random.default_rng(seed), len(systems[0])

    def weights(draws: int) -> Counts:
        picks = dice.integers(papers, size=(draws, papers)) + papers * np.arange(draws)[:, None]
        return np.bincount(picks.ravel(), minlength=draws * papers).reshape(draws, papers).astype(float)

    totals = _totals(weights, resamples, np.hstack(systems))
    return [measures(part) for part in np.hsplit(totals, len(systems))]


def interval(draws: Counts) -> tuple[float, float]:
    low, high = np.quantile(draws, [LEVEL / 2, 1 - LEVEL / 2])
    return round(float(low), 2), round(float(high), 2)


def paired_p_values(
    baseline: Counts, systems: Sequence[Counts], resamples: int, seed: int, measures: Measures = measures_of
) -> list[dict[str, float]]:
    """Two-sided, by swapping the two systems' answers on random papers. That is exact however few the papers are."""
    dice, shuffles = np.random.default_rng(seed), max(resamples, _SHUFFLES_PER_TEST * len(systems))
    gaps = np.hstack([system - baseline for system in systems])
    moved = _totals(lambda draws: dice.integers(2, size=(draws, len(baseline))).astype(float), shuffles, gaps)
    found, theirs = [], baseline.sum(0)
    for system, shift in zip(systems, np.hsplit(moved, len(systems)), strict=True):
        shift = np.vstack([np.zeros_like(theirs), shift])  # the first row is what was observed
        ours, others = measures(system.sum(0) - shift), measures(theirs + shift)
        sizes = {name: np.abs(ours[name] - others[name]) for name in ours}
        found.append({name: float(np.mean(size >= size[0] - 1e-9)) for name, size in sizes.items()})
    return found


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(value), 1) for value in adjusted]
