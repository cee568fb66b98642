"""Known names and URLs in a text. They are a cue for the network, never an answer."""

import re
from collections.abc import Iterator

from sotakit.names.catalogue import Catalogue

KINDS = ("dataset", "task", "url")
_WORD = re.compile(r"[^\W_]+")
_URL = re.compile(r"(?:https?://|www\.|github\.com/)\S{0,300}[\w/]")
_MOST_WORDS = 6
_WIDEST_GAP = 2


def _key(name: str) -> str:
    return "".join(_WORD.findall(name)).lower()


def short_names(datasets: list[str]) -> list[str]:
    """Catalogue names carry splits and settings: `COCO test-dev` is written `COCO` in a sentence."""
    names = [re.split(r" ?[(\[,]| - ", name)[0] for name in datasets]
    first_words = [name.partition(" ")[0] for name in names]
    return sorted({*names, *(word for word in first_words if sum(map(str.isupper, word)) > 1)} - {""})


class Lexicon:
    def __init__(self, keys: dict[str, list[str]]) -> None:
        self.keys = keys
        self._kind_of = {key: KINDS.index(kind) for kind, listed in keys.items() for key in listed}
        self._prefixes = {key[:length] for key in self._kind_of for length in range(1, len(key) + 1)}

    @classmethod
    def of(cls, catalogue: Catalogue) -> "Lexicon":
        names = {"dataset": short_names(catalogue.names["dataset"].names), "task": catalogue.names["task"].names}
        keys = {kind: {_key(name) for name in listed} for kind, listed in names.items()}
        return cls({kind: sorted(k for k in found if len(k) > 2 and not k.isdigit()) for kind, found in keys.items()})

    def _longest(self, text: str, words: list[re.Match[str]]) -> tuple[int, int] | None:
        key, found = "", None
        for place, word in enumerate(words):
            key += word[0].lower()
            if key not in self._prefixes or (place and word.start() - words[place - 1].end() > _WIDEST_GAP):
                break
            kind = self._kind_of.get(key)
            # Many datasets are named with an ordinary word.
            if kind is not None and (KINDS[kind] == "task" or not text[words[0].start() : word.end()].islower()):
                found = kind, place
        return found

    def find(self, text: str) -> Iterator[tuple[int, int, int]]:
        """(index into KINDS, start, end) of each match."""
        words, at = list(_WORD.finditer(text)), 0
        while at < len(words):
            if found := self._longest(text, words[at : at + _MOST_WORDS]):
                yield found[0], words[at].start(), words[at + found[1]].end()
                at += found[1]
            at += 1
        for url in _URL.finditer(text):
            yield KINDS.index("url"), url.start(), url.end()
