"""What the training papers taught, apart from the trees: the catalogue and the indexes around it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from sotakit.listing.term_index import Floats, Ints, TermIndex, hashed
from sotakit.names.catalogue import FIELDS, Catalogue, Field, Triple
from sotakit.names.catalogue.benchmarks import HABITS
from sotakit.names.catalogue.words import key, words

_USUAL_HABITS = (0.15, 0.6, 2.0)


@dataclass(frozen=True)
class Indexes:
    rarity: TermIndex  # one row: a topic term's inverse document frequency
    topics: TermIndex  # a row for each training paper: its tf-idf vector
    listed: TermIndex  # "terms" are training papers' numbers, rows the benchmarks listed for them
    reliability: TermIndex  # one row: how often a name is listed when a paper mentions it
    word_rates: TermIndex  # one row: the log odds that a word beside a number marks a listed result
    label_rates: TermIndex  # one row: how often an own score with such labels is listed
    metric_headers: TermIndex  # a row for each metric: the probability of that metric given a header term
    translations: TermIndex  # a row for each word of the catalogue's names: its probability given a header term
    headers: TermIndex  # from here on, a row for each benchmark
    contexts: TermIndex
    values: TermIndex
    baselines: TermIndex
    labelled: TermIndex  # the probability of each benchmark, given that a score with such labels is listed

    @classmethod
    def names(cls) -> list[str]:
        return [item.name for item in fields(cls)]


class NameTable:
    """One field's names in arrays, so that all of them are matched against a paper at once."""

    def __init__(self, catalogue: Catalogue, field: Field, reliability: TermIndex) -> None:
        names = catalogue.names[field]
        self.names = names.names
        self.of_benchmark: Ints = np.array([names.number[getattr(b, field)] for b in catalogue.benchmarks], int)
        self.uses: Floats = np.array([names.uses[name] for name in self.names], np.float32)
        parts = [dict(names.weighted_chunks(name)) for name in self.names]
        self.whole = TermIndex.from_bags([{key(name): 1} for name in self.names])
        self.parts = TermIndex.from_bags(parts)
        self.lead = TermIndex.from_bags([dict.fromkeys(list(part)[:1], 1) for part in parts])
        self.vocabulary = frozenset(names.by_key).union(*parts)
        self.reliability = reliability.lookup(hashed(f"{field}:{key(name)}" for name in self.names), np.nan)
        self.lead_reliability = reliability.lookup(hashed(f"{field}^{next(iter(p), '')}" for p in parts), np.nan)


@dataclass(frozen=True)
class CorpusIndex:
    catalogue: Catalogue
    indexes: Indexes

    @cached_property
    def tables(self) -> dict[Field, NameTable]:
        return {field: NameTable(self.catalogue, field, self.indexes.reliability) for field in FIELDS}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset().union(*(table.vocabulary for table in self.tables.values()))

    @cached_property
    def name_words(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.catalogue.word_uses)}

    @cached_property
    def name_word_weights(self) -> Floats:
        """Rare words weigh most. The last weight is that of a word in no name."""
        weights: Floats = 1 / np.log(3 + np.array([*self.catalogue.word_uses.values(), 0], np.float32))
        return weights

    @cached_property
    def task_heads(self) -> Counter[str]:
        """How many tasks end in each word, such as `detection`."""
        return Counter(last for name in self.catalogue.names["task"].names for last in words(name)[-1:])

    @cached_property
    def papers(self) -> Floats:
        return np.array([benchmark.papers for benchmark in self.catalogue.benchmarks], np.float32)

    @cached_property
    def usual(self) -> Floats:
        """Low, median and high for each benchmark, and a last row of NaN for a benchmark that is unknown."""
        rows = [benchmark.usual or (np.nan,) * 3 for benchmark in self.catalogue.benchmarks]
        return np.array([*rows, (np.nan,) * 3], np.float32)

    @cached_property
    def _habits(self) -> dict[str, Floats]:
        """By benchmark, by task and dataset, and by task; each with a last row of NaN. Few papers count for little."""
        own = np.array([benchmark.habits or _USUAL_HABITS for benchmark in self.catalogue.benchmarks], np.float32)
        task, dataset = (self.tables[field].of_benchmark for field in FIELDS[:2])
        board = np.unique(task * len(own) + dataset, return_inverse=True)[1]

        def means(groups: Ints) -> Floats:
            sums = np.transpose([np.bincount(groups, habit * self.papers) for habit in own.T])
            pooled: Floats = (sums + _USUAL_HABITS) / (np.bincount(groups, self.papers)[:, None] + 1)
            return pooled

        levels = {"own": means(np.arange(len(own))), "board": means(board)[board], "task": means(task)}
        return {level: np.vstack([rows, [np.nan] * len(HABITS)]).astype(np.float32) for level, rows in levels.items()}

    def habits(self, triples: Sequence[Triple]) -> dict[str, Floats]:
        rows = np.array([self.catalogue.number.get(triple, -1) for triple in triples], int)
        tasks = np.array([self.catalogue.names["task"].number.get(triple[0], -1) for triple in triples], int)
        return {
            f"{level}_habit_{name}": table[tasks if level == "task" else rows, place]
            for level, table in self._habits.items()
            for place, name in enumerate(HABITS)
        }

    @cached_property
    def known_values(self) -> Floats:
        return np.bincount(self.indexes.values.rows, minlength=len(self.papers) + 1).astype(np.float32)

    @cached_property
    def metric_scale(self) -> dict[str, float]:
        """The median of each metric's scores over all its benchmarks."""
        medians: dict[str, list[float]] = {}
        for benchmark in self.catalogue.benchmarks:
            if benchmark.usual:
                medians.setdefault(benchmark.metric, []).append(benchmark.usual[1])
        return {metric: sorted(values)[len(values) // 2] for metric, values in medians.items()}
