"""Scores a run or a submission against gold."""

import logging
from collections import defaultdict
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.readers.annotations import (
    Annotation,
    Entry,
    annotation_files,
    parse_annotation,
    read_annotations,
    without_version,
)
from sotakit.runs import Run
from sotakit.runs.store import is_run
from sotakit.scoring.measures import summarise, tally_paper
from sotakit.scoring.rouge import mean_rouge
from sotakit.scoring.selection import Selection

Scores = dict[str, float]

log = logging.getLogger("sotakit")
_MISSING_FILE = Annotation("", [Entry("", "", "", "")], True)  # what the official scorer puts in its place


def measure(pairs: list[tuple[Annotation, Annotation | None]], *, rouge: bool = True) -> Scores:
    """Scores (gold, prediction) pairs. None is a failure: wrong for accuracy, 0 for ROUGE, and without tuples."""
    right = sum(answer is not None and answer.answerable == gold.answerable for gold, answer in pairs)
    scores = {"CLASSIFY_GeneralAcc": round(100 * right / len(pairs), 2)}
    if rouge:
        scores |= mean_rouge([(gold.text, answer.text if answer else "") for gold, answer in pairs])
    return scores | summarise([tally_paper(gold.entries, answer.entries if answer else []) for gold, answer in pairs])


def _gold_ids(papers: list[str], gold: dict[str, Annotation], source: Path) -> dict[str, str]:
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
        log.warning("%d paper(s) have no gold and are not scored", len(papers) - len(found))
    return found


def _score_run(run: Run, gold: dict[str, Annotation], selection: Selection, rouge: bool) -> Scores:
    selection.check(run)
    ids = _gold_ids(list(run.answers), gold, run.path)
    answers = [run.answers[paper] for paper in ids]
    pairs = [(gold[ids[a.paper]], selection.annotation(a) if a.answered else None) for a in answers]
    failed = sum(not answer.answered for answer in answers)
    return measure(pairs, rouge=rouge) | {"papers": len(pairs), "gold_papers": len(gold), "failed_papers": failed}


def _submitted(where: str, text: str) -> Annotation:
    try:
        return parse_annotation(text, where)
    except SotakitError as error:
        log.warning("%s It is scored as answerable, with no tuples.", error)
        return Annotation(text, [], True)


def _score_submission(path: Path, gold: dict[str, Annotation], selection: Selection, rouge: bool) -> Scores:
    if selection.min_confidence is not None or selection.raw:
        raise SotakitError(f"{path}: a submission holds only its tuples. Score the run for --min-confidence or --raw.")
    files = annotation_files(path)
    submitted = {theirs: _submitted(*files[ours]) for ours, theirs in _gold_ids(list(files), gold, path).items()}
    risky = [paper for paper, annotation in submitted.items() if not annotation.is_official]
    if risky:
        log.warning(
            "%d file(s), such as %s's, are read here but would be misread by the official scorer: "
            "write one line, with strings only, or the bare word unanswerable", len(risky), risky[0],
        )  # fmt: skip
    if selection.scored_only:
        submitted = {paper: annotation.scored_only() for paper, annotation in submitted.items()}
    pairs: list[tuple[Annotation, Annotation | None]] = [
        (annotation, submitted.get(paper, _MISSING_FILE)) for paper, annotation in gold.items()
    ]
    counts = {"papers": len(gold), "gold_papers": len(gold), "failed_papers": len(gold) - len(submitted)}
    return measure(pairs, rouge=rouge) | counts


def score_path(path: Path, gold_path: Path, selection: Selection, *, rouge: bool = True) -> Scores:
    gold = read_annotations(gold_path)
    if is_run(path):
        return _score_run(Run(path), gold, selection, rouge)
    return _score_submission(path, gold, selection, rouge)
