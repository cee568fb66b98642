"""Fits the labeller stage by stage. A paper's features always come from models that have not seen it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sotakit.errors import SotakitError
from sotakit.names.benchmarks import Benchmarks
from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.examples import Stage
from sotakit.tables.labeller import STAGES, Labeller
from sotakit.tables.lexicon import WORD_MODELS, Lexicon
from sotakit.tables.lines import TableAnalysis
from sotakit.tables.words import Floats
from sotakit.training.boosting import Recipe, boosted, exported
from sotakit.training.labeller.lexicon import WordFitting, counted, facts_of, listed_examples, word_examples
from sotakit.training.labeller.papers import FOLDS, TrainingPaper
from sotakit.training.labeller.targets import TARGETS
from sotakit.trees import Trees

_RECIPES = {
    "terms": Recipe(200, 31, 0.06, 40, negatives=0.2, features=0.3),
    "headers": Recipe(100, 24, 0.12, 40, features=0.2),
    "columns": Recipe(150, 24, 0.07, 30, features=0.3),
    "datasets": Recipe(220, 40, 0.07, 60, negatives=0.3, features=0.2),
    "metrics": Recipe(220, 40, 0.07, 60, negatives=0.3, features=0.2),
    "datasets-again": Recipe(220, 48, 0.07, 80, features=0.2, random_splits=True),
    "metrics-again": Recipe(220, 48, 0.07, 80, features=0.2, random_splits=True),
    "rows": Recipe(220, 40, 0.09, 30, features=0.2, random_splits=True),
    "kinds": Recipe(200, 12, 0.04, 15, features=0.3),
    "systems": Recipe(200, 48, 0.1, 40, features=0.3),
    "qualifiers": Recipe(100, 16, 0.08, 40, features=0.3),
    "tasks": Recipe(150, 24, 0.07, 40, negatives=0.4, features=0.3),
    "probabilities": Recipe(120, 10, 0.06, 500, features=0.4, random_splits=True),
}
_MOST_OF_A_TABLE = {"headers": 20, "columns": 16, "rows": 20, "systems": 8, "probabilities": 30}
_MOST_LINES = 6  # of one table, where each has many candidates
_OF_ANALYSIS_TABLES = 0.5  # their weight, beside that of main tables
_LEAST_EXAMPLES = 20


class _Rows(NamedTuple):
    matrix: Floats
    targets: Floats
    weights: Floats
    folds: Any


def _owner(item: Any) -> Any:
    """The column or row that an example is a candidate for, or else the example itself."""
    if not isinstance(item, tuple):
        return item
    return item[0][0] if isinstance(item[0], list) else item[0]


def _weights(paper: TrainingPaper, question: str, items: list[Any], labelled: list[int], seed: int) -> Floats:
    """0 for what is left out. A long table or paper counts for more than a short one, but not in proportion."""
    weights = np.zeros(len(items), np.float32)
    if question in ("terms", "kinds"):
        weights[labelled] = 1
        return weights
    of_header = {header: table for table in paper.analysis.tables for header in table.layout.headers}
    by_table: dict[TableAnalysis, dict[Any, list[int]]] = {}
    for at in labelled:
        owner = _owner(items[at])
        table = of_header.get(owner) or getattr(owner, "column", owner).table
        by_table.setdefault(table, {}).setdefault(owner, []).append(at)
    dice = np.random.default_rng(seed)
    for table, owners in by_table.items():
        chosen = dice.permutation(len(owners))[: _MOST_OF_A_TABLE.get(question, _MOST_LINES)]
        members = list(owners.values())
        weight = 1 if paper.kinds[table.index] == "main" else _OF_ANALYSIS_TABLES
        weights[[at for index in chosen for at in members[index]]] = weight * (len(owners) / len(chosen)) ** 0.3
    return weights * min(1, (5 / max(len(by_table), 1)) ** 0.5)


@dataclass
class Fitting:
    """`shipped` is False where only the held-out answers are wanted, as for error analysis."""

    papers: Sequence[TrainingPaper]
    benchmarks: Benchmarks
    jobs: int
    say: Callable[[str], None]
    shipped: bool = True
    lexicon: Lexicon = field(init=False)
    trees: dict[str, dict[str, Trees]] = field(default_factory=dict)

    @property
    def _folds(self) -> list[int | None]:
        return [*range(FOLDS), *([None] if self.shipped else [])]

    def read(self) -> None:
        facts = [(paper.fold, facts_of(paper)) for paper in self.papers]
        attested = self.benchmarks.attested(2)  # a benchmark that is known from one paper's labels gives those away
        lexicons = {fold: counted((found for other, found in facts if other != fold), attested) for fold in self._folds}
        for paper in self.papers:
            paper.analysis = PaperAnalysis(paper.paper, lexicons[paper.fold], attested)
        self.say("fitting the models of words")
        examples = [(paper.fold, word_examples(paper)) for paper in self.papers]
        for model in WORD_MODELS:
            listed = [(-1, [example]) for example in listed_examples(attested, model)]
            fitting = WordFitting(model, [(fold, found[model]) for fold, found in examples] + listed)
            for fold, lexicon in lexicons.items():
                lexicons[fold] = replace(lexicon, models={**lexicon.models, model: fitting.without(fold)})
        for paper in self.papers:
            paper.analysis.lexicon = lexicons[paper.fold]
        self.lexicon = lexicons[self._folds[-1]]

    def _fit(self, stage: Stage, names: list[str], rows: list[_Rows]) -> dict[int | None, list[Any]]:
        """For each fold, a model of each output that has not seen the fold."""
        recipe = _RECIPES.get(stage.name) or _RECIPES[stage.name.removesuffix("-again")]
        matrix, targets, weights, folds = map(np.concatenate, zip(*rows, strict=True))
        models: dict[int | None, list[Any]] = {fold: [] for fold in self._folds}
        for column, output in enumerate(stage.outputs):
            for fold in self._folds:
                kept = (folds != fold) & ~np.isnan(targets[:, column])
                if kept.sum() < _LEAST_EXAMPLES:
                    raise SotakitError(f"too few labelled tables to fit the {stage.name} stage. Add labelled papers.")
                models[fold].append(boosted(matrix[kept], targets[kept, column], weights[kept], recipe, self.jobs))
            if self.shipped:
                self.trees.setdefault(stage.name, {})[output] = exported(models[None][-1], names, matrix)
        return models

    def run(self, stage: Stage) -> None:
        question = stage.name.removesuffix("-again")
        papers = [paper for paper in self.papers if paper.analysis.tables]
        examples = [stage.examples(paper.analysis) for paper in papers]
        uses = Counter(name for found in examples for name in found.feature_names)
        names, share = sorted(uses) or ["none"], _RECIPES[question].negatives
        matrices, rows = [found.matrix(names) for found in examples], []
        for seed, (paper, found, matrix) in enumerate(zip(papers, examples, matrices, strict=True)):
            wanted = TARGETS[question](paper, found.items)
            weights = _weights(paper, question, found.items, [at for at, t in enumerate(wanted) if t is not None], seed)
            listed = [[(target or {}).get(output, np.nan) for output in stage.outputs] for target in wanted]
            targets = np.array(listed, np.float32).reshape(-1, len(stage.outputs))
            if share < 1 and question == stage.name:  # a second pass has few candidates, and they are all hard
                is_negative = ~targets.any(1)
                weights[is_negative] *= (np.random.default_rng(seed).random(is_negative.sum()) < share) / share
            weights *= paper.weight
            kept = weights > 0
            rows.append(_Rows(matrix[kept], targets[kept], weights[kept], np.full(kept.sum(), paper.fold)))
        self.say(f"fitting {stage.name}: {sum(len(row.weights) for row in rows):,} examples, {len(names)} features")
        models = self._fit(stage, names, rows)
        for paper, found, matrix in zip(papers, examples, matrices, strict=True):
            held_out = [partial(model.predict, num_threads=1) for model in models[paper.fold]]
            stage.answer(paper.analysis, found.items, matrix, held_out)

    def labeller(self) -> Labeller:
        self.read()
        for stage in STAGES:
            self.run(stage)
        return Labeller(self.lexicon, self.trees)
