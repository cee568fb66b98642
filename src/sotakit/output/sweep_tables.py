"""A sweep's ranking, effects and forecast as tables for people."""

from sotakit.output.comparison_tables import Record, is_of_tables
from sotakit.output.figures import UNKNOWN, count, dollars, measure_label, p_value, with_interval
from sotakit.output.tables import Table


def _ranking(summary: Record) -> Table:
    comparison = summary["comparison"]
    measure, compared = comparison["measure"], {run["name"]: run for run in comparison["runs"]}
    has_repeats = any(len(row["repeats"]) > 1 for row in summary["ranking"])
    second = "whole_f1_by_paper" if is_of_tables(comparison) else "TUPLE_f1"
    rows = []
    for rank, row in enumerate(summary["ranking"], 1):
        figures = [f"{row['value']:.1f}", UNKNOWN, f"dropped after {row['papers']:,} papers", UNKNOWN]
        if run := compared.get(row["name"]):
            test = p_value(run["against_baseline"][measure]["p_holm"]) if run["against_baseline"] else ""
            whole = f"{run['measures'][second]['value']:.1f}"
            figures = [with_interval(run["measures"][measure]), whole, test, dollars(run["usage"]["cost"])]
        spread = [f"{min(row['repeats']):.1f} to {max(row['repeats']):.1f}"] if has_repeats else []
        rows.append([str(rank), row["name"], *figures, count(row["failed"]), *spread])
    headers = ["", "Configuration", *map(measure_label, (measure, second)), "p against the first", "Cost", "Failed"]
    if has_repeats:
        headers.append("Repeats")
    note = "With 95% intervals. Where p (Holm) is 0.05 or more, these papers do not show that the first is better."
    if is_of_tables(comparison):
        note += " Whole tables need all_rows = true in the sweep's file."
    return Table(f"Ranking on {comparison['papers']:,} papers", headers, rows, note, 2)


def _effects(summary: Record) -> Table:
    rows = [
        [
            e["factor"],
            str(e["value"]),
            f"{e['mean']:.1f}",
            "" if e["value"] == e["against"] else with_interval(e, "gain", "+"),
        ]
        for e in summary["effects"]
    ]
    note = "The gain is over the factor's first value, between configurations that differ in nothing else."
    title = f"The effect of each factor, on {summary['effect_papers']:,} papers"
    return Table(title, ["Factor", "Value", "Mean", "Gain"], rows, note, 2)


def sweep_tables(summary: Record) -> list[Table]:
    return [table for table in (_ranking(summary), _effects(summary)) if table.rows]


def forecast_table(forecast: Record) -> Table:
    def row(name: str, found: Record) -> list[str]:
        counts = (found[part] for part in ("papers", "calls", "prompt_tokens", "usual_reply_tokens"))
        return [name, *map(count, counts), dollars(found["cost"]), dollars(found["max_cost"])]

    rows = [row(f"{c['name']}, repeat {c['repeat']}" if c["repeat"] > 1 else c["name"], c) for c in forecast["cells"]]
    note = "Equal requests count once. Halving and cached replies lower these figures; repair requests raise them."
    if forecast["unpriced_cells"]:
        note += f" {forecast['unpriced_cells']} cell(s) have no prices."
    headers = ["Cell", "Papers to do", "Calls", "Prompt tokens", "Usual reply tokens", "Usual cost", "Most cost"]
    return Table("What the sweep still needs", headers, [*rows, row("total", forecast)], note)


def sweep_notes(summary: Record) -> list[str]:
    failures = [f"failed: {row['name']}: {row['first_error']}" for row in summary["ranking"] if row["first_error"]]
    submission = [f"the winner's submission is {summary['submission']}"] if summary["submission"] else []
    place = f"the cells, comparison.html and sweep.json are in {summary['out']}"
    return [*failures, *summary["comparison"]["notes"], *submission, place]
