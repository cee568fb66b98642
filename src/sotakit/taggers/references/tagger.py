"""The network, and the gate that hands a doubtful list to the rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sotakit.taggers.references.features import matrix
from sotakit.taggers.references.lines import Line
from sotakit.taggers.references.rules import Flags, by_rules, sure_starts

Floats = NDArray[np.float32]
Network = Callable[[Floats], Floats]  # from features to logits: continuation, start


def entries_of(starts: Sequence[bool] | Flags) -> list[range]:
    return [range(*ends) for ends in pairwise([*np.flatnonzero(starts).tolist(), len(starts)])]


def start_probabilities(logits: Floats, temperature: float) -> NDArray[np.float64]:
    probabilities: NDArray[np.float64] = (
        1 + np.tanh((logits[:, 1] - logits[:, 0]).astype(float) / temperature / 2)
    ) / 2
    probabilities[0] = 1
    return probabilities


def certainty(probabilities: NDArray[np.float64]) -> float:
    """A wrong line spoils up to two entries."""
    return max(
        0.0, 1 - 2 * float(np.minimum(probabilities, 1 - probabilities).sum()) / int((probabilities > 0.5).sum())
    )


@dataclass(frozen=True, slots=True)
class Gate:
    temperature: float
    isotonic_x: list[float]
    isotonic_y: list[float]
    threshold: float
    rule_precision: dict[str, float] = field(default_factory=dict)  # on the dev lists that the tagger was least sure of

    def expected_precision(self, probabilities: NDArray[np.float64]) -> float:
        return float(np.interp(certainty(probabilities), self.isotonic_x, self.isotonic_y))


@dataclass(frozen=True, slots=True)
class Split:
    entries: list[range]  # of lines
    method: Literal["tagger", "rules"]
    confidence: float | None  # the share of entries that can be expected to be right
    rule: str | None = None


@dataclass(frozen=True, slots=True)
class ReferenceTagger:
    network: Network
    features: list[str]
    gate: Gate

    def probabilities(self, lines: Sequence[Line]) -> NDArray[np.float64]:
        return start_probabilities(self.network(matrix(lines, self.features)), self.gate.temperature)

    def __call__(self, lines: Sequence[Line]) -> Split:
        probabilities = self.probabilities(lines)
        expected = self.gate.expected_precision(probabilities)
        if expected >= self.gate.threshold:
            # The network has seen few entries of one line, such as those of programs.
            return Split(entries_of((probabilities > 0.5) | sure_starts(lines)), "tagger", round(expected, 4))
        rule, starts = by_rules(lines)
        return Split(entries_of(starts), "rules", self.gate.rule_precision.get(rule), rule)
