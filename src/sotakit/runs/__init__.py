"""Runs: the folder that holds an extraction's answers, and the work of filling it."""

from sotakit.runs.run import Run

__all__ = ["Run"]
