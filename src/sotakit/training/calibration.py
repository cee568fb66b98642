"""Fits the maps from the models' outputs to confidences, on answers for papers that the models had not seen."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy.optimize import isotonic_regression

from sotakit.extractors.decisions import choose
from sotakit.listing.bundle import Calibration
from sotakit.listing.forest import Forest
from sotakit.training.cross_fitting import TrainingPaper

_BINS = 14
_PRIOR_ANSWERS = 30  # a thin bin leans towards the model's own output


def fit_calibration(outcomes: list[tuple[float, bool]]) -> Calibration:
    raw, right = np.array(outcomes, float).reshape(-1, 2).T
    bins = np.minimum(np.sqrt(raw) * _BINS, _BINS - 1).astype(int)
    counts = np.bincount(bins, minlength=_BINS)
    used = counts > 0
    if not used.any():
        return Calibration([0, 1], [0, 1])
    centres = np.bincount(bins, raw, _BINS)[used] / counts[used]
    rates = (np.bincount(bins, right, _BINS)[used] + _PRIOR_ANSWERS * centres) / (counts[used] + _PRIOR_ANSWERS)
    observed = isotonic_regression(rates, weights=counts[used]).x
    return Calibration([0, *centres.round(4).tolist()], [0, *observed.round(4).tolist()])


def calibrate(
    papers: Iterable[TrainingPaper], half_forests: tuple[Mapping[str, Forest], ...]
) -> dict[str, Calibration]:
    outcomes: dict[str, list[tuple[float, bool]]] = {"tuple": [], "number": [], "benchmark": []}
    for paper in papers:
        gold = paper.gold
        choice = choose(paper.ranking, half_forests[paper.half])
        for candidate in choice.scored:
            is_listed = gold.lists(candidate.triple, candidate.mention.number.value)
            outcomes["tuple"].append((candidate.p_tuple, is_listed))
            outcomes["number"].append((candidate.p_score, candidate.mention in gold.at))
        outcomes["benchmark"] += [
            (probability, triple in gold.triples) for triple, probability in choice.p_benchmark.items()
        ]
    return {name: fit_calibration(found) for name, found in outcomes.items()}
