"""A paragraph as the network sees it: overlapping windows of tokens, each with the spans that it may label."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sotakit.files import clean
from sotakit.taggers.entities.lexicon import KINDS, Lexicon

Indexes = NDArray[np.int64]

INPUTS = ("tokens", "shapes", "marks", "first", "last")
SHAPES = 13
MARKS = 1 + 4 * len(KINDS)
LONGEST_SPAN = 40  # tokens
_MOST_WORDS = 12


@dataclass(frozen=True, slots=True)
class Window:
    tokens: Indexes
    shapes: Indexes  # letter case and spacing, which an uncased vocabulary loses
    marks: Indexes  # each token's place in a match of the lexicon
    first: Indexes  # for each candidate span, its first token
    last: Indexes
    offsets: Indexes  # for each token, its start and end in the paragraph

    @property
    def inputs(self) -> dict[str, Indexes]:
        return {name: getattr(self, name) for name in INPUTS}


def _letter_case(piece: str) -> int:
    if piece.islower():
        return 0
    if piece.isupper():
        return 1
    if piece.istitle():
        return 2
    return 3 if piece.isdigit() else 4 if piece.isalnum() else 5


def _is_inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()


class Windows:
    def __init__(self, tokenizer: Any, lexicon: Lexicon, size: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a paper that prints [SEP] means the five characters
        self.tokenizer, self.lexicon, self.size = tokenizer, lexicon, size
        framed = tokenizer.encode("a")
        own = [place for place, special in enumerate(framed.special_tokens_mask) if not special]
        self._opening, self._closing = framed.ids[: own[0]], framed.ids[own[-1] + 1 :]

    def _marks(self, text: str, offsets: Indexes) -> Indexes:
        marks = np.zeros(len(offsets), np.int64)
        starts, ends = np.ascontiguousarray(offsets.T)
        for kind, start, end in self.lexicon.find(text):
            first, last = int(ends.searchsorted(start, "right")), int(starts.searchsorted(end)) - 1
            if first <= last:
                marks[first : last + 1] = 1 + 4 * kind
                marks[first] += 1
                marks[last] += 2
        return marks

    def _cuts(self, count: int) -> list[tuple[int, int, int, int]]:
        """(start, end, from, to): a window labels the spans that begin in the part where it sees most around them."""
        room = self.size - len(self._opening) - len(self._closing)
        if count <= room:
            return [(0, count, 0, count)]
        overlap = 2 * LONGEST_SPAN
        number = -(-(count - overlap) // (room - overlap))
        seams = [overlap // 2 + (count - overlap) * place // number for place in range(number + 1)]
        owned = [0, *seams[1:-1], count]
        return [(seams[n] - overlap // 2, seams[n + 1] + overlap // 2, owned[n], owned[n + 1]) for n in range(number)]

    def _framed(self, values: Indexes) -> Indexes:
        framed = np.zeros((len(self._opening) + len(values) + len(self._closing), *values.shape[1:]), np.int64)
        framed[len(self._opening) : len(self._opening) + len(values)] = values
        return framed

    def __call__(self, paragraph: str) -> list[Window]:
        text = clean(paragraph)  # `tag_text` is given any string
        encoded = self.tokenizer.encode(text, add_special_tokens=False)
        if not encoded.ids:
            return []
        ids, rows = encoded.ids, []
        for start, end in encoded.offsets:
            piece = text[start:end].lstrip()  # some vocabularies count the space before a word as its own
            start = end - len(piece)
            spaced = start == 0 or text[start - 1].isspace()
            opens = bool(piece) and not _is_inside_word(text, start)
            closes = bool(piece) and not piece[-1].isspace() and not _is_inside_word(text, end)
            rows.append((start, end, 1 + 2 * _letter_case(piece) + spaced, spaced, opens, closes))
        table = np.array(rows, np.int64)
        offsets, shapes, words = table[:, :2], table[:, 2], table[:, 3].cumsum()
        marks, windows = self._marks(text, offsets), []
        for start, end, owned_from, owned_to in self._cuts(len(ids)):
            first = (owned_from + np.flatnonzero(table[owned_from:owned_to, 4])).repeat(LONGEST_SPAN)
            last = first + np.arange(len(first)) % LONGEST_SPAN
            first, last = first[last < end], last[last < end]
            kept = (table[last, 5] > 0) & (words[last] - words[first] < _MOST_WORDS)
            shift = len(self._opening) - start
            if kept.any():
                tokens = np.array(self._opening + ids[start:end] + self._closing, np.int64)
                cues = self._framed(shapes[start:end]), self._framed(marks[start:end])
                spans = first[kept] + shift, last[kept] + shift
                windows.append(Window(tokens, *cues, *spans, self._framed(offsets[start:end])))
        return windows
