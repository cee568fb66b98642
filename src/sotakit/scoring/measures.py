"""The shared task's field measures and our whole-tuple F1, as counts that add up over papers."""

import json
import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from sotakit.readers.annotations import KEYS, Annotation, Entry

Counts = NDArray[np.floating[Any]]  # the last axis is laid out as `counts_of` returns it
Measures = Callable[[Counts], dict[str, Counts]]  # from counts that are summed over papers

FIELDS = tuple(name.upper() for name in KEYS)
ACCURACY = "CLASSIFY_GeneralAcc"
ROUGE = ("SUMMARY_R1", "SUMMARY_R2", "SUMMARY_RL", "SUMMARY_RLsum")
_KINDS = ("EXACT", "INEXACT")
_TALLIES = (*(f"{field}_{kind}" for field in FIELDS for kind in _KINDS), "TUPLE")
_ROUGE_AT = 2 + 3 * len(_TALLIES)
_NUMBER = re.compile(r"\d+\.\d+|\d+")
_NO_VALUE = ("", "-")
_INEXACT_RATIO = 80


@lru_cache(maxsize=100_000)
def _normal(entry: Entry) -> Entry:
    return Entry(*(value.strip().lower() for value in entry))


@lru_cache(maxsize=100_000)
def _pairing_text(entry: Entry) -> str:
    return json.dumps({"LEADERBOARD": dict(zip(KEYS, entry, strict=True))}).strip().lower()


def _pairs(gold: list[Entry], predicted: list[Entry]) -> list[tuple[Entry, Entry]]:
    from scipy.optimize import linear_sum_assignment

    if not gold or not predicted:
        return []
    gold_texts, predicted_texts = (list(map(_pairing_text, side)) for side in (gold, predicted))
    ratios = process.cdist(gold_texts, predicted_texts, scorer=fuzz.ratio, dtype=np.float64).round()
    rows, columns = linear_sum_assignment(100 - ratios)
    return [(_normal(gold[row]), _normal(predicted[column])) for row, column in zip(rows, columns, strict=True)]


def whole_tuples(entries: list[Entry]) -> set[tuple[str, str, str, float]]:
    numbered = ((entry, _NUMBER.search(entry.score)) for entry in map(_normal, entries))
    return {(entry.task, entry.dataset, entry.metric, float(number[0])) for entry, number in numbered if number}


def counts_of(gold: Annotation, answer: Annotation | None, rouge: tuple[float, ...] = ()) -> list[float]:
    """One paper; whether it is classed right; matched, predicted and gold for each tally; then any ROUGE.

    An answer of None is a failure: wrong for accuracy, and without tuples.
    """
    predicted = answer.entries if answer else []
    counts: list[float] = [1, answer is not None and answer.answerable == gold.answerable]
    pairs, sides = _pairs(gold.entries, predicted), (predicted, gold.entries)
    for place, field in enumerate(FIELDS):
        values = [(a[place], b[place]) for a, b in pairs if a[place] not in _NO_VALUE and b[place] not in _NO_VALUE]
        sizes = [sum(entry[place].strip() not in _NO_VALUE for entry in side) for side in sides]
        counts += [sum(a == b for a, b in values), *sizes]
        if field == "SCORE":
            close = sum((Counter(_NUMBER.findall(a)) & Counter(_NUMBER.findall(b))).total() for a, b in values)
            sizes = [sum(len(_NUMBER.findall(entry.score)) for entry in side) for side in sides]
        else:
            close = sum(round(fuzz.ratio(a, b)) >= _INEXACT_RATIO for a, b in values)
        counts += [close, *sizes]
    ours, theirs = map(whole_tuples, sides)
    return [*counts, len(ours & theirs), len(ours), len(theirs), *rouge]


def share(part: Counts, whole: Counts) -> Counts:
    shares: Counts = np.divide(part, whole, out=np.zeros_like(part, float), where=whole != 0)
    return shares


def measures_of(totals: Counts) -> dict[str, Counts]:
    """Every measure, in percent, of counts summed over papers. Leading axes are kept, so resamples go all at once."""
    papers, right, *tallied = np.moveaxis(totals, -1, 0)
    shares = {ACCURACY: share(right, papers)}
    shares |= {name: share(total, papers) for name, total in zip(ROUGE, tallied[_ROUGE_AT - 2 :], strict=False)}
    rates = {
        name: (share(tallied[3 * at], tallied[3 * at + 1]), share(tallied[3 * at], tallied[3 * at + 2]))
        for at, name in enumerate(_TALLIES)
    }
    whole = rates.pop("TUPLE")
    for kind in _KINDS:
        precision, recall = np.mean([rates[f"{field}_{kind}"] for field in FIELDS], axis=0)
        rates[f"OVERALL_{kind}"] = precision, recall
    for name, (precision, recall) in (rates | {"TUPLE": whole}).items():
        f1 = share(2 * precision * recall, precision + recall)
        shares |= {f"{name}_f1": f1, f"{name}_precision": precision, f"{name}_recall": recall}
    return {name: 100 * share for name, share in shares.items()}


def measure_names(*, rouge: bool) -> list[str]:
    return list(measures_of(np.zeros(_ROUGE_AT + len(ROUGE) * rouge)))
