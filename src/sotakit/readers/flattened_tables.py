"""Finds the rows of a table in running text, where a PDF converter lost the grid."""

import re
from dataclasses import dataclass

from sotakit.readers.builder import MARK

_NUMBER = r"[-−+]?(?:\d{1,3}(?:,\d{3})+|\d{1,9}|(?=\.\d))(?:\.\d{1,9})?(?:[KMBG]\b|\ ?%)?"
_VALUE = rf"{_NUMBER}(?:\ ?[±?]\ ?{_NUMBER})?(?:\ ?/\ ?(?:{_NUMBER}|-)){{0,4}}(?:\ ?\(\ ?[±?↑↓]?\ ?{_NUMBER}\ ?\))?"
_TOKEN = re.compile(
    rf"(?P<value>{_VALUE}(?:\ ?[*†‡]{{1,2}})?(?!\S))|(?P<blank>-(?=[-\s\dA-Z]|$)|N/A(?!\S))|(?:{MARK.pattern}|\S)+"
)
_DECIMAL = re.compile(r"\d\.\d")
_NEIGHBOURS = re.compile(r"\d\.\d{1,4}%? [-−]?\d{1,4}\.\d")
_PROSE = re.compile(r"\b(?:and|or|to|of|the|is|are|by|from|than|for|in|vs\.?|at|[Ww]e)$|[,;=<>]$|^[,;]")
_LONGEST_LABEL = 9


@dataclass(slots=True)
class Row:
    label: list[str]
    values: list[str]
    start: int
    end: int


def tokens_of(text: str) -> list[tuple[str, bool]]:
    """Words and values; `92.9 ± 0.3` is one value. The flag tells a value or a dash from a word."""
    return [(match[0], bool(match["value"] or match["blank"])) for match in _TOKEN.finditer(text)]


def words_of(text: str) -> list[str]:
    """Words, with citations, units and arrows kept beside the word before them."""
    words: list[str] = []
    for word, _ in tokens_of(text):
        unfinished = bool(words) and words[-1].count("(") > words[-1].count(")")
        if words and (unfinished or (not word[0].isalnum() and word[0] != "#")):
            words[-1] += " " + word
        else:
            words.append(word)
    return words


def _rows(text: str) -> list[Row]:
    rows = [Row([], [], 0, 0)]
    for match in _TOKEN.finditer(text):
        row = rows[-1]
        if match["value"] or (match["blank"] and row.values):
            row.values.append(match[0])
        elif any(_DECIMAL.search(value) for value in row.values):
            rows.append(Row([match[0]], [], match.start(), 0))
        else:  # whole numbers alone belong to the label: a year, a depth, a size
            row.label += [*row.values, match[0]]
            row.values = []
        rows[-1].end = match.end()
    return [row for row in rows if any(_DECIMAL.search(value) for value in row.values)]


def _is_table(rows: list[Row], expected: bool) -> bool:
    decimals = [sum(bool(_DECIMAL.search(value)) for value in row.values) for row in rows]
    if expected:
        return sum(decimals) >= 2 and (max(decimals) >= 2 or len(rows) >= 3)
    return (sum(decimals) >= 4 and max(decimals) >= 2) or len(rows) >= 4


def _split_lead(row: Row) -> list[str]:
    """The first row's label is the end of whatever came before the table. Returns what came before."""
    keep = 0
    for word in row.label[:-5:-1]:
        if keep and (word.endswith((".", ":")) or word.islower()):
            break
        if not keep and word.endswith(".") and not word.endswith("al."):
            break
        keep += 1
        if word[0].isalpha():
            break
    lead, row.label = row.label[: len(row.label) - keep], row.label[len(row.label) - keep :]
    return lead


def unmelt(text: str, *, expected: bool = False) -> list[str | list[Row]]:
    """Splits `text` into prose and runs of table rows. Where a table is `expected`, less proof is asked for."""
    if not expected and not _NEIGHBOURS.search(text) and len(_DECIMAL.findall(text)) < 4:
        return [text]
    runs: list[list[Row]] = [[]]
    for row in _rows(text):
        reads_as_prose = len(row.values) < 3 and bool(row.label and _PROSE.search(row.label[-1]))
        reads_as_prose |= len(row.values) < 2 and sum(word.islower() for word in row.label[-3:]) == 3
        if reads_as_prose or len(row.label) > _LONGEST_LABEL:
            runs.append([])
        if not reads_as_prose:
            runs[-1].append(row)
    pieces: list[str | list[Row]] = []
    position = 0
    for run in runs:
        if run and _is_table(run, expected):
            lead = _split_lead(run[0]) if len(run[0].label) > 3 else []
            pieces += [" ".join([text[position : run[0].start], *lead]), run]
            position = run[-1].end
    pieces.append(text[position:])
    return [piece for piece in pieces if not isinstance(piece, str) or piece.strip()]
