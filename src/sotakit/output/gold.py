"""Writes what a person has confirmed as labelled papers, for scoring, training and few-shot pools."""

import logging
from pathlib import Path

from sotakit.catalogue import FIELDS
from sotakit.errors import SotakitError
from sotakit.extractors.submitting import as_listed
from sotakit.files import is_occupied, write_whole, writing_to
from sotakit.leaderboards.aliases import Aliases
from sotakit.names import dataset_key, metric_key
from sotakit.paper import Result
from sotakit.readers import parsed
from sotakit.readers.annotations import Entry, folder_name, write_annotation
from sotakit.runs import Run
from sotakit.runs.findings import decisions_by_paper, reviewed
from sotakit.scoring.selection import entry_of

log = logging.getLogger("sotakit")


def _entry(paper: str, result: Result) -> Entry:
    """Under the catalogue's names where those only spell out the confirmed ones, as `CoNLL 2003 (English)` does."""
    listed = as_listed(paper, result) if result.catalogue_names else result
    datasets = {dataset_key(listed.dataset), dataset_key(listed.dataset.partition(" (")[0])}
    datasets_confirmed = {dataset_key(result.dataset), dataset_key(f"{result.dataset} {result.split or ''}")}
    is_same = not datasets.isdisjoint(datasets_confirmed) and metric_key(listed.metric) == metric_key(result.metric)
    return entry_of(listed) if is_same else entry_of(result, as_printed=True)


def write_gold(runs: list[Run], out: Path, aliases: Aliases) -> None:
    """No result goes in that nobody looked at, and no paper is called unanswerable unless somebody said so."""
    if is_occupied(out):
        raise SotakitError(f"{out}: exists and is not empty, so it is left alone. Choose a new folder for --out.")
    files, partial = {}, 0
    for run in runs:
        for name, decisions in decisions_by_paper(run).items():
            paper = run.paper(name)
            found = [
                finding for finding in reviewed(run, paper, run.answers[name], decisions, None) if finding.result.own
            ]
            confirmed = [_entry(name, finding.result) for finding in found if finding.review]
            entries = list(dict.fromkeys(Entry._make([*map(aliases.name, FIELDS, e), e.score]) for e in confirmed))
            if entries or any(decision.action == "no-results" for decision in decisions):
                folder = out / folder_name(name, run.path)
                files[folder / "annotations.json"] = write_annotation(entries or None)
                files[folder / f"paper{parsed.ENDING}"] = parsed.written(paper)
                partial += any(f.is_likely and not f.review and not f.result.beside for f in found)
    if not files:
        raise SotakitError(f"{runs[0].path}: nothing is confirmed yet. Review its report, then run `sotakit review`.")
    if partial:
        log.warning("%d paper(s) have likely results without a decision, which their gold leaves out", partial)
    for path, text in files.items():
        with writing_to(path):
            write_whole(path, text)
