"""The fine-tuned tagger: text in, entities out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sotakit.paper.entity import Entity
from sotakit.taggers.entities.decoding import FLOOR, candidates, chosen, harmonised
from sotakit.taggers.entities.regions import Region, paragraphs
from sotakit.taggers.entities.windows import Window, Windows

Network = Callable[[Window], NDArray[np.float32]]  # for each candidate span, each label's probability


def run_by(session: Any) -> Network:
    # One window a call: int8 scales come from the whole input, so in a batch a text's tags would depend on the others.
    return lambda window: session.run(None, window.inputs)[0]


@dataclass(frozen=True, slots=True)
class Tagger:
    network: Network
    windows: Windows
    labels: list[str]
    threshold: float

    def candidates(self, text: str, regions: Iterable[Region] | None = None) -> list[Entity]:
        found: list[Entity] = []
        for start, end in paragraphs(text) if regions is None else regions:
            for window in self.windows(text[start:end]):
                found += candidates(text, start, window, self.network(window), self.labels, min(FLOOR, self.threshold))
        return found

    def decide(self, found: list[Entity]) -> list[Entity]:
        return chosen(entity for entity in harmonised(found) if (entity.confidence or 0) >= self.threshold)

    def __call__(self, text: str, regions: Iterable[Region] | None = None) -> list[Entity]:
        return self.decide(self.candidates(text, regions))
