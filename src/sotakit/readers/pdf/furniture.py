"""Drops what stands in the margins: running heads, page numbers and line numbers."""

import re
from collections import Counter, defaultdict
from itertools import pairwise, takewhile

from sotakit.readers.pdf.page import Page, Run, rows_of

_MARGIN = 0.2  # of the page's height; books on A4 sheets have wide ones
_OUTER_ROWS = 3
_PAGE_NUMBER = re.compile(r"(?:[-–—\[] ?|(?:page|seite|p\.) )?(\d{1,5})(?: ?[-–—\]]| ?(?:of|von|/) ?\d{1,4})?", re.I)
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_FEWEST_LINE_NUMBERS = 20

Row = list[Run]


def _line_numbers(page: Page) -> list[Run]:
    prose = [run for run in page.runs if run.is_prose]
    left, right = min((run.x0 for run in prose), default=0), max((run.x1 for run in prose), default=page.width)
    outside = [run for run in page.runs if run.text.isdecimal() and (run.x1 < left or run.x0 > right)]
    numbers = sorted(int(run.text[:9]) for run in outside)
    return outside if sum(b == a + 1 for a, b in pairwise(numbers)) >= _FEWEST_LINE_NUMBERS else []


def _heads_a_table(row: Row, page: Page) -> bool:
    ruled = (rule for rule in page.horizontal if 0 < row[0].baseline - rule.at < 1.8 * row[0].size)
    return len(row) > 1 and any(rule.start < row[0].centre < rule.end for rule in ruled)


def _edges(page: Page) -> list[list[Row]]:
    """The outermost rows of the head and of the foot, outside in."""
    head = rows_of(run for run in page.runs if run.bottom < _MARGIN * page.height)
    foot = rows_of(run for run in page.runs if run.top > (1 - _MARGIN) * page.height)
    head = list(takewhile(lambda row: not _heads_a_table(row, page), head))
    return [head[:_OUTER_ROWS], foot[::-1][:_OUTER_ROWS]]


def _key(row: Row) -> str:
    """What stays the same from page to page: the letters, or a page number's lead over the count of pages."""
    text = " ".join(run.text for run in row)
    if number := _PAGE_NUMBER.fullmatch(text):
        return str(int(number[1]) - row[0].page)
    return _NOT_LETTERS.sub("", text).lower()


def _repeated(rows: list[Row], pages: int) -> set[Run]:
    heights: dict[str, list[float]] = defaultdict(list)
    for row in rows:
        heights[_key(row)].append(row[0].baseline)
    repeated: set[Run] = set()
    for row in rows:
        key = _key(row)
        count = sum(abs(height - row[0].baseline) < 4 for height in heights[key])
        if (key and count >= (2 if pages < 12 else 3)) or (key[-1:].isdigit() and len(heights[key]) >= min(pages, 2)):
            repeated.update(row)
    return repeated


def remove_furniture(pages: list[Page]) -> None:
    for page in pages:
        page.remove(_line_numbers(page))
    edges = [_edges(page) for page in pages]
    repeated = _repeated([row for sides in edges for side in sides for row in side], len(pages))
    # An unruled table's header may repeat too, but it stands where other pages have prose.
    prose = Counter(round(run.baseline / 4) for p in pages for run in p.runs if run.is_prose and run not in repeated)
    heights = [4 * height for height, count in prose.items() if count > 1]
    top, bottom = min(heights, default=1e6) - 6, max(heights, default=0) + 6
    known = {round(run.baseline) for run in repeated if not top < run.baseline < bottom}
    for page, sides in zip(pages, edges, strict=True):
        for side in sides:
            for row in side:
                is_number = _key(row)[-1:].isdigit()
                is_known = row[0] in repeated and (is_number or not top < row[0].baseline < bottom)
                # A head that names the current section changes, but keeps the height of the others.
                if not is_known and not (page.number > 1 and round(row[0].baseline) in known):
                    break
                page.remove(row)
