"""Texts with the entities that a tagger or an annotator marked in them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sotakit.paper.document import plain_dict


@dataclass(frozen=True, slots=True)
class Entity:
    label: str
    start: int
    end: int
    text: str
    confidence: float | None = None  # None where the source states none, as gold and LLMs do


@dataclass(slots=True)
class TaggedText:
    id: str
    text: str
    entities: list[Entity] = field(default_factory=list)
    error: str | None = None  # why it could not be tagged; it then has no entities

    @property
    def paper(self) -> str:
        """In GSAP-NER, a paragraph's id is its paper's id, a bar, and its own number."""
        return self.id.partition("|")[0]

    def to_dict(self) -> dict[str, Any]:
        entities = [plain_dict(entity) for entity in self.entities]
        failure = {"error": self.error} if self.error else {}
        return {"id": self.id, "text": self.text, "entities": entities} | failure


def in_reading_order(entities: Iterable[Entity]) -> list[Entity]:
    return sorted(entities, key=lambda entity: (entity.start, -entity.end, entity.label))
