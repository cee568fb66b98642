"""A paper's results: the scores of its labelled tables, joined with the tuples that a curator might list."""

from collections import defaultdict
from dataclasses import replace

from sotakit.extractors.grounding import at_least
from sotakit.extractors.name_spans import NameSpans
from sotakit.extractors.prose import ProseScores
from sotakit.extractors.showing import mark_shown
from sotakit.extractors.submitting import catalogue_names, mark_submitted
from sotakit.listing.bundle import FIRST_RULE, SubmissionRule
from sotakit.names import Benchmarks
from sotakit.names.catalogue.words import chunks, key
from sotakit.paper import Paper, Result
from sotakit.paper.result_table import ResultTable
from sotakit.tables.results import results_of

_OF_A_TUPLE = ("confidence", "score_confidence", "names_confidence", "names_accuracy", "usual_form", "claimed", "votes")
_TELLING_DIGITS = 3  # a shorter number may be repeated by chance


def _is_repeat(weighed: Result, labelled: Result | None, cell: Result) -> bool:
    """Whether an own cell states the tuple's result again. `labelled` is the cell that the tuple was found in."""
    if labelled:
        return labelled.own and (key(labelled.dataset), key(labelled.metric)) == (key(cell.dataset), key(cell.metric))
    is_long = sum(map(str.isdigit, str(weighed.score).lstrip("0."))) >= _TELLING_DIGITS
    return is_long and any(lead in key(weighed.dataset) for lead in chunks(cell.dataset)[:1])


def _cell_of(weighed: Result, equal: list[Result]) -> Result | None:
    """Of the cells with the tuple's number: the one that it was found in, unless a main table has the same result."""
    if weighed.evidence is None:
        return None
    labelled = next((cell for cell in equal if cell.evidence and cell.evidence.start == weighed.evidence.start), None)
    free = [cell for cell in equal if not cell.catalogue_names]
    if weighed.claimed:
        choices = [labelled] if weighed.is_confirmed else []
    elif labelled and labelled.own and labelled.table_kind == "main":
        choices = [labelled]
    else:
        repeats = (c for c in free if c.own and c.table_kind == "main" and _is_repeat(weighed, labelled, c))
        choices = [*repeats, labelled]
    return next((cell for cell in choices if cell and not cell.catalogue_names), None)


def _joined(cells: list[Result], weighed: list[Result]) -> list[Result]:
    """For each tuple in turn, its cell with the tuple's confidences, or else a result of its own."""
    by_score: dict[str | None, list[Result]] = defaultdict(list)
    for result in cells:
        by_score[result.score].append(result)
    joined = []
    for found in weighed:
        cell = _cell_of(found, by_score[found.score])
        result = cell or replace(found)
        for name in _OF_A_TUPLE:
            setattr(result, name, getattr(found, name))
        result.catalogue_names = found.catalogue_names or catalogue_names(found)
        if found.claimed:
            result.grounding = found.grounding
        joined.append(result)
    return joined


def _place_baselines(cells: list[Result]) -> None:
    """Each stands beside the paper's own best-rated score on the same benchmark in the same table."""
    own = sorted((cell for cell in cells if cell.own), key=lambda cell: (cell.role != "main", -cell.confidence))
    leads = {cell.column: cell.id for cell in reversed(own)}
    for cell in cells:
        if not cell.own:
            cell.beside = leads.get(cell.column)


def assemble(
    paper: Paper,
    tables: list[ResultTable],
    weighed: list[Result],
    *,
    all_rows: bool,
    benchmarks: Benchmarks | None = None,
    min_confidence: float = 0,
    warnings: list[str] | None = None,
    rule: SubmissionRule = FIRST_RULE,
) -> list[Result]:
    """The tuples' results in the tuples' order, and then the other scores in the paper's.

    `weighed` are grounded tuples, of the listing model or of an LLM. Baselines are kept only with `all_rows`.
    """
    benchmarks = benchmarks or Benchmarks.load()
    numbers = None if all_rows else {result.score for result in weighed}
    cells = [result for table in tables for result in results_of(paper, table, numbers)]
    joined = _joined(cells, weighed)
    cell_ids, joined_ids = {cell.id for cell in cells}, {result.id for result in joined}
    tuples, prose = [result for result in joined if result.id not in cell_ids], ProseScores(paper)
    main_tables = {table.table for table in tables if table.kind == "main"}
    for result in tuples:
        result.task, result.dataset = benchmarks.users_names(result.task, result.dataset)
        if not result.claimed:
            result.probability = prose.probability(result)
            if result.evidence and result.table_kind and result.evidence.table not in main_tables:
                result.table_kind = "analysis"
    if all_rows:
        _place_baselines(cells)
    results = joined + [cell for cell in cells if cell.id not in joined_ids and (cell.own or all_rows)]
    results = at_least(min_confidence, results, [] if warnings is None else warnings)
    mark_submitted(results, rule)
    cells = [result for result in results if result.id in cell_ids]
    mark_shown(cells, [result for result in results if result.id not in cell_ids], all_rows=all_rows)
    mentions = NameSpans(paper, benchmarks)
    for cell in cells:
        cell.mentions, wording = mentions.of(cell, cell.evidence)
        cell.wording = wording | cell.wording
    return results


def as_chosen(tuples: list[Result]) -> list[Result]:
    """The results of a vote on tuples alone. It has made its choice, so all of them are shown."""
    results = [replace(result, likely=True, catalogue_names=catalogue_names(result)) for result in tuples]
    mark_submitted(results)
    return results
