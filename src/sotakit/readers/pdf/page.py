"""A page's words and rules, and runs of words on one baseline. Lengths are points from the page's top left."""

import math
import re
from collections import defaultdict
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
_WIDEST_THIN_SPACE = 0.22
_SIGNS = "+-−–"
_DIGITS = re.compile(r"\.?\d")
_TEN = re.compile(r"(?<![\d.])10$")
_GROUP_BEFORE, _GROUP = re.compile(r"(?<![\w.,])\d{1,3}$"), re.compile(r"\d{3}(?!\d)")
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
    is_marked: bool = False  # underlined or in colour


class Rule(NamedTuple):
    """A horizontal line at a height, from left to right; or a vertical one, from top to bottom."""

    at: float
    start: float
    end: float


def _script_mark(earlier: Word, word: Word, baseline: float) -> str | None:
    """Run together, 92.9 and a footnote's 1, or 10 and its exponent, would be a number that is not printed."""
    is_raised, is_after_digit = baseline - word.baseline > 0.2 * earlier.size, earlier.text[-1].isdigit()
    if is_raised and (word.text[0].isalnum() or (word.text[0] in _SIGNS and _TEN.search(earlier.text))):
        return "^"
    if is_after_digit and _DIGITS.match(word.text):
        return "^" if is_raised else "_"
    return " " if is_after_digit and word.text[0] in _SIGNS and len(word.text) > 1 else None


def _between(earlier: Word, word: Word, baseline: float) -> str:
    gap = word.x0 - earlier.x1
    if word.size == earlier.size:
        is_thin = word.text[0].isdigit() and 0 < gap < _WIDEST_THIN_SPACE * word.size
        if is_thin and _GROUP.match(word.text) and _GROUP_BEFORE.search(earlier.text):
            return ""  # it parts thousands
        if word.is_spaced:  # an italic f leans over the space after it, so PDFium's word counts for more than the gap
            return " "
    is_script = word.size < 0.9 * earlier.size and gap < 0.3 * earlier.size
    if is_script and (mark := _script_mark(earlier, word, baseline)):
        return mark
    is_apart = gap > _NARROWEST_SPACE * max(word.size, earlier.size) or gap < -earlier.size
    would_fuse = earlier.text[-1].isdigit() and word.text[0].isdigit()
    return " " if is_apart or would_fuse or _is_mark_before(earlier, word) else ""


def _is_mark_before(mark: Word, word: Word) -> bool:
    is_raised = mark.size < 0.9 * word.size and word.baseline - mark.baseline > 0.2 * word.size
    return is_raised and mark.text[0].isalnum() and bool(_DIGITS.match(word.text.lstrip(_SIGNS)))


class Run:
    """Words on one baseline, from left to right: a line, a cell, or a part of either."""

    __slots__ = ("baseline", "bottom", "is_drawn", "is_prose", "page", "size", "text", "top", "words", "x0", "x1")

    def __init__(self, words: list[Word], page: int) -> None:
        self.words, self.page, self.x0 = words, page, words[0].x0
        self.x1: float = max(map(_RIGHT, words))
        main = sorted(words, key=_SIZE)[(2 * len(words)) // 3]
        if words[0].size > main.size and words[0].text[-1].isdigit():  # a score, and several small words after it
            main = words[0]
        self.baseline, self.size, self.is_drawn = main.baseline, main.size, main.is_drawn
        self.top, self.bottom = self.baseline - ASCENT * self.size, self.baseline + DESCENT * self.size
        parts = ["^" if len(words) > 1 and _is_mark_before(words[0], words[1]) else "", words[0].text]
        for earlier, word in pairwise(words):
            parts += _between(earlier, word, self.baseline), word.text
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
        return sum(len(word.text) for word in self.words if word.is_bold) > 0.8 * len(self.text.replace(" ", ""))

    def overlap(self, x0: float, x1: float) -> float:
        return min(self.x1, x1) - max(self.x0, x0)


class TurnedWord(NamedTuple):
    text: str
    x0: float
    top: float
    x1: float
    bottom: float
    x: float  # where its baseline begins
    y: float
    angle: int  # degrees anticlockwise
    size: float
    is_bold: bool
    is_drawn: bool

    def follows(self, earlier: "TurnedWord") -> bool:
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        dx, dy = self.x - earlier.x, earlier.y - self.y
        gap = max(self.x0 - earlier.x1, earlier.x0 - self.x1, self.top - earlier.bottom, earlier.top - self.bottom)
        is_in_line = abs(dy * cos - dx * sin) < 0.45 * max(self.size, earlier.size) and dx * cos + dy * sin > 0
        return self.angle == earlier.angle and is_in_line and gap < 0.7 * self.size


class Turned(Run):
    """A line that is turned or slanted. It has its true extent, and its lower end counts as its baseline."""

    __slots__ = ("foot",)

    def __init__(self, words: list[TurnedWord], page: int) -> None:
        first, text = words[0], words[0].text
        for earlier, word in pairwise(words):
            text += word.text if word.size < 0.9 * earlier.size else " " + word.text
        x0, x1, bottom = min(w.x0 for w in words), max(w.x1 for w in words), max(w.bottom for w in words)
        super().__init__([Word(text, x0, x1, bottom, first.size, first.is_bold, is_drawn=first.is_drawn)], page)
        self.top, self.bottom = min(word.top for word in words), bottom
        inset = min(first.size, x1 - x0) / 2
        self.foot = x0 + inset if first.angle % 180 < 90 else x1 - inset  # where its lower end is


def _turned_lines(found: list[list[Any]], page: int) -> list[Turned]:
    lines: list[list[TurnedWord]] = []
    for word in (TurnedWord(text, *rest) for printed, *rest in found if (text := mended(printed))):
        if not lines or not word.follows(lines[-1][-1]):
            lines.append([])
        lines[-1].append(word)
    return [Turned(line, page) for line in lines]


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
    if stretch:
        yield stretch


def _merged(rules: list[Rule]) -> list[Rule]:
    """A ruled table is drawn cell by cell."""
    merged: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: (round(rule.at), rule.start)):
        if merged and abs(rule.at - merged[-1].at) < 1 and merged[-1].start <= rule.start <= merged[-1].end + 1:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, rule.end))
        else:
            merged.append(rule)
    return merged


def _lined(words: list[Word], rules: list[Rule]) -> tuple[list[Word], list[Rule]]:
    """Drops the words that are struck out and marks those that are underlined. The other rules are returned."""
    by_height: dict[int, list[int]] = defaultdict(list)
    for place, word in enumerate(words if rules else ()):
        by_height[int(word.baseline)].append(place)
    struck, others = set(), []
    for rule in rules:
        near = [n for height in range(int(rule.at) - 4, int(rule.at) + 6) for n in by_height.get(height, ())]
        near = [n for n in near if words[n].x1 > rule.start + 1 and words[n].x0 < rule.end - 1]
        near.sort(key=lambda n: words[n].x0)
        first = words[near[0]] if near else None
        is_fitted = first and abs(first.x0 - rule.start) < 1.5 and rule.end < words[near[-1]].x1 + 0.4 * first.size
        if not first or not is_fitted or any(words[b].x0 - words[a].x1 > first.size for a, b in pairwise(near)):
            others.append(rule)
        elif 0.15 < (rise := (first.baseline - rule.at) / first.size) < 0.45 and rule.end > first.x1 - 1.5:
            struck.update(near)
        elif -0.38 < rise < 0:
            for place in near:
                words[place] = words[place]._replace(is_marked=True)
        else:
            others.append(rule)
    return [word for place, word in enumerate(words) if place not in struck], others


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    runs: list[Run]
    turned: list[Turned]
    horizontal: list[Rule]
    vertical: list[Rule]
    shades: list[list[float]]  # left, top, right and bottom of each coloured area
    has_image: bool
    has_bitmap_fonts: bool
    insets: list["Page"]  # the page again, for each other direction in which a table stands on it
    gutter: float | None = None  # between two columns

    @classmethod
    def of(cls, number: int, found: dict[str, Any]) -> "Page":
        read = map(Word._make, found["words"])
        words = (w if w.text.isascii() and w.text.isprintable() else w._replace(text=mended(w.text)) for w in read)
        horizontal = [Rule((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in found["rules"] if x1 - x0 > y1 - y0]
        vertical = [Rule((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in found["rules"] if x1 - x0 <= y1 - y0]
        seen, horizontal = _lined([word for word in words if word.text], _merged(horizontal))
        return cls(
            number,
            found["width"],
            found["height"],
            [Run(stretch, number) for stretch in _stretches(seen)],
            _turned_lines(found["turned"], number),
            horizontal,
            _merged(vertical),
            found["shades"],
            found["has_image"],
            found.get("has_bitmap_fonts", False),
            [cls.of(number, inset) for inset in found.get("insets", ())],
        )

    def remove(self, runs: Iterable[Run]) -> None:
        gone = set(runs)
        self.runs = [run for run in self.runs if run not in gone]
