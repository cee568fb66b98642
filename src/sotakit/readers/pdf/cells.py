"""Parts a table's lines into cells, and finds the columns that those stand in."""

import re
from itertools import pairwise

from sotakit.paper.numbers import cell_values
from sotakit.readers.pdf.page import Page, Run, Word, joined
from sotakit.readers.pdf.spans import Column, Placed

_CELL_GAP = 0.62  # ems; a space in a typewriter font is 0.6
_VALUE = re.compile(r"[-−+]?(?:\d*\.\d+%?|\d+%|\d{1,3}(?:,\d{3})+)(?:±[\d.]+)?[*∗†‡]*|[-–—]")
_NUMBER = re.compile(r"[-−+]?\.?\d[\d.,]*[%kKMB]?[*∗†‡]*")
_WORD = re.compile(r"[^\W\d_]{3}")
_LINKS = {"in", "of", "on", "and", "for", "with", "per", "to", "the", "&", "/"}


def _is_break(earlier: Word, word: Word, page: Page) -> bool:
    gap, size = word.x0 - earlier.x1, max(word.size, earlier.size)
    if gap < 0.15 * size or word.text.startswith("±") or earlier.text.endswith("±"):
        return False
    if gap > _CELL_GAP * size:
        return True
    if _VALUE.fullmatch(earlier.text) and _VALUE.fullmatch(word.text) and word.size > 0.9 * earlier.size:
        return gap > 0.36 * size or earlier.text[-1] not in "-–—"  # a dash so near is the number's sign
    return any(
        earlier.x1 - 1 < rule.at < word.x0 + 1 and rule.start < word.baseline < rule.end for rule in page.vertical
    )


def _cut(words: list[Word], places: list[int], page: int) -> list[Run]:
    return [Run(words[start:end], page) for start, end in pairwise([0, *places, len(words)])]


def pieces_of(row: list[Run], page: Page) -> list[Run]:
    """A row's words, parted into cells."""
    words = joined(row).words
    return _cut(words, [n for n in range(1, len(words)) if _is_break(words[n - 1], words[n], page)], page.number)


def has_values(row: list[Run]) -> bool:
    return len(row) > 1 and any(cell_values(run.text) for run in row[1:])


def _is_narrow_gutter(run: Run, place: int, body: list[list[Run]]) -> bool:
    """Whether the space before this word parts two columns, as the other rows show."""
    earlier, word = run.words[place - 1 : place + 1]
    is_after_text = any(letter.isalnum() for before in run.words[:place] for letter in before.text)
    if word.x0 - earlier.x1 < 0.23 * run.size or word.size < 0.9 * run.size or not is_after_text:
        return False
    near = [other for row in body for other in row if other is not run and other.overlap(run.x0, run.x1) > 0]
    middle = (earlier.x1 + word.x0) / 2
    if any(w.x0 < middle - 1 and w.x1 > middle + 1 for other in near for w in other.words):
        return False
    left, right = [other for other in near if other.x1 < middle + 1], [other for other in near if other.x0 > middle - 1]
    if len(right) < 2 or 2 * len(right) < len(near) - len(left):
        return False
    if _NUMBER.fullmatch(word.text):
        return bool(left) and all(cell_values(other.text) or len(other.text) < 4 for other in right)
    is_name = len(left) > len(right) + 1 and not any(cell_values(other.text) for other in left)
    return not is_name and sum(abs(other.x0 - word.x0) < 0.5 for other in right) > 1


def parted_at_gutters(body: list[list[Run]]) -> list[list[Run]]:
    """In a tight table, the widest cell of a column is only a space away from the next."""
    valued = list(filter(has_values, body))

    def parts(run: Run) -> list[Run]:
        places = [] if run.is_prose else [n for n in range(1, len(run.words)) if _is_narrow_gutter(run, n, valued)]
        return _cut(run.words, places, run.page) if places else [run]

    return [[part for run in row for part in parts(run)] if has_values(row) else row for row in body]


def columns_under(header: list[list[Run]], body: list[list[Run]], labels: list[Run]) -> list[Column]:
    """Narrow cells first, so that one across two columns cannot join them; and the body before the headers."""
    columns: list[Column] = []
    full = list(filter(has_values, body)) or [row for row in header + body if len(row) > 1]
    for run in sorted((run for row in full for run in row), key=lambda run: run.x1 - run.x0):
        touched = [column for column in columns if run.overlap(column.x0, column.x1) > 0]
        if not touched:
            columns.append(Column(run.x0, run.x1))
        elif len(touched) == 1:
            touched[0].x0, touched[0].x1 = min(touched[0].x0, run.x0), max(touched[0].x1, run.x1)
    columns = _without_splinters(sorted(columns, key=lambda column: column.x0), full)
    values_from = min((run.x0 for row in full for run in row[1:] if cell_values(run.text)), default=0)
    for run in (run for row in body for run in row if run.x1 < values_from):
        if all(run.overlap(column.x0, column.x1) < -1 for column in columns):
            columns.append(Column(run.x0, run.x1))  # of labels that stand between the rows
    for label in labels:
        if all(label.overlap(column.x0, column.x1) < 0 for column in columns):
            columns.append(Column(label.x0, label.x1))
    first = (header + body)[0][0]
    return sorted(columns, key=lambda column: column.x0) or [Column(first.x0, first.x1)]


def _is_splinter(left: Column, right: Column, body: list[list[Run]]) -> bool:
    """Neighbours that few rows fill apart are one column, such as indented labels or dashes beside numbers."""
    rows = [[run for run in row if run.overlap(left.x0, right.x1) > 0] for row in body]
    both = [row for row in rows if all(any(run.overlap(c.x0, c.x1) > 0 for run in row) for c in (left, right))]
    apart = [row for row in both if len(row) > 1]
    if not apart:
        return bool(both) or right.x0 - left.x1 < 4
    is_one_name = all(b.x0 - a.x1 < 1.3 * b.size and _WORD.search(b.text) for a, b, *_ in apart)
    return is_one_name and 2 * len(apart) <= len(both) and all(_WORD.search(row[0].text) for row in apart)


def _without_splinters(columns: list[Column], body: list[list[Run]]) -> list[Column]:
    kept: list[Column] = []
    for column in columns:
        if kept and _is_splinter(kept[-1], column, body):
            kept[-1].x1 = column.x1
        else:
            kept.append(column)
    return kept


def _placed(row: list[Run], columns: list[Column]) -> list[Placed]:
    placed: list[Placed] = []
    for run in row:
        touched = [place for place, column in enumerate(columns) if run.overlap(column.x0, column.x1) > 0]
        touched = touched or [max(range(len(columns)), key=lambda n: run.overlap(columns[n].x0, columns[n].x1))]
        if placed and touched[0] <= placed[-1].last:
            if touched[-1] > placed[-1].last or placed[-1].first < touched[0]:
                placed[-1].last = max(placed[-1].first, touched[0] - 1)
                touched = [place for place in touched if place > placed[-1].last]
            else:
                placed[-1].runs[0] = joined([placed[-1].runs[0], run])
                continue
        placed.append(Placed([run], touched[0], touched[-1]))
    return placed


def _split_across(cell: Placed, columns: list[Column]) -> list[Placed]:
    """Tightly set headers run together, but their words still stand over a column each."""
    run, spanned = cell.runs[0], columns[cell.first : cell.last + 1]
    groups: list[list[Word]] = [[] for _ in spanned]
    for word in run.words:
        groups[
            max(range(len(spanned)), key=lambda n: min(word.x1, spanned[n].x1) - max(word.x0, spanned[n].x0))
        ].append(word)
    if len(spanned) == 1 or not all(groups):
        return [cell]
    parts = [Run(words, run.page) for words in groups]
    centred = sum(abs(part.centre - c.centre) < 0.5 * run.size for part, c in zip(parts, spanned, strict=True))
    spaces = [b.x0 - a.x1 for words in groups for a, b in pairwise(words) if b.x0 - a.x1 > 0.2 * run.size]
    wide = min(1.15 * max(spaces, default=run.size), 0.4 * run.size)
    is_spaced = all(b.x0 - a.x1 > wide for a, b in pairwise(parts))
    is_phrase = any(part.text.count("(") != part.text.count(")") or part.text in _LINKS for part in parts)
    if not is_spaced and (is_phrase or run.is_prose or centred < max(3, 0.7 * len(parts))):
        return [cell]
    return [Placed([part], col, col) for col, part in enumerate(parts, cell.first)]


def placed_in(columns: list[Column], row: list[Run]) -> list[Placed]:
    return [part for cell in _placed(row, columns) for part in _split_across(cell, columns)]
