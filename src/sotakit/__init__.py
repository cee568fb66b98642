"""Leaderboard results from AI papers, each tied to the cell or sentence it came from.

The names in `__all__` are the public API. Everything in the subpackages is internal.
"""

from sotakit.api import (
    boards,
    compare,
    compare_entities,
    context,
    cross_validate_entities,
    dry_run,
    ensemble,
    entity_agreement,
    entity_learning_curve,
    export,
    extract,
    merge,
    read,
    references,
    report,
    review,
    score,
    score_entities,
    stats,
    submit,
    sweep,
    tag,
    tag_text,
    train_entities,
    train_llm,
    train_references,
    train_tables,
)
from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.paper import Answer, Paper, Result
from sotakit.paper.entity import Entity, TaggedText
from sotakit.resources import VERSION as __version__
from sotakit.runs import Run

__all__ = [
    "Answer",
    "Entity",
    "Paper",
    "Result",
    "Run",
    "SotakitError",
    "TaggedText",
    "UnreadablePaper",
    "__version__",
    "boards",
    "compare",
    "compare_entities",
    "context",
    "cross_validate_entities",
    "dry_run",
    "ensemble",
    "entity_agreement",
    "entity_learning_curve",
    "export",
    "extract",
    "merge",
    "read",
    "references",
    "report",
    "review",
    "score",
    "score_entities",
    "stats",
    "submit",
    "sweep",
    "tag",
    "tag_text",
    "train_entities",
    "train_llm",
    "train_references",
    "train_tables",
]
