"""A paper's results: the scores of its labelled tables, joined with the tuples that the listing model weighed."""

from dataclasses import replace

from sotakit.catalogue import FIELDS
from sotakit.extractors.likely import worth_submitting
from sotakit.paper import Paper, Result
from sotakit.paper.result_table import ResultTable
from sotakit.tables.results import results_of


def _place(result: Result) -> tuple[int, str | None] | None:
    return (result.evidence.start, result.score) if result.evidence else None


def assemble(paper: Paper, tables: list[ResultTable], weighed: list[Result], *, all_rows: bool) -> list[Result]:
    """`weighed` are the listing model's grounded tuples. Baselines are kept only with `all_rows`."""
    submitted = {result.id for result in worth_submitting(weighed)}
    results = [result for table in tables for result in results_of(paper, table)]
    at = {_place(result): result for result in reversed(results)}
    for result in results:
        result.likely = result.table_kind == "main" and (result.own or all_rows)
    for listed in weighed:
        names = {name: getattr(listed, name) for name in FIELDS}
        result = at.pop(_place(listed), None)
        if result is None:
            results.append(result := replace(listed))
        result.confidence, result.score_confidence = listed.confidence, listed.score_confidence
        result.names_confidence, result.usual_form = listed.names_confidence, listed.usual_form
        result.catalogue_names, result.listed_as = names, names if listed.id in submitted else None
    return [result for result in results if result.own or all_rows or result.catalogue_names]
