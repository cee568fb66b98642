"""Leaderboard results from AI papers, each tied to the cell or sentence it came from.

The names in `__all__` are the public API. Everything in the subpackages is internal.
"""

from sotakit.api import (
    compare,
    context,
    dry_run,
    ensemble,
    extract,
    read,
    score,
    stats,
    submit,
    sweep,
    train_llm,
    train_tables,
)
from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.paper import Answer, Paper, Result
from sotakit.resources import VERSION as __version__
from sotakit.runs import Run

__all__ = [
    "Answer",
    "Paper",
    "Result",
    "Run",
    "SotakitError",
    "UnreadablePaper",
    "__version__",
    "compare",
    "context",
    "dry_run",
    "ensemble",
    "extract",
    "read",
    "score",
    "stats",
    "submit",
    "sweep",
    "train_llm",
    "train_tables",
]
