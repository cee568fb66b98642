"""The names that a paper uses, and where it uses each."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, compress, count
from typing import NamedTuple

from sotakit.paper import Paper
from sotakit.paper.grid import CITATION
from sotakit.tables.words import folded

TOKEN = re.compile(r"[^\W_]+(?:(?:[-–_@]|(?<=\d)\.(?=\d)|(?<=\w)\+(?=\w))[^\W_]+)*\+{0,2}(?!\w)|[^\s]|\n")
_AROUND_TOKENS = re.compile(f"({TOKEN.pattern})")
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
    starts: list[int]
    ends: list[int]
    spans: list[tuple[int, int]]  # its mentions, counted in tokens
    token_cues: Sequence[str]  # of the whole paper
    whole: int  # how often it is no part of a longer run of names
    capitalised: int
    cited: int
    other_form: str = ""  # an acronym's long form, or the other way round
    features: dict[str, float] = field(default_factory=dict)
    roles: dict[str, float] = field(default_factory=dict)  # the probability that it is a dataset, a metric or `own`

    def count_in(self, start: int, end: int) -> int:
        return bisect_left(self.starts, end) - bisect_left(self.starts, start)

    @property
    def cues(self) -> list[str]:
        """The words next to its mentions, and the wider surroundings of the first few, where it is introduced."""
        cues = ["bias"]
        spans = self.spans[:_ALL_CONTEXTS] + self.spans[_ALL_CONTEXTS + 3 : _SOME_CONTEXTS - 1 : 4]
        for at, (first, stop) in enumerate(spans):
            before = self.token_cues[max(first - 6, 0) : first]
            after = list(filter(None, self.token_cues[stop : stop + 9]))
            (far, near), (next_, later) = ["", "", *before][-2:], [*after, "", ""][:2]
            cues += (f"<{near}", f"<<{far}", f"<{far} {near}", f">{next_}", f">>{later}", f">{next_} {later}")
            if at < _WIDE_CONTEXTS:
                cues += [f"<~{word}" for word in before[:-2] if len(word) > 3]
                cues += [f">~{word}" for word in after[2:] if len(word) > 3]
        return cues


class _Word(NamedTuple):
    key: str
    cue: str
    is_name: bool  # wherever it stands
    is_capitalised: bool  # which makes it a name unless it starts a sentence


@lru_cache(maxsize=50_000)
def _word(text: str) -> _Word:
    key = folded(text)
    is_capitalised = text[0].isalnum() and not text.islower()
    return _Word(
        _SINGULAR.get(key, key) or _BREAK,
        text.lower()[:8] if text.isalpha() else text[:1].strip("§"),
        (text[0].isalnum() and text[-1].isdigit()) or (is_capitalised and not text[1:].islower()),
        is_capitalised,
    )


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
        gaps_and_words = _AROUND_TOKENS.split(self.text)
        offsets = list(accumulate(map(len, gaps_and_words)))
        self.words, self.starts, self.ends = gaps_and_words[1::2], offsets[:-1:2], offsets[1::2]
        words = list(map(_word, self.words))
        self.keys, self.cues = [word.key for word in words], [word.cue for word in words]
        self.is_name = [
            word.is_name or (word.is_capitalised and before not in ".\n:•")
            for before, word in zip([".", *self.words], words, strict=False)
        ]


def _beginnings(keys: Iterable[str]) -> set[str]:
    return {key[:length] for key in keys for length in range(1, len(key) + 1)}


_known_beginnings = lru_cache(maxsize=8)(_beginnings)


def _sought_spans(keys: list[str], known: frozenset[str], others: Set[str]) -> Iterator[tuple[int, int]]:
    """A run of tokens grows only while it begins a name that is sought."""
    begins_known, begins_other = _known_beginnings(known), _beginnings(others)
    for first, run in enumerate(keys):
        stop = first + 1
        while run in begins_known or run in begins_other:
            if run in known or run in others:
                yield first, stop
            if stop == len(keys) or stop - first == _LONGEST:
                break
            run, stop = run + keys[stop], stop + 1


def _name_spans(tokens: _Tokens) -> set[tuple[int, int]]:
    """Runs of capitalised words and their parts, and phrases such as `tracking error`."""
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


def _term(key: str, spans: list[tuple[int, int]], tokens: _Tokens) -> Term:
    """It is spelled as its first capitalised mention is, unless that is all in capitals."""
    text, capitalised, whole, cited, is_name = "", 0, 0, 0, tokens.is_name
    for first, stop in spans:
        if not text or (is_name[first] and (not capitalised or text.isupper())):
            last = tokens.words[stop - 1]
            singular = last[0] + _SINGULAR[last.lower()][1:] if last.lower() in _SINGULAR else last
            text = tokens.text[tokens.starts[first] : tokens.starts[stop - 1]] + singular
        capitalised += is_name[first]
        whole += not ((first > 0 and is_name[first - 1]) or (stop < len(is_name) and is_name[stop]))
        cited += "§" in tokens.words[stop : stop + 2]
    starts, ends = [tokens.starts[first] for first, _ in spans], [tokens.ends[stop - 1] for _, stop in spans]
    return Term(key, text, starts, ends, spans, tokens.cues, whole, capitalised, cited)


def terms_of(paper: Paper, known: frozenset[str], in_headers: Set[str]) -> dict[str, Term]:
    """By their folded form. A name in lower case is found only if it is `known` or in a header, or has an acronym."""
    tokens = _Tokens(paper)
    definitions = _definitions(tokens.text)
    sought = _sought_spans(tokens.keys, known, {*in_headers, *map(folded, definitions.values())})
    spans_by_key = defaultdict(list)
    for first, stop in sorted(_name_spans(tokens).union(sought)):
        spans_by_key["".join(tokens.keys[first:stop])].append((first, stop))
    terms = {key: _term(key, spans, tokens) for key, spans in spans_by_key.items()}
    for short, long in definitions.items():
        for one, other in ((short, long), (long, short)):
            if folded(one) in terms:
                terms[folded(one)].other_form = other
    return terms
