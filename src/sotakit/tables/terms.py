"""The names that a paper uses, and where it uses each."""

import re
from bisect import bisect_left
from collections.abc import Container
from dataclasses import dataclass, field
from operator import add

from sotakit.paper import Paper
from sotakit.paper.grid import CITATION
from sotakit.tables.words import folded

_TOKEN = re.compile(r"[^\W_]+(?:(?:[-–_@]|(?<=\d)\.(?=\d)|(?<=\w)\+(?=\w))[^\W_]+)*\+{0,2}(?!\w)|[^\s]|\n")
_DEFINITION = re.compile(r"\(([A-Za-z][\w@+-]{1,14}?)s?[),;]")
_BREAK = "|"
_LONGEST = 5  # tokens
_MOST_CONTEXTS = 16
_MOST_CHARACTERS = 1_500_000


@dataclass(slots=True, eq=False)
class Term:
    key: str
    text: str
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    context: list[str] = field(default_factory=list)  # the words around it, as cues
    whole: int = 0  # how often it is no part of a longer run of names
    capitalised: int = 0
    cited: int = 0
    other_form: str = ""  # an acronym's long form, or the other way round
    features: dict[str, float] = field(default_factory=dict)
    roles: dict[str, float] = field(default_factory=dict)  # the probability that it is a dataset, a metric or `own`

    def count_in(self, start: int, end: int) -> int:
        return bisect_left(self.starts, end) - bisect_left(self.starts, start)


class _Tokens:
    """Of a paper's prose and captions, without citations, whose authors would be taken for names."""

    def __init__(self, paper: Paper) -> None:
        text = paper.text[:_MOST_CHARACTERS]
        hidden = [(table.start + len(table.caption), table.end, "\n") for table in paper.tables]
        hidden += [(span.start, span.end, "§") for span in paper.spans if span.label == "citation"]
        if not paper.references:
            hidden += [(*match.span(), "§") for match in CITATION.finditer(text)]
        parts, at = [], 0
        for start, end, mark in sorted(hidden):
            if at <= start < min(end, len(text)):
                parts += [text[at:start], mark.ljust(end - start)]
                at = end
        self.text = "".join(parts) + text[at:]
        matches = list(_TOKEN.finditer(self.text))
        self.words = [match[0] for match in matches]
        self.starts = [match.start() for match in matches]
        self.keys = [folded(word) or _BREAK for word in self.words]
        self.is_name = [
            not word.islower() and word[0].isalnum() and (before not in ".\n:•" or not word[1:].islower())
            for before, word in zip([".", *self.words], self.words, strict=False)
        ]

    def cues(self, first: int, stop: int) -> list[str]:
        before = ["", "", *self.words[max(first - 2, 0) : first]][-2:]
        after = [word for word in self.words[stop : stop + 6] if word != "§"][:2] + ["", ""]
        far, near, next_, later = (word.lower() if word.isalpha() else word[:1] for word in (*before, *after[:2]))
        return [f"<{near}", f"<<{far}", f"<{far} {near}", f">{next_}", f">>{later}", f">{next_} {later}"]


def _spans(tokens: _Tokens, sought: tuple[Container[str], ...]) -> set[tuple[int, int]]:
    """Runs of capitalised words and their parts, and whatever else is sought."""
    found = set()
    count = len(tokens.words)
    for first in (at for at in range(count) if tokens.is_name[at] and not tokens.keys[at].isdigit()):
        stop = first
        while stop < min(first + _LONGEST - 1, count) and tokens.is_name[stop]:
            found.add((first, stop := stop + 1))
    runs = tokens.keys
    for length in range(1, _LONGEST + 1):
        for keys in sought:
            found.update((first, first + length) for first, key in enumerate(runs) if key in keys)
        runs = list(map(add, runs, tokens.keys[length:]))
    return found


def _long_form(words: list[str], short: str) -> str:
    """The fewest of the words before a bracket that hold the acronym's letters in order, from an initial."""
    letters = [letter for letter in short.lower() if letter.isalpha()]
    for length in range(2, min(len(words), len(letters) + 2) + 1):
        phrase = " ".join(words[-length:])
        rest = iter(phrase.lower())
        if phrase[0].lower() == letters[0] and all(letter in rest for letter in letters):
            return phrase
    return ""


def _definitions(text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for match in _DEFINITION.finditer(text):
        if sum(map(str.isupper, match[1])) > 1:
            words = re.split(r"[.,;:()\n]", text[max(0, match.start() - 90) : match.start()])[-1].replace("§", "")
            if long := _long_form(words.split(), match[1]):
                found.setdefault(match[1], long)
    return found


def terms_of(paper: Paper, sought: tuple[Container[str], ...]) -> dict[str, Term]:
    """By their folded form. A name in lower case is found only if it is `sought`, or has an acronym."""
    tokens = _Tokens(paper)
    definitions = _definitions(tokens.text)
    terms: dict[str, Term] = {}
    for first, stop in sorted(_spans(tokens, (*sought, set(map(folded, definitions.values()))))):
        key = "".join(tokens.keys[first:stop])
        start, end = tokens.starts[first], tokens.starts[stop - 1] + len(tokens.words[stop - 1])
        term = terms.get(key) or terms.setdefault(key, Term(key, tokens.text[start:end]))
        if tokens.is_name[first] and (not term.capitalised or term.text.isupper()):
            term.text = tokens.text[start:end]
        term.starts.append(start)
        term.ends.append(end)
        term.capitalised += tokens.is_name[first]
        term.whole += not any(tokens.is_name[max(first - 1, 0) : first] + tokens.is_name[stop : stop + 1])
        term.cited += "§" in tokens.words[stop : stop + 2]
        if len(term.starts) <= _MOST_CONTEXTS or len(term.starts) % 4 == 0 < 64 - len(term.starts):
            term.context += tokens.cues(first, stop)
    for short, long in definitions.items():
        for one, other in ((short, long), (long, short)):
            if folded(one) in terms:
                terms[folded(one)].other_form = other
    return terms
