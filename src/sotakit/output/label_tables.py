"""Scores against table labels, as tables for people."""

from collections.abc import Callable, Mapping
from typing import Any

from sotakit.output.figures import UNKNOWN, count, percent
from sotakit.output.tables import Table

VIEW_LABELS = {"own": "Own scores", "whole": "Whole tables"}
_RATES = {"f1 by paper": "F1 by paper", "f1": "F1", "precision": "Precision", "recall": "Recall"}


def label_tables(scores: Mapping[str, Any]) -> list[Table]:
    views = [scores[view] for view in VIEW_LABELS]

    def rows(part: str, label: str, show: Callable[[Mapping[str, int], str], str]) -> list[list[str]]:
        names = dict.fromkeys(name for view in reversed(views) for name in view[part])
        return [[label.format(name), *(show(view[part], name) for view in views)] for name in names]

    figures = [[label, *(f"{view[name]:.1f}" for view in views)] for name, label in _RATES.items()]
    figures += [[name.capitalize(), *(count(view[name]) for view in views)] for name in ("wanted", "judged")]
    figures += rows("wrong", "Wrong: {}", lambda wrong, name: count(wrong.get(name, 0)))
    figures += rows("shares", "Right {}", lambda shares, name: f"{shares[name]}%" if name in shares else UNKNOWN)
    if any("calibration error" in view for view in views):
        figures.append(["Calibration error", *(percent(view.get("calibration error")) for view in views)])
    title = f"Scores on {scores['papers']:,} labelled papers; {scores['failed_papers']:,} failed or missing"
    note = "Failed and missing papers count as missed. Whole tables need a run that was made with --all-rows."
    return [Table(title, ["", *VIEW_LABELS.values()], figures, note)]
