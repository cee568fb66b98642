"""A comparison as tables for people, and as one flat table for programs."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from sotakit.output.figures import count, counted, dollars, measure_label, p_value, percent, with_interval
from sotakit.output.label_tables import VIEW_LABELS
from sotakit.output.tables import Table

Record = Mapping[str, Any]

HEADLINE = ("OVERALL_EXACT_f1", "SCORE_EXACT_f1", "TUPLE_f1")
_TABLES_HEADLINE = ("own_f1_by_paper", "own_f1", "whole_f1_by_paper")
_RUNS_ABREAST = 4
_Columns = dict[str, tuple[str, Callable[[Any], str]]]
_FAULTS: _Columns = {
    "failed": ("Failed papers", count),
    "ungrounded": ("Ungrounded scores", percent),
    "not_in_paper": ("Not in the paper", percent),
}
_COSTS: _Columns = {
    "calls": ("Calls", count),
    "prompt_tokens": ("Prompt tokens", count),
    "reply_tokens": ("Reply tokens", count),
    "cost": ("Cost", dollars),
    "seconds": ("Wall s", count),
    "model_seconds": ("Model s", count),
}


def is_of_tables(comparison: Record) -> bool:
    """Whether its gold is table labels."""
    return comparison.get("gold") == "tables"


def headline_measures(comparison: Record) -> list[str]:
    return list(dict.fromkeys([comparison["measure"], *(_TABLES_HEADLINE if is_of_tables(comparison) else HEADLINE)]))


def _summary(comparison: Record) -> Table:
    last = "whole_f1" if is_of_tables(comparison) else "CLASSIFY_GeneralAcc"
    names = list(dict.fromkeys([*headline_measures(comparison), last]))
    rows = [[run["name"], *(with_interval(run["measures"][name]) for name in names)] for run in comparison["runs"]]
    note = f"In percent, with 95% intervals from {comparison['resamples']:,} resamples of the papers."
    title = f"Scores on {comparison['papers']:,} of the gold's {comparison['gold_papers']:,} papers"
    return Table(title, ["Run", *map(measure_label, names)], rows, note)


def outcome_of(test: Record) -> str:
    return ("better" if test["difference"] > 0 else "worse") if test["significant"] else "no clear difference"


def _tests(comparison: Record) -> Table:
    rows = [
        [
            run["name"],
            measure_label(name),
            outcome_of(test := run["against_baseline"][name]),
            with_interval(test, "difference", "+"),
            p_value(test["p_holm"]),
        ]
        for name in headline_measures(comparison)
        for run in comparison["runs"]
        if run["against_baseline"]
    ]
    note = "A paired permutation test over papers, with Holm's correction for the number of runs; the level is 5%."
    return Table(f"Against {comparison['baseline']}", ["Run", "Measure", "Verdict", "Difference", "p"], rows, note, 3)


def _usage(comparison: Record, title: str, columns: _Columns, note: str) -> Table:
    rows = [[run["name"], *(show(run["usage"][n]) for n, (_, show) in columns.items())] for run in comparison["runs"]]
    return Table(title, ["Run", *(label for label, _ in columns.values())], rows, note)


def _faults(comparison: Record) -> Table:
    note = "Ungrounded: stated scores that are not in the paper, or stand only where they do not fit."
    return _usage(comparison, "Failures and grounding", _FAULTS, note)


def _costs(comparison: Record) -> Table:
    note = "A cached reply counts at its price and its first latency. A dash is unknown."
    return _usage(comparison, "Tokens, cost and time", _COSTS, note)


def _splits(comparison: Record) -> Table:
    names = list(dict.fromkeys([comparison["measure"], "TUPLE_f1"]))
    columns = [(split, name) for name in names for split in ("seen", "unseen")]
    rows = [
        [run["name"], *(with_interval(run[split] and run[split][name]) for split, name in columns)]
        for run in comparison["runs"]
    ]
    note = (
        f"Seen: {comparison['seen_papers']:,} papers whose gold benchmarks are all in the catalogue. "
        f"Unseen: {comparison['unseen_papers']:,} with one that is not."
    )
    return Table("Seen and unseen benchmarks", ["Run", *(f"{measure_label(n)}, {s}" for s, n in columns)], rows, note)


def _calibration(comparison: Record) -> Table:
    errors = {run["name"]: run["calibration_error"] for run in comparison["runs"]}
    rows = [[name, *map(percent, e.values())] for name, e in errors.items() if e["whole"] is not None]
    note = "The mean gap between the rows' probability and the share of them that is right. Lower is better."
    return Table("Calibration error", ["Run", *VIEW_LABELS.values()], rows, note)


def _errors(comparison: Record) -> Table:
    kinds = [kind.replace("_", " ").capitalize() for kind in comparison["runs"][0]["errors"]]
    rows = [[run["name"], *map(count, run["errors"].values())] for run in comparison["runs"]]
    note = "Whole tuples. A wrong number has the gold's three names; a wrong name has the gold's number."
    if is_of_tables(comparison):
        note = "Of the rows shown as the paper's own. A wrong row counts once, under what is wrong with it."
    return Table("Errors by kind", ["Run", *kinds], rows, note)


def _outcome(said: Record) -> str:
    detail = f"{said['right']} of {said['tuples']} tuples right" if said["status"] == "results" else said["status"]
    return f"{said['value']:.1f}, {detail}"


def _differing(comparison: Record, side: str) -> Table:
    """`side` is `wins` or `losses`."""
    runs = [run for run in comparison["runs"] if run[side]["papers"]]
    rows = [
        [
            run["name"],
            f"{paper['title']} ({paper['paper']})" if paper["title"] else paper["paper"],
            *(str(paper["gold_tuples"]), _outcome(paper["run"]), _outcome(paper["baseline"])),
        ]
        for run in runs
        for paper in run[side]["largest"]
    ]
    note = "".join(
        f"{run['name']} {'wins' if side == 'wins' else 'loses'} on {counted(run[side]['papers'], 'paper')}. "
        for run in runs
    )
    note += f"A figure is {measure_label(comparison['measure'])} on the paper alone"
    note += (
        "; the counts are of own scores." if is_of_tables(comparison) else ", or accuracy if the gold has no tuples."
    )
    headers = ["Run", "Paper", "Gold tuples", "The run", comparison["baseline"]]
    return Table(f"Largest {side} against {comparison['baseline']}", headers, rows, note, 2)


def _every_measure(comparison: Record) -> Iterator[Table]:
    def figure(run: Record, name: str) -> str:
        is_significant = run["against_baseline"] and run["against_baseline"][name]["significant"]
        return ("† " if is_significant else "") + with_interval(run["measures"][name])

    for start in range(0, len(comparison["runs"]), _RUNS_ABREAST):
        runs = comparison["runs"][start : start + _RUNS_ABREAST]
        rows = [[measure_label(name), *(figure(run, name) for run in runs)] for name in runs[0]["measures"]]
        note = f"† differs from {comparison['baseline']}."
        title = "Every measure, continued" if start else "Every measure"
        yield Table(title, ["Measure", *(r["name"] for r in runs)], rows, note)


def leading_tables(comparison: Record) -> list[Table]:
    return [table for table in (_summary(comparison), _tests(comparison)) if table.rows]


def detail_tables(comparison: Record) -> list[Table]:
    tables = [_differing(comparison, side) for side in ("wins", "losses")]
    of_its_gold = _calibration if is_of_tables(comparison) else _splits
    tables += [make(comparison) for make in (_errors, _faults, _costs, of_its_gold)]
    return [table for table in (*tables, *_every_measure(comparison)) if table.rows]


def comparison_tables(comparison: Record) -> list[Table]:
    return [*leading_tables(comparison), *detail_tables(comparison)]


def flat_rows(comparison: Record) -> list[list[object]]:
    """A header, then a row for each run."""
    records = []
    for run in comparison["runs"]:
        record = {
            "run": run["name"],
            "papers": comparison["papers"],
            **run["settings"],
            **run["usage"],
            **run["errors"],
        }
        record |= {f"{view}_calibration_error": error for view, error in run.get("calibration_error", {}).items()}
        for name, estimate in run["measures"].items():
            test = (run["against_baseline"] or {}).get(name, {})
            record |= {name: estimate["value"], f"{name}_low": estimate["low"], f"{name}_high": estimate["high"]}
            record |= {f"{name}_{part}": test.get(part) for part in ("difference", "p_holm")}
            record |= {f"{name}_{split}": run[split] and run[split][name]["value"] for split in ("seen", "unseen")}
        records.append(record)
    return [list(records[0]), *(list(record.values()) for record in records)]
