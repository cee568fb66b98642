"""The Python API. Each function mirrors a command, and imports what it needs when called."""

from sotakit.api.entities import (
    compare_entities,
    cross_validate_entities,
    entity_agreement,
    entity_learning_curve,
    score_entities,
    tag,
    tag_text,
)
from sotakit.api.experiments import compare, ensemble, score, stats, submit, sweep
from sotakit.api.extraction import context, dry_run, extract, merge, read, references
from sotakit.api.publishing import boards, export, misfits, report, review, serve, table
from sotakit.api.training import train_entities, train_llm, train_references, train_tables

__all__ = [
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
    "misfits",
    "read",
    "references",
    "report",
    "review",
    "score",
    "score_entities",
    "serve",
    "stats",
    "submit",
    "sweep",
    "table",
    "tag",
    "tag_text",
    "train_entities",
    "train_llm",
    "train_references",
    "train_tables",
]
