"""Scores a run, or the records that `export` writes, against table labels."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sotakit.errors import SotakitError
from sotakit.readers.table_labels import (
    ExportedRow,
    LabelledNumber,
    LabelledPaper,
    checked,
    is_jsonl,
    read_export,
    read_table_labels,
)
from sotakit.runs import Run
from sotakit.runs.store import is_run
from sotakit.scoring.measures import Counts
from sotakit.scoring.scorer import gold_ids
from sotakit.scoring.selection import Selection
from sotakit.scoring.table_measures import WIDTH, table_counts, table_scores

Labels = Mapping[str, list[LabelledNumber]]


@dataclass(frozen=True, slots=True)
class TablePredictions:
    """What a run or an export says of each labelled paper, by the labels' ids. None is a failed or missing paper."""

    by_paper: dict[str, list[ExportedRow] | None]
    own_ids: dict[str, str]
    run: Run | None


def _by_paper(rows: Iterable[ExportedRow]) -> dict[str, list[ExportedRow]]:
    found = defaultdict(list)
    for row in rows:
        found[row.paper].append(row)
    return found


def _rows_of(records: Iterable[Mapping[str, Any]]) -> dict[str, list[ExportedRow]]:
    return _by_paper(checked(record, ExportedRow, f"record {n}") for n, record in enumerate(records, 1))


def _scores(counts: Iterable[Counts]) -> dict[str, Any]:
    return table_scores(sum(counts, np.zeros(WIDTH)))


def score_tables(labelled: Iterable[Mapping[str, Any]], records: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """The `own` and `whole` measures of export records, against the lines of a file of table labels."""
    rows = _rows_of(records)
    papers = (checked(line, LabelledPaper, f"labelled paper {n}") for n, line in enumerate(labelled, 1))
    return _scores(table_counts(paper.cells, rows.get(paper.paper, [])) for paper in papers)


def table_predictions(path: Path, labels: Labels, selection: Selection) -> TablePredictions:
    if selection.raw or selection.as_printed:
        raise SotakitError("table labels score what a run shows, as printed. Leave out --raw and --as-printed.")
    run = Run(path) if is_run(path) else None
    if run:
        rows, papers = _rows_of(run.records(selection.min_confidence)), list(run.answers)
    elif not is_jsonl(path):
        raise SotakitError(f"{path}: neither a run nor a .jsonl export, which table labels need. Give one of those.")
    elif selection.min_confidence is not None:
        raise SotakitError(f"{path}: an export has made its selection. Score the run for --min-confidence.")
    else:
        rows = _by_paper(read_export(path))
        papers = list(rows)
    own_ids = {theirs: ours for ours, theirs in gold_ids(papers, labels, path).items()}
    answered = {paper: rows.get(ours, []) for paper, ours in own_ids.items() if not run or run.answers[ours].answered}
    return TablePredictions({paper: answered.get(paper) for paper in labels}, own_ids, run)


def score_against_labels(path: Path, gold_path: Path, selection: Selection) -> dict[str, Any]:
    """On every labelled paper, so that one which failed or is missing counts against the run."""
    labels = read_table_labels(gold_path)
    found = table_predictions(path, labels, selection).by_paper
    scores = _scores(table_counts(labels[paper], rows or []) for paper, rows in found.items())
    failed = sum(rows is None for rows in found.values())
    return scores | {"papers": len(labels), "gold_papers": len(labels), "failed_papers": failed}
