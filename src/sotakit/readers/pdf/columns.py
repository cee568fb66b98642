"""Reading order over one or two columns."""

from collections import Counter
from collections.abc import Iterator

from sotakit.readers.pdf.page import Page, Run, joined, rows_of

_COLUMN_WIDTH = (0.24, 0.5)  # of the page's width
_FEWEST_LINES = 4
_NEAREST = (0, -2, 2, -4, -1, 1, -3, 3, -5, -6)  # pages; those of the same side first


def _wordy(page: Page) -> list[Run]:
    return [run for run in page.runs if len(run.words) > 3 and not run.is_drawn]


def _own_gutter(page: Page) -> float | None:
    low, high = (share * page.width for share in _COLUMN_WIDTH)
    lines = [run for run in _wordy(page) if low < run.x1 - run.x0 < high]
    starts = Counter(round(run.x0) for run in lines if 0.38 * page.width < run.x0 < 0.62 * page.width)
    for start in sorted(starts):
        gutter = start - 4.0
        left, right = sum(run.x1 < gutter for run in lines), sum(run.x0 > gutter for run in lines)
        clear = [run for run in lines if run.x0 < gutter < run.x1]
        if starts[start] > 1 and min(left, right) >= _FEWEST_LINES and len(clear) <= 0.2 * left:
            return gutter
    return None


def _crossing(page: Page, gutter: float) -> int:
    return sum(run.x0 < gutter < run.x1 for run in _wordy(page))


def find_gutters(pages: list[Page]) -> None:
    """A page with little text, such as the last, takes the gutter of the pages before it. On a page of one column
    that does no harm, since its lines cross the gutter.
    """
    own = [_own_gutter(page) for page in pages]
    is_usual = sum(gutter is not None for gutter in own) >= len(pages) / 4
    for place, page in enumerate(pages):
        near = [n for step in _NEAREST if 0 <= (n := place + step) < len(pages)] if is_usual else [place]
        found = [gutter for other in near if (gutter := own[other]) and pages[other].width == page.width]
        # A page of references may have only indented lines in its right column.
        gutter = min((other for other in found if abs(other - found[0]) < 25), default=None)
        is_crossed = gutter and own[place] and _crossing(page, gutter) > _crossing(page, own[place] or 0)
        page.gutter = own[place] if is_crossed else gutter


def side_of(run: Run, page: Page) -> int:
    """0 for the left column, 1 for the right, and -1 for a run across both."""
    if page.gutter is None or (run.x0 < page.gutter - 8 and run.x1 > page.gutter + 12):
        return -1
    return int(run.centre > page.gutter)


def _is_overfull(run: Run, page: Page) -> bool:
    """A line of the left column that runs on into the right one, over its text."""
    beside = (other for other in page.runs if abs(other.baseline - run.baseline) < 0.8 * run.size)
    return any(
        side_of(other, page) == 1 and len(other.words) > 2 and other.overlap(run.x0, run.x1) > 0 for other in beside
    )


def _in_columns(band: list[Run], page: Page) -> Iterator[list[Run]]:
    for is_right in (False, True):
        if lines := [joined(row) for row in rows_of(run for run in band if (side_of(run, page) == 1) == is_right)]:
            yield lines


def columns_of(page: Page) -> Iterator[list[Run]]:
    """The page's stretches of whole lines, in reading order. A line across the gutter ends both columns."""
    band: list[Run] = []
    across: list[Run] = []
    for row in rows_of(run for run in page.runs if not run.is_drawn):
        if not page.gutter or any(side_of(run, page) < 0 and not _is_overfull(run, page) for run in row):
            yield from _in_columns(band, page)
            band = []
            across.append(joined(row))
        else:
            if across:
                yield across
            across = []
            band += row
    yield from [across] if across else _in_columns(band, page)
