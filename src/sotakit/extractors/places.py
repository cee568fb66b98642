"""Every number in a paper, with the cell or sentence that holds it and the words that say what it is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sotakit.paper import Evidence, Number, Paper, find_numbers
from sotakit.paper.sentences import Sentences
from sotakit.ranking.sites import Site, site_offset

_LONGEST_QUOTE = 1500


@dataclass(frozen=True, slots=True)
class Place:
    number: Number
    evidence: Evidence
    site: Site | None  # None for a number in a header or a label, or in a sentence that reports no result

    @property
    def offset(self) -> int:
        return self.evidence.start + self.number.start


def value_key(value: float) -> str:
    """Equal for 93.4 and 93.40, and for 0.934 * 100 despite rounding."""
    return f"{value:.12g}"


def _cell_places(paper: Paper, sites: dict[int, Site]) -> Iterator[Place]:
    for index, table in enumerate(paper.tables):
        for cell in table.cells:
            if numbers := cell.numbers:
                evidence = Evidence(cell.start, cell.end, cell.text, index, cell.row, cell.col)
                yield from (Place(number, evidence, sites.get(cell.start + number.start)) for number in numbers)


def _prose_places(paper: Paper, sites: dict[int, Site]) -> Iterator[Place]:
    for start, end in Sentences(paper).bounds:
        sentence = Evidence(start, end, paper.text[start:end])
        for number in find_numbers(sentence.text):
            if end - start <= _LONGEST_QUOTE:
                yield Place(number, sentence, sites.get(start + number.start))
            else:  # no sentence, but a run of data: quote only the number
                alone = Evidence(start + number.start, start + number.end, number.text)
                yield Place(number._replace(start=0, end=len(number.text)), alone, None)


def place_of(site: Site) -> Place:
    if cell := site.cell:
        return Place(site.number, Evidence(cell.start, cell.end, cell.text, site.scene.table, cell.row, cell.col), site)
    return Place(site.number, Evidence(site.scene.start, site.scene.end, site.scene.caption), site)


class Places:
    def __init__(self, paper: Paper, sites: Iterable[Site]) -> None:
        self.paper = paper
        self.sites = {site_offset(site): site for site in sites}
        self._by_value: dict[str, list[Place]] | None = None

    def at(self, offset: int) -> Place | None:
        return place_of(self.sites[offset]) if offset in self.sites else None

    def with_value(self, value: float) -> list[Place]:
        if self._by_value is None:
            self._by_value = defaultdict(list)
            for place in (*_cell_places(self.paper, self.sites), *_prose_places(self.paper, self.sites)):
                self._by_value[value_key(place.number.value)].append(place)
        return self._by_value.get(value_key(value), [])
