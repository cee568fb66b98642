"""A comparison as one HTML page, which has no script and asks for nothing outside itself."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from sotakit.output import plots
from sotakit.output.comparison_tables import Record, comparison_tables
from sotakit.output.tables import Table
from sotakit.output.text import harmless


def comparison_page(comparison: Record, leading: Sequence[Table] = ()) -> str:
    environment = Environment(
        loader=PackageLoader("sotakit.output"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    summary, *details = comparison_tables(comparison)
    page = environment.get_template("comparison.html.j2").render(
        notes=comparison["notes"],
        leading=[*leading, summary],
        details=details,
        intervals=plots.interval_plots(comparison),
        cost=plots.cost_plot(comparison),
        heat=plots.heat_map(comparison),
    )
    return harmless(page) + "\n"
