"""Fits the rule for what is submitted, by a search for the best F1 on papers that the models had not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from sotakit.extractors.submitting import as_listed, signs_of, worth_submitting
from sotakit.listing.bundle import SubmissionRule
from sotakit.listing.term_index import Floats
from sotakit.paper import Result
from sotakit.readers.annotations import Annotation, Entry
from sotakit.scoring.measures import counts_of, measures_of
from sotakit.scoring.selection import entry_of

START = SubmissionRule(
    {"names": 0.4, "repeated_names": 0.05, "bare_names": 0.45, "tuple": 0.5}
    | {"number": 0.0, "named_number": 0.3, "accuracy": 0.0},
    floor=0.05,
    share_of_best=0.15,
)
_MOVES = (
    {"floor": 0.02},
    {"share_of_best": 0.06},
    {"floor": -0.025, "share_of_best": 0.06},
    {"floor": 0.04, "accuracy": 0.08},
    *({name: 0.15} for name in START.weights),
)
_TUPLE_WEIGHT = 0.5  # of whole-tuple F1, beside the official overall F1
_LEAST_GAIN = 0.06  # points; a step that gains less is following noise
_FEWEST_PAPERS = 200  # fewer tell too little, and keep the rule that the search starts from


@dataclass(slots=True)
class Outcome:
    """A training paper's weighed tuples beside its gold."""

    results: list[Result]
    gold: list[Entry]
    is_new: bool  # most of its gold is on benchmarks that its catalogue lacks
    _signs: list[dict[str, float]] = field(init=False)
    _counts: dict[tuple[bool, ...], list[float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.results = [result for result in self.results if result.catalogue_names]
        self._signs = signs_of(self.results)

    def counts(self, rule: SubmissionRule) -> list[float]:
        passes = tuple(rule.passes(self._signs))
        if passes not in self._counts:
            listed = (as_listed("", result) for result in worth_submitting(self.results, rule))
            entries = list(dict.fromkeys(map(entry_of, listed)))
            gold, answer = (Annotation("", found, bool(found)) for found in (self.gold, entries))
            self._counts[passes] = counts_of(gold, answer)
        return self._counts[passes]


def _merit(outcomes: Sequence[Outcome], rule: SubmissionRule) -> float:
    """Summed over two sets like the shared task's: papers on known benchmarks, and as many on known as on new ones."""
    counts: Floats = np.array([outcome.counts(rule) for outcome in outcomes])
    is_new = np.array([outcome.is_new for outcome in outcomes])
    known, new = counts[~is_new].sum(0), counts[is_new].sum(0)
    scores = map(measures_of, (known, new + known * max(is_new.sum(), 1) / max((~is_new).sum(), 1)))
    return float(sum(f1["OVERALL_EXACT_f1"] + _TUPLE_WEIGHT * f1["TUPLE_f1"] for f1 in scores))


def _moved(rule: SubmissionRule, steps: Mapping[str, float], size: float) -> SubmissionRule:
    def moved(name: str, value: float) -> float:
        return round(max(value + size * steps.get(name, 0), 0), 3)

    weights = {name: moved(name, weight) for name, weight in rule.weights.items()}
    return SubmissionRule(weights, moved("floor", rule.floor), moved("share_of_best", rule.share_of_best))


def fit_rule(outcomes: Sequence[Outcome]) -> SubmissionRule:
    if len(outcomes) < _FEWEST_PAPERS:
        return START
    rule, merit = START, _merit(outcomes, START)
    for size, steps, sign in product((1, 0.5), _MOVES, (1, -1)):
        while (found := _merit(outcomes, moved := _moved(rule, steps, sign * size))) > merit + _LEAST_GAIN:
            rule, merit = moved, found
    return rule
