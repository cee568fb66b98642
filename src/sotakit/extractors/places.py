"""Every number in a paper, with the cell or sentence that holds it and the words that say what it is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sotakit.listing.mentions import NumberMention, offset_of
from sotakit.paper import Evidence, Number, Paper, find_numbers
from sotakit.paper.sentences import Sentences

_LONGEST_QUOTE = 1500
_MOST_SEARCHES = 20  # after these the whole paper is parsed, which keeps time linear
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True, slots=True)
class Place:
    number: Number
    evidence: Evidence
    mention: NumberMention | None  # None for a number in a header or a label, or in a sentence that reports no result

    @property
    def offset(self) -> int:
        return self.evidence.start + self.number.start


def value_key(value: float) -> str:
    """Equal for 93.4 and 93.40, and for 0.934 * 100 despite rounding."""
    return f"{value:.12g}"


def _holders(paper: Paper) -> Iterator[Evidence]:
    """Every cell and sentence that has a digit."""
    for index, table in enumerate(paper.tables):
        for cell in table.cells:
            if _DIGIT.search(cell.text):
                yield Evidence(cell.start, cell.end, cell.text, index, cell.row, cell.col)
    for start, end in Sentences(paper).bounds:
        if _DIGIT.search(paper.text, start, end):
            yield Evidence(start, end, paper.text[start:end])


def _places_in(holder: Evidence, mentions: dict[int, NumberMention]) -> Iterator[Place]:
    for number in find_numbers(holder.text, cell=holder.table is not None):
        if holder.table is not None or len(holder.text) <= _LONGEST_QUOTE:
            yield Place(number, holder, mentions.get(holder.start + number.start))
        else:  # no sentence, but a run of data: quote only the number
            alone = Evidence(holder.start + number.start, holder.start + number.end, number.text)
            yield Place(number._replace(start=0, end=len(number.text)), alone, None)


def _unseparated(text: str) -> str:
    return text.replace(".", "").replace(",", "")


def place_of(mention: NumberMention) -> Place:
    if cell := mention.cell:
        return Place(
            mention.number,
            Evidence(cell.start, cell.end, cell.text, mention.context.table, cell.row, cell.col),
            mention,
        )
    return Place(mention.number, Evidence(mention.context.start, mention.context.end, mention.context.caption), mention)


class Places:
    def __init__(self, paper: Paper, mentions: Iterable[NumberMention]) -> None:
        self.paper = paper
        self.mentions = {offset_of(mention): mention for mention in mentions}
        self._by_value: dict[str, list[Place]] = defaultdict(list)
        self._unread: list[tuple[str, Evidence]] | None = None
        self._searched: set[str] = set()

    def at(self, offset: int) -> Place | None:
        return place_of(self.mentions[offset]) if offset in self.mentions else None

    def _read_those_with(self, digits: str) -> None:
        """Most papers are asked for a few numbers, so only the text that has their digits is parsed."""
        if self._unread is None:
            self._unread = [(_unseparated(holder.text), holder) for holder in _holders(self.paper)]
        self._searched.add(digits)
        wanted = digits if len(self._searched) <= _MOST_SEARCHES else ""
        for place in (p for text, holder in self._unread if wanted in text for p in _places_in(holder, self.mentions)):
            self._by_value[value_key(place.number.value)].append(place)
        self._unread = [pair for pair in self._unread if wanted not in pair[0]]

    def with_value(self, value: float) -> list[Place]:
        """Cells first, then sentences, each in the paper's order."""
        digits = _unseparated(f"{abs(value):.11e}".partition("e")[0]).rstrip("0")[:9]  # later ones may be rounded
        if digits not in self._searched:
            self._read_those_with(digits)
        found = self._by_value.get(value_key(value), [])
        return sorted(found, key=lambda place: (place.evidence.table is None, place.offset))
