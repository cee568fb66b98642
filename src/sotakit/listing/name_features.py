"""Features for the questions: given that a number is a result, what is its dataset, and what is its metric?"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from rapidfuzz import fuzz, process

from sotakit.listing import label_features
from sotakit.listing.agreement import Agreement
from sotakit.listing.analysis import ZONES, ListingAnalysis
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.features import Columns, behind, columns_of, take, top
from sotakit.listing.mentions import NumberMention
from sotakit.listing.name_constraints import (
    WHOLE,
    Flags,
    dataset_support,
    headed_support,
    is_mentioned,
    metric_support,
    other_forms,
    shortened,
)
from sotakit.listing.new_names import (
    datasets_among_headers,
    datasets_in_label,
    datasets_in_prose,
    metrics_near,
)
from sotakit.listing.own_names import is_name_like
from sotakit.listing.term_index import Floats, Ints, hashed, numbered
from sotakit.listing.terms import header_terms
from sotakit.names.catalogue import Catalogue, Field, Names
from sotakit.names.catalogue.metrics import COST_WORD, METRIC_WORD, families_of
from sotakit.names.catalogue.words import chunks, key, keys_in, tidy

MENTION_ZONES: dict[str, Callable[[NumberMention], str]] = {
    "leaf": lambda mention: mention.column.leaf,
    "header": lambda mention: mention.column.header,
    "label": lambda mention: f"{mention.row.label} . {mention.row.group}",
    "caption": lambda mention: mention.context.caption,
    "discussion": lambda mention: mention.context.discussion,
    "heading": lambda mention: mention.context.heading,
}
_MODEL_WORDS = ("model", "models", "backbone", "architecture", "baseline", "achieves", "outperforms")
_MOST_NAMES, _MOST_LABELLED = 160, 70
_NAMES_PER_MENTION = 12
_USUAL_FOR_LABELS = 0.2
_COMPARED = (
    "header", "label", "caption", "leaf_likeness", "prior", "body_count", "words_table", "words_all", "words_implied",
    "header_explained", "pairs_header", "pairs_caption", "words_labelled", "labelled_likeness",
)  # fmt: skip


@dataclass(slots=True)
class Options:
    """The names that mentions might have. `covers` are mentions by names; `columns` have a row for each pair kept."""

    names: list[str]
    covers: Columns
    mention: Ints
    name: Ints
    columns: Columns


def _covers(mentions: list[NumberMention], names: list[str], catalogue: Catalogue, field: Field) -> Columns:
    """The share of each name that stands in each zone around each mention; above 1 where it stands there whole."""
    shares: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for place, name in enumerate(names):
        parts = dict(catalogue.names[field].weighted_chunks(name))
        for part, share in (dict.fromkeys(other_forms(catalogue, field, name), 0.3) | parts).items():
            shares[part].append((place, share))
        shares[key(name)].append((place, 10))
    covers: Columns = {}
    for zone, text_of in MENTION_ZONES.items():
        texts, places = numbered([text_of(mention) for mention in mentions])
        matrix = np.zeros((len(texts), len(names)), np.float32)
        for row, text in zip(matrix, texts, strict=True):
            for part in sorted(shares.keys() & keys_in(text)):
                for place, share in shares[part]:
                    row[place] += share
        covers[zone] = np.where(matrix < 10, np.minimum(matrix, 1), 1.5).round(3)[places]
    leaves = [key(tidy(mention.column.leaf)) for mention in mentions]
    covers["leaf_likeness"] = process.cdist(leaves, [key(name) for name in names], scorer=fuzz.ratio) / 100
    return covers


def _captioned_on(mentions: list[NumberMention], names: list[str]) -> Floats:
    """Mentions by names: whether the caption says `on` the name, and does so before it speaks of training."""
    captions, places = numbered([mention.context.caption for mention in mentions])
    heads = (keys_in(re.split(r"(?i)train", caption[:300])[0], 6) for caption in captions)
    forms = [("on" + lead, "onthe" + lead) for name in names for lead in (chunks(name) or ("",))[:1]]
    return np.array([[on in keys or on_the in keys for on, on_the in forms] for keys in heads], np.float32)[places]


@lru_cache(maxsize=20_000)
def _looks(name: str) -> dict[str, float]:
    return {
        "length": len(name),
        "parts": len(chunks(name)),
        "name_like": is_name_like(name.split()[0]),
        "lower_case": name.islower(),
        "metric_word": bool(METRIC_WORD.search(name)) + bool(METRIC_WORD.fullmatch(name)),
        "cost_word": bool(COST_WORD.search(name)),
    }


def _name_columns(
    names: list[str], field: Field, analysis: ListingAnalysis, corpus: CorpusIndex, prior: Counter[str]
) -> Columns:
    catalogue = corpus.catalogue
    known, table, body = catalogue.names[field], corpus.tables[field], analysis.keys["body"]
    keys, parts = list(map(key, names)), list(map(known.weighted_chunks, names))
    numbers = np.array([known.number.get(name, -1) for name in names])

    def counts(zone: str, before: str = "", after: str = "") -> Ints:
        found = analysis.keys[zone]
        return np.array([found.get(f"{before}{name}{after}", 0) for name in keys])

    columns: dict[str, Any] = {
        "prior": [prior.get(name, 0) for name in names],
        "uses": [known.uses[name] for name in names],
        "spelling_share": [known.uses[n] / (1 + sum(map(known.uses.__getitem__, known.spellings(n)))) for n in names],
        "reliability": np.where(numbers < 0, np.nan, table.reliability[numbers]),
        "lead_reliability": np.where(numbers < 0, np.nan, table.lead_reliability[numbers]),
        **{f"{zone}_count": counts(zone) for zone in ZONES},
        "body_cover": [
            sum(share for p, share in found if p in body or p in analysis.keys["labels"]) for found in parts
        ],
        "lead_count": [body.get(found[0][0], 0) if found else 0 for found in parts],
        "after_on": sum(counts(zone, on) for zone in ("body", "captions") for on in ("on", "onthe")),
        "as_model": sum(counts("body", after=word) for word in _MODEL_WORDS),
        **columns_of(list(map(_looks, names))),
        "own_name": list(map(analysis.own.strength, names)),
        "as_dataset": [len(catalogue.on_dataset.get(name, ())) for name in keys],
        **{f"as_{f}": [len(catalogue.names[f].by_key.get(name, ())) for name in keys] for f in ("metric", "task")},
    }
    return {name: np.array(column, np.float32) for name, column in columns.items()}


def _mention_features(mention: NumberMention) -> dict[str, float]:
    return {
        "is_prose": mention.cell is None,
        "transposed": mention.context.transposed,
        "header_depth": len(mention.column.headers),
        "header_metric": bool(families_of(mention.column.header)),
        "label_cells": len(mention.row.labels),
        "line_size": mention.row.size,
        "part": mention.part,
        "repeat": mention.column.repeat,
        "value": mention.number.value,
        "unit": bool(mention.number.unit),
        "labelled_probability": mention.labels.probability,
        "labelled_subset": bool(mention.labels.names.subset),
    }


def _spelled(found: Iterable[str], known: Names) -> list[str]:
    """The catalogue's spellings of each name, or the name itself; one paper's spelling for each new key."""
    names: dict[str, list[str]] = {}
    for name in found:
        if key(name):
            names.setdefault(key(name), known.spellings(name)[:3] or [name])
    return [name for spellings in names.values() for name in spellings]


def _is_labelled(covers: Columns) -> Flags:
    """Mentions by names: the labels give that name, or curators have often used it for what they give."""
    return (covers["labelled_form"] > 0) | (covers["labelled_by_all"] > _USUAL_FOR_LABELS)


def _options(
    mentions: list[NumberMention], names: list[str], covers: Columns, pairs: Columns, by_name: Columns, appeal: Floats
) -> Options:
    """Keeps each mention's most appealing names, and lays out their features."""
    local = np.maximum.reduce([covers["header"] * 1.5, covers["label"], covers["caption"], covers["discussion"] * 0.6])
    local = np.maximum.reduce([local, covers["words_all"], covers["short_header"]])
    appeal = appeal + 2 * _is_labelled(covers)
    order = np.argsort(-(local**2 + appeal + covers["allowed"]), axis=1, kind="stable")[:, :_NAMES_PER_MENTION]
    mention, name = np.repeat(np.arange(len(mentions)), order.shape[1]), order.ravel()
    columns = {label: matrix[mention, name] for label, matrix in (covers | pairs).items()}
    columns |= take(by_name, name) | take(columns_of([_mention_features(item) for item in mentions]), mention)
    compared = (*_COMPARED, *pairs)
    columns |= behind(columns, compared, mention)
    return Options(names, covers, mention, name, columns)


def dataset_options(
    analysis: ListingAnalysis, corpus: CorpusIndex, mentions: list[NumberMention], prior: Counter[str], task: str
) -> Options | None:
    known = corpus.catalogue.names["dataset"]
    cues = analysis.dataset_cues
    by_column = datasets_among_headers(analysis.mentions, known.by_key)
    headed = [by_column.get(mention.column) for mention in mentions]
    offered = [name for name in headed if name] + cues.likeliest(8)
    for text in dict.fromkeys(
        t for s in mentions if s.cell for t in (*s.column.headers, s.row.group, *s.row.labels[:2])
    ):
        offered += datasets_in_label(text)
    for text in dict.fromkeys(t for mention in mentions for t in (mention.context.caption, mention.context.heading)):
        offered += datasets_in_prose(text, cues)
        offered += sorted(n for n in keys_in(text) if len(n) > 3 and n in known.by_key)
    offered += datasets_in_prose(analysis.texts["title"], cues)
    likely = [name for name, _ in prior.most_common(25)]
    offered = [cues.spelling.get(key(name), name) for name in offered if len(key(name)) > 1]
    labelled = _spelled(label_features.offered(mentions, "dataset", corpus), known)[:_MOST_LABELLED]
    names = list(dict.fromkeys(likely + labelled + _spelled(offered, known)))[:_MOST_NAMES]
    if not names:
        return None
    agreement = Agreement(mentions, corpus)
    covers = _covers(mentions, names, corpus.catalogue, "dataset") | agreement(names) | agreement.abbreviations(names)
    covers |= label_features.of_names(mentions, names, "dataset", corpus)
    covers["captioned_on"] = _captioned_on(mentions, names)
    by_name = _name_columns(names, "dataset", analysis, corpus, prior)
    leads = [(chunks(name) or ("",))[0] for name in names]
    rows = {mention.row for mention in analysis.mentions if mention.cell}
    systems = Counter(lead for row in rows for label in row.labels[:2] for lead in chunks(label)[:1])
    by_name |= {
        "called_dataset": np.array([cues.called[key(name)] for name in names]),
        "used_as_dataset": np.array([cues.used[key(name)] for name in names]),
        "lead_cues": np.array([cues.called[lead] + cues.used[lead] for lead in leads]),
        "lead_rarity": corpus.indexes.rarity.lookup(hashed(leads), 9),
        "family_reliability": corpus.indexes.reliability.lookup(hashed(f"dataset^{lead}" for lead in leads), np.nan),
        "as_system": np.array([systems[lead] for lead in leads]),
        "with_task": np.array([corpus.catalogue.pair_uses[task, name, None] for name in names]),
        "family_prior": np.array([sum(prior[n] for n in likely if chunks(n)[:1] == (lead,)) for lead in leads]),
    }
    cued = by_name["lead_cues"] + by_name["called_dataset"]
    appeal = np.minimum(2 * np.sqrt(by_name["prior"]), 2) + 0.4 * np.log1p(cued)
    by_name["mentioned"] = np.array([is_mentioned(analysis, corpus.catalogue, "dataset", name) for name in names])
    covers |= dataset_support(names, covers, by_name)
    covers["headed"] = headed_support(headed, names, corpus.catalogue)
    covers["headed"] |= covers["headed"].any(1, keepdims=True) & shortened(covers, by_name, "header")
    covers["allowed"] = np.where(covers["headed"].any(1, keepdims=True), covers["headed"], covers["allowed"])
    covers["allowed"] |= _is_labelled(covers)
    strength = np.minimum(appeal, 1)
    rivals = {
        zone: ((covers[zone] > WHOLE) * strength).max(1, keepdims=True) for zone in ("header", "label", "caption")
    }
    pairs = {f"{zone}_rival": np.broadcast_to(rival, covers[zone].shape) for zone, rival in rivals.items()}
    return _options(mentions, names, covers, pairs, by_name, appeal)


def metric_options(
    analysis: ListingAnalysis, corpus: CorpusIndex, mentions: list[NumberMention], prior: Counter[str], task: str
) -> Options | None:
    known, index = corpus.catalogue.names["metric"], corpus.indexes.metric_headers
    wordings, wording = numbered([metrics_near(mention) for mention in mentions])
    score_columns, column = numbered([mention.column for mention in mentions])
    terms = [header_terms(item) for item in score_columns]
    learned = [known.names[row] for found in dict.fromkeys(terms) for row in top(index.score(hashed(found)), 3, 0.1)]
    offered = _spelled([name for found in wordings for name in found], known)
    likely = [name for name, _ in prior.most_common(35)] + known.names[:2]
    labelled = _spelled(label_features.offered(mentions, "metric", corpus), known)[:_MOST_LABELLED]
    names = list(dict.fromkeys(likely + labelled + offered + learned))[:_MOST_NAMES]
    if not names:
        return None
    by_name = _name_columns(names, "metric", analysis, corpus, prior)
    by_name["with_task"] = np.array([corpus.catalogue.pair_uses[task, None, name] for name in names])
    rows = np.array([known.number.get(name, -1) for name in names])
    scale = np.array([corpus.metric_scale.get(name, np.nan) for name in names])
    values = np.array([mention.number.value for mention in mentions])
    places = [{key(name): len(found) - at for at, name in enumerate(reversed(found))} for found in wordings]
    keys = [key(name) for name in names]
    pairs = {
        "learned": index.score_rows(terms, rows)[column],
        "learned_leaf": index.score_rows([[f"={key(tidy(item.leaf))}"] for item in score_columns], rows)[column],
        "wording": np.array([[1 / found.get(name, np.inf) for name in keys] for found in places])[wording],
        "scale": np.log((np.abs(values)[:, None] + 0.01) / (np.abs(scale) + 0.01)),
    }
    appeal = np.minimum(np.sqrt(by_name["prior"]), 1.5) + 2 * pairs["learned"] + 3 * pairs["wording"]
    agreement = Agreement(mentions, corpus)
    covers = _covers(mentions, names, corpus.catalogue, "metric") | agreement(names) | agreement.abbreviations(names)
    covers |= metric_support(mentions, names, covers, pairs, by_name)
    covers |= label_features.of_names(mentions, names, "metric", corpus)
    covers["allowed"] |= _is_labelled(covers)
    return _options(mentions, names, covers, pairs, by_name, appeal + 0.1 * np.log1p(by_name["uses"]))
