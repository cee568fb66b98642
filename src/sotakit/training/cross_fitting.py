"""Runs the ranking stages over the training papers, so that no paper is ever judged by a model that knows it.

A paper's features come from a corpus index built without its fold, and each stage's
input from trees fitted on the other half of the folds. What is shipped is then
fitted on everything.
"""

import pickle
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import NoReturn, TypeVar

import numpy as np

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.executors import run_forked
from sotakit.extractors.grounding import Grounder
from sotakit.extractors.model import TablesModel
from sotakit.extractors.naming import Namer
from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.features import matrix_of
from sotakit.listing.forest import Forest
from sotakit.listing.mentions import offset_of
from sotakit.listing.stages import STAGES, Ranking
from sotakit.listing.term_index import Floats
from sotakit.readers import PaperInput, read_paper
from sotakit.training.alignment import Gold, align
from sotakit.training.boosting import Recipe, fit
from sotakit.training.corpus import FOLDS, Example
from sotakit.training.corpus_index import PaperStats, build_corpus_index, name_terms, stats_of, with_names_hidden
from sotakit.training.labels import LABELLERS

Log = Callable[[str], None]
T = TypeVar("T")
_shipped = cache(TablesModel.of)

RECIPES = {
    "site": Recipe(trees=400, leaves=63, rate=0.06, min_leaf=150, negatives=0.15),
    "benchmark": Recipe(trees=350, leaves=47, rate=0.06, min_leaf=150, negatives=0.25),
    "task": Recipe(trees=250, leaves=23, rate=0.05, min_leaf=80),
    "dataset": Recipe(trees=250, leaves=47, rate=0.08, min_leaf=150),
    "metric": Recipe(trees=250, leaves=47, rate=0.08, min_leaf=150),
    "link": Recipe(trees=300, leaves=47, rate=0.07, min_leaf=150),
    "names": Recipe(trees=250, leaves=47, rate=0.08, min_leaf=150),
    "tuple": Recipe(trees=350, leaves=31, rate=0.04, min_leaf=200, negatives=0.4),
    "number": Recipe(trees=200, leaves=31, rate=0.06, min_leaf=300, negatives=0.4),
    "listing": Recipe(trees=250, leaves=15, rate=0.05, min_leaf=300),
    "gate": Recipe(trees=150, leaves=7, rate=0.05, min_leaf=30),
}


@dataclass(slots=True)
class TrainingPaper:
    """A training paper on its way through the stages."""

    example: Example
    gold: Gold
    ranking: Ranking

    @property
    def half(self) -> int:
        return self.example.fold % 2

    def packed(self) -> bytes:
        """Between stages a paper waits in memory as bytes. As objects, the corpus and its forks need ten times more."""
        return zlib.compress(pickle.dumps(self), 1)

    @staticmethod
    def unpacked(data: bytes) -> "TrainingPaper":
        paper: TrainingPaper = pickle.loads(zlib.decompress(data))  # only ever bytes that this run has just made
        return paper


@dataclass(slots=True)
class _Rows:
    features: list[str]
    matrix: Floats
    targets: Floats
    weights: Floats


def analysed(source: PaperInput) -> ListingAnalysis:
    """Some papers get no labels, and so the trees learn to do without them too."""
    paper = read_paper(source)
    return ListingAnalysis(paper, _shipped().unbiased_labels(paper))


def _died(_: int) -> NoReturn:
    raise SotakitError("a paper killed its worker process, perhaps for lack of memory. Train with fewer --jobs.")


def _rows(model: str, paper: TrainingPaper) -> _Rows | None:
    columns = paper.ranking.pending[model]
    if not columns or not len(next(iter(columns.values()))):
        return None
    targets, weights = LABELLERS[model](paper.ranking, paper.gold)
    share = RECIPES[model].negatives
    random = np.random.default_rng(zlib.crc32(targets.tobytes()) + paper.ranking.analysis.length)
    kept = (weights > 0) & ((targets > 0) | (random.random(len(targets)) < share))
    weights = np.where(targets > 0, weights, weights / share)
    return _Rows(list(columns), matrix_of(columns, list(columns))[kept], targets[kept], weights[kept])


class CrossFitting:
    def __init__(self, jobs: int, log: Log) -> None:
        self.jobs, self.log = jobs, log
        self._papers: list[bytes] = []
        self.unreadable: list[str] = []
        self.fold_indexes: list[CorpusIndex] = []
        self.half_forests: tuple[dict[str, Forest], dict[str, Forest]] = ({}, {})  # each for the half it has not seen
        self.forests: dict[str, Forest] = {}
        self._namers: dict[int, Namer] = {}

    def read(self, examples: list[Example], most_papers: int | None = None) -> CorpusIndex:
        """Reads the papers and builds the corpus indexes. Returns the corpus index of all the papers.

        Every paper teaches the corpus indexes, but only `most_papers`, evenly spread, go on to fit the trees.
        """
        count = min(most_papers or len(examples), len(examples))
        fitted = {place * len(examples) // count for place in range(count)}
        names = name_terms(entry[:3] for example in examples for entry in example.entries)
        all_stats: list[tuple[int, PaperStats]] = []
        for found in run_forked(partial(self._read_one, examples, fitted, names), len(examples), self.jobs, _died):
            if isinstance(found, str):
                self.unreadable.append(found)
                continue
            paper, fold, stats = found
            if paper:
                self._papers.append(paper)
            if stats:
                all_stats.append((fold, stats))
        if len({fold for fold, _ in all_stats}) < 2:
            raise SotakitError(f"too few papers with results could be read. The first failure: {self.unreadable[:1]}")
        self.log(f"read {len(examples) - len(self.unreadable):,} papers; {len(self.unreadable)} could not be read")
        self.fold_indexes = [
            build_corpus_index(with_names_hidden([stats for fold, stats in all_stats if fold != held_out], held_out))
            for held_out in range(FOLDS)
        ]
        return build_corpus_index([stats for _, stats in all_stats])

    @staticmethod
    def _read_one(
        examples: list[Example], fitted: set[int], names: dict[str, set[str]], index: int
    ) -> tuple[bytes | None, int, PaperStats | None] | str:
        example = examples[index]
        try:
            analysis = analysed(example.source)
        except UnreadablePaper as error:
            return str(error)
        gold = align(example.entries, analysis.mentions)
        stats = stats_of(analysis, gold, names) if example.entries and not example.is_repeat else None
        return (
            TrainingPaper(example, gold, Ranking(analysis)).packed() if index in fitted else None,
            example.fold,
            stats,
        )

    def _advance(self, stage: int, index: int) -> tuple[bytes, int, dict[str, _Rows | None]]:
        paper = TrainingPaper.unpacked(self._papers[index])
        STAGES[stage](paper.ranking, *self.models_for(paper))
        if stage > 0:
            paper.ranking.analysis.mentions = []  # from here on only the mentions that the ranking kept matter
        return paper.packed(), paper.half, {model: _rows(model, paper) for model in paper.ranking.pending}

    def papers(self) -> Iterator[TrainingPaper]:
        return map(TrainingPaper.unpacked, self._papers)

    def of_each(self, work: Callable[[TrainingPaper], T]) -> list[T]:
        def of_one(index: int) -> T:
            return work(TrainingPaper.unpacked(self._papers[index]))

        return list(run_forked(of_one, len(self._papers), self.jobs, _died))

    def models_for(self, paper: TrainingPaper) -> tuple[CorpusIndex, dict[str, Forest]]:
        """The corpus index and the trees that have not seen the paper."""
        return self.fold_indexes[paper.example.fold], self.half_forests[paper.half]

    def is_new(self, paper: TrainingPaper) -> bool:
        """Whether most of its gold is on benchmarks that its catalogue lacks."""
        known = self.models_for(paper)[0].catalogue.number
        return 2 * sum(triple not in known for triple in paper.gold.triples) > len(paper.gold.triples)

    def grounder(self, paper: TrainingPaper) -> Grounder:
        """The paper is read again, since its text is not kept between stages."""
        fold, read = paper.example.fold, read_paper(paper.example.source)
        if fold not in self._namers:
            self._namers[fold] = Namer(self.fold_indexes[fold].catalogue)
        ranked = {offset_of(mention): mention for mention in paper.ranking.mentions}
        paper.ranking.analysis.mentions = [ranked.get(offset_of(each), each) for each in ListingAnalysis(read).mentions]
        metric_headers = self.fold_indexes[fold].indexes.metric_headers
        return Grounder(read, paper.ranking.probabilities(), self._namers[fold], metric_headers)

    def run_stage(self, stage: int, *, halves_only: bool = False) -> None:
        rows: dict[str, list[tuple[int, _Rows]]] = defaultdict(list)
        advanced = run_forked(partial(self._advance, stage), len(self._papers), self.jobs, _died)
        for index, (paper, half, found) in enumerate(advanced):
            self._papers[index] = paper
            for model, block in found.items():
                if block is not None:
                    rows[model].append((half, block))
        for model, blocks in rows.items():
            for half in (0, 1):
                self.half_forests[half][model] = self._fit(model, [block for side, block in blocks if side != half])
            if not halves_only:
                self.forests[model] = self._fit(model, [block for _, block in blocks])
            self.log(f"fitted the {model} model on {sum(len(block.targets) for _, block in blocks):,} rows")

    def _fit(self, model: str, blocks: list[_Rows]) -> Forest:
        if not sum(len(block.targets) for block in blocks):
            raise SotakitError(
                f"no example for the {model} model: too few gold scores stand in their papers. Add papers."
            )
        matrix, targets, weights = (
            np.concatenate([getattr(block, part) for block in blocks]) for part in ("matrix", "targets", "weights")
        )
        return fit(blocks[0].features, matrix, targets, weights, RECIPES[model], self.jobs)
