"""What a comparison shows, in a few sentences."""

from collections import Counter
from typing import NamedTuple

from sotakit.output.comparison_tables import Record, outcome_of
from sotakit.output.figures import counted, measure_label, p_value, with_interval


class Verdict(NamedTuple):
    headline: str
    reasons: list[str]


def _against_baseline(comparison: Record, run: Record) -> list[str]:
    test, wins, losses = run["against_baseline"][comparison["measure"]], run["wins"]["papers"], run["losses"]["papers"]
    p = p_value(test["p_holm"])
    return [
        f"Against {comparison['baseline']}, {run['name']} differs by {with_interval(test, 'difference', '+')} points, "
        f"with p {p.replace('<', '< ') if '<' in p else f'= {p}'}.",
        f"It wins on {counted(wins, 'paper')}, loses on {losses:,} "
        f"and ties on {comparison['papers'] - wins - losses:,}.",
    ]


def verdict_of(comparison: Record) -> Verdict:
    """By the leading measure. A higher score alone makes no run better: the paired test does."""
    measure, baseline = comparison["measure"], comparison["baseline"]
    runs = sorted(comparison["runs"], key=lambda run: -run["measures"][measure]["value"])
    others = [run for run in runs if run["against_baseline"]]
    leading = runs if len(runs) <= 2 else [runs[0], others[0] if runs[0] is not others[0] else runs[1]]
    scores = " and ".join(f"{run['name']} has {run['measures'][measure]['value']:.1f}" for run in leading)
    reasons = [f"In {measure_label(measure)} on {counted(comparison['papers'], 'paper')}, {scores}."]
    if not others:
        return Verdict(f"{baseline} scores {runs[0]['measures'][measure]['value']:.1f}", reasons)
    rival, outcomes = others[0], [outcome_of(run["against_baseline"][measure]) for run in others]
    reasons += _against_baseline(comparison, rival)
    if len(others) > 1:
        tally = ", ".join(f"{outcome} for {number}" for outcome, number in Counter(outcomes).items())
        reasons.append(f"Of all {len(others)} runs that are tested against it, the verdict is: {tally}.")
    if outcomes[0] == "better":
        return Verdict(f"{rival['name']} is better than {baseline}", reasons)
    if set(outcomes) == {"worse"}:
        return Verdict(f"{baseline} is better than {rival['name'] if len(others) == 1 else 'every other run'}", reasons)
    return Verdict(f"No clear difference between {rival['name']} and {baseline}", reasons)
