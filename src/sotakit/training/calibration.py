"""Fits the maps from the models' outputs to confidences, on answers for papers that the models had not seen."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy.optimize import isotonic_regression

from sotakit.extractors.decisions import choose
from sotakit.listing.bundle import Calibration
from sotakit.listing.forest import Forest
from sotakit.training.cross_fitting import Pupil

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


def calibrate(pupils: Iterable[Pupil], half_forests: tuple[Mapping[str, Forest], ...]) -> dict[str, Calibration]:
    outcomes: dict[str, list[tuple[float, bool]]] = {"tuple": [], "number": [], "benchmark": []}
    for pupil in pupils:
        gold = pupil.gold
        choice = choose(pupil.ranking, half_forests[pupil.half])
        for candidate in choice.scored:
            is_listed = gold.lists(candidate.triple, candidate.site.number.value)
            outcomes["tuple"].append((candidate.listed, is_listed))
            outcomes["number"].append((candidate.number_listed, candidate.site in gold.at))
        outcomes["benchmark"] += [(chance, triple in gold.triples) for triple, chance in choice.listed.items()]
    return {name: fit_calibration(found) for name, found in outcomes.items()}
