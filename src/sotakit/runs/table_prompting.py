"""Answers a paper whose tables an LLM labels. From those labels the listing model weighs what a curator would list."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sotakit.extractors.assembly import assemble
from sotakit.extractors.embedded import weighed_tuples
from sotakit.extractors.prompted.config import PromptConfig
from sotakit.extractors.prompted.hints import has_sign_of_results
from sotakit.extractors.prompted.tables.aggregate import labelled_tables
from sotakit.extractors.prompted.tables.conversation import TablesConversation
from sotakit.extractors.prompted.tables.prompt_builder import TablesPlan, TablesPromptBuilder, worth_asking
from sotakit.llm.calls import Pending
from sotakit.llm.client import Client
from sotakit.paper import Answer, Paper
from sotakit.paper.result_table import ResultTable
from sotakit.readers import PaperInput
from sotakit.runs.certainty import certainty
from sotakit.runs.runner import read_into
from sotakit.tables.renaming import with_users_names

_CLAIMED = ("task", "dataset", "metric", "score", "model")


@dataclass(frozen=True, slots=True)
class PreparedTables:
    """What a worker process hands over."""

    given: PaperInput
    source: dict[str, Any]
    paper: Paper
    asked: list[int]  # the indexes of the tables that the LLM labels
    settled: list[ResultTable]  # the labels of others
    plan: TablesPlan | None
    warnings: list[str]


def divided(config: PromptConfig, paper: Paper, warnings: list[str]) -> tuple[list[int], list[ResultTable]]:
    """The tables to ask the LLM about, and the labels of those that it is spared."""
    tables = config.tables
    if config.options.prefilter and not has_sign_of_results(tables.rank(paper), tables.bundle.forests):
        warnings.append("the prefilter found no sign of results, so the model was not asked")
        return [], []
    asked, bar = worth_asking(paper), config.options.ask_below
    if bar is None:
        return asked, []
    embedded = tables.label(paper, warnings)
    settled = [table for table in embedded if table.table not in asked or certainty(table) >= bar]
    return sorted(set(asked) - {table.table for table in settled}), settled


def prepare_tables(builder: TablesPromptBuilder, folder: Path, given: PaperInput) -> PreparedTables:
    config = builder.config
    paper, source = read_into(folder, given, config.tables)
    warnings = list(paper.warnings)
    asked, settled = divided(config, paper, warnings)
    plan = builder.plan(paper, asked)
    return PreparedTables(given, source, paper, asked, settled, plan, warnings)


def tables_answer(builder: TablesPromptBuilder, client: Client, prepared: PreparedTables) -> Answer:
    paper, warnings, tables = prepared.paper, list(prepared.warnings), prepared.settled
    config, benchmarks = builder.config, builder.config.tables.benchmarks
    if prepared.plan:
        try:
            replies = TablesConversation(builder, client, paper, prepared.asked, prepared.plan.frame).ask(prepared.plan)
        except Pending as waiting:
            return Answer(paper.id, "pending", str(waiting), source=prepared.source)
        warnings[:0] = replies.warnings
        labelled = labelled_tables(paper, replies.samples, benchmarks, warnings)
        labelled = [with_users_names(paper, table, benchmarks) for table in labelled]
        tables = sorted(tables + labelled, key=lambda table: table.table)
    weighed = weighed_tuples(config.tables, paper, config.tables.analysis(paper, tables), warnings)
    results = assemble(
        paper, tables, weighed, all_rows=config.all_rows, rule=config.tables.bundle.rules["trees"],
        benchmarks=benchmarks, min_confidence=config.min_confidence, warnings=warnings,
    )  # fmt: skip
    headline = (r for r in results if r.likely and r.table_kind == "main" and r.role == "main")
    claims = [{name: getattr(result, name) for name in _CLAIMED} for result in headline]
    return Answer(
        paper.id, "results" if results else "unanswerable", None, warnings, results, prepared.source, claims, tables
    )
