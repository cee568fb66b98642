"""Finds where a paper's gold scores stand. These alignments are the labels of every model."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sotakit.listing.mentions import NumberMention, digits_of
from sotakit.names.catalogue import Triple
from sotakit.names.catalogue.words import chunks, keys_in
from sotakit.paper.numbers import first_value
from sotakit.readers.annotations import Entry

_SCALES = (1, 100, 0.01)
_FORM = re.compile(r"[\d.]+(?:([%M])|( ?± ?)[\d.]+)")


@dataclass(slots=True)
class Gold:
    triples: list[Triple]
    scores: list[tuple[Triple, float]]
    at: dict[NumberMention, list[Triple]] = field(default_factory=dict)  # every plausible place of each score
    best: dict[NumberMention, list[Triple]] = field(default_factory=dict)  # the likeliest place of each
    forms: list[tuple[Triple, str]] = field(default_factory=list)  # what is written after each score

    def lists(self, triple: Triple, value: float) -> bool:
        return any(names == triple and _equal(score, value) for names, score in self.scores)

    def benchmarks_of(self, value: float) -> list[Triple]:
        return [names for names, score in self.scores if _equal(score, value)]


def _equal(score: float, value: float) -> bool:
    return any(math.isclose(score, value * scale, rel_tol=1e-9) for scale in _SCALES)


def _form_of(score: str) -> str:
    match = _FORM.fullmatch(score.strip())
    return (match[1] or match[2]) if match else ""


def _names_near(mention: NumberMention, triple: Triple) -> float:
    """Up to 1.5 each for the dataset and the metric, by how much of the name stands beside the number."""
    beside = keys_in(f"{mention.column.header} . {mention.row.label} . {mention.row.group}", 3)
    captioned = keys_in(mention.context.caption[:300], 3)
    found = ([1.5 if part in beside else float(part in captioned) for part in chunks(name)] for name in triple[1:])
    return sum((max(parts) + sum(parts) / len(parts)) / 2 for parts in found if parts)


def align(entries: list[Entry], mentions: list[NumberMention]) -> Gold:
    gold = Gold(list(dict.fromkeys(entry[:3] for entry in entries)), [])
    by_digits: dict[str, list[NumberMention]] = defaultdict(list)
    for mention in mentions:
        by_digits[digits_of(mention.number)].append(mention)
    matches: list[tuple[Triple, str, list[NumberMention]]] = []
    for entry in entries:
        if number := first_value(entry.score):
            gold.scores.append((entry[:3], number.value))
            gold.forms.append((entry[:3], _form_of(entry.score)))
            near = by_digits[digits_of(number)]
            found = [mention for mention in near if mention.number.value == number.value]
            found = found or [mention for mention in near if _equal(number.value, mention.number.value)]
            matches.append((entry[:3], digits_of(number), found))
    support = Counter(row for row, _ in {(mention.row, digits) for _, digits, found in matches for mention in found})

    # Where most of a paper's gold is nowhere to be found, the few matches are mostly by chance.
    long_ones = [bool(found) for _, digits, found in matches if len(digits) > 2]
    doubt = 0.0 if sum(long_ones) >= 0.7 * len(long_ones) else 1.5

    def plausibility(mention: NumberMention, triple: Triple) -> float:
        row = mention.row
        signs = 1.5 * row.is_own + bool(mention.cell and mention.cell.bold) - row.is_someone_elses
        return signs + min(support[row] - 1, 3) + 0.5 * bool(mention.cell) + _names_near(mention, triple)

    for triple, digits, found in matches:
        # Short numbers match by chance, so they need more signs of being the paper's own.
        needed = {0: 4.5, 1: 4.0, 2: 2.5, 3: 1.0}.get(len(digits), -0.5) + doubt
        rated = {mention: rating for mention in found if (rating := plausibility(mention, triple)) >= needed}
        if rated:
            best = max(rated, key=rated.__getitem__)
            gold.best.setdefault(best, []).append(triple)
            for mention, rating in rated.items():
                is_quote = mention.cell is None and len(digits) > 2
                if is_quote or rating >= rated[best] - (1.4 if len(digits) < 4 else 3):
                    gold.at.setdefault(mention, []).append(triple)
    return gold
