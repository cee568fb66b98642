"""Swaps names for others of their label. A corpus of few papers repeats its names, and a network would learn those."""

import random
from collections import defaultdict
from dataclasses import replace

from sotakit.paper.entity import Entity, TaggedText

_NAMED = ("MLModel", "Dataset")


def _is_swappable(name: Entity, entities: list[Entity]) -> bool:
    return name.label in _NAMED and all(
        other is name
        or other.end <= name.start
        or other.start >= name.end
        or (other.start <= name.start and name.end <= other.end and other.label.endswith("Generic"))
        for other in entities
    )


class Swapper:
    def __init__(self, texts: list[TaggedText], more_datasets: list[str], share: float) -> None:
        names = defaultdict(set)
        for text in texts:
            for entity in text.entities:
                names[entity.label].add(entity.text)
        self.pools = {label: [sorted(names[label])] for label in _NAMED}
        self.pools["Dataset"] += [more_datasets] if more_datasets else []
        self.share = share

    def __call__(self, tagged: TaggedText, dice: random.Random) -> TaggedText:
        text, entities = tagged.text, tagged.entities
        stand_ins: dict[str, str] = {}
        for name in sorted((e for e in entities if _is_swappable(e, entities)), key=lambda e: -e.start):
            if name.text not in stand_ins:
                is_swapped = dice.random() < self.share
                stand_ins[name.text] = dice.choice(dice.choice(self.pools[name.label])) if is_swapped else name.text
            text = text[: name.start] + stand_ins[name.text] + text[name.end :]
            growth = len(stand_ins[name.text]) - len(name.text)
            entities = [
                replace(e, start=e.start + growth * (e.start >= name.end), end=e.end + growth * (e.end >= name.end))
                for e in entities
            ]
        return TaggedText(tagged.id, text, [replace(e, text=text[e.start : e.end]) for e in entities])
