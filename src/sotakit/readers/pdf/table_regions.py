"""Where a page's tables are: between rules of one width, or in rows of cells beside a caption."""

import re
from itertools import pairwise

from sotakit.readers.pdf.captions import PART, Caption, part_captions
from sotakit.readers.pdf.columns import side_of
from sotakit.readers.pdf.page import Page, Rule, Run, rows_of
from sotakit.readers.pdf.pairing import Region, pair, pair_loosely, pair_parts, share_captions

_NARROWEST = 60
_SLACK = 7
_MOST_RULES = 400  # more are a drawing's
_DECIMAL = re.compile(r"\d\.\d")
_VALUE = re.compile(r"\d*\.\d")
_SECTION_NUMBER = re.compile(r"[A-Z\d]\d?(?:\.\d{1,2})*\.?")


def _has_cells(row: list[Run]) -> bool:
    if len(row) > 1:
        return True
    (run,) = row
    gaps = [(b.x0 - a.x1) / b.size for a, b in pairwise(run.words) if a.text[-1] not in ".,:;?!"]
    # The spaces of a justified line may be wide too, but they are all alike.
    narrowest = min((gap for gap in gaps if gap > 0.15), default=0) if run.is_prose else 0
    return len(_DECIMAL.findall(run.text)) > 1 or sum(gap > max(0.6, 2 * narrowest) for gap in gaps) > 1


def _is_title(row: list[Run]) -> bool:
    """Of a section, or of a table's part."""
    if len(row) == 2 and _SECTION_NUMBER.fullmatch(row[0].text):
        return row[1].is_bold and row[1].text[0].isalpha() and row[1].x0 - row[0].x1 < 2.5 * row[1].size
    return len(row) == 1 and bool(PART.match(row[0].text)) and len(_DECIMAL.findall(row[0].text)) < 2


class _Finder:
    def __init__(self, page: Page, captions: list[Caption]) -> None:
        self.page, self.captions = page, captions
        self.runs = [*page.runs, *(line for line in page.turned if not line.is_drawn)]
        self.regions: list[Region] = []

    def _is_text(self, run: Run, region: Region) -> bool:
        sticks_out = run.x0 < region.x0 - _SLACK or run.x1 > region.x1 + 2 * _SLACK
        return (sticks_out and len(run.words) > 3) or (run.is_prose and run.x1 - run.x0 > 0.9 * (region.x1 - region.x0))

    def _is_parted(self, strip: Region) -> bool:
        """Whether a caption, running text or an empty stretch lies between two rules."""
        if any(strip.beside(x0, x1) and strip.top < top < strip.bottom for x0, top, x1, _ in self._extents()):
            return True
        beside = [run for run in self.runs if run.overlap(strip.x0, strip.x1) > 3]
        inside = sorted((run for run in beside if strip.top < run.baseline < strip.bottom), key=lambda run: run.top)
        reached = strip.top
        for run in inside:
            if run.top - reached > 33:
                return True
            reached = max(reached, run.baseline)
        is_titled = len(inside) < 5 and any(_is_title([run]) for run in inside)
        if is_titled and not any(map(_has_cells, rows_of(inside))):
            following = rows_of(run for run in beside if run.baseline > strip.bottom)[:1]
            if not any(_VALUE.match(run.text) for row in following for run in row):
                return True  # the next part has a header of its own
        return strip.bottom - reached > 40 or sum(self._is_text(run, strip) for run in inside) > 1

    def _extents(self) -> list[tuple[float, float, float, float]]:
        return [caption.extent for caption in self.captions]

    def from_rules(self) -> None:
        rules = [rule for rule in self.page.horizontal if rule.end - rule.start > _NARROWEST]
        widest = sorted(rules, key=lambda rule: rule.start - rule.end)[:_MOST_RULES]
        left = set(widest)
        for lead in widest:
            if lead not in left:
                continue
            chain: list[Region] = []
            for rule in sorted(r for r in left if abs(r.start - lead.start) < 4 and abs(r.end - lead.end) < 4):
                if chain and not self._is_parted(Region(lead.start, chain[-1].bottom, lead.end, rule.at)):
                    chain[-1].bottom, chain[-1].rules = rule.at, chain[-1].rules + 1
                else:
                    chain.append(Region(lead.start, rule.at, lead.end, rule.at, 1))
                left.discard(rule)
            for region in chain:
                self._add(region)
            left = {rule for rule in left if not any(_lies_in(rule, region) for region in self.regions)}

    def _grow(self, region: Region, direction: int, is_open: bool = False) -> None:
        """Takes in the rows of cells above (-1) or below (1). An open region may also widen."""
        edge = region.bottom if direction > 0 else region.top
        runs = [run for run in self.runs if run.overlap(region.x0, region.x1) > 1]
        taken = [other for other in self.regions if other is not region and other.beside(region.x0, region.x1)]
        walls = [extent[1 if direction > 0 else 3] for extent in self._extents() if region.beside(*extent[::2])]
        walls += [other.top if direction > 0 else other.bottom for other in taken]
        wall = min((at * direction for at in walls if (at - edge) * direction > -3), default=float("inf"))
        beyond = [run for run in runs if edge * direction < (run.baseline - 0.3 * run.size) * direction < wall]
        reach, lone = 2.6 if is_open else 1.4, 0
        for row in rows_of(beyond)[::direction]:
            near, far = (min(run.top for run in row), max(run.bottom for run in row))[::direction]
            lone = 0 if _has_cells(row) else lone + 1
            is_text = any(self._is_text(run, region) for run in row) or (lone and row[0].is_prose)
            is_text = is_text or (_is_title(row) and not is_open)
            if (near - edge) * direction > reach * row[0].size or is_text or lone > 2:
                break
            # A lone label counts only if rows follow it, or if it is a header over some of the columns.
            if not lone or (direction < 0 and row[0].x0 > region.x0 + 0.25 * (region.x1 - region.x0) and not is_open):
                region.top, region.bottom = min(region.top, far), max(region.bottom, far)
            edge, reach = far, 1.3 if is_open or region.rules < 2 else 0.9

    def _add(self, region: Region) -> None:
        for direction in (-1, 1):
            self._grow(region, direction)
        rows = rows_of(filter(region.holds, self.runs))
        is_new = not any(
            other.distance(region.x0, region.top + 3, region.x1, region.bottom - 3) == 0 for other in self.regions
        )
        if is_new and len(rows) > 1 and any(map(_has_cells, rows)):
            self.regions.append(region)

    def from_caption(self, caption: Caption) -> None:
        """For a table without rules."""
        x0, top, x1, bottom = caption.extent
        sides, gutter = {side_of(line, self.page) for line in caption.lines}, self.page.gutter or 0
        left, right = (
            (0, gutter) if sides == {0} else (gutter, self.page.width) if sides == {1} else (0, self.page.width)
        )
        within = [run for run in self.page.runs if left < run.centre < right]
        x0, x1 = min([x0, *(run.x0 for run in within)]), max([x1, *(run.x1 for run in within)])
        below, above = Region(x0, bottom, x1, bottom, 0, caption), Region(x0, top, x1, top, 0, caption)
        self._grow(below, 1, is_open=True)
        self._grow(above, -1, is_open=True)
        best = max(below, above, key=lambda region: sum(map(region.holds, within)))
        if len(rows_of(filter(best.holds, within))) > 1:
            self.regions.append(best)

    def from_top(self, earlier: Region) -> None:
        """For the rest of a table that began on the page before, and has no rules on this one."""
        beside = [run for run in self.runs if run.overlap(earlier.x0, earlier.x1) > 1]
        first = min(beside, key=lambda run: run.top, default=None)
        if first and not any(region.holds(first) for region in self.regions):
            region = Region(earlier.x0, first.top, earlier.x1, first.top)
            self._grow(region, 1, is_open=True)
            if any(map(region.holds, beside)):
                self.regions.append(region)


def _lies_in(rule: Rule, region: Region) -> bool:
    return region.top - 1 <= rule.at <= region.bottom + 1 and region.beside(rule.start, rule.end)


def table_regions(page: Page, captions: list[Caption], unfinished: Region | None = None) -> list[Region]:
    """Every grid on the page, with its captions if it has any. Those of parts are taken out of the page's text."""
    finder, of_tables = _Finder(page, captions), [caption for caption in captions if caption.is_table]
    finder.from_rules()
    parts = part_captions(page) if len(finder.regions) > 1 else {}
    pair_parts(finder.regions, list(parts))
    pair(finder.regions, of_tables)
    pair_loosely([region for region in finder.regions if region.part], finder.regions, of_tables)
    for caption in of_tables:
        if all(region.caption is not caption for region in finder.regions):
            finder.from_caption(caption)
    pair_loosely([region for region in finder.regions if region.rules > 1], finder.regions, of_tables)
    share_captions(finder.regions, captions)
    if unfinished:
        finder.from_top(unfinished)
    for region in finder.regions:
        if region.part and region.caption and region.caption.is_table:
            page.remove(parts[region.part])
        else:
            region.part = None
    return finder.regions
