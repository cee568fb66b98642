"""The words of names, for the table model's features. Bundles store hashes of `key`, so it must not change.

It drops signs such as `+`. To tell whether two names are the same, use `sotakit.names`.
"""

import itertools
import re
from functools import lru_cache
from operator import add

_WORD = re.compile(r"[^\W\d_]+|\d+")
_SPELLED = {"×": " x ", "→": " to ", "δ": " delta ", "ρ": " rho "}
_CHUNK_BREAK = re.compile(r"[\s()/,:\[\]]+|(?<=[a-z]{3})[-_](?=[A-Za-z]{2})|(?<=[A-Z]{3})[-_](?=[A-Za-z]{3})")
_CITATION = re.compile(r"\s?(?:\[[\d,;\s–-]{0,40}(?:\]|$)|\((?:[^()]{0,60}\D)?(?:19|20)\d\d[a-z]?\))")
_DECORATION = re.compile(r"[↑↓⇑⇓†‡*∗⋆§¶?#]|\^\w{1,2}\b|\(\s*[%↑↓,\s]*\)|\[%\]")
LONGEST_KEY = 5  # words


def words(text: str) -> list[str]:
    if not text.isascii():
        for symbol, spelled in _SPELLED.items():
            text = text.replace(symbol, spelled)
    found = []
    for token in text.lower().split():
        if token.isalpha():  # as most are, and this takes half the time of matching them
            found.append(token)
        else:
            found += _WORD.findall(token)
    return found


@lru_cache(maxsize=50_000)
def key(name: str) -> str:
    return "".join(words(name))


@lru_cache(maxsize=50_000)
def chunks(name: str) -> tuple[str, ...]:
    """The keys of a name's parts: `cityscapes` and `val`; `cifar10` stays one part."""
    return tuple(dict.fromkeys(filter(None, map(key, _CHUNK_BREAK.split(name)))))


def runs_of(single: list[str], longest: int = LONGEST_KEY) -> list[str]:
    """The key of each run of up to `longest` words, shortest first."""
    runs, found = single, single.copy()
    for length in range(1, min(longest, len(single))):
        runs = list(map(add, runs, single[length:]))
        found += runs
    return found


@lru_cache(maxsize=2_000)
def keys_in(text: str, longest: int = LONGEST_KEY) -> frozenset[str]:
    """For a header, label or caption, which every stage asks about."""
    return frozenset(runs_of(words(text), longest))


def abbreviates(short: str, name: str) -> bool:
    """Of keys: `TQA` and `B-4` stand for TriviaQA and BLEU-4, but `CIFAR-10` not for CIFAR-100."""
    letters = iter(name)
    return (
        1 < len(short) < len(name)
        and short[0] == name[0]
        and all(letter in letters for letter in short)
        and re.findall(r"\d+", short) in ([], re.findall(r"\d+", name))
    )


@lru_cache(maxsize=20_000)
def tidy(text: str) -> str:
    """A header or label as a name: without citations, arrows and footnote marks."""
    text = _DECORATION.sub("", _CITATION.sub("", text))
    return " ".join(re.sub(r"\(\s*\)", "", text).split()).strip(" ,;:-–/")


@lru_cache(maxsize=5_000)
def pattern(name: str) -> re.Pattern[str] | None:
    """Matches `name` as whole words in any case and punctuation; `CIFAR-10` does not match `CIFAR-100`."""
    parts = words(name)[:30]
    if not parts:
        return None
    body = re.escape(parts[0])
    for earlier, part in itertools.pairwise(parts):
        body += (r"[\W_]{1,3}" if earlier.isdigit() and part.isdigit() else r"[\W_]{0,3}") + re.escape(part)
    return re.compile(rf"(?<![^\W_]){body}(?![^\W_])", re.IGNORECASE)
