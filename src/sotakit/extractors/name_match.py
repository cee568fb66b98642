"""How much of a claimed dataset or metric stands in a header, a label or a caption."""

import re
from functools import lru_cache
from string import ascii_lowercase

from sotakit.listing.mentions import ScoreColumn
from sotakit.names import Benchmarks, metric_key
from sotakit.names.catalogue import Catalogue, Field
from sotakit.names.catalogue.metrics import families_of
from sotakit.names.catalogue.words import abbreviates, chunks, key, keys_in, tidy, words
from sotakit.names.identity import forms as both_forms

_VAGUE = frozenset({"the", "of", "and", "on", "to", "with", "score", "rate", "dataset", "set"})
_WEAK = frozenset({"mean", "average", "avg", "overall", "test", "val", "dev"})
_PLUS = re.compile(r"(?<=\w)\+(?!\w)")
_ABBREVIATED, _AKIN = 0.6, 0.4
_SHORTEST_CUT = 6  # letters; a shorter name is too often the start of another


def _with_plus(text: str) -> str:
    """Words leave signs out, but `HumanEval` does not stand in `HumanEval+`."""
    return _PLUS.sub("plus", text)


def _usual(word: str) -> str:
    """`acc` as `accuracy`, and `validation` as `val`."""
    return metric_key(word) if word.isalpha() else word


@lru_cache(maxsize=1_000)
def _keys_in(text: str) -> frozenset[str]:
    """Of its runs of words, of each word's usual form, and of the known benchmarks that it mentions."""
    known, spelled = Benchmarks.load(), _with_plus(text)
    mentioned = (known.key(entry.name) for _, _, entry in known.mentions(text))
    return keys_in(spelled).union(map(_usual, set(words(spelled))), mentioned)


@lru_cache(maxsize=5_000)
def _header_facts(headers: tuple[str, ...]) -> tuple[set[str], frozenset[str]]:
    """What in the headers could be an abbreviation, and the kinds of metric that they name."""
    spelled = list(map(_with_plus, headers))
    shorts = {key(tidy(header)) for header in spelled}.union(*map(chunks, spelled))
    return shorts - _VAGUE - _WEAK, families_of(" ".join(headers))


def _abbreviates(short: str, name: str) -> bool:
    return abbreviates(short, name) and short.endswith("plus") == name.endswith(("plus", "+"))


class Name:
    """A dataset or metric as the claim and the catalogue write it."""

    def __init__(self, field: Field, forms: list[str], catalogue: Catalogue) -> None:
        spellings = forms + catalogue.other_spellings(field, forms[-1])
        self._identity = Benchmarks.load().key_of(field)
        written = [form for spelling in spellings for form in both_forms(spelling)]
        self.whole = ({key(_with_plus(form)) for form in written} | set(map(self._identity, written))) - {""}
        self.parts = []
        for form in dict.fromkeys(forms):
            parts = [part for part in chunks(_with_plus(form)) if part not in _VAGUE]
            lead = 3 if field == "dataset" else 1  # `Cityscapes` says more than `val`
            weights = [0.5 if _usual(part) in _WEAK else 1 if at else lead for at, part in enumerate(parts)]
            self.parts.append([(part, weight / sum(weights)) for part, weight in zip(parts, weights, strict=True)])
        # Small models drop a name's last letter. A name that the catalogue has is meant as it stands.
        may_be_cut = len(key(forms[-1])) >= _SHORTEST_CUT and not catalogue.names[field].spellings(forms[-1])
        self._completed = {key(forms[-1]) + letter for letter in ascii_lowercase if may_be_cut}
        self.families = families_of(" . ".join(spellings)) if field == "metric" else frozenset()
        self._matches: dict[str, float] = {}
        self._by_column: dict[ScoreColumn, float] = {}

    def match(self, text: str) -> float:
        """From 0 to 1: how much of the name stands in `text`."""
        if text not in self._matches:
            keys = _keys_in(text)
            shares = (sum(w for part, w in parts if part in keys or _usual(part) in keys) for parts in self.parts)
            as_cut = 0 if self._completed.isdisjoint(keys) else _ABBREVIATED
            self._matches[text] = max(*shares, as_cut) if self.whole.isdisjoint(keys) else 1
        return self._matches[text]

    def match_header(self, column: ScoreColumn) -> float:
        if column not in self._by_column:
            self._by_column[column] = self._match_header(column)
        return self._by_column[column]

    def _match_header(self, column: ScoreColumn) -> float:
        if any(self._identity(header) in self.whole for header in column.headers):
            return 1
        if (found := self.match(column.header)) >= _ABBREVIATED:
            return found
        shorts, families = _header_facts(tuple(column.headers))
        if any(_abbreviates(short, name) for short in shorts for name in self.whole):
            return _ABBREVIATED
        return max(found, _AKIN) if self.families & families else found
