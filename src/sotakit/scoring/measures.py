"""The shared task's field measures and our whole-tuple F1, as counts that add up over papers."""

import json
import re
from collections import Counter
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from sotakit.readers.annotations import KEYS, Entry

FIELDS = tuple(name.upper() for name in KEYS)
_NUMBER = re.compile(r"\d+\.\d+|\d+")
_NO_VALUE = ("", "-")
_INEXACT_RATIO = 80


@dataclass(frozen=True, slots=True)
class Tally:
    matched: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.matched + other.matched, self.predicted + other.predicted, self.gold + other.gold)

    @property
    def precision(self) -> float:
        return self.matched / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.matched / self.gold if self.gold else 0.0


def harmonic_mean(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _normal(entry: Entry) -> Entry:
    return Entry(*(value.strip().lower() for value in entry))


def _pairs(gold: list[Entry], predicted: list[Entry]) -> list[tuple[Entry, Entry]]:
    from scipy.optimize import linear_sum_assignment

    if not gold or not predicted:
        return []
    gold_texts, predicted_texts = (
        [json.dumps({"LEADERBOARD": dict(zip(KEYS, entry, strict=True))}).strip().lower() for entry in side]
        for side in (gold, predicted)
    )
    ratios = process.cdist(gold_texts, predicted_texts, scorer=fuzz.ratio, dtype="float64").round()
    rows, columns = linear_sum_assignment(100 - ratios)
    return [(_normal(gold[row]), _normal(predicted[column])) for row, column in zip(rows, columns, strict=True)]


def whole_tuples(entries: list[Entry]) -> set[tuple[str, str, str, float]]:
    numbered = ((entry, _NUMBER.search(entry.score)) for entry in map(_normal, entries))
    return {(entry.task, entry.dataset, entry.metric, float(number[0])) for entry, number in numbered if number}


def tally_paper(gold: list[Entry], predicted: list[Entry]) -> dict[str, Tally]:
    """Counts for `TASK_EXACT` to `SCORE_INEXACT`, and for `TUPLE`."""
    pairs = _pairs(gold, predicted)
    tallies = {}
    for place, field in enumerate(FIELDS):
        values = [(a[place], b[place]) for a, b in pairs if a[place] not in _NO_VALUE and b[place] not in _NO_VALUE]
        sizes = [sum(entry[place].strip() not in _NO_VALUE for entry in side) for side in (predicted, gold)]
        tallies[f"{field}_EXACT"] = Tally(sum(a == b for a, b in values), *sizes)
        if field == "SCORE":
            close = sum((Counter(_NUMBER.findall(a)) & Counter(_NUMBER.findall(b))).total() for a, b in values)
            sizes = [sum(len(_NUMBER.findall(entry.score)) for entry in side) for side in (predicted, gold)]
        else:
            close = sum(round(fuzz.ratio(a, b)) >= _INEXACT_RATIO for a, b in values)
        tallies[f"{field}_INEXACT"] = Tally(close, *sizes)
    ours, theirs = whole_tuples(predicted), whole_tuples(gold)
    return tallies | {"TUPLE": Tally(len(ours & theirs), len(ours), len(theirs))}


def _percents(name: str, precision: float, recall: float) -> dict[str, float]:
    shares = {"f1": harmonic_mean(precision, recall), "precision": precision, "recall": recall}
    return {f"{name}_{measure}": round(100 * share, 2) for measure, share in shares.items()}


def summarise(papers: list[dict[str, Tally]]) -> dict[str, float]:
    totals = {name: sum((paper[name] for paper in papers), Tally()) for name in tally_paper([], [])}
    whole = totals.pop("TUPLE")
    scores: dict[str, float] = {}
    for name, tally in totals.items():
        scores |= _percents(name, tally.precision, tally.recall)
    for kind in ("EXACT", "INEXACT"):
        tallies = [totals[f"{field}_{kind}"] for field in FIELDS]
        precision, recall = sum(t.precision for t in tallies) / 4, sum(t.recall for t in tallies) / 4
        scores |= _percents(f"OVERALL_{kind}", precision, recall)
    return scores | _percents("TUPLE", whole.precision, whole.recall)
