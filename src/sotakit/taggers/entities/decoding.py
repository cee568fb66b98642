"""From each candidate span's probabilities to entities that nest as GSAP-NER's do."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from sotakit.paper.entity import Entity, in_reading_order
from sotakit.taggers.entities.windows import Window

FLOOR = 0.02
_ONE_SPAN_BOTH = {"Dataset", "Task"}  # a benchmark
_NAMED = ("MLModel", "ModelArchitecture", "Method", "Dataset", "Datasource", "Task")
_OWN_SHARE = 0.5


def candidates(
    text: str, shift: int, window: Window, probabilities: NDArray[np.float32], labels: Sequence[str], floor: float
) -> Iterable[Entity]:
    """`shift` is where the window's paragraph starts in `text`."""
    for span, label in zip(*np.nonzero(probabilities >= floor), strict=True):
        start, end = window.offsets[window.first[span], 0] + shift, window.offsets[window.last[span], 1] + shift
        yield Entity(labels[label], int(start), int(end), text[start:end], round(float(probabilities[span, label]), 4))


def harmonised(found: list[Entity]) -> list[Entity]:
    """Moves the labels of each mention of a name towards those that the name has elsewhere in the text."""
    names: dict[str, dict[tuple[int, int], dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    others = []
    for entity in found:
        if entity.label in _NAMED:
            names[entity.text][entity.start, entity.end][entity.label] = entity.confidence or 0
        else:
            others.append(entity)
    for name, mentions in names.items():
        totals = {label: sum(probabilities.get(label, 0) for probabilities in mentions.values()) for label in _NAMED}
        for place, probabilities in mentions.items():
            # Only the label is shared. Whether these words are an entity here, or part of a longer one, is local.
            weight = (1 - _OWN_SHARE) * sum(probabilities.values()) / (sum(totals.values()) or 1)
            mixed = {
                label: _OWN_SHARE * probabilities.get(label, 0) + weight * total for label, total in totals.items()
            }
            others += [Entity(label, *place, name, round(min(p, 1), 4)) for label, p in mixed.items() if p]
    return others


def _may_share(one: Entity, other: Entity) -> bool:
    return (one.start, one.end) == (other.start, other.end) and {one.label, other.label} == _ONE_SPAN_BOTH


def chosen(found: Iterable[Entity]) -> list[Entity]:
    """The likeliest first, and then the longest. Entities of one tag set (the generics, or the rest) do not overlap."""
    holders: dict[tuple[bool, int], list[Entity]] = {}
    kept = []
    for entity in sorted(found, key=lambda e: (-(e.confidence or 0), e.start - e.end, e.start, e.label)):
        places = [(entity.label.endswith("Generic"), offset) for offset in range(entity.start, entity.end)]
        if all(_may_share(entity, other) for place in places for other in holders.get(place, ())):
            kept.append(entity)
            for place in places:
                holders.setdefault(place, []).append(entity)
    return in_reading_order(kept)
