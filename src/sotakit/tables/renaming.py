"""A table's labels, changed by what is known beside the table: the user's names, an LLM's tuples, the paper's kind."""

from collections.abc import Mapping
from dataclasses import replace

from sotakit.names import Benchmarks
from sotakit.paper import Paper, Result
from sotakit.paper.result_table import UNKNOWN, Meaning, Position, ResultTable, Score
from sotakit.tables.regions import labels_for


def _relabelled(
    paper: Paper, labelled: ResultTable, scores: list[Score], meanings: Mapping[Position, Meaning]
) -> ResultTable:
    if all(meanings[score.position] == score.meaning for score in scores):
        return labelled
    return replace(labelled, labels=labels_for(paper.tables[labelled.table], meanings))


def with_users_names(paper: Paper, labelled: ResultTable, benchmarks: Benchmarks) -> ResultTable:
    scores, meanings = labelled.scores(paper.tables[labelled.table]) if benchmarks.user else [], {}
    for position, _, _, meaning in scores:
        task, dataset = benchmarks.users_names(meaning.task or UNKNOWN, meaning.dataset or UNKNOWN)
        meanings[position] = replace(meaning, task=None if task == UNKNOWN else task, dataset=dataset)
    return _relabelled(paper, labelled, scores, meanings)


def without_own_rows(paper: Paper, labelled: ResultTable) -> ResultTable:
    scores = labelled.scores(paper.tables[labelled.table])
    return _relabelled(paper, labelled, scores, {s.position: replace(s.meaning, role="baseline") for s in scores})


def _benchmark(meaning: Meaning) -> tuple[str | None, ...]:
    return meaning.dataset, meaning.subset, meaning.split, meaning.metric, meaning.setting


def with_claimed_names(paper: Paper, labelled: ResultTable, claimed: list[Result]) -> ResultTable:
    """A confirmed tuple names the benchmark of every score that shares its cell's, and makes that cell the paper's."""
    scores = labelled.scores(paper.tables[labelled.table])
    at = {(r.evidence.start, r.score): r for r in reversed(claimed) if r.evidence and r.is_confirmed}
    claims = {score.position: at.get((score.cell.start, score.number.text)) for score in scores}
    names = {_benchmark(score.meaning): claim for score in scores if (claim := claims[score.position])}
    meanings = {}
    for position, _, _, meaning in scores:
        own = claims[position]
        if claim := own or names.get(_benchmark(meaning)):
            meaning = replace(meaning, task=claim.task, dataset=claim.dataset, metric=claim.metric)
        meanings[position] = replace(meaning, system=own.model or meaning.system, role="main") if own else meaning
    return _relabelled(paper, labelled, scores, meanings)
