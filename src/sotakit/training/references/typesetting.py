"""Sets a list's entries again in a random layout, since real lists are nearly all of one: the hanging indent."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass

from sotakit.readers.reference_lines import Listed
from sotakit.taggers.references.lines import Line
from sotakit.taggers.references.tagger import entries_of

_OLD_LABEL = re.compile(r"^(?:\[[^\[\]]{1,60}\]|\(?\d{1,3}[.)]?) ")
_LABELS = ("[{}] ", "[{}] ", "{}. ", "{}. ", "{}) ", "({}) ", "{} ")
_PAGE_TOP, _PAGE_BOTTOM = 70, 760


def _ems(text: str) -> float:
    return sum(0.68 if c.isupper() or c in "mw" else 0.28 if c in " .,:;iljtf()'" else 0.48 for c in text)


@dataclass(frozen=True, slots=True)
class Style:
    size: float
    columns: int
    width: float  # this and the other lengths are ems
    first_indent: float
    later_indent: float
    leading: float
    between: float
    label: str
    is_justified: bool
    has_geometry: bool

    @classmethod
    def random(cls, dice: random.Random) -> "Style":
        size, columns, indent = dice.uniform(7.5, 12), dice.choice((1, 2)), dice.uniform(0.7, 3.5)
        first, later = dice.choices(((0, 0), (0, indent), (indent, 0)), (6, 3, 1))[0]
        width = (dice.uniform(320, 470) if columns == 1 else dice.uniform(200, 250)) / size
        spacing = dice.uniform(1.05, 1.3) * dice.choice((1, 1, 1, 1.5)), dice.choice((0, dice.uniform(0.15, 1.3)))
        label = dice.choice(_LABELS) if dice.random() < 0.3 else ""
        return cls(size, columns, width, first, later, *spacing, label, dice.random() < 0.6, dice.random() < 0.95)


def _wrapped(entry: str, style: Style, dice: random.Random) -> Iterator[str]:
    line, used = "", style.first_indent
    for word in entry.split():
        room = style.width - used - _ems(" ")
        if line and _ems(word) > room:
            cut = int(room / 0.5) - 1
            if word.isalpha() and 2 < cut < len(word) - 2 and style.is_justified and dice.random() < 0.6:
                line, word = f"{line} {word[:cut]}-", word[cut:]
            yield line
            line, used = "", style.later_indent
        used += _ems(f" {word}" if line else word)
        line = f"{line} {word}".lstrip()
    yield line


def typeset(listed: Listed, dice: random.Random) -> Listed:
    style, made = Style.random(dice), Listed([], [])
    entries = [" ".join(listed.lines[place].text for place in entry) for entry in entries_of(listed.starts)]
    column, top, size = dice.randrange(style.columns), dice.uniform(_PAGE_TOP, _PAGE_BOTTOM), style.size
    margins, blur = (70, 70 + dice.choice((0, 0, dice.uniform(-30, 30)))), dice.choice((0, 0, 0.4))
    for number, entry in enumerate(entries, 1):
        text = style.label.format(number) + _OLD_LABEL.sub("", re.sub(r"(?<=[a-z])- (?=[a-z])", "", entry))
        lines = list(_wrapped(text, style, dice))
        for place, line in enumerate(lines):
            top += size * (style.leading + (style.between if place == 0 else 0))
            if top > _PAGE_BOTTOM:
                column, top = column + 1, _PAGE_TOP
            page = 1 + column // style.columns
            left = margins[page % 2] + column % style.columns * (style.width + 2) * size
            x0 = left + size * (style.later_indent if place else style.first_indent) + dice.gauss(0, blur)
            is_full = style.is_justified and place < len(lines) - 1
            x1 = left + size * style.width if is_full else x0 + size * _ems(line)
            y = top + dice.gauss(0, blur)
            made.lines.append(Line(line, page, x0, x1, y, y + size, size) if style.has_geometry else Line(line))
            made.starts.append(place == 0)
    return made
