"""Finds the offsets of entities that were given only as strings."""

import re
from collections.abc import Iterable

from sotakit.paper.entity import Entity
from sotakit.taggers.entities.decoding import chosen
from sotakit.taggers.entities.regions import Region


def aligned(text: str, region: Region, named: Iterable[tuple[str, str]]) -> tuple[list[Entity], int]:
    """Marks each (label, string) wherever it stands as whole words. Also returns how many stand nowhere."""
    found: list[Entity] = []
    absent = 0
    for label, string in dict.fromkeys(named):
        pattern = r"(?<![^\W_])" + r"\s+".join(map(re.escape, string.split())) + r"(?![^\W_])"
        searches = (list(re.compile(pattern, flags).finditer(text, *region)) for flags in (0, re.IGNORECASE))
        matches = next(filter(None, searches), []) if string.strip() else []
        found += [Entity(label, *match.span(), match[0]) for match in matches]
        absent += not matches
    return chosen(found), absent
