"""Takes tables and captions out of the pages, and joins a table that runs on from one page or column to the next."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile

from sotakit.paper import Table
from sotakit.readers.builder import Draft
from sotakit.readers.headers import mark_headers
from sotakit.readers.pdf.captions import Caption, take_captions
from sotakit.readers.pdf.grid import table_of
from sotakit.readers.pdf.page import Page, Run
from sotakit.readers.pdf.pairing import Region
from sotakit.readers.pdf.table_regions import table_regions

_DECIMAL = re.compile(r"\d\.\d")
_FEWEST_VALUES = 6  # for a table without a caption
_CONTINUED = re.compile(r"(?i)(?:.{0,20}\W)?cont(?:inued|inues|\.|’?d\.?)(?: (?:on|from) (?:the )?\w+ page)?\W*")
_FOOT = 0.7  # of the page's height; a table that ends higher was not cut by the page's end


@dataclass(slots=True)
class Float:
    anchor: Run
    caption: Caption | None
    table: Table | None = None
    cells: list[list[Run]] = field(default_factory=list)  # the printed lines of each of the table's cells
    part: Caption | None = None


def _width(table: Table) -> int:
    return max(cell.col + cell.colspan for cell in table.cells)


def _rows(table: Table) -> list[list[str]]:
    return [[cell.text for cell in row] for _, row in groupby(table.cells, key=lambda cell: cell.row)]


def _is_outermost(page: Page, region: Region, direction: int) -> bool:
    """Whether no running text stands above (-1) or below (1) it. Footnotes, being smaller, do not count."""
    edge = region.bottom if direction > 0 else region.top
    size = max((run.size for run in page.runs if region.holds(run)), default=0)
    return not any(
        (run.baseline - edge) * direction > 0 and region.beside(run.x0, run.x1) and run.size > 0.95 * size
        for run in page.runs
        if len(run.words) > 2 and not region.holds(run) and not _CONTINUED.fullmatch(run.text)
    )


def _append(first: Table, rest: Table, lines: list[list[Run]]) -> list[list[Run]]:
    """Adds the rows that follow any repeated header, and returns the printed lines of their cells."""
    repeated = len(list(takewhile(lambda rows: rows[0] == rows[1], zip(_rows(first), _rows(rest), strict=False))))
    shift = max(cell.row + cell.rowspan for cell in first.cells) - repeated
    kept = [(cell, own) for cell, own in zip(rest.cells, lines, strict=True) if cell.row >= repeated]
    first.cells += [replace(cell, row=cell.row + shift) for cell, _ in kept]
    first.rules += [row + shift for row in rest.rules if row > repeated]
    mark_headers(first)
    return [own for _, own in kept]


class _Collector:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.floats: list[Float] = []
        self.unfinished: tuple[Float, Region] | None = None  # a table at the foot of the last page or column

    def _earlier_part(self, page: Page, region: Region) -> Float | None:
        caption, last = region.caption, next((found for found in reversed(self.floats) if found.table), None)
        if caption and last and last.caption and last.caption.lines[0].page < page.number:
            return last if caption.is_table and caption.number == last.caption.number and not region.part else None
        if self.unfinished and not (caption and self.unfinished[0].caption) and _is_outermost(page, region, -1):
            return self.unfinished[0]
        return None

    def _add(self, page: Page, region: Region, runs: list[Run]) -> Float | None:
        earlier, caption = self._earlier_part(page, region), region.caption
        values = sum(len(_DECIMAL.findall(run.text)) for run in runs if not run.is_drawn)
        stands_alone = (caption and caption.is_table) or (region.rules > 1 and values >= _FEWEST_VALUES)
        if not (earlier or stands_alone):
            return None
        table, cells = table_of(page, region, runs)
        # A part whose caption says more than "continued" stays a table of its own.
        is_same = earlier and (not (caption and earlier.caption) or _says_nothing_new(caption, earlier.caption))
        if earlier and earlier.table and earlier.cells and is_same and _width(earlier.table) == _width(table):
            earlier.cells += _append(earlier.table, table, cells)
            earlier.caption = earlier.caption or caption
            return earlier
        if not stands_alone:
            return None
        self.floats.append(Float(runs[0], caption or (earlier.caption if earlier else None), table, cells, region.part))
        return self.floats[-1]

    def take(self, page: Page) -> None:
        captions = take_captions(page)
        regions = table_regions(page, captions, self.unfinished[1] if self.unfinished else None)
        used = set()

        def place(region: Region) -> tuple[bool, float, float]:
            return region.x0 > (page.gutter or page.width) - 8, region.top // 12, region.x0

        for region in sorted(regions, key=place):
            held = list(filter(region.holds, page.runs))
            runs = [run for run in held if not _CONTINUED.fullmatch(run.text)]
            found = self._add(page, region, runs) if runs else None
            is_closed = region.caption and region.caption.extent[1] > region.top
            is_cut = region.bottom > _FOOT * page.height and not is_closed and _is_outermost(page, region, 1)
            self.unfinished = (found, region) if found and is_cut else None
            if found:
                used.add(region.caption)
                page.remove(held)
        if not regions:
            self.unfinished = None
        for caption in (caption for caption in captions if caption not in used):
            self.floats.append(Float(caption.lines[0], caption, Table("", []) if caption.is_table else None))
            if caption.is_table:
                named = f"table {caption.number} on page {page.number}"
                self.draft.warn(f"no grid was found for {named}; it may be a picture, or running text")


def _says_nothing_new(caption: Caption, earlier: Caption) -> bool:
    text, before = (" ".join(line.text for line in one.lines)[len(one.label) :].strip() for one in (caption, earlier))
    return bool(_CONTINUED.fullmatch(text.removeprefix(before.rstrip(".")))) or text in before


def take_floats(pages: list[Page], draft: Draft) -> list[Float]:
    collector = _Collector(draft)
    for page in pages:
        for view in (page, *page.insets):
            collector.take(view)
    return collector.floats
