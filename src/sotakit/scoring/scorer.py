"""Scores a run or a submission against gold."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sotakit.errors import SotakitError
from sotakit.readers.annotations import (
    Annotation,
    Entry,
    annotation_files,
    parse_annotation,
    read_annotations,
    warn_of_doubts,
    without_version,
)
from sotakit.runs import Run
from sotakit.runs.store import is_run
from sotakit.scoring.measures import Counts, counts_of, measures_of
from sotakit.scoring.rouge import rouge_of
from sotakit.scoring.selection import Selection

Scores = dict[str, float]
Pairs = list[tuple[Annotation, Annotation | None]]  # gold and prediction; None is a failure

log = logging.getLogger("sotakit")
_MISSING_FILE = Annotation("", [Entry("", "", "", "")], True)  # what the official scorer puts in its place


@dataclass(frozen=True, slots=True)
class Predictions:
    """What a run or a submission says of each paper that has gold, by the gold's ids."""

    by_paper: dict[str, Annotation | None]
    own_ids: dict[str, str]
    run: Run | None


def paper_counts(pairs: Pairs, *, rouge: bool) -> Counts:
    """A row for each paper."""
    return np.array(
        [
            counts_of(gold, answer, rouge_of(gold.text, answer.text if answer else "") if rouge else ())
            for gold, answer in pairs
        ],
        float,
    )


def measure(pairs: Pairs, *, rouge: bool = True) -> Scores:
    totals = paper_counts(pairs, rouge=rouge).sum(0)
    return {name: round(float(value), 2) for name, value in measures_of(totals).items()}


def gold_ids(papers: list[str], gold: Mapping[str, object], source: Path) -> dict[str, str]:
    """Each paper's id in the gold. An arXiv version is ignored where that leaves no doubt."""
    unclaimed: dict[str, list[str]] = defaultdict(list)
    for paper in gold.keys() - set(papers):
        unclaimed[without_version(paper)].append(paper)
    found = {paper: paper for paper in papers if paper in gold}
    for paper in papers:
        if paper not in gold and len(versions := unclaimed[without_version(paper)]) == 1:
            found[paper] = versions.pop()
    if not found:
        raise SotakitError(
            f"{source}: none of its papers is in the gold (it has {papers[:1]}, the gold {list(gold)[:1]}). "
            "Check --gold."
        )
    if len(found) < len(papers):
        log.warning("%s: %d paper(s) have no gold and are not scored", source, len(papers) - len(found))
    return found


def _of_run(run: Run, gold: dict[str, Annotation], selection: Selection) -> Predictions:
    selection.check(run)
    own_ids = {theirs: ours for ours, theirs in gold_ids(list(run.answers), gold, run.path).items()}
    answers = {paper: run.answers[ours] for paper, ours in own_ids.items()}
    return Predictions({p: selection.annotation(a) if a.answered else None for p, a in answers.items()}, own_ids, run)


def _submitted(where: str, text: str) -> Annotation:
    try:
        return parse_annotation(text, where)
    except SotakitError as error:
        log.warning("%s It is scored as answerable, with no tuples.", error)
        return Annotation(text, [], True)


def _is_officially_placed(where: str, paper: str, submission: Path) -> bool:
    if submission.is_dir():
        return Path(where) == submission / paper / "annotations.json"
    return where == f"{submission}: {paper}/annotations.json"


def _of_submission(path: Path, gold: dict[str, Annotation], *, scored_only: bool) -> Predictions:
    files = annotation_files(path)
    own_ids = {theirs: ours for ours, theirs in gold_ids(list(files), gold, path).items()}
    submitted = {paper: _submitted(*files[ours]) for paper, ours in own_ids.items()}
    warn_of_doubts(submitted.values())
    loose = [paper for paper, ours in own_ids.items() if not _is_officially_placed(files[ours][0], paper, path)]
    if loose:
        log.warning(
            "%d file(s) are matched to the gold only loosely, and the official scorer would not find them: "
            "it opens %s/annotations.json, not %s", len(loose), loose[0], files[own_ids[loose[0]]][0],
        )  # fmt: skip
    risky = [paper for paper, annotation in submitted.items() if not annotation.is_official]
    if risky:
        log.warning(
            "%d file(s), such as %s's, are read here but would be misread by the official scorer: "
            "write one line, with strings only, or the bare word unanswerable", len(risky), risky[0],
        )  # fmt: skip
    return Predictions({p: said.scored_only() if scored_only else said for p, said in submitted.items()}, own_ids, None)


def predictions_of(path: Path, gold: dict[str, Annotation], selection: Selection) -> Predictions:
    if is_run(path):
        return _of_run(Run(path), gold, selection)
    return _of_submission(path, gold, scored_only=selection.scored_only)


def score_path(path: Path, gold_path: Path, selection: Selection, *, rouge: bool = True) -> Scores:
    """A run is scored on its own papers, and a submission on all the gold."""
    gold = read_annotations(gold_path)
    if not is_run(path) and (selection.min_confidence is not None or selection.raw):
        raise SotakitError(f"{path}: a submission holds only its tuples. Score the run for --min-confidence or --raw.")
    found = predictions_of(path, gold, selection)
    papers = found.by_paper if found.run else gold
    pairs: Pairs = [(gold[paper], found.by_paper.get(paper, _MISSING_FILE)) for paper in papers]
    failed = sum(found.by_paper.get(paper) is None for paper in papers)
    return measure(pairs, rouge=rouge) | {"papers": len(pairs), "gold_papers": len(gold), "failed_papers": failed}
