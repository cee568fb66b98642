"""Text as the labeller's models see it, and the linear models that judge a text by its words alone."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, repeat
from sys import intern

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_NOT_IN_KEY = re.compile(r"[^\w+]|_")
_WORD = re.compile(r"[^\W\d_]+|\d+|[^\w\s]")
_SHAPES = ((re.compile(r"[A-Z]{2,}"), "AA"), (re.compile(r"[B-Z]"), "A"), (re.compile(r"[a-z]+"), "a"))
_DIGITS = re.compile(r"\d+")
_CAPITALISED = re.compile(r"[A-Z][a-z]{2,}|[A-Z]{2,}(?![a-z])")
_BRACKETS = re.compile(r"(.*?) ?[(\[]([^()\[\]]*)[)\]] ?(.*)")
_BREAK = re.compile(r"[\s_/,:;]+|(?<=[^\W\d_]{2})-(?=\w{2})")
_MOST_BREAKS = 6
_NO_STEMS = frozenset(("an", "and", "for", "from", "in", "of", "on", "the", "to", "via", "with"))


@lru_cache(maxsize=50_000)
def folded(text: str) -> str:
    """Letters, digits and `+` in lower case. Trained models depend on it, so it is not the identity of names."""
    return _NOT_IN_KEY.sub("", (text if text.isascii() else unicodedata.normalize("NFKC", text)).lower())


@lru_cache(maxsize=10_000)
def shape(text: str) -> str:
    for pattern, mark in _SHAPES:
        text = pattern.sub(mark, text)
    return _DIGITS.sub("0", text)[:12]


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@lru_cache(maxsize=2000)
def stems(text: str) -> frozenset[str]:
    return frozenset(word[:6].rstrip("s") for word in words_of(text) if len(word) > 1 and word not in _NO_STEMS)


@lru_cache(maxsize=5000)
def name_cues(name: str) -> tuple[str, ...]:
    """What a linear model is told about a name or a header."""
    words = ["0" if word.isdigit() and len(word) > 1 else word for word in words_of(name)[:12]]
    cues = ["bias", f"={folded(name)}", f"shape {shape(name)}", f"length {min(len(words), 7)}", *words]
    if words:
        cues += [f"first {words[0]}", f"last {words[-1]}"]
    for word in words:
        if len(word) > 3:
            cues += [f"{word[:3]}-", f"-{word[-3:]}", f"-{word[-2:]}"]
    return (*cues, *[f"part {part.lower()}" for part in _CAPITALISED.findall(name)[:6]])


def text_cues(text: str, prefix: str = "") -> list[str]:
    """What a linear model is told about a caption or an abstract."""
    words = [word[:6] for word in words_of(text)[:250] if word.isalpha()]
    cues = [*words, *map(" ".join, pairwise(words)), *(f"^{word}" for word in words[:3])]
    return ["bias", *(prefix + cue for cue in cues)]


@lru_cache(maxsize=20_000)
def pieces(name: str) -> tuple[tuple[str, str], ...]:
    """The names that a header may hold, each with the rest of the header: `MMLU (EM)` holds `MMLU` and `EM`."""
    found = {name: ""}
    stretches = [(name, "")]
    if match := _BRACKETS.fullmatch(name):
        outside, inside = f"{match[1]} {match[3]}".strip(), match[2].strip()
        stretches = [(outside, inside), (inside, outside)]
    for stretch, other in stretches:
        found.setdefault(stretch, other)
        breaks = list(_BREAK.finditer(stretch))
        for cut in breaks if len(breaks) <= _MOST_BREAKS else (*breaks[:2], *breaks[-2:]):
            left, right = stretch[: cut.start()], stretch[cut.end() :]
            found.setdefault(left, f"{right} {other}".strip())
            found.setdefault(right, f"{left} {other}".strip())
    whole = ((piece.strip(" -–"), rest) for piece, rest in found.items() if piece.count("(") == piece.count(")"))
    return tuple((piece, rest) for piece, rest in whole if piece == name != "" or any(map(str.isalpha, piece)))


@dataclass(frozen=True, slots=True)
class WordModel:
    """Logistic regressions over the same cues, one for each output."""

    outputs: tuple[str, ...]
    vocabulary: dict[str, int]
    weights: Floats  # a row for each cue

    def log_odds(self, texts: Sequence[Iterable[str]]) -> Floats:
        """A row for each text's cues. A long text's are scaled down, as in training."""
        found = np.zeros((len(texts), len(self.outputs)), np.float32)
        rows, columns, values = cue_entries(texts, self.vocabulary)
        if len(rows):
            with_cues, starts = np.unique(rows, return_index=True)
            found[with_cues] = np.add.reduceat(self.weights.take(columns, axis=0) * values[:, None], starts)
        return found

    def features(self, texts: Sequence[Iterable[str]], prefix: str) -> list[dict[str, float]]:
        if not texts:
            return []
        names = [intern(f"{prefix}_{output}") for output in self.outputs]
        probabilities = 1 / (1 + np.exp(-self.log_odds(texts)))
        return [dict(zip(names, row, strict=True)) for row in probabilities.tolist()]


def cue_entries(
    texts: Sequence[Iterable[str]], vocabulary: dict[str, int]
) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """The rows, columns and values of a sparse matrix of texts by cues."""
    found: list[int] = []
    counts = []
    for cues in texts:
        distinct = dict.fromkeys(cues)
        found += map(vocabulary.get, distinct, repeat(-1))
        counts.append(len(distinct))
    columns = np.fromiter(found, np.intp, len(found))
    is_known = columns >= 0
    rows, columns = np.repeat(np.arange(len(texts)), counts)[is_known], columns[is_known]
    values = np.sqrt(10 / np.maximum(counts, 10)).astype(np.float32)[rows]
    values[columns == vocabulary.get("bias", -1)] = 3  # so that the penalty on weights leaves it nearly free
    return rows, columns, values
