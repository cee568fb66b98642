"""A comparison as one HTML page, which has no script and asks for nothing outside itself."""

from collections.abc import Sequence

from sotakit.output import plots
from sotakit.output.comparison_tables import Record, comparison_tables
from sotakit.output.pages import render
from sotakit.output.tables import Table


def comparison_page(comparison: Record, leading: Sequence[Table] = ()) -> str:
    summary, *details = comparison_tables(comparison)
    return render(
        "comparison.html.j2",
        notes=comparison["notes"],
        leading=[*leading, summary],
        details=details,
        intervals=plots.interval_plots(comparison),
        cost=plots.cost_plot(comparison),
        heat=plots.heat_map(comparison),
    )
