"""The names that a user asks for. Of several names for one facet, any will do."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sotakit.leaderboards.aliases import Aliases
from sotakit.names import Benchmarks
from sotakit.names.catalogue.words import words
from sotakit.names.identity import forms

Names = str | Iterable[str] | None


def listed(names: Names) -> list[str]:
    return [name.strip() for name in ([names] if isinstance(names, str) else names or ()) if name.strip()]


def _phrase(name: str) -> str:
    return f" {' '.join(words(name.replace('+', ' plus ')))} "


@dataclass(frozen=True, slots=True)
class Filters:
    wanted: Mapping[str, list[str]] = field(default_factory=dict)
    known: Benchmarks = field(default_factory=Benchmarks.load)

    @classmethod
    def of(cls, given: Mapping[str, Names], aliases: Aliases, known: Benchmarks) -> "Filters":
        wanted = {facet: [aliases.name(facet, name) for name in listed(names)] for facet, names in given.items()}
        return cls({facet: names for facet, names in wanted.items() if names}, known)

    def passes(self, facet: str, names: Iterable[str | None]) -> bool:
        """By spelling, or as whole words of a longer name: AIME finds AIME 2024, and CIFAR-10 no CIFAR-100."""
        if facet not in self.wanted:
            return True
        key = self.known.key_of(facet)
        return any(
            key(wanted) in map(key, (name, *forms(name))) or _phrase(wanted) in _phrase(name)
            for name in set(filter(None, names))
            for wanted in self.wanted[facet]
        )

    def passes_record(self, record: Mapping[str, Any]) -> bool:
        known = self.known.find(record["dataset"]) if self.wanted else None
        also = {"task": known.task, "dataset": known.name} if known else {}
        return all(self.passes(facet, (record[facet], also.get(facet))) for facet in self.wanted)
