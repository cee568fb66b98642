"""Builds the catalogue and its indexes from what each training paper contributes."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.corpus_index import CorpusIndex, Indexes
from sotakit.listing.term_index import Floats, Ints, TermIndex, hashed
from sotakit.listing.terms import (
    baseline_terms,
    context_terms,
    header_terms,
    label_terms,
    rated_terms,
    rated_zones,
    topic_terms,
    value_terms,
)
from sotakit.names.catalogue import FIELDS, Benchmark, Catalogue, Field, Triple
from sotakit.names.catalogue.words import chunks, key, tidy, words
from sotakit.training.alignment import Gold

_TERMS_PER_PAPER = 110
_TERMS_PER_BENCHMARK = 25
_HIDDEN_SHARE = 0.08  # of dataset families, and again of single datasets


@dataclass(slots=True)
class GoldCell:
    """The surroundings of one gold score in a table."""

    triple: Triple
    wordings: list[str]
    headers: tuple[str, ...]
    contexts: tuple[str, ...]
    values: list[str]
    baselines: list[str]
    labels: list[str]


@dataclass(slots=True)
class PaperStats:
    """What one paper contributes."""

    triples: list[Triple]
    scores: list[tuple[Triple, float]]
    topic_terms: Ints
    topic_weights: Floats
    mentioned: list[str]
    gold_cells: list[GoldCell]
    word_shares: dict[str, float]  # for each word beside a number: the share of those numbers that are gold
    forms: list[tuple[Triple, str]]
    habits: dict[Triple, tuple[float, float, float]]
    listed_labels: dict[str, bool]  # for each term of its own scores' labels: whether such a score is gold


def name_terms(triples: Iterable[Triple]) -> dict[str, set[str]]:
    """For each key, its terms in the reliability index: as a whole name, and as the start of one."""
    terms: dict[str, set[str]] = defaultdict(set)
    for triple in triples:
        for field, name in zip(FIELDS, triple, strict=True):
            terms[key(name)].add(f"{field}:{key(name)}")
            for lead in chunks(name)[:1]:
                terms[lead].add(f"{field}^{lead}")
    return dict(terms)


def _word_shares(analysis: ListingAnalysis, gold: Gold) -> dict[str, float]:
    texts: dict[tuple[str, str], bool] = {}
    for mention in analysis.mentions if gold.at else ():
        for text in rated_zones(mention).items():
            texts[text] = texts.get(text, False) or mention in gold.at
    seen: Counter[str] = Counter()
    listed: Counter[str] = Counter()
    for text, is_gold in texts.items():
        seen.update(rated_terms(*text))
        listed.update(rated_terms(*text) if is_gold else ())
    return {term: listed[term] / count for term, count in seen.items()}


def _listed_labels(analysis: ListingAnalysis, gold: Gold) -> dict[str, bool]:
    listed = {term for mention in gold.at for term in label_terms(mention.labels.names).values()}
    terms = (term for names in analysis.own_benchmarks for term in label_terms(names).values() if term)
    return {term: term in listed for term in terms} if gold.at else {}


def _habits(gold: Gold) -> dict[Triple, tuple[float, float, float]]:
    counts = Counter(triple for triple, _ in gold.scores) | Counter(gold.triples)
    found = Counter(triple for triples in gold.best.values() for triple in triples)
    return {triple: (math.log(n), found[triple] / n, math.log(counts.total())) for triple, n in counts.items()}


def stats_of(analysis: ListingAnalysis, gold: Gold, all_names: dict[str, set[str]]) -> PaperStats:
    topics = topic_terms(analysis)
    present = (
        analysis.keys["body"].keys() | analysis.keys["labels"].keys() | analysis.keys["captions"].keys()
    ) & all_names.keys()
    gold_cells = [
        GoldCell(
            triple,
            [tidy(header) for header in mention.column.headers],
            header_terms(mention.column),
            context_terms(mention),
            value_terms(mention.column),
            baseline_terms(mention.column),
            list(filter(None, label_terms(mention.labels.names).values())),
        )
        for mention, triples in gold.best.items()
        if mention.cell
        for triple in triples
    ]
    mentioned = sorted(term for name in present for term in all_names[name])
    weights = np.fromiter(topics.values(), np.float32)
    shares, forms = _word_shares(analysis, gold), list(dict.fromkeys(gold.forms))
    return PaperStats(
        gold.triples, gold.scores, hashed(topics), weights, mentioned, gold_cells, shares, forms,
        _habits(gold), _listed_labels(analysis, gold),
    )  # fmt: skip


def _aliases(papers: Sequence[PaperStats], field: Field) -> dict[str, list[str]]:
    """Headers that, in two papers or more, stood over this name's scores and mostly over no other's."""
    place = FIELDS.index(field)
    together: Counter[tuple[str, str]] = Counter()
    alone: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for paper in papers:
        pairs = [(seen.triple[place], text) for seen in paper.gold_cells for text in seen.wordings if len(text) < 40]
        spelling |= {key(text): text for _, text in pairs}
        together.update({(name, key(text)) for name, text in pairs})
        alone.update({key(text) for _, text in pairs})
    aliases: dict[str, list[str]] = defaultdict(list)
    for (name, alias), count in sorted(together.items(), key=lambda item: (-item[1], item[0])):
        if count >= max(2, 0.3 * alone[alias]) and alias != key(name) and any(c.isalpha() for c in alias):
            aliases[name].append(spelling[alias])
    return dict(aliases)


def _benchmark(triple: Triple, papers: list[PaperStats]) -> Benchmark:
    scores = sorted(score for paper in papers for names, score in paper.scores if names == triple)
    tenth = len(scores) // 10
    usual = (scores[tenth], scores[len(scores) // 2], scores[-1 - tenth]) if scores else None
    forms = Counter(["", *(form for paper in papers for names, form in paper.forms if names == triple)])
    forms[""] -= 1  # it stays first, and so wins a tie
    repeats, found, company = np.mean([paper.habits[triple] for paper in papers], 0).round(1).tolist()
    return Benchmark(*triple, len(papers), usual, max(forms, key=forms.__getitem__), (repeats, found, company))


def _catalogue(papers: Sequence[PaperStats]) -> Catalogue:
    listed_for: dict[Triple, list[PaperStats]] = defaultdict(list)
    for paper in papers:
        for triple in paper.triples:
            listed_for[triple].append(paper)
    benchmarks = [_benchmark(triple, listed_for[triple]) for triple in sorted(listed_for)]
    return Catalogue(benchmarks, {field: _aliases(papers, field) for field in FIELDS[1:]})


def _topics(papers: Sequence[PaperStats]) -> tuple[TermIndex, TermIndex]:
    terms, counts = np.unique(np.concatenate([paper.topic_terms for paper in papers]), return_counts=True)
    common = counts >= min(3, len(papers))
    weights = np.log((len(papers) + 1) / counts[common]).round(1)
    rarity = TermIndex.from_entries(terms[common], np.zeros(len(weights), int), weights, 1)
    kept_terms, kept_weights = [], []
    for paper in papers:
        vector = paper.topic_weights * rarity.lookup(paper.topic_terms, 0)
        best = np.argsort(-vector, kind="stable")[:_TERMS_PER_PAPER]
        best = best[vector[best] > 0]
        kept_terms.append(paper.topic_terms[best])
        kept_weights.append(np.round(vector[best] / (np.linalg.norm(vector[best]) + 1e-9) * 128) / 128)
    rows = np.repeat(np.arange(len(papers)), [len(kept) for kept in kept_terms])
    return rarity, TermIndex.from_entries(np.concatenate(kept_terms), rows, np.concatenate(kept_weights), len(papers))


def _reliability(papers: Sequence[PaperStats]) -> TermIndex:
    mentioned: Counter[str] = Counter()
    listed: Counter[str] = Counter()
    known: set[str] = set()
    for paper in papers:
        own = set().union(*name_terms(paper.triples).values())
        known |= own
        mentioned.update(paper.mentioned)
        listed.update(own.intersection(paper.mentioned))
    return TermIndex.from_bags([{term: (listed[term] + 0.3) / (mentioned[term] + 2) for term in sorted(known)}])


def _word_rates(papers: Sequence[PaperStats]) -> TermIndex:
    seen: Counter[str] = Counter()
    listed: dict[str, float] = defaultdict(float)
    for paper in papers:
        seen.update(paper.word_shares.keys())
        for term, share in paper.word_shares.items():
            listed[term] += share
    totals: dict[str, list[float]] = defaultdict(lambda: [1.0, 2.0])
    for term, count in seen.items():
        total = totals[term.partition(":")[0]]
        total[0] += listed[term]
        total[1] += count
    rates = {}
    for term, count in seen.items():
        if count >= 5:
            hits, trials = totals[term.partition(":")[0]]
            rates[term] = round(math.log((listed[term] * trials / hits + 15) / (count + 15)), 2)
    return TermIndex.from_bags([rates])


def _label_rates(papers: Sequence[PaperStats]) -> TermIndex:
    seen = Counter(term for paper in papers for term in paper.listed_labels)
    listed = Counter(term for paper in papers for term, is_listed in paper.listed_labels.items() if is_listed)
    return TermIndex.from_bags([{term: round((listed[term] + 0.6) / (n + 2), 2) for term, n in seen.items() if n > 1}])


def _labelled(papers: Sequence[PaperStats], catalogue: Catalogue) -> TermIndex:
    alone = Counter(term for paper in papers for term in {term for cell in paper.gold_cells for term in cell.labels})
    together = _profiles(papers, catalogue, "labels")
    return TermIndex.from_bags([{term: n / (alone[term] + 1) for term, n in found.items()} for found in together])


def _profiles(papers: Sequence[PaperStats], catalogue: Catalogue, kind: str) -> list[Counter[str]]:
    """For each benchmark, in how many papers each term of this kind stood by its score."""
    counts: list[Counter[str]] = [Counter() for _ in catalogue.benchmarks]
    for paper in papers:
        found: dict[Triple, dict[str, None]] = defaultdict(dict)
        for cell in paper.gold_cells:
            found[cell.triple] |= dict.fromkeys(getattr(cell, kind))
        for triple, terms in found.items():
            counts[catalogue.number[triple]].update(terms.keys())
    return counts


def _word_profiles(counts: list[Counter[str]]) -> TermIndex:
    spread = Counter(term for profile in counts for term in profile)
    bags = []
    for profile in counts:
        weights = {term: count * math.log(1 + len(counts) / spread[term]) for term, count in profile.items()}
        best = sorted(weights, key=lambda term: -weights[term])[:_TERMS_PER_BENCHMARK]
        norm = math.hypot(*(weights[term] for term in best))
        bags.append({term: round(weights[term] / norm * 32) / 32 for term in best})
    return TermIndex.from_bags(bags)


def _metric_headers(papers: Sequence[PaperStats], catalogue: Catalogue) -> TermIndex:
    names = catalogue.names["metric"]
    together: list[Counter[str]] = [Counter() for _ in names.names]
    alone: Counter[str] = Counter()
    for paper in papers:
        pairs = {(cell.triple[2], term) for cell in paper.gold_cells for term in cell.headers}
        alone.update(term for _, term in pairs)
        for metric, term in sorted(pairs):
            together[names.number[metric]][term] += 1
    shares = [{term: round(count / (alone[term] + 3), 2) for term, count in found.items()} for found in together]
    return TermIndex.from_bags([{term: share for term, share in bag.items() if share > 0.02} for bag in shares])


def _translations(papers: Sequence[PaperStats], catalogue: Catalogue) -> TermIndex:
    """Which words of a benchmark's name a header stands for, on any benchmark: `MdR` for median and rank."""
    together: dict[str, Counter[str]] = defaultdict(Counter)
    alone: Counter[str] = Counter()
    for paper in papers:
        meant: dict[str, set[str]] = {}
        for cell in paper.gold_cells:
            named = set(words(" ".join(cell.triple[1:])))
            meant |= {term: meant.get(term, named) & named for term in cell.headers}
        alone.update(meant.keys())
        for term, found in meant.items():
            for word in found:
                together[word][term] += 1
    shares = (
        {term: round(count / (alone[term] + 1.5), 1) for term, count in together[word].items() if count > 1}
        for word in catalogue.word_uses
    )
    return TermIndex.from_bags([{term: share for term, share in bag.items() if share >= 0.3} for bag in shares])


def with_names_hidden(papers: Sequence[PaperStats], seed: int) -> list[PaperStats]:
    """The papers as if some datasets had never been listed, so that the trees meet new names as often as users do."""

    def is_hidden(dataset: str) -> bool:
        family = "".join(chunks(dataset)[:1])
        draws = (hashlib.sha256(f"{seed} {name}".encode()).digest()[0] / 256 for name in (family, f"={key(dataset)}"))
        return min(draws) < _HIDDEN_SHARE

    hidden = set(filter(is_hidden, {triple[1] for paper in papers for triple in paper.triples}))
    thinned = (
        replace(
            paper,
            triples=[triple for triple in paper.triples if triple[1] not in hidden],
            scores=[score for score in paper.scores if score[0][1] not in hidden],
            gold_cells=[cell for cell in paper.gold_cells if cell.triple[1] not in hidden],
        )
        for paper in papers
    )
    return [paper for paper in thinned if paper.triples] or list(papers)


def build_corpus_index(papers: Sequence[PaperStats]) -> CorpusIndex:
    """`papers` are those of papers with results, one for each paper."""
    catalogue = _catalogue(papers)
    rarity, topics = _topics(papers)
    numbers = np.repeat(np.arange(len(papers), dtype=np.uint32), [len(paper.triples) for paper in papers])
    listed = np.array([catalogue.number[triple] for paper in papers for triple in paper.triples])
    values = [
        {term: 1.0 if len(term) < 4 else 2.0 for term in found} for found in _profiles(papers, catalogue, "values")
    ]
    indexes = Indexes(
        rarity=rarity,
        topics=topics,
        listed=TermIndex.from_entries(numbers, listed, np.ones(len(listed)), len(catalogue.benchmarks)),
        reliability=_reliability(papers),
        word_rates=_word_rates(papers),
        label_rates=_label_rates(papers),
        labelled=_labelled(papers, catalogue),
        metric_headers=_metric_headers(papers, catalogue),
        translations=_translations(papers, catalogue),
        headers=_word_profiles(_profiles(papers, catalogue, "headers")),
        contexts=_word_profiles(_profiles(papers, catalogue, "contexts")),
        values=TermIndex.from_bags(values),
        baselines=TermIndex.from_bags(
            [dict.fromkeys(found, 1.0) for found in _profiles(papers, catalogue, "baselines")]
        ),
    )
    return CorpusIndex(catalogue, indexes)
