"""Orders rows and sentences by how many results the embedded extractor expects in them, for their length."""

import re
from bisect import bisect_right
from collections import defaultdict

from sotakit.extractors.contexts.pieces import Outline, Piece
from sotakit.listing.mentions import offset_of
from sotakit.listing.stages import Ranking

_SCORE_LIKE = re.compile(r"\d(?:[.,]\d| ?%)")
_UNRANKED = 1e-4  # the worth of a number that the extractor did not consider
_OVERHEAD = 60  # characters: a piece's id, and its share of its table's head


def ranked(outline: Outline, ranking: Ranking) -> list[Piece]:
    pieces = [piece for piece in outline.sentences if _SCORE_LIKE.search(piece.text)]
    for table in outline.tables:
        pieces += [row for row in table.rows if row.kind == "row" and any(map(str.isdigit, row.text))]
        pieces += [piece for piece in table.head if piece.kind == "caption" or _SCORE_LIKE.search(piece.text)]
    pieces.sort(key=lambda piece: piece.start)
    starts = [piece.start for piece in pieces]
    worth: dict[Piece, float] = defaultdict(float)
    for mention, probability in ranking.probabilities().items():
        offset = offset_of(mention)
        place = bisect_right(starts, offset) - 1
        if place >= 0 and offset < pieces[place].end:
            worth[pieces[place]] += probability
    return sorted(pieces, key=lambda piece: -(worth[piece] + _UNRANKED) / (len(piece.text) + _OVERHEAD))
