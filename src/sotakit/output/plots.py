"""The geometry of a comparison's plots. Places are shares of an axis, which the page's template turns into SVG."""

import math
from collections import defaultdict
from statistics import mean
from typing import Any

from sotakit.output.comparison_tables import Record, headline_measures
from sotakit.output.figures import dollars, measure_label, with_interval


def _ticks(largest: float) -> list[float]:
    """Round values from 0 to at least `largest`, in five steps or fewer."""
    unit = 10.0 ** math.floor(math.log10((largest or 1) / 5))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times * 5 >= (largest or 1))
    return [round(step * place, 12) for place in range(math.ceil((largest or 1) / step - 1e-9) + 1)]


def axis(largest: float, prefix: str = "") -> tuple[float, list[tuple[float, str]]]:
    ticks = _ticks(largest)
    return ticks[-1], [(tick / ticks[-1], prefix + f"{tick:,.9f}".rstrip("0").rstrip(".")) for tick in ticks]


def _mark(run: Record, measure: str, top: float) -> dict[str, Any]:
    estimate = run["measures"][measure]
    return {"name": run["name"], "text": with_interval(estimate), **{part: estimate[part] / top for part in estimate}}


def interval_plots(comparison: Record) -> list[Record]:
    plots: list[Record] = []
    for measure in headline_measures(comparison) if comparison["papers"] > 1 else ():
        top, ticks = axis(max(max(run["measures"][measure].values()) for run in comparison["runs"]))
        marks = [_mark(run, measure, top) for run in comparison["runs"]]
        plots.append({"title": measure_label(measure), "ticks": ticks, "marks": marks})
    return plots


def cost_plot(comparison: Record) -> Record | None:
    """Against tokens if no run cost money, as with local models. None unless two costs differ."""
    runs, measure = comparison["runs"], comparison["measure"]
    if is_priced := any(run["usage"]["cost"] for run in runs):
        costs = [run["usage"]["cost"] for run in runs]
    else:
        usages = [run["usage"] for run in runs]
        costs = [None if u["calls"] is None else u["prompt_tokens"] + u["reply_tokens"] for u in usages]
    if len(set(costs) - {None}) < 2:
        return None
    width, cost_ticks = axis(max(filter(None, costs), default=0), "$" if is_priced else "")
    top, ticks = axis(max(max(run["measures"][measure].values()) for run in runs))
    marks = [
        _mark(run, measure, top)
        | {"number": n, "cost": cost / width, "paid": dollars(cost) if is_priced else f"{cost:,.0f}"}
        for n, (run, cost) in enumerate(zip(runs, costs, strict=True), 1)
        if cost is not None
    ]
    return {
        "title": f"{measure_label(measure)} against cost",
        "unit": "dollars" if is_priced else "tokens (no run cost money)",
        "ticks": ticks,
        "cost_ticks": cost_ticks,
        "marks": marks,
        "left_out": [run["name"] for run, cost in zip(runs, costs, strict=True) if cost is None],
    }


def heat_map(comparison: Record) -> Record | None:
    """Runs that share a context and a prompt are averaged. None unless there are two such pairs."""
    values: dict[tuple[str, str], list[float]] = defaultdict(list)
    for run in comparison["runs"]:
        if run["settings"]["prompt"]:
            values[run["settings"]["context"], run["settings"]["prompt"]].append(
                run["measures"][comparison["measure"]]["value"]
            )
    if len(values) < 2:
        return None
    means = {pair: mean(found) for pair, found in values.items()}
    low, high = min(means.values()), max(means.values())
    cells = {
        pair: {"value": value, "runs": len(values[pair]), "heat": (value - low) / (high - low) if high > low else 0.5}
        for pair, value in means.items()
    }
    return {
        "title": f"{measure_label(comparison['measure'])} by context and prompt",
        "contexts": sorted({context for context, _ in cells}),
        "prompts": sorted({prompt for _, prompt in cells}),
        "cells": cells,
    }
