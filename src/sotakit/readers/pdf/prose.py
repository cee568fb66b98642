"""From lines in reading order to an abstract, headings and paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from sotakit.readers.builder import Heading
from sotakit.readers.pdf.headings import heading_of
from sotakit.readers.pdf.page import Run

ABSTRACT = re.compile(r"(?:A ?bstract|A ?BSTRACT|Zusammenfassung|Résumé|Resumen)(?: ?[.:–—-]+ ?| (?=[A-Z])|$)")
_AFTER_ABSTRACT = re.compile(r"(?i)key ?words|index terms|ccs concepts")
_ENDS_SENTENCE = re.compile(r"[.!?:][”\")\]]?(?:\^\d+)?$")
_SHORTEST_ABSTRACT = 250


@dataclass(slots=True, eq=False)
class Block:
    lines: list[Run]
    heading: Heading | None = None

    @property
    def size(self) -> float:
        return self.lines[-1].size


def body_size(lines: list[Run]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10)


def is_like(size: float, other: float) -> bool:
    return abs(size - other) < 0.06 * other


def _paragraphs(column: list[Run], leading: float) -> Iterator[list[Run]]:
    start, right = 0, sorted(line.x1 for line in column)[len(column) * 3 // 4]
    for place, (earlier, line) in enumerate(pairwise(column), 1):
        is_spaced = line.baseline - earlier.baseline > 1.25 * leading * max(line.size, earlier.size)
        is_short, is_indented = earlier.x1 < right - 3 * line.size, line.x0 > earlier.x0 + 0.7 * line.size
        has_ended = (
            (is_short or is_indented) and _ENDS_SENTENCE.search(earlier.text[-8:]) and not line.text[0].islower()
        )
        is_after_title = earlier.is_bold != line.is_bold and is_short
        if is_spaced or has_ended or is_after_title or not is_like(line.size, earlier.size):
            yield column[start:place]
            start = place
    yield column[start:]


def blocks_of(columns: list[list[Run]]) -> list[Block]:
    """A paragraph that a new column, a float or a footnote interrupts is joined again."""
    size = body_size([line for column in columns for line in column])
    steps = Counter(round((b.baseline - a.baseline) / size, 1) for c in columns for a, b in pairwise(c) if b.is_prose)
    leading = max(max(steps, key=steps.__getitem__, default=1.2), 1.1)
    blocks: list[Block] = []
    unfinished, has_roman = None, False
    for lines in (lines for column in columns for lines in _paragraphs(column, leading)):
        is_one_style = len(lines) == 1 or (len(lines) < 4 and (lines[-1].is_bold or lines[-1].size > 1.1 * size))
        if heading := heading_of(lines[0], size, has_roman) if is_one_style or lines[-1].text.isupper() else None:
            heading.title = " ".join([heading.title, *(line.text for line in lines[1:])])
            has_roman |= bool(re.match(r"I{1,2}\. ", lines[0].text))
            blocks.append(Block(lines, heading))
            unfinished = None
        elif not (is_like(lines[0].size, size) and (len(lines) > 1 or lines[0].is_prose or lines[0].text[-1] == ".")):
            blocks.append(Block(lines))
        else:
            if unfinished and (unfinished.lines[-1].is_prose or lines[0].text[0].islower()):
                unfinished.lines += lines
            else:
                blocks.append(unfinished := Block(lines))
            unfinished = None if _ENDS_SENTENCE.search(lines[-1].text[-8:]) else unfinished
    return blocks


def take_abstract(blocks: list[Block]) -> tuple[list[Run], int]:
    """Its lines, and the length of the label that they open with. The authors before it are dropped."""
    front = [block for block in blocks if block.lines[0].page <= blocks[0].lines[0].page + 1]
    for place, block in enumerate(front):
        at = next((n for n, line in enumerate(block.lines[:12]) if ABSTRACT.match(line.text)), None)
        if at is None or not (label := ABSTRACT.match(block.lines[at].text)):
            continue
        is_bare, end = label.end() == len(label.string), place + 1
        lines = block.lines[at + is_bare :]
        for later in front[end:]:
            is_other = lines and (not is_like(later.size, lines[-1].size) or later.lines[0].top < lines[-1].top)
            if (later.heading and lines) or is_other or _AFTER_ABSTRACT.match(later.lines[0].text):
                break
            lines, end = lines + later.lines, end + 1
        blocks[:end] = [earlier for earlier in blocks[:place] if sum(line.is_prose for line in earlier.lines) > 2]
        return lines, 0 if is_bare else label.end()
    for place, block in enumerate(front):
        if block.heading and re.match("(?i)introduction", block.heading.title):
            break
        if sum(len(line.text) for line in block.lines if line.is_prose) > _SHORTEST_ABSTRACT:
            if not any(later.heading for later in front[place:]):
                break
            del blocks[: place + 1]
            return block.lines, 0
    return [], 0
