"""Fits a selection into a number of tokens, by dropping whole sentences and rows."""

import math
from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass

from sotakit.errors import PaperFailure
from sotakit.extractors.contexts.pieces import Piece
from sotakit.extractors.contexts.selection import Selection
from sotakit.llm.tokens import Count, estimate

_ID_TOKENS = 5
_FULL = 0.97
_REFINEMENTS = 3
_USUAL_RATIO = 1.15  # of the estimate to a real count


@dataclass(frozen=True, slots=True)
class Context:
    text: str
    tokens: int
    truncated: bool
    ids: dict[str, tuple[int, int]]  # what a reply may cite, and where that stands in the paper
    pieces: frozenset[Piece]


class NoRoom(PaperFailure):
    pass


def _layout(pieces: Iterable[Piece], has_ids: bool) -> tuple[str, dict[str, tuple[int, int]]]:
    lines: list[str] = []
    ids: dict[str, tuple[int, int]] = {}
    counts: Counter[str] = Counter()
    last: Piece | None = None
    for piece in sorted(pieces, key=lambda piece: piece.start):
        text = piece.text
        is_citable = has_ids and piece.kind in ("row", "sentence") and any(map(str.isdigit, text))
        if is_citable:
            counts[piece.kind] += 1
            name = f"{piece.kind[0]}{counts[piece.kind]}"
            ids[name], text = (piece.start, piece.end), f"[{name}] {text}"
        if last is None:
            gap = ""
        elif piece.kind == last.kind == "sentence":
            gap = " " if piece.start - last.end < 2 and not is_citable else "\n"
        else:
            gap = "\n" if piece.kind in ("header", "row") or last.kind == "heading" else "\n\n"
        lines += [gap, text]
        last = piece
    return "".join(lines), ids


class _Fitter:
    def __init__(self, selection: Selection, count: Count) -> None:
        self.selection, self.count = selection, count
        self._costs: dict[Piece, int] = {}

    def _cost(self, piece: Piece) -> int:
        if piece not in self._costs:
            self._costs[piece] = estimate(piece.text) + 1 + (_ID_TOKENS if self.selection.has_ids else 0)
        return self._costs[piece]

    def _choose(self, room: float, shown: Set[Piece]) -> tuple[set[Piece], float]:
        """The pieces that fit by the estimate, and their cost. Of what was `shown` before, only the front returns."""
        chosen: set[Piece] = set()
        spent = 0.0
        for share in self.selection.shares:
            # Later parts of a paper keep most of their room for what is new.
            limit = min(room, spent + room * min(share.part.share, 0.3 if shown and share.is_front else 1))
            for piece in share.pieces:
                if piece in chosen or (piece in shown and not share.is_front):
                    continue
                new = [needed for needed in (*piece.needs, piece) if needed not in chosen]
                cost = sum(map(self._cost, new))
                if spent + cost <= limit:
                    chosen.update(new)
                    spent += cost
                elif limit - spent < (room / 100 if share.part.take == "ranked" else room / 4):
                    break
        return chosen, spent

    def _context(self, chosen: set[Piece], shown: Set[Piece]) -> Context:
        text, ids = _layout(chosen, self.selection.has_ids)
        left_out = any(p not in chosen and p not in shown for share in self.selection.shares for p in share.pieces)
        return Context(text, self.count(text), left_out, ids, frozenset(chosen))

    def fit(self, budget: int | None, shown: Set[Piece]) -> Context | None:
        """The estimate chooses and the real tokenizer checks, since a server's costs a request each time."""
        if budget is None:
            return self._context(self._choose(math.inf, shown)[0], shown)
        best: Context | None = None
        room, tries = budget * _USUAL_RATIO, 0
        while room >= 1 and (best is None or tries < _REFINEMENTS):
            chosen, spent = self._choose(room, shown)
            if not chosen or (best and chosen == best.pieces):
                break
            context, tries = self._context(chosen, shown), tries + 1
            if context.tokens <= budget:
                best = context if best is None or context.tokens > best.tokens else best
                if not context.truncated or context.tokens >= _FULL * budget:
                    break
            room = spent * budget / max(context.tokens, 1) * (0.99 if tries < _REFINEMENTS else 0.9)
        return best


def fit(selection: Selection, budget: int | None, count: Count, parts: int = 1) -> list[Context]:
    """At most `parts` contexts of at most `budget` tokens each. The last says whether anything is left out."""
    fitter = _Fitter(selection, count)
    contexts: list[Context] = []
    shown: set[Piece] = set()
    while len(contexts) < parts and (not contexts or contexts[-1].truncated):
        context = fitter.fit(budget, shown)
        if context is None or context.pieces <= shown:
            break
        contexts.append(context)
        shown |= context.pieces
    if not contexts:
        raise NoRoom(f"none of its sentences or rows fits into {budget} tokens. Raise --context-tokens or --window")
    return contexts
