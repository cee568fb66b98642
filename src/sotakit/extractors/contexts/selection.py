"""Picks the pieces of a paper that a context's definition asks for, before any budget."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate

from sotakit.extractors.contexts.definition import ContextDefinition, Part
from sotakit.extractors.contexts.evidence import ranked
from sotakit.extractors.contexts.pieces import Outline, Piece, TablePieces
from sotakit.listing.stages import Ranking
from sotakit.paper import Paper

_OPENING = 1500  # characters that stand in for a missing abstract
_FRONT = ("title", "abstract")
_WHOLE_PAPER = (Part(take="title"), Part(take="sections"))


@dataclass(frozen=True, slots=True)
class Share:
    """One part's pieces, in the order in which they get tokens."""

    part: Part
    pieces: list[Piece]

    @property
    def is_front(self) -> bool:
        return self.part.take in _FRONT


@dataclass(frozen=True, slots=True)
class Selection:
    shares: list[Share]
    has_ids: bool
    warnings: list[str]


def _of_table(table: TablePieces, how: str) -> list[Piece]:
    return {"whole": table.head + table.rows, "headers": table.head, "none": []}[how]


def _under_headings(paper: Paper, headings: str | None) -> Callable[[int], bool]:
    if headings is None:
        return lambda _: True
    matching = [section for section in paper.sections if re.search(headings, section.title, re.IGNORECASE)]
    starts, reach = [section.start for section in matching], list(accumulate((s.end for s in matching), max))
    return lambda offset: (place := bisect_right(starts, offset)) > 0 and offset < reach[place - 1]


def _sections(outline: Outline, part: Part) -> list[Piece]:
    """A table belongs to a section that holds it or refers to it, since tables float."""
    inside = _under_headings(outline.paper, part.headings)
    pieces = [piece for piece in outline.sentences if inside(piece.start)]
    if part.sentences:
        pieces = [piece for piece in pieces if re.search(part.sentences, piece.text, re.IGNORECASE)]
    referred = {span.target for span in outline.paper.spans if span.label == "cross-reference" and inside(span.start)}
    for table in outline.tables:
        if inside(table.table.start) or not referred.isdisjoint(table.table.labels):
            pieces += _of_table(table, part.tables)
    return sorted(pieces, key=lambda piece: piece.start)


def _taken(outline: Outline, part: Part, ranking: Ranking | None) -> list[Piece]:
    paper = outline.paper
    if part.take == "title":
        return outline.title
    if part.take == "abstract":
        end = len(paper.title) + (len(paper.abstract) + 2 if paper.abstract else _OPENING)
        return [piece for piece in outline.sentences if piece.start < end]
    if part.take == "tables":
        return [piece for table in outline.tables for piece in _of_table(table, part.tables)]
    if part.take == "ranked":
        assert ranking is not None
        return ranked(outline, ranking)
    return _sections(outline, part)


def _capped(pieces: list[Piece], max_words: int | None) -> list[Piece]:
    if max_words is None:
        return pieces
    totals = accumulate(len(piece.text.replace("|", " ").split()) for piece in pieces)
    return [piece for piece, total in zip(pieces, totals, strict=True) if total <= max_words]


def _shares(outline: Outline, parts: Iterable[Part], ranking: Ranking | None) -> list[Share]:
    taken: dict[Part, list[Piece]] = {}
    shares = []
    for part in parts:
        source = part.model_copy(update={"share": 1, "max_words": None})
        if source not in taken:
            taken[source] = _taken(outline, part, ranking)
        shares.append(Share(part, _capped(taken[source], part.max_words)))
    return shares


def _lack(paper: Paper, shares: list[Share]) -> str | None:
    """Why the parts that make this context what it is found nothing."""
    if found := [share.pieces for share in shares if share.part.take == "ranked"]:
        return None if any(found) else "the paper has no table and no number like a score"
    wanted = [_under_headings(paper, share.part.headings) for share in shares if share.part.headings]
    if wanted and not any(inside(section.start) for inside in wanted for section in paper.sections):
        return "the paper has none of the context's headings"
    return None


def select(paper: Paper, definition: ContextDefinition, ranking: Ranking | None = None) -> Selection:
    outline = Outline(paper, compact=definition.compact)
    shares = _shares(outline, definition.part, ranking)
    warnings = []
    if lack := _lack(paper, shares):
        shares = _shares(outline, definition.fallback or _WHOLE_PAPER, ranking)
        warnings = [
            f"{lack}, so the fallback is {'its [[fallback]] parts' if definition.fallback else 'its whole text'}"
        ]
    if not any(share.pieces for share in shares):
        shares = _shares(outline, _WHOLE_PAPER, ranking)
        warnings = ["the context selects nothing in this paper, so the fallback is its whole text"]
    if not any(share.pieces for share in shares):
        shares = [Share(_WHOLE_PAPER[1], [Piece("heading", s.start, s.end, s.title) for s in paper.sections])]
    return Selection(shares, definition.ids, warnings)
