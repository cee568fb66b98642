"""A page's words and rules, and runs of words on one baseline. Lengths are points from the page's top left."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from sotakit.paper.document import Box
from sotakit.readers.pdf.mending import mended

ASCENT, DESCENT = 0.78, 0.22  # ems
_WIDEST_SPACE = 0.95
_NARROWEST_SPACE = 0.11
_PLAIN_WORD = re.compile(" [a-zäöüé]")
_RIGHT, _SIZE = attrgetter("x1"), attrgetter("size")


class Word(NamedTuple):
    text: str
    x0: float
    x1: float
    baseline: float
    size: float
    is_bold: bool = False
    is_italic: bool = False
    is_drawn: bool = False  # inside an included figure
    is_spaced: bool = False


class Rule(NamedTuple):
    """A horizontal line at a height, from left to right; or a vertical one, from top to bottom."""

    at: float
    start: float
    end: float


def _between(earlier: Word, word: Word, baseline: float) -> str:
    gap = word.x0 - earlier.x1
    if word.size < 0.9 * earlier.size and gap < 0.3 * earlier.size and word.text[0].isalnum():
        # Run together, 92.9 and a footnote's 1 would be a number that the paper does not print.
        if baseline - word.baseline > 0.2 * earlier.size:
            return "^"
        if earlier.text[-1].isdigit() and word.text[0].isdigit():
            return "_"
    is_apart = gap > _NARROWEST_SPACE * max(word.size, earlier.size) or gap < -earlier.size
    return " " if is_apart or (earlier.text[-1].isdigit() and word.text[0].isdigit()) else ""


class Run:
    """Words on one baseline, from left to right: a line, a cell, or a part of either."""

    __slots__ = ("baseline", "bottom", "is_drawn", "is_prose", "page", "size", "text", "top", "words", "x0", "x1")

    def __init__(self, words: list[Word], page: int) -> None:
        self.words, self.page, self.x0 = words, page, words[0].x0
        self.x1: float = max(map(_RIGHT, words))
        main = sorted(words, key=_SIZE)[(2 * len(words)) // 3]
        self.baseline, self.size, self.is_drawn = main.baseline, main.size, main.is_drawn
        self.top, self.bottom = self.baseline - ASCENT * self.size, self.baseline + DESCENT * self.size
        parts = [words[0].text]
        for earlier, word in pairwise(words):
            # An italic f leans over the space after it, so PDFium's word counts for more than the gap.
            parts += (
                " " if word.is_spaced and word.size == earlier.size else _between(earlier, word, self.baseline),
                word.text,
            )
        self.text = "".join(parts)
        self.is_prose = len(words) > 4 and len(_PLAIN_WORD.findall(self.text)) >= max(4, len(words) / 2 - 1)

    @property
    def box(self) -> Box:
        return Box(self.page, *(round(value, 1) for value in (self.x0, self.top, self.x1, self.bottom)))

    @property
    def cased(self) -> str:
        """The text, with small capitals as the lower case that they stand for."""
        largest = max(word.size for word in self.words)
        small = [w for w in self.words if w.size < 0.9 * largest and abs(w.baseline - self.baseline) < 0.05 * largest]
        if not small or not self.text.isupper():
            return self.text
        return Run([w._replace(text=w.text.lower()) if w in small else w for w in self.words], self.page).text

    @property
    def centre(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def is_bold(self) -> bool:
        return sum(len(word.text) * word.is_bold for word in self.words) > 0.8 * len(self.text.replace(" ", ""))

    def overlap(self, x0: float, x1: float) -> float:
        return min(self.x1, x1) - max(self.x0, x0)


def joined(runs: Iterable[Run]) -> Run:
    ordered = sorted(runs, key=lambda run: run.x0)
    return ordered[0] if len(ordered) == 1 else Run([w for run in ordered for w in run.words], ordered[0].page)


def rows_of(runs: Iterable[Run], tolerance: float = 0.45) -> list[list[Run]]:
    """Runs whose baselines are within `tolerance` ems, top down and left to right."""
    rows: list[list[Run]] = []
    lead = None
    for run in sorted(runs, key=lambda run: run.baseline):
        if lead is None or run.baseline - lead.baseline > tolerance * max(run.size, lead.size):
            rows.append([])
            lead = run
        elif run.size > lead.size * 1.1:
            lead = run
        rows[-1].append(run)
    return [sorted(row, key=lambda run: run.x0) for row in rows]


def _stretches(words: Iterable[Word]) -> Iterator[list[Word]]:
    """In the order of drawing, which keeps a line's words together in nearly every PDF."""
    stretch: list[Word] = []
    for word in words:
        if stretch:
            last = stretch[-1]
            size, rise = word.size if word.size > last.size else last.size, abs(word.baseline - last.baseline)
            if word.text == last.text and abs(word.x0 - last.x0) + rise < 0.1 * size:
                stretch[-1] = last._replace(is_bold=True)  # printed twice, to look bold
                continue
            if rise > 0.7 * size or not -size < word.x0 - last.x1 < _WIDEST_SPACE * size:
                yield stretch
                stretch = []
        stretch.append(word)
    yield from [stretch] * bool(stretch)


def _merged(rules: list[Rule]) -> list[Rule]:
    """A ruled table is drawn cell by cell."""
    merged: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: (round(rule.at), rule.start)):
        if merged and abs(rule.at - merged[-1].at) < 1 and merged[-1].start <= rule.start <= merged[-1].end + 1:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, rule.end))
        else:
            merged.append(rule)
    return merged


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    runs: list[Run]
    sideways: list[tuple[str, Box]]
    horizontal: list[Rule]
    vertical: list[Rule]
    has_image: bool
    gutter: float | None = None  # between two columns

    @classmethod
    def of(cls, number: int, found: dict[str, Any]) -> "Page":
        read = map(Word._make, found["words"])
        words = (w if w.text.isascii() and w.text.isprintable() else w._replace(text=mended(w.text)) for w in read)
        sideways = [(text, Box(number, *box)) for printed, *box in found["sideways"] if (text := mended(printed))]
        horizontal = [Rule((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in found["rules"] if x1 - x0 > y1 - y0]
        vertical = [Rule((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in found["rules"] if x1 - x0 <= y1 - y0]
        runs = [Run(stretch, number) for stretch in _stretches(word for word in words if word.text)]
        shape = found["width"], found["height"]
        return cls(number, *shape, runs, sideways, _merged(horizontal), _merged(vertical), found["has_image"])

    def remove(self, runs: Iterable[Run]) -> None:
        gone = set(runs)
        self.runs = [run for run in self.runs if run not in gone]
