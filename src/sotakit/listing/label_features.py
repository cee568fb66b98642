"""Features from the table labels: whose row a number stands in, and what the paper calls its dataset and metric."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from rapidfuzz import fuzz, process

from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.features import Columns, columns_of, group_max, group_rank, group_sum, take, top
from sotakit.listing.mentions import ROLE_RANKS, LabelledNames, NumberMention, digits_of
from sotakit.listing.term_index import Floats, Ints, hashed, numbered
from sotakit.listing.terms import label_terms
from sotakit.names.catalogue import Field, Triple
from sotakit.names.catalogue.words import key

_LEARNED_BY: dict[Field, tuple[str, ...]] = {
    "dataset": ("dataset", "part", "all"),
    "metric": ("metric", "pair", "all"),
    "task": ("task", "dataset"),
}
_LEARNED_NAMES, _LEAST_LEARNED = 3, 0.08


def _benchmark_features(names: LabelledNames, analysis: ListingAnalysis, corpus: CorpusIndex) -> dict[str, float]:
    dataset, keys = key(names.dataset), analysis.keys
    rates = corpus.indexes.label_rates.lookup(hashed(label_terms(names).values()), np.nan)
    return dict(zip((f"labelled_{kind}_rate" for kind in label_terms(names)), rates.tolist(), strict=True)) | {
        "labelled_dataset": bool(dataset),
        "labelled_metric": bool(names.metric),
        "labelled_subset": bool(names.subset),
        "labelled_setting": bool(names.setting),
        "labelled_split": ("test" in names.split.lower()) - ("val" in names.split.lower()),
        "labelled_boards": len(corpus.catalogue.on_dataset.get(dataset, ())),
        **{f"labelled_dataset_in_{zone}": keys[zone][dataset] for zone in ("title", "abstract", "body")},
    }


def of_mentions(analysis: ListingAnalysis, corpus: CorpusIndex, merit: Floats, table: Ints, row: Ints) -> Columns:
    """`merit` is each number's value, negated where lower is better."""
    mentions = analysis.mentions
    benchmarks, benchmark = numbered([mention.labels.names for mention in mentions])
    role = np.array([ROLE_RANKS[mention.labels.role] for mention in mentions])
    in_main = np.array([mention.labels.in_main_table for mention in mentions])
    probability = np.array([mention.labels.probability for mention in mentions], np.float32)
    own, share = role >= ROLE_RANKS["variant"], 1 / group_sum(np.ones(len(mentions)), row)
    headline = own & in_main
    dataset = numbered([key(names.dataset) for names in benchmarks])[1][benchmark]
    pair = numbered([(key(names.dataset), key(names.metric)) for names in benchmarks])[1][benchmark]
    systems, system = numbered([key(mention.labels.system) for mention in mentions])
    number = numbered([digits_of(mention.number) for mention in mentions])[1]
    column = numbered(list(zip(table.tolist(), benchmark.tolist(), strict=True)))[1]
    paper = np.zeros(len(mentions), int)
    of_system, of_dataset = group_sum(headline, system), group_sum(headline, dataset)
    columns = take(columns_of([_benchmark_features(names, analysis, corpus) for names in benchmarks]), benchmark) | {
        "labelled_role": role,
        "labelled_main_table": in_main,
        "labelled_probability": probability,
        "labelled_row_probability": group_sum(probability * share, row),
        "labelled_rank_in_column": group_rank(merit, column * 2 + own),
        "labelled_rank_in_benchmark": group_rank(merit, benchmark * 2 + own),
        "labelled_rank_in_pair": group_rank(merit, pair * 2 + own),
        "labelled_rank_among_headlines": group_rank(merit, benchmark * 2 + headline),
        "labelled_own_in_column": group_sum(own, column),
        "labelled_baselines_in_column": group_sum(role == ROLE_RANKS["baseline"], column),
        "labelled_headlines_in_benchmark": group_sum(headline, benchmark),
        "labelled_headlines_in_pair": group_sum(headline, pair),
        "labelled_headlines_in_dataset": of_dataset,
        "labelled_headlines_in_paper": group_sum(headline, paper),
        "labelled_headlines_of_number": group_sum(headline, number) - headline,
        "labelled_baselines_of_number": group_sum(role == ROLE_RANKS["baseline"], number),
        "labelled_dataset_share": of_dataset / (group_max(of_dataset, paper) + 1),
        "labelled_system_share": of_system / (group_max(of_system, paper) + 1),
        "labelled_system_own": group_sum(own, system) / group_sum(np.ones(len(mentions)), system),
        "labelled_system_in_front": np.array([analysis.keys["abstract"][name] for name in systems])[system],
        "labelled_own_rows": group_sum(own * share, table),
        "labelled_main_rows": group_sum((role == ROLE_RANKS["main"]) * share, table),
        "labelled_datasets": np.full(len(mentions), len(set(dataset[headline]))),
    }
    return columns if analysis.is_labelled else dict.fromkeys(columns, np.full(len(mentions), np.nan))


def _learned(term: str, field: Field, corpus: CorpusIndex) -> Floats:
    """For each of the catalogue's names, and last for a new one: how often curators used it for such labels."""
    table = corpus.tables[field]
    rows, shares = corpus.indexes.labelled.entries_of(term)
    return np.bincount(table.of_benchmark[rows], shares, len(table.names) + 1).astype(np.float32)


def _written(names: LabelledNames, field: Field) -> list[str]:
    """The ways in which a curator might write the labelled name, always in the same order."""
    name = getattr(names, field)
    if not name or not names.subset or field == "task":
        return [name]
    return [name, names.subset, f"{name} ({names.subset})", f"{name} {names.subset}"]


def offered(mentions: list[NumberMention], field: Field, corpus: CorpusIndex) -> Iterator[str]:
    """The labelled names, and those that curators have used for them."""
    distinct = [names for names in dict.fromkeys(mention.labels.names for mention in mentions) if getattr(names, field)]
    yield from (getattr(names, field) for names in distinct)
    for term in dict.fromkeys(label_terms(names)[kind] for names in distinct for kind in _LEARNED_BY[field][:2]):
        rows = top(_learned(term, field, corpus), _LEARNED_NAMES, _LEAST_LEARNED)
        yield from (corpus.tables[field].names[row] for row in rows)
    yield from (name for names in distinct for name in _written(names, field)[1:])


def of_names(mentions: list[NumberMention], options: list[str], field: Field, corpus: CorpusIndex) -> Columns:
    """Mentions by names: how each name compares with the labelled one."""
    distinct, place = numbered([mention.labels.names for mention in mentions])
    keys, labelled = list(map(key, options)), [key(getattr(names, field)) for names in distinct]
    forms = [{key(name): at + 1 for at, name in enumerate(_written(names, field)) if name} for names in distinct]
    columns: Columns = {
        "labelled_form": np.array([[found.get(name, 0) for name in keys] for found in forms], np.float32),
        "labelled_spelling": np.array([getattr(names, field) for names in distinct])[:, None] == np.array(options),
        "labelled_likeness": process.cdist(labelled, keys, scorer=fuzz.ratio) / 100,
        "labelled_inside": process.cdist(labelled, keys, scorer=fuzz.partial_ratio) / 100,
    }
    rows = np.array([corpus.catalogue.names[field].number.get(name, -1) for name in options])
    for kind in _LEARNED_BY[field]:
        terms, term = numbered([label_terms(names)[kind] for names in distinct])
        columns[f"labelled_by_{kind}"] = np.array([_learned(found, field, corpus)[rows] for found in terms])[term]
    return {name: matrix[place] for name, matrix in columns.items()}


def of_links(mentions: list[NumberMention], triples: list[Triple], rows: Ints, corpus: CorpusIndex) -> Columns:
    """Mentions by triples. `rows` are the triples' places in the catalogue."""
    distinct, place = numbered([mention.labels.names for mention in mentions])
    terms = list(map(label_terms, distinct))
    columns = {
        f"labelled_{kind}_match": corpus.indexes.labelled.score_rows([[found[kind]] for found in terms], rows)[place]
        for kind in ("dataset", "pair", "all")
    }
    tasks, task = numbered([triple[0] for triple in triples])
    return columns | {f"task_{n}": matrix[:, task] for n, matrix in of_names(mentions, tasks, "task", corpus).items()}


def of_benchmarks(analysis: ListingAnalysis, corpus: CorpusIndex) -> Columns:
    """For every benchmark of the catalogue, its best match with the labels of one of the paper's own scores."""
    terms = [label_terms(names) for names in analysis.own_benchmarks]
    columns: Columns = {}
    for kind in ("dataset", "pair", "all"):
        columns[f"labelled_{kind}_match"] = best = np.zeros(len(corpus.papers), np.float32)
        np.maximum.at(best, *corpus.indexes.labelled.matches([[term] for term in {t[kind] for t in terms}])[1:])
    return columns


def own_tasks(analysis: ListingAnalysis) -> list[str]:
    """The commonest first."""
    return [task for task, _ in Counter(names.task for names in analysis.own_benchmarks if names.task).most_common()]
