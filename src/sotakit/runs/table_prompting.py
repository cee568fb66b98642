"""Answers a paper whose tables an LLM labels. The listing model still weighs what a curator would list."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from sotakit.extractors.assembly import assemble
from sotakit.extractors.embedded import weighed_tuples
from sotakit.extractors.prompted.config import Method
from sotakit.extractors.prompted.hints import has_sign_of_results
from sotakit.extractors.prompted.tables.aggregate import labelled_tables
from sotakit.extractors.prompted.tables.conversation import TablesConversation
from sotakit.extractors.prompted.tables.prompt_builder import TablesBriefer, TablesPlan, worth_asking
from sotakit.llm.calls import Pending
from sotakit.llm.client import Client
from sotakit.paper import Answer, Paper, Result
from sotakit.paper.result_table import ResultTable
from sotakit.readers import PaperInput
from sotakit.runs.answering import read_into
from sotakit.tables.renaming import with_users_names

_CLAIMED = ("task", "dataset", "metric", "score", "model")


@dataclass(frozen=True, slots=True)
class TablesBrief:
    """What a worker process hands over."""

    given: PaperInput
    source: dict[str, Any]
    paper: Paper
    asked: list[int]  # the indexes of the tables that the LLM labels
    settled: list[ResultTable]  # the labels of others
    plan: TablesPlan | None
    weighed: list[Result]
    warnings: list[str]


def _certainty(table: ResultTable) -> float:
    """The embedded labeller rates scores, so a table in which it finds none counts as a toss-up."""
    return fmean(table.probabilities.values()) if table.probabilities else 0.5


def divided(method: Method, paper: Paper, warnings: list[str]) -> tuple[list[int], list[ResultTable]]:
    """The tables to ask the LLM about, and the labels of those that it is spared."""
    tables = method.tables
    if method.options.prefilter and not has_sign_of_results(tables.rank(paper), tables.bundle.forests):
        warnings.append("the prefilter found no sign of results, so the model was not asked")
        return [], []
    asked, bar = worth_asking(paper), method.options.ask_below
    if bar is None:
        return asked, []
    embedded = tables.label(paper, warnings)
    settled = [table for table in embedded if table.table not in asked or _certainty(table) >= bar]
    return sorted(set(asked) - {table.table for table in settled}), settled


def tables_brief(briefer: TablesBriefer, folder: Path, given: PaperInput) -> TablesBrief:
    method = briefer.method
    paper, source = read_into(folder, given, method.tables)
    warnings = list(paper.warnings)
    asked, settled = divided(method, paper, warnings)
    plan = briefer.plan(paper, asked)
    weighed = weighed_tuples(method.tables, paper, warnings)
    return TablesBrief(given, source, paper, asked, settled, plan, weighed, warnings)


def tables_answer(briefer: TablesBriefer, client: Client, brief: TablesBrief) -> Answer:
    paper, warnings, tables = brief.paper, list(brief.warnings), brief.settled
    method, benchmarks = briefer.method, briefer.method.tables.benchmarks
    if brief.plan:
        try:
            hearing = TablesConversation(briefer, client, paper, brief.asked, brief.plan.frame).hear(brief.plan)
        except Pending as waiting:
            return Answer(paper.id, "pending", str(waiting), source=brief.source)
        warnings[:0] = hearing.warnings
        labelled = labelled_tables(paper, hearing.samples, benchmarks, warnings)
        labelled = [with_users_names(paper, table, benchmarks) for table in labelled]
        tables = sorted(tables + labelled, key=lambda table: table.table)
    results = assemble(
        paper, tables, brief.weighed, all_rows=method.all_rows,
        benchmarks=benchmarks, min_confidence=method.min_confidence, warnings=warnings,
    )  # fmt: skip
    headline = (r for r in results if r.likely and r.table_kind == "main" and r.role == "main")
    claims = [{name: getattr(result, name) for name in _CLAIMED} for result in headline]
    return Answer(
        paper.id, "results" if results else "unanswerable", None, warnings, results, brief.source, claims, tables
    )
