"""Writes what a person has confirmed as labelled papers, for scoring, training and few-shot pools."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.extractors.submitting import as_listed
from sotakit.files import is_occupied, write_whole, writing_to
from sotakit.leaderboards.aliases import Aliases
from sotakit.names import dataset_key, metric_key
from sotakit.names.catalogue import FIELDS
from sotakit.paper import Paper, Result
from sotakit.paper.result_table import NAME_FACETS, UNKNOWN, ResultTable, numbers_of
from sotakit.readers import parsed
from sotakit.readers.annotations import Entry, folder_name, write_annotation
from sotakit.runs import Run
from sotakit.runs.corrections import CorrectedPaper, ExtractedPaper, is_accepted
from sotakit.runs.findings import decisions_by_paper, reviewed
from sotakit.scoring.selection import entry_of
from sotakit.tables.gold import ROLE_OF_OWN

log = logging.getLogger("sotakit")

LABELS = "labels.jsonl"
_OWN_OF_ROLE = {role: own for own, role in ROLE_OF_OWN.items()}


def _entry(paper: str, result: Result) -> Entry:
    """Under the catalogue's names where those only spell out the confirmed ones, as `CoNLL 2003 (English)` does."""
    listed = as_listed(paper, result) if result.catalogue_names else result
    datasets = {dataset_key(listed.dataset), dataset_key(listed.dataset.partition(" (")[0])}
    datasets_confirmed = {dataset_key(result.dataset), dataset_key(f"{result.dataset} {result.split or ''}")}
    is_same = not datasets.isdisjoint(datasets_confirmed) and metric_key(listed.metric) == metric_key(result.metric)
    return entry_of(listed) if is_same else entry_of(result, as_printed=True)


def _numbers(paper: Paper, table: ResultTable, aliases: Aliases) -> Iterator[dict[str, Any]]:
    """A record for each number of a table, as a file of table labels has them. Its places count from 1."""
    meanings = {score.position: score.meaning for score in table.scores(paper.tables[table.table])}
    for position, cell, number in numbers_of(paper.tables[table.table]):
        record = {"table": table.table + 1, "row": position.row + 1, "col": position.col + 1, "score": number.text}
        if meaning := meanings.get(position):
            names = {facet: getattr(meaning, facet) for facet in NAME_FACETS} | {"system": meaning.system or UNKNOWN}
            names |= {field: aliases.name(field, names[field]) for field in FIELDS if names[field]}
            spellings = {facet: [name] for facet, name in names.items() if name}
            yield record | {"kind": table.kind, "own": _OWN_OF_ROLE[meaning.role]} | spellings
        elif not cell.header:
            yield record | {"kind": "other"}


def _table_labels(corrected: CorrectedPaper, aliases: Aliases) -> list[dict[str, Any]]:
    paper = corrected.extracted.paper
    accepted = [index for index, decisions in sorted(corrected.on_tables.items()) if is_accepted(decisions)]
    tables = [] if corrected.has_no_results else map(corrected.table, accepted)
    return [record for table in tables for record in _numbers(paper, table, aliases)]


def write_gold(runs: list[Run], out: Path, aliases: Aliases) -> None:
    """No result goes in that nobody looked at, and no paper is called unanswerable unless somebody said so."""
    if is_occupied(out):
        raise SotakitError(f"{out}: exists and is not empty, so it is left alone. Choose a new folder for --out.")
    files, labelled, partial = {}, {}, 0
    for run in runs:
        for name, decisions in decisions_by_paper(run).items():
            paper, answer, folder = run.paper(name), run.answers[name], out / folder_name(name, run.path)
            corrected = CorrectedPaper(ExtractedPaper(paper, answer), decisions, all_rows=True)
            found = [finding for finding in reviewed(run, paper, answer, decisions) if finding.result.own]
            confirmed = [_entry(name, finding.result) for finding in found if finding.review and finding.is_likely]
            entries = list(dict.fromkeys(Entry._make([*map(aliases.name, FIELDS, e), e.score]) for e in confirmed))
            if has_gold := entries or corrected.has_no_results:
                files[folder / "annotations.json"] = write_annotation(entries or None)
                partial += any(f.is_likely and not f.review and not f.result.beside for f in found)
            if cells := _table_labels(corrected, aliases):
                labelled[name] = json.dumps({"paper": name, "cells": cells}) + "\n"
            if has_gold or cells:
                files[folder / f"paper{parsed.ENDING}"] = parsed.written(paper)
    if not files:
        raise SotakitError(f"{runs[0].path}: nothing is confirmed yet. Accept some tables in `sotakit serve`.")
    if partial:
        log.warning("%d paper(s) have likely results without a decision, which their gold leaves out", partial)
    if labelled:
        files[out / LABELS] = "".join(labelled.values())
    for path, text in files.items():
        with writing_to(path):
            write_whole(path, text)
