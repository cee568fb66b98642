"""What `compare` and `sweep` return."""

from typing import Any

from sotakit.api.records.extraction import Cost
from sotakit.api.records.shown import as_html
from sotakit.paper.record import Record, Records


class Estimate(Record):
    value: float
    low: float
    high: float


class PairedTest(Record):
    difference: float
    low: float
    high: float
    p: float
    p_holm: float
    significant: bool


class ComparedRun(Record):
    """The dicts of estimates and tests are by the name of the measure."""

    name: str
    paths: list[str]
    settings: dict[str, Any]
    papers: int
    measures: dict[str, Estimate]
    against_baseline: dict[str, PairedTest] | None
    seen: dict[str, Estimate] | None
    unseen: dict[str, Estimate] | None
    usage: dict[str, float | None]
    errors: dict[str, float]
    differing_papers: list[dict[str, Any]]
    wins: dict[str, Any]
    losses: dict[str, Any]
    calibration_error: dict[str, float | None]  # only against table labels


class Comparison(Record):
    papers: int
    gold_papers: int
    seen_papers: int
    unseen_papers: int
    gold: str
    measure: str
    resamples: int
    seed: int
    baseline: str
    notes: list[str]
    runs: Records[ComparedRun]

    def _repr_html_(self) -> str:
        from sotakit.output.comparison_tables import leading_tables

        return as_html(leading_tables(self))


class RankedConfiguration(Record):
    name: str
    factors: dict[str, Any]
    runs: list[str]
    papers: int
    value: float
    repeats: list[float]
    dropped: bool
    pending: int
    failed: float
    first_error: str | None


class Effect(Record):
    factor: str
    value: Any
    mean: float
    against: Any
    gain: float | None
    low: float | None
    high: float | None


class CellCost(Cost):
    name: str
    repeat: int


class Sweep(Cost):
    """A dry run has the keys of `Cost` and the last three, and a sweep that ran has the others."""

    format_version: int
    out: str
    winner: str | None
    submission: str | None
    ranking: Records[RankedConfiguration]
    effects: Records[Effect]
    effect_papers: int
    comparison: Comparison
    unpriced_cells: int
    failed: dict[str, str]
    cells: Records[CellCost]

    def _repr_html_(self) -> str:
        from sotakit.output.sweep_tables import forecast_table, sweep_tables

        return as_html([forecast_table(self)] if "cells" in self else sweep_tables(self))
