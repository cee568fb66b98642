"""The stretches of a text or a paper that are read one by one."""

import re
from collections.abc import Iterator

from sotakit.paper import Paper, Table

Region = tuple[int, int]

_PARAGRAPH = re.compile(r"\S(?>(?:[^\n]|\n(?![^\S\n]*\n))*)")
_SET_UP = re.compile(r"\b(?:data ?sets?|data|benchmarks?|corp(?:us|ora)|set-?up|settings?|experiments?)\b", re.I)
_SET_UP_CHARACTERS = 2_500
_MOST_TABLES = 30
_LONGEST_HEAD = 700


def paragraphs(text: str, start: int = 0, end: int | None = None) -> list[Region]:
    """A blank line ends a paragraph."""
    return [match.span() for match in _PARAGRAPH.finditer(text, start, len(text) if end is None else end)]


def _head(table: Table) -> Region:
    end = table.start + len(table.caption)
    for cell in table.cells:
        if not cell.header:
            break
        end = cell.end
    return table.start, end


def _prose(paper: Paper) -> Iterator[Region]:
    starts, ends = [0, *(t.end for t in paper.tables)], [*(t.start for t in paper.tables), len(paper.text)]
    for start, end in zip(starts, ends, strict=True):
        yield from paragraphs(paper.text, start, end)


def whole(paper: Paper) -> list[Region]:
    """All but the bodies of tables, which are no sentences."""
    return sorted([*_prose(paper), *map(_head, paper.tables)])


def naming(paper: Paper) -> list[Region]:
    """Where a paper names its task, datasets and model: the front, the heads of tables, and the set-up."""
    prose, front_end = list(_prose(paper)), len(paper.title) + len(paper.abstract) + 2
    front = [(start, min(end, start + _SET_UP_CHARACTERS)) for start, end in prose[:2] if start < front_end + 2]
    heads = [(start, min(end, start + _LONGEST_HEAD)) for start, end in map(_head, paper.tables[:_MOST_TABLES])]
    following = [*(section.start for section in paper.sections[1:]), len(paper.text)]
    titled = [(s, end) for s, end in zip(paper.sections, following, strict=False) if _SET_UP.search(s.title)]
    set_up, left = [], _SET_UP_CHARACTERS
    for section, stop in sorted(titled, key=lambda pair: "data" not in pair[0].title.lower()):
        for start, end in prose:
            if section.start < start < stop and left > 0:
                set_up.append((start, min(end, start + _SET_UP_CHARACTERS)))
                left -= end - start
    return sorted({*front, *heads, *set_up})
