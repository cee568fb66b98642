"""Finds the names in a table's labels that stand nowhere in the paper."""

import re
import unicodedata
from functools import cached_property

from sotakit.names import Benchmarks
from sotakit.names.identity import KEYS
from sotakit.paper import Paper, Table
from sotakit.paper.numbers import cell_values
from sotakit.paper.result_table import UNKNOWN, Meaning

# A task is the field's name for what a benchmark measures, which a paper need not give.
_KEYS = {facet: key for facet, key in KEYS.items() if facet != "task"}
_ABBREVIATED_IN_PROSE = ("split", "metric")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_JOINING = frozenset({"w", "o", "with", "without", "only", "and", "of", "on", "the", "no", "to", "x", "score", "rate"})
_SHORTEST_ABBREVIATION = 3  # letters


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


class Wording:
    """A paper's words, against which names are checked."""

    def __init__(self, paper: Paper, benchmarks: Benchmarks) -> None:
        self._paper, self._benchmarks = paper, benchmarks
        words = _words(paper.text)
        self._words, self._text = set(words), f" {' '.join(words)} "

    @cached_property
    def _mentioned(self) -> set[str]:
        return {benchmark.name for _, _, benchmark in self._benchmarks.mentions(self._paper.text)}

    def _has_phrase(self, name: str) -> bool:
        words = _words(name)
        return f" {' '.join(words)} " in self._text or "".join(words) in self._words

    def _has_dataset(self, name: str, in_table: set[str]) -> bool:
        """Words from all over a paper make up many a benchmark's name, so they count only from its table."""
        known = self._benchmarks.find(name)
        if known and (any(map(self._has_phrase, known.names)) or known.name in self._mentioned):
            return True
        return all(word in in_table for word in _words(name))

    def _has_words(self, name: str, in_table: set[str]) -> bool:
        """Each word stands in the paper, or the table abbreviates it: `Gauss.`, or `ECE` for three."""
        words = _words(name)
        initials = {"".join(word[0] for word in words if word not in left_out) for left_out in ((), _JOINING)}
        return any(len(short) > 1 and short in in_table for short in initials) or all(
            word in self._words
            or word in _JOINING
            or any(word[:length] in in_table for length in range(_SHORTEST_ABBREVIATION, len(word)))
            for word in words
        )

    def unstated(self, table: Table, meanings: list[Meaning]) -> list[str]:
        texts = {table.caption, *(cell.text for cell in table.cells)}
        in_table = {word for text in texts for word in _words(text)}
        found = []
        for facet, key in _KEYS.items():
            has_name = self._has_dataset if facet == "dataset" else self._has_words
            names = {getattr(meaning, facet) for meaning in meanings} - {None, UNKNOWN, "Average"}
            if absent := [name for name in names if not (self._has_phrase(name) or has_name(name, in_table))]:
                parts = {part for text in texts for part in (text, *text.split()) if not cell_values(part)}
                keys = set(map(key, parts | self._words if facet in _ABBREVIATED_IN_PROSE else parts))
                found += [name for name in absent if key(name) not in keys]
        return sorted(set(found))
