"""The names that a paper uses, and where it uses each."""

import re
from bisect import bisect_left
from collections.abc import Set
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress, count
from operator import add

from sotakit.paper import Paper
from sotakit.paper.grid import CITATION
from sotakit.tables.words import folded

TOKEN = re.compile(r"[^\W_]+(?:(?:[-–_@]|(?<=\d)\.(?=\d)|(?<=\w)\+(?=\w))[^\W_]+)*\+{0,2}(?!\w)|[^\s]|\n")
_DEFINITION = re.compile(r"\(([A-Za-z][\w@+-]{1,14}?)s?[),;]")
_MEASURES = (
    "accuracy rate error score reward return distance correlation ratio loss perplexity precision recall coefficient "
    "similarity preference"
)
_SINGULAR = {
    word[:-1] + "ies" if word[-1] == "y" else word + ("es" if word[-1] == "s" else "s"): word
    for word in _MEASURES.split()
}
_HEADS = frozenset(_SINGULAR.values()) | {"dataset", "benchmark", "tasks", "task", "corpus", "environment", "study"}
_FUNCTION_WORDS = (
    "a an the of on in for and or with to by our we is are as its their this that these each all both report "
    "from at same different two three four five show shows higher lower best"
)
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_BREAK = "|"
_LONGEST = 5  # tokens
_WIDE_CONTEXTS, _ALL_CONTEXTS, _SOME_CONTEXTS = 3, 12, 60  # mentions of a term
_MOST_CHARACTERS = 1_500_000


@dataclass(slots=True, eq=False)
class Term:
    key: str
    text: str
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    surroundings: list[tuple[list[str], list[str]]] = field(default_factory=list)  # the words before and after it
    whole: int = 0  # how often it is no part of a longer run of names
    capitalised: int = 0
    cited: int = 0
    other_form: str = ""  # an acronym's long form, or the other way round
    features: dict[str, float] = field(default_factory=dict)
    roles: dict[str, float] = field(default_factory=dict)  # the probability that it is a dataset, a metric or `own`

    def count_in(self, start: int, end: int) -> int:
        return bisect_left(self.starts, end) - bisect_left(self.starts, start)

    @property
    def cues(self) -> list[str]:
        """The words next to its mentions, and the wider surroundings of the first few, where it is introduced."""
        cues = ["bias"]
        for at, (before, after) in enumerate(self.surroundings):
            after = [word for word in after if word]
            (far, near), (next_, later) = ["", "", *before][-2:], [*after, "", ""][:2]
            cues += (f"<{near}", f"<<{far}", f"<{far} {near}", f">{next_}", f">>{later}", f">{next_} {later}")
            if at < _WIDE_CONTEXTS:
                cues += [f"<~{word}" for word in before[:-2] if len(word) > 3]
                cues += [f">~{word}" for word in after[2:] if len(word) > 3]
        return cues


@lru_cache(maxsize=100_000)
def _token_key(word: str) -> str:
    key = folded(word)
    return _SINGULAR.get(key, key) or _BREAK


@lru_cache(maxsize=100_000)
def _token_cue(word: str) -> str:
    return word.lower()[:8] if word.isalpha() else word[:1].strip("§")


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
        matches = list(TOKEN.finditer(self.text))
        self.words = [match[0] for match in matches]
        self.starts = [match.start() for match in matches]
        self.keys = list(map(_token_key, self.words))
        self.is_name = [
            word[0].isalnum()
            and (word[-1].isdigit() or (not word.islower() and (before not in ".\n:•" or not word[1:].islower())))
            for before, word in zip([".", *self.words], self.words, strict=False)
        ]
        self.cues = list(map(_token_cue, self.words))


def _spans(tokens: _Tokens, sought: Set[str]) -> set[tuple[int, int]]:
    """Runs of capitalised words and their parts, phrases such as `tracking error`, and whatever else is sought."""
    found = set()
    for first in (at for at in compress(count(), tokens.is_name) if not tokens.keys[at].isdigit()):
        stop = first
        while stop < min(first + _LONGEST - 1, len(tokens.words)) and tokens.is_name[stop]:
            found.add((first, stop := stop + 1))
    for head in compress(count(), map(_HEADS.__contains__, tokens.keys)):
        first = head
        while (
            first > max(head - 3, 0)
            and tokens.keys[first - 1] not in FUNCTION_WORDS
            and tokens.words[first - 1][0].isalnum()
        ):
            found.add((first := first - 1, head + 1))
            if tokens.keys[head] not in _SINGULAR.values():
                found.add((first, head))
    runs = tokens.keys
    for length in range(1, _LONGEST + 1):
        found.update((first, first + length) for first in compress(count(), map(sought.__contains__, runs)))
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


def terms_of(paper: Paper, sought: Set[str]) -> dict[str, Term]:
    """By their folded form. A name in lower case is found only if it is `sought`, or has an acronym."""
    tokens = _Tokens(paper)
    definitions = _definitions(tokens.text)
    terms: dict[str, Term] = {}
    for first, stop in sorted(_spans(tokens, sought | set(map(folded, definitions.values())))):
        key = "".join(tokens.keys[first:stop])
        start, end = tokens.starts[first], tokens.starts[stop - 1] + len(tokens.words[stop - 1])
        term = terms.get(key) or terms.setdefault(key, Term(key, ""))
        if not term.text or (tokens.is_name[first] and (not term.capitalised or term.text.isupper())):
            last = tokens.words[stop - 1]
            singular = last[0] + _SINGULAR[last.lower()][1:] if last.lower() in _SINGULAR else last
            term.text = tokens.text[start : end - len(last)] + singular
        term.starts.append(start)
        term.ends.append(end)
        term.capitalised += tokens.is_name[first]
        term.whole += not any(tokens.is_name[max(first - 1, 0) : first] + tokens.is_name[stop : stop + 1])
        term.cited += "§" in tokens.words[stop : stop + 2]
        if len(term.starts) <= _ALL_CONTEXTS or (len(term.starts) % 4 == 0 and len(term.starts) < _SOME_CONTEXTS):
            term.surroundings.append((tokens.cues[max(first - 6, 0) : first], tokens.cues[stop : stop + 9]))
    for short, long in definitions.items():
        for one, other in ((short, long), (long, short)):
            if folded(one) in terms:
                terms[folded(one)].other_form = other
    return terms
