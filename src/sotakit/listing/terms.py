"""The terms by which papers, headers and columns are looked up. Training and extraction share these."""

import math
from collections import Counter
from functools import lru_cache
from operator import add

from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.mentions import LabelledNames, NumberMention, ScoreColumn, digits_of
from sotakit.names.catalogue.words import chunks, key, runs_of, tidy, words

_ZONE_WEIGHTS = {"title": 8, "abstract": 3, "captions": 3, "labels": 3, "headings": 2}
_COLUMN_SAMPLE = 60


def topic_terms(analysis: ListingAnalysis) -> dict[str, float]:
    """Words of the whole paper and word pairs of its front and its tables, with dampened counts."""
    counts = Counter(analysis.words["body"])
    for zone, weight in _ZONE_WEIGHTS.items():
        single = analysis.words[zone]
        for term, count in Counter(single + list(map(add, single, single[1:]))).items():
            counts[term] += weight * count
    return {term: 1 + math.log(count) for term, count in counts.items() if count > 1 and not term.isdigit()}


@lru_cache(maxsize=1_000)
def _short_keys(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(runs_of(words(tidy(text)), 2)))


@lru_cache(maxsize=5_000)
def _header_terms(headers: tuple[str, ...], after: str, repeat: int) -> tuple[str, ...]:
    whole = [f"={key(tidy(header))}" for header in headers]
    if repeat:
        whole[-1:] = [f"={key(tidy(after))}#{repeat}"]
    return tuple(dict.fromkeys([*whole, *(term for header in headers for term in _short_keys(header))]))


def header_terms(column: ScoreColumn) -> tuple[str, ...]:
    return _header_terms(tuple(column.headers), column.after, column.repeat)


@lru_cache(maxsize=500)
def _keys_of_both(caption: str, group: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_short_keys(caption[:300]) + _short_keys(group)))


def context_terms(mention: NumberMention) -> tuple[str, ...]:
    return _keys_of_both(mention.context.caption, mention.row.group)


@lru_cache(maxsize=2_000)
def label_terms(names: LabelledNames) -> dict[str, str]:
    """A term for each way of looking up a labelled benchmark, from one of its names to all of them."""
    task, dataset, subset, split, metric, setting = map(key, names)
    terms = {
        "task": task,
        "dataset": dataset,
        "metric": metric,
        "part": dataset and f"{dataset} {subset} {split} {setting}",
        "pair": dataset and f"{dataset} {metric}",
        "all": dataset and f"{dataset} {subset} {split} {setting} {metric}",
    }
    return {kind: term and f"{kind}:{term}" for kind, term in terms.items()}


def value_terms(column: ScoreColumn, without: str = "") -> list[str]:
    """A column's numbers. Baselines are quoted from paper to paper, so they give away the benchmark.

    The number being judged is left out: a new paper's own score is never known beforehand.
    """
    found = (digits_of(number) for _, number in column.entries[:_COLUMN_SAMPLE])
    return list(dict.fromkeys(digits for digits in found if len(digits) > 2 and digits != without))


def baseline_terms(column: ScoreColumn, without: str = "") -> list[str]:
    """A column's numbers, each with the start of its system's name."""
    terms = []
    for label, number in column.entries[:_COLUMN_SAMPLE]:
        digits = digits_of(number)
        if len(digits) > 1 and digits != without and (name := chunks(label)) and not name[0].isdigit():
            terms.append(f"{name[0][:4]}:{digits}")
    return list(dict.fromkeys(terms))


@lru_cache(maxsize=1_000)
def rated_terms(zone: str, text: str) -> tuple[str, ...]:
    """The words of a caption, header, label or heading, whose rates of marking a listed result are learned."""
    return tuple(f"{zone}:{word}" for word in dict.fromkeys(words(text[:250])) if len(word) < 3 or not word.isdigit())


def rated_zones(mention: NumberMention) -> dict[str, str]:
    if mention.cell is None:
        before = " ".join(mention.row.label.split()[-4:])
        after = " ".join(mention.column.header.split()[:3])
        return {"sentence": mention.context.caption, "before": before, "after": after, "place": mention.context.heading}
    label = f"{mention.row.label} {mention.row.group}"
    return {
        "caption": mention.context.caption,
        "label": label,
        "header": mention.column.header,
        "heading": mention.context.heading,
    }
