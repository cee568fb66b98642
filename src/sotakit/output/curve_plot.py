"""The plot of a learning curve."""

from typing import Any

from sotakit.output.pages import render
from sotakit.output.plots import axis


def learning_curve_svg(points: list[dict[str, Any]]) -> str:
    width, paper_ticks = axis(max(5, *(point["papers"] for point in points)))
    top, ticks = axis(max(point["partial_f1"] for point in points))
    lines = {
        kind: [(point["papers"] / width, point[f"{kind}_f1"] / top) for point in points]
        for kind in ("partial", "exact")
    }
    return render("learning-curve.svg.j2", lines=lines, ticks=ticks, paper_ticks=paper_ticks)
