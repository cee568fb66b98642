"""The phrases of a table's caption, and of the sentence that refers to it, that may name its dataset or metric."""

from dataclasses import dataclass

from sotakit.paper.grid import CITATION
from sotakit.tables.terms import FUNCTION_WORDS, TOKEN
from sotakit.tables.words import folded, shape

_LONGEST = 5  # tokens
_MOST_TOKENS = {"caption": 70, "sentence": 40}
_INSIDE = frozenset(("of", "in", "the", "to", "per"))


@dataclass(slots=True)
class Phrase:
    text: str
    key: str
    source: str
    cues: list[str]


def _side_cues(words: list[str], mark: str) -> list[str]:
    """Of the words on one side of a phrase, the nearest first."""
    near, far, farther = [*words, "", "", ""][:3]
    cues = [f"{mark}{near}", f"{mark}2 {far}", f"{mark}{near} {far}", f"{mark}{near} {far} {farther}"]
    return cues + [f"{mark}~{word}" for word in words[2:6] if len(word) > 3]


def phrases_of(text: str, source: str) -> list[Phrase]:
    """Every few words in a row, but for those that cross a mark or begin or end with a word such as `the`."""
    text = CITATION.sub("", text[:700])
    matches = list(TOKEN.finditer(text))[: _MOST_TOKENS[source]]
    words = [match[0].lower() for match in matches]
    plain = [word[:7] if word.isalpha() else "0" if word[0].isalnum() else word for word in words]
    shapes = [shape(match[0])[:4] for match in matches]
    ends = {
        last: [*_side_cues(plain[last + 1 : last + 7], ">"), f"last {plain[last]}", f"last shape {shapes[last]}"]
        + [f"next shape {after}" for after in shapes[last + 1 : last + 2]]
        for last, word in enumerate(words)
        if word[0].isalnum() and word not in FUNCTION_WORDS
    }
    found = []
    for first in (at for at in ends if not words[at].isdigit()):
        start = ["bias", source, *_side_cues(plain[max(first - 6, 0) : first][::-1], "<"), f"first {plain[first]}"]
        start += [f"first shape {shapes[first]}", f"{source} at {first.bit_length()}"]
        start += [f"previous shape {shapes[first - 1]}" if first else f"{source} start"]
        start += [f"{source} part {min(words[:first].count('.'), 3)}"]
        for last in range(first, min(first + _LONGEST, len(words))):
            if last in ends:
                name = text[matches[first].start() : matches[last].end()]
                inside = [f"shapes {' '.join(shapes[first : last + 1])}", f"={folded(name)}", *plain[first : last + 1]]
                found.append(Phrase(name, folded(name), source, start + ends[last] + inside))
            elif words[last] not in _INSIDE:
                break
    return found
