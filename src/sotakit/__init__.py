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
    misfits,
    read,
    references,
    report,
    review,
    score,
    score_entities,
    serve,
    stats,
    submit,
    sweep,
    table,
    tag,
    tag_text,
    train_entities,
    train_llm,
    train_references,
    train_tables,
)
from sotakit.api.components import Backend, ClaimedResult, Extractor, Reader
from sotakit.api.records.boards import Board, SurveyRow
from sotakit.api.records.entities import CrossValidation, EntityAgreement, EntityComparison, EntityScores, LearningCurve
from sotakit.api.records.experiments import Comparison, Sweep
from sotakit.api.records.extraction import Bibliography, Forecast, PaperContext
from sotakit.api.records.scores import CorpusStats, Scores
from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.llm.calls import Reply, Request
from sotakit.paper import Answer, Cell, Paper, Result, Section, Table
from sotakit.paper.entity import Entity, TaggedText
from sotakit.paper.record import Records
from sotakit.resources import VERSION as __version__
from sotakit.runs import Run
from sotakit.runs.result_record import ResultRecord

__all__ = [
    "Answer",
    "Backend",
    "Bibliography",
    "Board",
    "Cell",
    "ClaimedResult",
    "Comparison",
    "CorpusStats",
    "CrossValidation",
    "Entity",
    "EntityAgreement",
    "EntityComparison",
    "EntityScores",
    "Extractor",
    "Forecast",
    "LearningCurve",
    "Paper",
    "PaperContext",
    "Reader",
    "Records",
    "Reply",
    "Request",
    "Result",
    "ResultRecord",
    "Run",
    "Scores",
    "Section",
    "SotakitError",
    "SurveyRow",
    "Sweep",
    "Table",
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
