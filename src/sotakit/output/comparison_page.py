"""A comparison as one HTML page, which has no script and asks for nothing outside itself."""

from collections.abc import Sequence

from sotakit.output import plots
from sotakit.output.comparison_tables import Record, detail_tables, leading_tables
from sotakit.output.comparison_verdict import verdict_of
from sotakit.output.pages import render
from sotakit.output.tables import Table


def comparison_page(comparison: Record, leading: Sequence[Table] = ()) -> str:
    return render(
        "comparison.html.j2",
        verdict=verdict_of(comparison),
        notes=comparison["notes"],
        leading=[*leading, *leading_tables(comparison)],
        details=detail_tables(comparison),
        intervals=plots.interval_plots(comparison),
        cost=plots.cost_plot(comparison),
        heat=plots.heat_map(comparison),
    )
