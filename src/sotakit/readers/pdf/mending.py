"""Undoes what typesetting did to words: ligatures, and hyphens at line ends."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from sotakit.readers.builder import printable

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_REPLACED = _LIGATURES | {0x02: "-", 0xFFFE: "-", 0x2010: "-", 0x2011: "-"}
_TOKEN = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"([^\W_]{1,40})-$")
_BROKEN_END = re.compile(r"-\n\S*")
_ADDRESS = re.compile(r"(?:https?:|www\.|10\.\d{4,9}/)\S{0,300}$")


def mended(word: str) -> str:
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    word = word[:-1] + "-" if word.endswith("\xad") else word
    return printable(word.translate(_REPLACED))


class Joiner:
    """Joins lines. The paper's other words tell whether a hyphen belongs to its word."""

    def __init__(self, lines: Iterable[str]) -> None:
        whole = _BROKEN_END.sub("0 ", "\n".join(lines).lower())  # neither half of a broken word is a word
        tokens = [
            token.split("-")
            for token in set(_TOKEN.findall(" ".join({word for word in whole.split() if word[-1] != "0"})))
        ]
        self.words = {part for parts in tokens for part in parts}
        self.compounds = {f"{a}-{b}" for parts in tokens for a, b in pairwise(parts)}

    def _keeps_hyphen(self, head: str, tail: str) -> bool:
        if (head + tail).lower() in self.words and f"{head}-{tail}".lower() not in self.compounds:
            return False
        if not (head[-1].islower() and tail[:1].islower()) or f"{head}-{tail}".lower() in self.compounds:
            return not (head.isupper() and tail.isupper() and len(head) < 4)
        is_word = head.lower() in self.words or (len(head) > 4 and len(tail) > 6)
        return min(len(head), len(tail)) > 3 and is_word and tail in self.words

    def ending(self, line: str, following: str) -> str:
        """`line` as it stands before `following`, with whatever parts them."""
        address = _ADDRESS.search(line) if line[-1:] in "/-_.:=" else None
        if address and (line[-1] != "." or re.match(r"[a-z\d]\S*[/.\d]", following)):
            return line
        if line.endswith("-") and (broken := _BROKEN.search(line)):
            if re.match(r"(?:and|or|und|oder) ", following):
                return line + " "
            tail = _TOKEN.match(following)
            return line if not tail or self._keeps_hyphen(broken[1], tail[0].partition("-")[0]) else line[:-1]
        return line if re.search(r"\w[–—]$", line[-2:]) else line + " "

    def __call__(self, lines: list[str]) -> list[str]:
        return [*map(self.ending, lines, lines[1:]), *lines[-1:]]
