"""Fits the gate on dev papers: the temperature, the map to expected precision, and the threshold."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.optimize import isotonic_regression, minimize_scalar

from sotakit.readers.reference_lines import Listed
from sotakit.scoring.entries import Tally, total
from sotakit.taggers.references.rules import RULES, by_rules
from sotakit.taggers.references.tagger import Floats, Gate, certainty, entries_of, start_probabilities

_AFFORDABLE = 0.002  # the entry F1 that may be given up in order to decline more lists


def _temperature(logits: list[Floats], papers: list[Listed]) -> float:
    margins = np.concatenate([found[1:, 1] - found[1:, 0] for found in logits])
    signs = np.concatenate([np.where(listed.starts[1:], 1, -1) for listed in papers])
    best = minimize_scalar(lambda t: np.logaddexp(0, -signs * margins / t).sum(), bounds=(0.3, 5), method="bounded")
    return round(float(best.x), 3)


def _map(scores: list[float], tallies: list[Tally]) -> tuple[list[float], list[float]]:
    """Centred isotonic regression: a level is one point at its mean score, so the map has no flat steps."""
    order = np.argsort(scores)
    xs, weights = np.array(scores)[order], np.array([tallies[place].predicted for place in order])
    fitted = isotonic_regression([tallies[place].precision for place in order], weights=weights)
    levels = {
        round(float(np.average(xs[start:end], weights=weights[start:end])), 6): round(float(fitted.x[start]), 5)
        for start, end in pairwise(fitted.blocks)
    }
    levels = {0.0: 0.0} | levels
    return list(levels), list(levels.values())


def fit_gate(logits: list[Floats], papers: list[Listed], printed: int) -> Gate:
    """The first `printed` lists are real, and they alone set the threshold. The typeset ones fill in the map."""
    temperature = _temperature(logits, papers)
    probabilities = [start_probabilities(found, temperature) for found in logits]
    gold = [entries_of(listed.starts) for listed in papers]
    tagged = [Tally.of(entries_of(found > 0.5), entries) for found, entries in zip(probabilities, gold, strict=True)]
    rules, starts = zip(*(by_rules(listed.lines) for listed in papers), strict=True)
    ruled = [Tally.of(entries_of(found), entries) for found, entries in zip(starts, gold, strict=True)]
    gate = Gate(temperature, *_map(list(map(certainty, probabilities)), tagged), 0)
    expected = [gate.expected_precision(found) for found in probabilities]

    def f1(threshold: float) -> float:
        return total(tagged[n] if expected[n] >= threshold else ruled[n] for n in range(printed)).f1

    choices = {threshold: f1(threshold) for threshold in (step / 100 for step in range(100))}
    threshold = max(choice for choice, value in choices.items() if value >= max(choices.values()) - _AFFORDABLE)
    precision = {}
    for rule in RULES:
        if applied := sorted((n for n in range(len(papers)) if rules[n] == rule), key=expected.__getitem__):
            doubted = applied[: max(10, sum(expected[n] < threshold for n in applied))]
            precision[rule] = round(total(ruled[n] for n in doubted).precision, 4)
    return replace(gate, threshold=threshold, rule_precision=precision)
