"""Builds the catalogue and its indexes from what each training paper contributes."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sotakit.listing.analysis import View
from sotakit.listing.corpus_index import Indexes, Memory
from sotakit.listing.term_index import Floats, Ints, TermIndex, hashed
from sotakit.listing.terms import (
    baseline_terms,
    context_terms,
    header_terms,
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
class Sighting:
    """The surroundings of one gold score in a table."""

    triple: Triple
    wordings: list[str]
    headers: tuple[str, ...]
    contexts: tuple[str, ...]
    values: list[str]
    baselines: list[str]


@dataclass(slots=True)
class Lesson:
    """What one paper contributes."""

    triples: list[Triple]
    scores: list[tuple[Triple, float]]
    topic_terms: Ints
    topic_weights: Floats
    mentioned: list[str]
    sightings: list[Sighting]
    word_shares: dict[str, float]  # for each word beside a number: the share of those numbers that are gold
    forms: list[tuple[Triple, str]]
    habits: dict[Triple, tuple[float, float, float]]


def name_terms(triples: Iterable[Triple]) -> dict[str, set[str]]:
    """For each key, its terms in the reliability index: as a whole name, and as the start of one."""
    terms: dict[str, set[str]] = defaultdict(set)
    for triple in triples:
        for field, name in zip(FIELDS, triple, strict=True):
            terms[key(name)].add(f"{field}:{key(name)}")
            for lead in chunks(name)[:1]:
                terms[lead].add(f"{field}^{lead}")
    return dict(terms)


def _word_shares(view: View, gold: Gold) -> dict[str, float]:
    texts: dict[tuple[str, str], bool] = {}
    for site in view.sites if gold.at else ():
        for text in rated_zones(site).items():
            texts[text] = texts.get(text, False) or site in gold.at
    seen: Counter[str] = Counter()
    listed: Counter[str] = Counter()
    for text, is_gold in texts.items():
        seen.update(rated_terms(*text))
        listed.update(rated_terms(*text) if is_gold else ())
    return {term: listed[term] / count for term, count in seen.items()}


def _habits(gold: Gold) -> dict[Triple, tuple[float, float, float]]:
    counts = Counter(triple for triple, _ in gold.scores) | Counter(gold.triples)
    found = Counter(triple for triples in gold.best.values() for triple in triples)
    return {triple: (math.log(n), found[triple] / n, math.log(counts.total())) for triple, n in counts.items()}


def lesson_of(view: View, gold: Gold, all_names: dict[str, set[str]]) -> Lesson:
    topics = topic_terms(view)
    present = (view.keys["body"].keys() | view.keys["labels"].keys() | view.keys["captions"].keys()) & all_names.keys()
    sightings = [
        Sighting(
            triple,
            [tidy(header) for header in site.lane.headers],
            header_terms(site.lane),
            context_terms(site),
            value_terms(site.lane),
            baseline_terms(site.lane),
        )
        for site, triples in gold.best.items()
        if site.cell
        for triple in triples
    ]
    mentioned = sorted(term for name in present for term in all_names[name])
    weights = np.fromiter(topics.values(), np.float32)
    shares, forms = _word_shares(view, gold), list(dict.fromkeys(gold.forms))
    return Lesson(
        gold.triples, gold.scores, hashed(topics), weights, mentioned, sightings, shares, forms, _habits(gold)
    )


def _aliases(lessons: Sequence[Lesson], field: Field) -> dict[str, list[str]]:
    """Headers that, in two papers or more, stood over this name's scores and mostly over no other's."""
    place = FIELDS.index(field)
    together: Counter[tuple[str, str]] = Counter()
    alone: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for lesson in lessons:
        pairs = [(seen.triple[place], text) for seen in lesson.sightings for text in seen.wordings if len(text) < 40]
        spelling |= {key(text): text for _, text in pairs}
        together.update({(name, key(text)) for name, text in pairs})
        alone.update({key(text) for _, text in pairs})
    aliases: dict[str, list[str]] = defaultdict(list)
    for (name, alias), count in sorted(together.items(), key=lambda item: (-item[1], item[0])):
        if count >= max(2, 0.3 * alone[alias]) and alias != key(name) and any(c.isalpha() for c in alias):
            aliases[name].append(spelling[alias])
    return dict(aliases)


def _benchmark(triple: Triple, lessons: list[Lesson]) -> Benchmark:
    scores = sorted(score for lesson in lessons for names, score in lesson.scores if names == triple)
    tenth = len(scores) // 10
    usual = (scores[tenth], scores[len(scores) // 2], scores[-1 - tenth]) if scores else None
    forms = Counter(["", *(form for lesson in lessons for names, form in lesson.forms if names == triple)])
    forms[""] -= 1  # it stays first, and so wins a tie
    repeats, found, company = np.mean([lesson.habits[triple] for lesson in lessons], 0).round(1).tolist()
    return Benchmark(*triple, len(lessons), usual, max(forms, key=forms.__getitem__), (repeats, found, company))


def _catalogue(lessons: Sequence[Lesson]) -> Catalogue:
    listed_for: dict[Triple, list[Lesson]] = defaultdict(list)
    for lesson in lessons:
        for triple in lesson.triples:
            listed_for[triple].append(lesson)
    benchmarks = [_benchmark(triple, listed_for[triple]) for triple in sorted(listed_for)]
    return Catalogue(benchmarks, {field: _aliases(lessons, field) for field in FIELDS[1:]})


def _topics(lessons: Sequence[Lesson]) -> tuple[TermIndex, TermIndex]:
    terms, counts = np.unique(np.concatenate([lesson.topic_terms for lesson in lessons]), return_counts=True)
    common = counts >= min(3, len(lessons))
    weights = np.log((len(lessons) + 1) / counts[common]).round(1)
    rarity = TermIndex.from_entries(terms[common], np.zeros(len(weights), int), weights, 1)
    kept_terms, kept_weights = [], []
    for lesson in lessons:
        vector = lesson.topic_weights * rarity.lookup(lesson.topic_terms, 0)
        best = np.argsort(-vector, kind="stable")[:_TERMS_PER_PAPER]
        best = best[vector[best] > 0]
        kept_terms.append(lesson.topic_terms[best])
        kept_weights.append(np.round(vector[best] / (np.linalg.norm(vector[best]) + 1e-9) * 128) / 128)
    rows = np.repeat(np.arange(len(lessons)), [len(kept) for kept in kept_terms])
    return rarity, TermIndex.from_entries(np.concatenate(kept_terms), rows, np.concatenate(kept_weights), len(lessons))


def _reliability(lessons: Sequence[Lesson]) -> TermIndex:
    mentioned: Counter[str] = Counter()
    listed: Counter[str] = Counter()
    known: set[str] = set()
    for lesson in lessons:
        own = set().union(*name_terms(lesson.triples).values())
        known |= own
        mentioned.update(lesson.mentioned)
        listed.update(own.intersection(lesson.mentioned))
    return TermIndex.from_bags([{term: (listed[term] + 0.3) / (mentioned[term] + 2) for term in sorted(known)}])


def _word_rates(lessons: Sequence[Lesson]) -> TermIndex:
    seen: Counter[str] = Counter()
    listed: dict[str, float] = defaultdict(float)
    for lesson in lessons:
        seen.update(lesson.word_shares.keys())
        for term, share in lesson.word_shares.items():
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


def _profiles(lessons: Sequence[Lesson], catalogue: Catalogue, kind: str) -> list[Counter[str]]:
    """For each benchmark, in how many papers each term of this kind stood by its score."""
    counts: list[Counter[str]] = [Counter() for _ in catalogue.benchmarks]
    for lesson in lessons:
        found: dict[Triple, dict[str, None]] = defaultdict(dict)
        for sighting in lesson.sightings:
            found[sighting.triple] |= dict.fromkeys(getattr(sighting, kind))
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


def _metric_headers(lessons: Sequence[Lesson], catalogue: Catalogue) -> TermIndex:
    names = catalogue.names["metric"]
    together: list[Counter[str]] = [Counter() for _ in names.names]
    alone: Counter[str] = Counter()
    for lesson in lessons:
        pairs = {(sighting.triple[2], term) for sighting in lesson.sightings for term in sighting.headers}
        alone.update(term for _, term in pairs)
        for metric, term in sorted(pairs):
            together[names.number[metric]][term] += 1
    shares = [{term: round(count / (alone[term] + 3), 2) for term, count in found.items()} for found in together]
    return TermIndex.from_bags([{term: share for term, share in bag.items() if share > 0.02} for bag in shares])


def _translations(lessons: Sequence[Lesson], catalogue: Catalogue) -> TermIndex:
    """Which words of a benchmark's name a header stands for, on any benchmark: `MdR` for median and rank."""
    together: dict[str, Counter[str]] = defaultdict(Counter)
    alone: Counter[str] = Counter()
    for lesson in lessons:
        meant: dict[str, set[str]] = {}
        for sighting in lesson.sightings:
            named = set(words(" ".join(sighting.triple[1:])))
            meant |= {term: meant.get(term, named) & named for term in sighting.headers}
        alone.update(meant.keys())
        for term, found in meant.items():
            for word in found:
                together[word][term] += 1
    shares = (
        {term: round(count / (alone[term] + 1.5), 1) for term, count in together[word].items() if count > 1}
        for word in catalogue.word_uses
    )
    return TermIndex.from_bags([{term: share for term, share in bag.items() if share >= 0.3} for bag in shares])


def with_names_hidden(lessons: Sequence[Lesson], seed: int) -> list[Lesson]:
    """The lessons as if some datasets had never been listed, so that the trees meet new names as often as users do."""

    def is_hidden(dataset: str) -> bool:
        family = "".join(chunks(dataset)[:1])
        draws = (hashlib.sha256(f"{seed} {name}".encode()).digest()[0] / 256 for name in (family, f"={key(dataset)}"))
        return min(draws) < _HIDDEN_SHARE

    hidden = set(filter(is_hidden, {triple[1] for lesson in lessons for triple in lesson.triples}))
    thinned = (
        replace(
            lesson,
            triples=[triple for triple in lesson.triples if triple[1] not in hidden],
            scores=[score for score in lesson.scores if score[0][1] not in hidden],
            sightings=[sighting for sighting in lesson.sightings if sighting.triple[1] not in hidden],
        )
        for lesson in lessons
    )
    return [lesson for lesson in thinned if lesson.triples] or list(lessons)


def build_memory(lessons: Sequence[Lesson]) -> Memory:
    """`lessons` are those of papers with results, one for each paper."""
    catalogue = _catalogue(lessons)
    rarity, topics = _topics(lessons)
    papers = np.repeat(np.arange(len(lessons), dtype=np.uint32), [len(lesson.triples) for lesson in lessons])
    listed = np.array([catalogue.number[triple] for lesson in lessons for triple in lesson.triples])
    values = [
        {term: 1.0 if len(term) < 4 else 2.0 for term in found} for found in _profiles(lessons, catalogue, "values")
    ]
    indexes = Indexes(
        rarity=rarity,
        topics=topics,
        listed=TermIndex.from_entries(papers, listed, np.ones(len(listed)), len(catalogue.benchmarks)),
        reliability=_reliability(lessons),
        word_rates=_word_rates(lessons),
        metric_headers=_metric_headers(lessons, catalogue),
        translations=_translations(lessons, catalogue),
        headers=_word_profiles(_profiles(lessons, catalogue, "headers")),
        contexts=_word_profiles(_profiles(lessons, catalogue, "contexts")),
        values=TermIndex.from_bags(values),
        baselines=TermIndex.from_bags(
            [dict.fromkeys(found, 1.0) for found in _profiles(lessons, catalogue, "baselines")]
        ),
    )
    return Memory(catalogue, indexes)
