"""The sentences that say what a paper's tables leave out: its abstract, its set-up, and what refers to each table."""

import re
from collections import Counter, defaultdict

from sotakit.extractors.contexts.pieces import Outline, Piece
from sotakit.extractors.prompted.tables.excerpts import clipped
from sotakit.llm.tokens import Count
from sotakit.paper import Paper, Table
from sotakit.paper.grid import CITATION, plain_name

_LONGEST_SENTENCE, _LONGEST_CAPTION, _LONGEST_HEADING = 360, 700, 100  # characters
_LONGEST_ABSTRACT = 1800
_REFERRING = 2  # sentences for a table
_CANDIDATES = 120
_SET_UP = re.compile(r"set-?up|setting|dataset|benchmark|metric|protocol|evaluat|baseline|implementation", re.I)
_ELSEWHERE = re.compile(r"related|conclusion|acknowledg|limitation|background|prelimin|proof", re.IGNORECASE)
_CUES = [
    (weight, re.compile(pattern, re.IGNORECASE))
    for weight, pattern in (
        (3, r"\bmetrics?\b|\bwe (?:\w+ )?(?:report|measure)|\b(?:is|are) (?:reported|measured)\b"),
        (2, r"\b(?:evaluat|test|experiment|assess)\w* (?:\S+ ){0,5}(?:on|across|using)\b"),
        (1, r"\b(?:data ?sets?|benchmarks?)\b"),
        (1, r"accuracy|exact match|\bf1\b|pass@|recall|bleu|rouge|perplexity|success rate|win rate|error rate"),
        (2, r"\b(?:test|dev|development|val|validation) (?:set|split)s?\b"),
        (2, r"\w-shot\b"),
        (2, r"\b(?:denoted?|dubbed|named|called|termed|refer(?:red)? to \S* ?as|stands for|abbreviated)\b"),
        (1, r"\bwe (?:propose|introduce|present|release)\b|\bbaselines?\b"),
    )
]
_TERM = re.compile(r"\w*[A-Z]\w+")
_TABLE_NUMBER = re.compile(r"\bTab(?:les?|\.)? ?([A-Z]?\.?\d+|[IVX]+)\b", re.IGNORECASE)


def _plain(text: str, length: int) -> str:
    return clipped(CITATION.sub("", text[: 2 * length]), length)


def _terms(table: Table) -> set[str]:
    """The names in a table's headers."""
    return {term for cell in table.cells if cell.header for term in _TERM.findall(plain_name(cell.text))}


class Background:
    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        opening = len(paper.title) + len(paper.abstract) + 2
        self._sentences = [piece for piece in Outline(paper, compact=False).sentences if piece.start >= opening]
        self._referring = self._by_table()

    def _by_table(self) -> dict[int, list[Piece]]:
        """By cross-references, or where the reader found none, by the table's printed number."""
        paper, by_label, by_number = self.paper, defaultdict(list), defaultdict(list)
        references = sorted((s for s in paper.spans if s.label == "cross-reference"), key=lambda span: -span.start)
        for piece in self._sentences:
            while references and references[-1].start < piece.end:
                if (span := references.pop()).start >= piece.start:
                    by_label[span.target].append(piece)
            for number in _TABLE_NUMBER.findall(piece.text):
                by_number[number].append(piece)
        found = {}
        for index, table in enumerate(paper.tables):
            pieces = [piece for label in table.labels for piece in by_label[label]] or by_number[table.number]
            found[index] = list(dict.fromkeys(pieces))
        # A sentence about one table says more of it than one that lists several.
        tables = Counter(piece for pieces in found.values() for piece in pieces)
        return {index: sorted(pieces, key=tables.__getitem__)[:_REFERRING] for index, pieces in found.items()}

    def head(self, index: int, *, is_brief: bool) -> str:
        """What stands over a table's rows. Its number is its place among the paper's tables, which is always unique."""
        paper, table = self.paper, self.paper.tables[index]
        around = [s.title for s in paper.sections if s.title and s.start <= table.start < s.end]
        printed = (
            f" (printed as Table {clipped(table.number, 10)})" if table.number not in (None, str(index + 1)) else ""
        )
        lines = [f"# table {index + 1}{printed}"]
        if around:
            lines.append(f"Section: {clipped(' > '.join(around[-2:]), _LONGEST_HEADING)}")
        if table.caption:
            lines.append(f"Caption: {_plain(table.caption, _LONGEST_CAPTION // 2 if is_brief else _LONGEST_CAPTION)}")
        if referring := self._referring[index][: 1 if is_brief else None]:
            lines.append(f"Text: {' '.join(_plain(piece.text, _LONGEST_SENTENCE) for piece in referring)}")
        return "\n".join(lines)

    def _worth(self, piece: Piece) -> int:
        headings = " ".join(heading.text for heading in piece.needs)
        if _ELSEWHERE.search(headings):
            return 0
        cues = sum(weight for weight, cue in _CUES if cue.search(piece.text))
        return cues + 2 if piece.needs and _SET_UP.search(piece.needs[-1].text) else cues

    def _set_up(self, tables: list[int], budget: int, count: Count) -> list[str]:
        """Each time the sentence with the most cues and the most headers' names that no chosen sentence has yet."""
        shown = {piece for index in tables for piece in self._referring[index]}
        unexplained = {term for index in tables for term in _terms(self.paper.tables[index])}
        worths = {piece: self._worth(piece) for piece in self._sentences if piece not in shown}
        terms = {piece: unexplained.intersection(_TERM.findall(piece.text)) for piece, w in worths.items() if w}

        def rating(piece: Piece) -> int:
            return worths[piece] + min(len(terms[piece] & unexplained), 4)

        left = sorted(terms, key=rating, reverse=True)[:_CANDIDATES]
        chosen: dict[int, str] = {}
        while left and rating(best := max(left, key=rating)) > 2:
            left.remove(best)
            text = _plain(best.text, _LONGEST_SENTENCE)
            if (cost := count(text) + 1) <= budget and text not in chosen.values():
                chosen[best.start], budget = text, budget - cost
                unexplained -= terms[best]
        return [chosen[start] for start in sorted(chosen)]

    def about(self, tables: list[int], budget: int, count: Count) -> str:
        """The title, the abstract and the set-up of these tables, in about `budget` tokens."""
        paper = self.paper
        abstract = paper.abstract or " ".join(piece.text for piece in self._sentences[:6])
        front = f"Title: {clipped(paper.title, 200)}\nAbstract: {_plain(abstract, min(_LONGEST_ABSTRACT, 2 * budget))}"
        while count(front) > budget and front:
            front = front[: len(front) * 3 // 4]
        set_up = self._set_up(tables, budget - count(front) - 4, count)
        return f"{front}\nSet-up: {' '.join(set_up)}" if set_up else front
