"""Finds the names of known benchmarks in a text, in time linear in its length."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from sotakit.names.benchmark import Benchmark
from sotakit.names.identity import dataset_key

_TOKEN = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+|[+∞&×→]")
_GAP = re.compile(r"\.|[*’']?[ \u00a0]?[-‐‑–_/(’':]?[ \u00a0]?")
# What follows makes it another benchmark (`MBPP+`, `MMLU-XL`), unless that is only a split or a setting.
_VARIANT = re.compile(r"\+(?!\w)|[-‐‑_](?!(?i:test|val|dev|train|cot|\d+.?shot))[A-Z\d]")
_LONGEST = 14  # tokens
_SHORT = 3  # letters; so short a name is an acronym for many things


@lru_cache(maxsize=50_000)
def _rough(token: str) -> str:
    """A token without all that `dataset_key` may leave out of it."""
    if token[0].isdecimal():
        return token.removesuffix(".0")[-2:]
    return unicodedata.normalize("NFKC", token).lower().replace("v", "").replace("plus", "+").replace("×", "x")


class MentionFinder:
    """Grows a span while it roughly starts a name, and leaves the decision to `dataset_key`."""

    def __init__(self, by_key: Mapping[str, Benchmark], words: frozenset[str]) -> None:
        self._by_key = by_key
        self._words = words
        entries = {id(entry): entry for entry in by_key.values()}.values()
        self._whole = {"".join(map(_rough, _TOKEN.findall(name))) for entry in entries for name in entry.names}
        self._starts = {name[:length] for name in self._whole for length in range(len(name) + 1)}

    def __call__(self, text: str) -> list[tuple[int, int, Benchmark]]:
        tokens = list(_TOKEN.finditer(text))
        found: list[tuple[int, int, Benchmark]] = []
        for at, token in enumerate(tokens):
            start = token.start()
            is_free = not (found and start < found[-1][1]) and not text[start - 1 : start].isalnum()
            if (
                is_free
                and _rough(token[0]) in self._starts
                and (mention := self._longest(text, tokens[at : at + _LONGEST]))
            ):
                found.append(mention)
        return found

    def _longest(self, text: str, tokens: list[re.Match[str]]) -> tuple[int, int, Benchmark] | None:
        start = end = tokens[0].start()
        rough, longest = "", None
        for token in tokens:
            rough += _rough(token[0])
            is_sum = token[0] == "+" and token.start() > end and not rough.endswith("++")  # `MBPP + GSM8K`
            if rough not in self._starts or is_sum or not _GAP.fullmatch(text, end, token.start()):
                break
            end = token.end()
            if rough in self._whole and not text[end : end + 1].isalnum():
                longest = self._mention(text, start, end) or longest
        return None if longest is None or _VARIANT.match(text, longest[1]) else longest

    def _mention(self, text: str, start: int, end: int) -> tuple[int, int, Benchmark] | None:
        if "(" in text[start:end]:
            if not text.startswith(")", end):
                return None
            end += 1
        written = text[start:end]
        key = dataset_key(written)
        entry = self._by_key.get(key)
        if entry is None:
            return None
        is_prose = written.islower() and " " in written and key.isalpha()
        needs_own_case = is_prose or key in self._words or len(key) <= _SHORT
        return None if needs_own_case and written not in entry.names else (start, end, entry)
