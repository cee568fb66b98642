"""Orders rows and sentences by how many results the listing model expects in them, for their length."""

import re
from bisect import bisect_right
from collections import defaultdict

from sotakit.extractors.contexts.pieces import Outline, Piece
from sotakit.listing.mentions import offset_of
from sotakit.listing.stages import Ranking
from sotakit.names.catalogue.words import chunks, keys_in, words
from sotakit.paper import Paper

_SCORE_LIKE = re.compile(r"\d(?:[.,]\d| ?%)")
_PART = r"\(?[A-Z]?\d*(?:\.\d+)+\)?(?![\d%])"
_REFERENCE = re.compile(
    r"(?:§|\b(?i:(?:sub)?sec(?:t|tion)?|tab(?:le)?|fig(?:ure)?|eq(?:n|uation)?|app(?:endix)?|chapter|algorithm"
    rf"|theorem|lemma|proposition|corollary|definition)s?\.?) ?{_PART}(?:(?:,|,? and| to| ?[-–]) ?{_PART})*"
    r"|\[\d+(?:, ?\d+)+\]"
)
_UNRANKED = 1e-4  # the worth of a number that the listing model did not consider
_OVERHEAD = 60  # characters: a piece's id, and its share of its table's head
_LIKELY_RESULT = 0.03
_MOST_DATASETS = 3  # of one table


def _has_score(text: str) -> bool:
    """`Sec. 3.2` and the citation `[4,7]` only look like one."""
    return bool(_SCORE_LIKE.search(text) and _SCORE_LIKE.search(_REFERENCE.sub("", text)))


def _unnamed_datasets(paper: Paper, ranking: Ranking) -> dict[int, list[str]]:
    """For each table, the datasets of its likely results that neither its caption nor its cells name."""
    found: dict[int, dict[str, None]] = defaultdict(dict)
    for candidate in sorted(ranking.candidates, key=lambda each: -each.p_link * each.p_score):
        index, dataset = candidate.mention.context.table, candidate.triple[1]
        if index is not None and chunks(dataset) and candidate.p_link * candidate.p_score >= _LIKELY_RESULT:
            found[index][dataset] = None
    unnamed = {}
    for index, datasets in found.items():
        in_table = keys_in(paper.text[paper.tables[index].start : paper.tables[index].end], 3)
        unnamed[index] = [name for name in list(datasets)[:_MOST_DATASETS] if chunks(name)[0] not in in_table]
    return unnamed


def _naming_sentence(outline: Outline, index: int, dataset: str) -> Piece | None:
    """Of the sentences that name the dataset: one that refers to the table, or else the nearest to it."""
    table, lead = outline.paper.tables[index], chunks(dataset)[0]
    refers = re.compile(rf"\bTab(?:les?|s?\.) ?{re.escape(table.number or str(index + 1))}\b")
    opening = words(dataset)[0]  # a plain search for it spares most sentences the splitting into words
    naming = (piece for piece in outline.sentences if opening in piece.text.lower() and lead in keys_in(piece.text, 3))
    return min(naming, key=lambda piece: (not refers.search(piece.text), abs(piece.start - table.start)), default=None)


def ranked(outline: Outline, ranking: Ranking) -> list[Piece]:
    """A sentence that names a table's dataset follows the table's best row."""
    pieces = [piece for piece in outline.sentences if _has_score(piece.text)]
    for table in outline.tables:
        pieces += [row for row in table.rows if row.kind == "row" and any(map(str.isdigit, row.text))]
        pieces += [piece for piece in table.head if piece.kind == "caption" or _SCORE_LIKE.search(piece.text)]
    pieces.sort(key=lambda piece: piece.start)
    starts = [piece.start for piece in pieces]
    expected: dict[Piece, float] = defaultdict(float)
    for mention, probability in ranking.probabilities().items():
        offset = offset_of(mention)
        place = bisect_right(starts, offset) - 1
        if place >= 0 and offset < pieces[place].end:
            expected[pieces[place]] += probability
    worth = {piece: (expected[piece] + _UNRANKED) / (len(piece.text) + _OVERHEAD) for piece in pieces}
    for index, datasets in _unnamed_datasets(outline.paper, ranking).items():
        best_row = max((worth.get(row, 0) for row in outline.tables[index].rows), default=0)
        for sentence in filter(None, (_naming_sentence(outline, index, dataset) for dataset in datasets)):
            worth[sentence] = max(worth.pop(sentence, 0), best_row)
    return sorted(worth, key=worth.__getitem__, reverse=True)
