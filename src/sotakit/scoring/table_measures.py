"""The measures against table labels, as counts that add up over papers. docs/scoring.md defines them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sotakit.readers.table_labels import ExportedRow, LabelledNumber
from sotakit.scoring.label_match import is_named, is_same_system, is_same_task, is_stated, words
from sotakit.scoring.measures import Counts, share

VIEWS = ("own", "whole")
FAULTS = ("system", "subset", "metric", "dataset", "not own", "no score")  # the mildest first
SHARES = ("system", "task", "setting", "split")
_BINS = 10  # of probability, equally wide
_TALLIES = (
    *("judged", "right", "wanted", "found", "papers", "f1 sum", *FAULTS),
    *(f"{part} {facet}" for facet in SHARES for part in ("with", "right")),
    *("rated", *(f"gap {number}" for number in range(_BINS))),
)
WIDTH = len(VIEWS) * len(_TALLIES)

Tally = dict[str, Any]  # counts by name: numbers, or arrays of them with an entry for each resample


def _digits(score: str) -> str:
    return "".join(re.findall(r"[\d.,]", score)).replace(",", ".").lstrip("0")


def _fact(label: LabelledNumber) -> tuple[str, ...]:
    """What is equal in a score that several tables repeat."""
    names = (spellings[0] if spellings else "" for spellings in (label.dataset, label.subset, label.metric))
    return _digits(label.score), *("".join(words(name)) for name in names)


def wanted_in(labels: Iterable[LabelledNumber], view: str) -> set[tuple[str, ...]]:
    return {_fact(label) for label in labels if label.kind == "main" and (view == "whole" or label.own == "main")}


def _benchmark_fault(label: LabelledNumber, row: ExportedRow) -> str | None:
    if label.kind == "other":
        return "no score"
    if wrong := next((facet for facet in ("dataset", "metric") if not is_named(label, facet, row)), None):
        return wrong
    return "subset" if label.subset and not is_stated(label, "subset", row) else None


def _fault(label: LabelledNumber, row: ExportedRow, view: str) -> str | None:
    if view == "own":
        return "not own" if label.own == "no" and label.kind != "other" else _benchmark_fault(label, row)
    return _benchmark_fault(label, row) or (None if is_same_system(label, row) else "system")


def _further_facets(label: LabelledNumber, row: ExportedRow) -> dict[str, bool]:
    stated = {facet: is_stated(label, facet, row) for facet in ("setting", "split") if getattr(label, facet)}
    return {"system": is_same_system(label, row), "task": is_same_task(label, row), **stated}


def _calibration(places: list[LabelledNumber], row: ExportedRow) -> Tally:
    """`probability` is that the dataset, subset, metric and `own` are all right."""
    if row.probability is None:
        return {}
    is_right = any((label.own != "no") == bool(row.own) and not _benchmark_fault(label, row) for label in places)
    return {"rated": 1, f"gap {min(int(row.probability * _BINS), _BINS - 1)}": row.probability - is_right}


def _tally(labels: Sequence[LabelledNumber], rows: Sequence[ExportedRow], view: str) -> Tally:
    """A row is judged by the labelled number with its digits that suits it best."""
    with_digits = defaultdict(list)
    for label in labels:
        with_digits[_digits(label.score)].append(label)
    distinct: dict[tuple[str | None, ...], ExportedRow] = {}
    for row in rows:
        if row.likely and row.score and (row.own or view == "whole"):
            distinct.setdefault((row.score, row.dataset, row.metric, row.subset, row.model), row)
    tally: Counter[str] = Counter()
    found: set[tuple[str, ...]] = set()
    for row in distinct.values():
        if not (places := with_digits.get(_digits(row.score or ""))):
            continue
        faults = [_fault(label, row, view) for label in places]
        right = [label for label, fault in zip(places, faults, strict=True) if fault is None]
        tally.update(["judged", "right" if right else min(filter(None, faults), key=FAULTS.index)])
        tally.update(_calibration(places, row))
        if right:
            found.update(map(_fact, right))
            for facet, holds in _further_facets(right[0], row).items():
                tally.update({f"with {facet}": 1, f"right {facet}": int(holds)})
    wanted = wanted_in(labels, view)
    counts: Tally = dict.fromkeys(_TALLIES, 0) | tally | {"wanted": len(wanted), "found": len(wanted & found)}
    if wanted:
        counts |= {"papers": 1, "f1 sum": round(float(_rates(counts)["f1"]), 1)}
    return counts


def table_counts(labels: Sequence[LabelledNumber], rows: Sequence[ExportedRow]) -> Counts:
    """Of one paper. One that failed has no rows, and so misses all that is wanted of it."""
    tallies = (_tally(labels, rows, view) for view in VIEWS)
    return np.array([tally[name] for tally in tallies for name in _TALLIES], float)


def tallies_of(totals: Counts) -> dict[str, Tally]:
    """Counts by view and name. Leading axes are kept, so resamples go all at once."""
    parts = np.split(np.moveaxis(totals, -1, 0), len(VIEWS))
    return {view: dict(zip(_TALLIES, part, strict=True)) for view, part in zip(VIEWS, parts, strict=True)}


def _rates(tally: Tally) -> dict[str, Counts]:
    precision, recall = share(tally["right"], tally["judged"]), share(tally["found"], tally["wanted"])
    f1 = share(2 * precision * recall, precision + recall)
    by_paper = share(tally["f1 sum"], tally["papers"])
    return {"precision": 100 * precision, "recall": 100 * recall, "f1": 100 * f1, "f1 by paper": by_paper}


def _shares(tally: Tally) -> dict[str, Counts]:
    return {facet: share(100 * tally[f"right {facet}"], tally[f"with {facet}"]) for facet in SHARES}


def table_measures_of(totals: Counts) -> dict[str, Counts]:
    """The measures that can be compared, in percent, under names such as `own_f1_by_paper` and `whole_task`."""
    return {
        f"{view} {name}".replace(" ", "_"): value
        for view, tally in tallies_of(totals).items()
        for name, value in (_rates(tally) | _shares(tally)).items()
        if (view, name) != ("whole", "system")  # there a right row has the right system
    }


def calibration_error(tally: Tally) -> float | None:
    """The expected calibration error in percent, or None if no judged row has a probability."""
    gaps = sum(abs(tally[f"gap {number}"]) for number in range(_BINS))
    return round(float(100 * gaps / tally["rated"]), 1) if tally["rated"] else None


def table_scores(totals: Counts) -> dict[str, Any]:
    """Both views, as `score` gives them."""
    scores: dict[str, Any] = {}
    for view, tally in tallies_of(totals).items():
        scores[view] = {name: round(float(value), 1) for name, value in _rates(tally).items()} | {
            "wanted": int(tally["wanted"]),
            "judged": int(tally["judged"]),
            "wrong": {fault: int(tally[fault]) for fault in FAULTS if tally[fault]},
            "shares": {facet: round(float(value)) for facet, value in _shares(tally).items() if tally[f"with {facet}"]},
        }
        if (error := calibration_error(tally)) is not None:
            scores[view]["calibration error"] = error
    return scores
