"""The two kinds of gold that runs are compared against: the shared task's tuples, and table labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from sotakit.names.catalogue import Catalogue, Triple
from sotakit.readers.annotations import Annotation, read_annotations
from sotakit.readers.table_labels import LabelledNumber, is_jsonl, read_table_labels
from sotakit.runs import Run
from sotakit.runs.store import is_run
from sotakit.scoring.measures import ACCURACY, Counts, measures_of, whole_tuples
from sotakit.scoring.mistakes import KINDS, mistakes
from sotakit.scoring.scorer import paper_counts, predictions_of
from sotakit.scoring.selection import Selection
from sotakit.scoring.table_measures import (
    calibration_error,
    table_counts,
    table_measures_of,
    tallies_of,
    wanted_in,
)
from sotakit.scoring.table_scorer import table_predictions

Answers = dict[str, Any]  # by the gold's ids, in a form that only their gold reads; None is a failure


class Gold(Protocol):
    @property
    def papers(self) -> Mapping[str, object]: ...

    def answers_at(self, path: Path, selection: Selection) -> tuple[Answers, dict[str, str], Run | None]:
        """Also the run's own id for each of the gold's, and the run if it is one."""

    def counts(self, answers: Answers, papers: Sequence[str], *, rouge: bool) -> Counts:
        """A row for each paper."""

    def size(self, paper: str) -> int:
        """How many results are wanted of the paper."""

    def triples(self, paper: str) -> list[Triple]:
        """The paper's benchmarks, if the gold names them as the catalogue does."""

    def errors(self, paper: str, answer: Any) -> Mapping[str, float]:
        """A count for every kind of error."""

    def outcome(self, paper: str, answer: Any) -> dict[str, Any]:
        """The answer's status, how many of its results are judged, and how many are right."""

    def by_paper(self, counts: Counts, papers: Sequence[str], measure: str) -> Counts:
        """The measure on each paper alone."""

    def further(self, totals: Counts) -> dict[str, Any]:
        """Figures of a run that are no measures to rank by."""


@dataclass(frozen=True, slots=True)
class TupleGold:
    papers: dict[str, Annotation]

    def answers_at(self, path: Path, selection: Selection) -> tuple[Answers, dict[str, str], Run | None]:
        """`--raw` applies to the prompted runs, and leaves the others as they are."""
        if selection.raw and not (is_run(path) and Run(path).is_prompted):
            selection = replace(selection, raw=False)
        found = predictions_of(path, self.papers, selection)
        return found.by_paper, found.own_ids, found.run

    def counts(self, answers: Answers, papers: Sequence[str], *, rouge: bool) -> Counts:
        return paper_counts([(self.papers[paper], answers[paper]) for paper in papers], rouge=rouge)

    def size(self, paper: str) -> int:
        return len(self.papers[paper].entries)

    def triples(self, paper: str) -> list[Triple]:
        return [entry[:3] for entry in self.papers[paper].entries]

    def errors(self, paper: str, answer: Annotation | None) -> Mapping[str, float]:
        found = Counter(mistakes(self.papers[paper].entries, answer.entries if answer else []))
        return {kind: found[kind] for kind in KINDS}

    def outcome(self, paper: str, answer: Annotation | None) -> dict[str, Any]:
        status = "failed" if answer is None else "results" if answer.answerable else "unanswerable"
        entries = answer.entries if answer else []
        right = whole_tuples(entries) & whole_tuples(self.papers[paper].entries)
        return {"status": status, "tuples": len(entries), "right": len(right)}

    def by_paper(self, counts: Counts, papers: Sequence[str], measure: str) -> Counts:
        """Without gold tuples it would be 0 for all, so there it is the accuracy."""
        values = measures_of(counts)
        return np.where([self.size(paper) > 0 for paper in papers], values[measure], values[ACCURACY])

    def further(self, totals: Counts) -> dict[str, Any]:
        return {}


@dataclass(frozen=True, slots=True)
class TableGold:
    """An answer is kept as its counts, since a run may have thousands of rows for a paper."""

    papers: dict[str, list[LabelledNumber]]

    def answers_at(self, path: Path, selection: Selection) -> tuple[Answers, dict[str, str], Run | None]:
        found = table_predictions(path, self.papers, selection)
        answers = {
            p: None if rows is None else table_counts(self.papers[p], rows) for p, rows in found.by_paper.items()
        }
        return answers, found.own_ids, found.run

    def _counts(self, paper: str, answer: Counts | None) -> Counts:
        return table_counts(self.papers[paper], []) if answer is None else answer

    def counts(self, answers: Answers, papers: Sequence[str], *, rouge: bool) -> Counts:
        return np.array([self._counts(paper, answers[paper]) for paper in papers])

    def size(self, paper: str) -> int:
        return len(wanted_in(self.papers[paper], "own"))

    def triples(self, paper: str) -> list[Triple]:
        return []

    def errors(self, paper: str, answer: Counts | None) -> Mapping[str, float]:
        own = tallies_of(self._counts(paper, answer))["own"]
        wrong = {f"wrong_{facet}": own[facet] for facet in ("dataset", "subset", "metric")}
        extra = {"not_own": own["not own"], "no_score": own["no score"]}
        return {"right": own["right"], "missed": own["wanted"] - own["found"], **wrong, **extra}

    def outcome(self, paper: str, answer: Counts | None) -> dict[str, Any]:
        own = tallies_of(self._counts(paper, answer))["own"]
        status = "failed" if answer is None else "results"
        return {"status": status, "tuples": int(own["judged"]), "right": int(own["right"])}

    def by_paper(self, counts: Counts, papers: Sequence[str], measure: str) -> Counts:
        return table_measures_of(counts)[measure]

    def further(self, totals: Counts) -> dict[str, Any]:
        errors = {view: calibration_error(tally) for view, tally in tallies_of(totals).items()}
        return {"calibration_error": errors}


def read_gold(path: Path) -> Gold:
    return TableGold(read_table_labels(path)) if is_jsonl(path) else TupleGold(read_annotations(path))


def seen_and_unseen(gold: Gold, papers: Sequence[str], catalogue: Catalogue) -> dict[str, list[int]]:
    """A paper is unseen if the catalogue lacks any of its benchmarks. One without any is in neither part."""
    known = {tuple(name.lower() for name in triple) for triple in catalogue.number}
    parts: dict[str, list[int]] = {"seen": [], "unseen": []}
    for place, paper in enumerate(papers):
        if triples := {tuple(name.strip().lower() for name in triple) for triple in gold.triples(paper)}:
            parts["seen" if triples <= known else "unseen"].append(place)
    return parts
