"""Sentence boundaries in a paper's prose."""

import re
from bisect import bisect_right

from sotakit.paper.document import Paper

_BOUNDARY = re.compile(r"[\n.!?](?:(?<=\n)\n*|(?<!\n) (?=[A-Z(\[•]))")  # a leading class is searched for fastest
_ABBREVIATION = re.compile(r"\b(?:al|[Ee]\.g|[Ii]\.e|vs|cf|Figs?|Tab|Sec|Eqn?|No|[Aa]vg|[Aa]cc|resp|[A-Z])\.$")


class Sentences:
    """The sentences of a paper as (start, end), in order. Captions count as prose, table rows do not."""

    def __init__(self, paper: Paper) -> None:
        self.text = paper.text
        self.bounds: list[tuple[int, int]] = []
        position = 0
        for table in paper.tables:
            self._split(position, table.start + len(table.caption))
            position = table.end
        self._split(position, len(paper.text))
        self._starts = [start for start, _ in self.bounds]

    def _split(self, start: int, stop: int) -> None:
        for boundary in _BOUNDARY.finditer(self.text, start, stop):
            end = boundary.start()
            if boundary[0][0] != "\n":
                end += 1
                if _ABBREVIATION.search(self.text, max(start, end - 6), end):
                    continue
            if end > start:
                self.bounds.append((start, end))
            start = boundary.end()
        if stop > start:
            self.bounds.append((start, stop))

    def around(self, offset: int) -> tuple[int, int] | None:
        index = bisect_right(self._starts, offset) - 1
        return self.bounds[index] if index >= 0 and offset < self.bounds[index][1] else None
