"""GSAP-NER's measures for entities: exact and partial F1 by label, over folds of papers, and between annotators."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from statistics import mean, stdev
from typing import Any

from sotakit.errors import SotakitError
from sotakit.paper.entity import Entity, TaggedText

ALL = "all"
KINDS = ("exact", "partial")
Pair = tuple[TaggedText, TaggedText]  # predicted, and gold
Record = dict[str, Any]


def paired(predicted: list[TaggedText], gold: list[TaggedText], name: str) -> list[Pair]:
    """Every gold text counts. One that was not tagged is a failure, and all its entities are missed."""
    by_id = {text.id: text for text in predicted}
    if not any(text.id in by_id for text in gold):
        raise SotakitError(f"{name}: shares no id with the gold. Tag the gold's own texts: sotakit tag GOLD --json")
    pairs = [(by_id.get(text.id) or TaggedText(text.id, text.text, error="missing"), text) for text in gold]
    if unlike := next((ours.id for ours, theirs in pairs if ours.text != theirs.text and not ours.error), None):
        raise SotakitError(f"{name}: the text of {unlike!r} is not the gold's, so offsets differ. Tag the gold's text.")
    return pairs


def _count(entities: list[Entity], others: list[Entity], side: str, counts: dict[str, Counter[str]]) -> None:
    places = defaultdict(set)
    for other in others:
        places[other.label].add((other.start, other.end))
    for label, start, end in {(entity.label, entity.start, entity.end) for entity in entities}:
        overlaps = any(start < other_end and other_start < end for other_start, other_end in places[label])
        for counter in (counts[label], counts[ALL]):
            counter.update({side: 1, f"exact {side}": (start, end) in places[label], f"partial {side}": overlaps})


def _figures(counts: Counter[str]) -> Record:
    figures: Record = {"predicted": counts["predicted"], "gold": counts["gold"]}
    for kind in KINDS:
        precision, recall = (100 * counts[f"{kind} {side}"] / (counts[side] or 1) for side in ("predicted", "gold"))
        f1 = 2 * precision * recall / (precision + recall or 1)
        named = {"precision": precision, "recall": recall, "f1": f1}
        figures |= {f"{kind}_{name}": round(value, 2) for name, value in named.items()}
    return figures


def scores(pairs: list[Pair]) -> Record:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for ours, theirs in pairs:
        _count(ours.entities, theirs.entities, "predicted", counts)
        _count(theirs.entities, ours.entities, "gold", counts)
    overall = _figures(counts.pop(ALL, Counter()))
    about = {"texts": len(pairs), "failed_texts": sum(bool(ours.error) for ours, _ in pairs)}
    return about | overall | {"labels": {label: _figures(counts[label]) for label in sorted(counts)}}


def folds_of(texts: Iterable[TaggedText], count: int) -> list[set[str]]:
    """Deals the papers by a hash of their ids, so that every model meets the same folds."""
    papers = sorted({text.paper for text in texts}, key=lambda paper: hashlib.sha256(ascii(paper).encode()).digest())
    if not 2 <= count <= len(papers):
        raise SotakitError(
            f"--folds is {count}, and there are {len(papers)} paper(s). Give from 2 to that many; "
            "a text's paper is the part of its id before a `|`."
        )
    return [set(papers[fold::count]) for fold in range(count)]


def by_fold(pairs: list[Pair], count: int) -> list[Record]:
    folds = folds_of((gold for _, gold in pairs), count)
    return [scores([pair for pair in pairs if pair[1].paper in fold]) for fold in folds]


def spread(folds: list[Record]) -> Record:
    values = {kind: [fold[f"{kind}_f1"] for fold in folds] for kind in KINDS}
    return {f"{kind}_f1": {"mean": round(mean(v), 2), "sd": round(stdev(v), 2)} for kind, v in values.items()}


def _t_test(ours: list[float], theirs: list[float]) -> Record:
    from scipy.stats import ttest_rel

    gaps = [round(b - a, 6) for a, b in zip(ours, theirs, strict=True)]
    found: Record = {"first": round(mean(ours), 2), "second": round(mean(theirs), 2), "gain": round(mean(gaps), 2)}
    if len(set(gaps)) == 1:  # with no variance, the test is undefined
        return found | {"t": None, "p": None}
    test = ttest_rel(theirs, ours)
    return found | {"t": round(float(test.statistic), 3), "p": float(test.pvalue)}


def t_tests(first: list[Pair], second: list[Pair], count: int) -> Record:
    """Two-sided and paired over folds, on F1."""
    sides = by_fold(first, count), by_fold(second, count)
    tests = {f"{k}_f1": _t_test(*([fold[f"{k}_f1"] for fold in side] for side in sides)) for k in KINDS}
    return {"folds": count, "failed_texts": [sum(fold["failed_texts"] for fold in side) for side in sides]} | tests


def _mean_f1(found: list[Record]) -> Record:
    return {f"{kind}_f1": round(mean(figures[f"{kind}_f1"] for figures in found), 2) for kind in KINDS}


def agreement(annotators: Mapping[str, list[TaggedText]]) -> Record:
    """The mean F1 over pairs of annotators, each pair on the texts that both marked."""
    pairs: list[Record] = []
    for one, other in combinations(annotators, 2):
        ids = {text.id for text in annotators[one]}
        if shared := [text for text in annotators[other] if text.id in ids]:
            pairs.append({"first": one, "second": other} | scores(paired(annotators[one], shared, one)))
    if not pairs:
        raise SotakitError(f"{', '.join(annotators)}: no two share a text. Give two or more files with ids in common.")
    labels = sorted({label for pair in pairs for label in pair["labels"]})
    by_label = {label: _mean_f1([p["labels"][label] for p in pairs if label in p["labels"]]) for label in labels}
    return _mean_f1(pairs) | {"labels": by_label, "pairs": pairs}
