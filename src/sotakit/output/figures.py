"""How figures are written for people. What is unknown is a dash, never a zero."""

from collections.abc import Mapping
from typing import Any

UNKNOWN = "–"
_MEASURES = {"CLASSIFY_GeneralAcc": "Accuracy", "SUMMARY_RLsum": "ROUGE-Lsum"}


def measure_label(name: str) -> str:
    if name.startswith("SUMMARY_R") and name not in _MEASURES:
        return f"ROUGE-{name[-1]}"
    return _MEASURES.get(name) or name.replace("TUPLE", "whole-tuple").replace("_", " ").capitalize().replace(
        "f1", "F1"
    )


def with_interval(estimate: Mapping[str, Any] | None, key: str = "value", sign: str = "") -> str:
    """Resamples that all agree give no interval, so none is written."""
    if estimate is None or estimate[key] is None:
        return UNKNOWN
    if estimate["low"] == estimate["high"]:
        return f"{estimate[key]:{sign}.1f}"
    return f"{estimate[key]:{sign}.1f} ({estimate['low']:{sign}.1f}, {estimate['high']:{sign}.1f})"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def count(value: float | None) -> str:
    """A mean over repeats may have a fraction."""
    return UNKNOWN if value is None else f"{value:,.1f}".removesuffix(".0") if value < 100 else f"{value:,.0f}"


def percent(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:.1f}%"


def dollars(cost: float | None, unknown: str = UNKNOWN) -> str:
    return unknown if cost is None else f"${cost:,.4f}" if cost < 1 else f"${cost:,.2f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
