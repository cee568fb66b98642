"""Finds where a paper's gold scores stand. These alignments are the labels of every model."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sotakit.catalogue import Triple
from sotakit.paper.numbers import first_value
from sotakit.ranking.sites import Site, digits_of
from sotakit.readers.annotations import Entry

_SCALES = (1, 100, 0.01)


@dataclass(slots=True)
class Gold:
    triples: list[Triple]
    scores: list[tuple[Triple, float]]
    at: dict[Site, list[Triple]] = field(default_factory=dict)  # every plausible place of each score
    best: dict[Site, list[Triple]] = field(default_factory=dict)  # the likeliest place of each

    def lists(self, triple: Triple, value: float, *, rescaled: bool) -> bool:
        scales = _SCALES if rescaled else (1,)
        return any(names == triple and _equal(score, value, scales) for names, score in self.scores)


def _equal(score: float, value: float, scales: tuple[float, ...]) -> bool:
    return any(math.isclose(score, value * scale, rel_tol=1e-9) for scale in scales)


def align(entries: list[Entry], sites: list[Site]) -> Gold:
    gold = Gold(list(dict.fromkeys(entry[:3] for entry in entries)), [])
    by_digits: dict[str, list[Site]] = defaultdict(list)
    for site in sites:
        by_digits[digits_of(site.number)].append(site)
    matches: list[tuple[Triple, str, list[Site]]] = []
    for entry in entries:
        if number := first_value(entry.score):
            gold.scores.append((entry[:3], number.value))
            near = by_digits[digits_of(number)]
            found = [site for site in near if site.number.value == number.value]
            found = found or [site for site in near if _equal(number.value, site.number.value, _SCALES)]
            matches.append((entry[:3], digits_of(number), found))
    support = Counter(line for line, _ in {(site.line, digits) for _, digits, found in matches for site in found})

    def plausibility(site: Site) -> float:
        line = site.line
        signs = 1.5 * line.is_own + bool(site.cell and site.cell.bold) - (line.cited and not line.is_own)
        return signs + min(support[line] - 1, 3) + 0.5 * bool(site.cell)

    for triple, digits, found in matches:
        # Short numbers match by chance, so they need more signs of being the paper's own.
        needed = {0: 3.0, 1: 2.5, 2: 1.0, 3: 0.0}.get(len(digits), -1.0)
        found = [site for site in found if plausibility(site) >= needed]
        if found:
            best = max(found, key=plausibility)
            gold.best.setdefault(best, []).append(triple)
            for site in found:
                is_quote = site.cell is None and len(digits) > 2
                if is_quote or plausibility(site) >= plausibility(best) - (1.5 if len(digits) < 4 else 3):
                    gold.at.setdefault(site, []).append(triple)
    return gold
