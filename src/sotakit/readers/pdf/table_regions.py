"""Where a page's tables are: between rules of one width, or in rows of cells beside a caption."""

import re
from dataclasses import dataclass
from itertools import pairwise

from sotakit.readers.pdf.captions import Caption
from sotakit.readers.pdf.columns import side_of
from sotakit.readers.pdf.page import Page, Rule, Run, rows_of

_NARROWEST = 60
_SLACK = 7
_FARTHEST_CAPTION = 45
_MOST_RULES = 400  # more are a drawing's
_DECIMAL = re.compile(r"\d\.\d")
_FEWEST_VALUES = 6  # for a table without a caption


@dataclass(slots=True, eq=False)
class Region:
    x0: float
    top: float
    x1: float
    bottom: float
    rules: int = 0
    caption: Caption | None = None

    def holds(self, run: Run) -> bool:
        return self.top < run.baseline - 0.3 * run.size < self.bottom and self.x0 - 2 < run.centre < self.x1 + 2

    def beside(self, x0: float, x1: float) -> bool:
        return min(self.x1, x1) - max(self.x0, x0) > 0.3 * min(self.x1 - self.x0, x1 - x0)

    def distance(self, x0: float, top: float, x1: float, bottom: float) -> float:
        return max(top - self.bottom, self.top - bottom, 0) if self.beside(x0, x1) else float("inf")


def _has_cells(row: list[Run]) -> bool:
    if len(row) > 1:
        return True
    wide_gaps = sum(b.x0 - a.x1 > 0.6 * b.size for a, b in pairwise(row[0].words))
    return len(_DECIMAL.findall(row[0].text)) > 1 or (wide_gaps > 1 and not row[0].is_prose)


class _Finder:
    def __init__(self, page: Page, captions: list[Caption]) -> None:
        self.page, self.captions = page, captions
        self.regions: list[Region] = []

    def _is_text(self, run: Run, region: Region) -> bool:
        sticks_out = run.x0 < region.x0 - _SLACK or run.x1 > region.x1 + 2 * _SLACK
        return (sticks_out and len(run.words) > 3) or (run.is_prose and run.x1 - run.x0 > 0.9 * (region.x1 - region.x0))

    def _is_parted(self, strip: Region) -> bool:
        """Whether a caption, running text or an empty stretch lies between two rules."""
        if any(strip.beside(x0, x1) and strip.top < top < strip.bottom for x0, top, x1, _ in self._extents()):
            return True
        inside = [
            r for r in self.page.runs if strip.top < r.baseline < strip.bottom and r.overlap(strip.x0, strip.x1) > 3
        ]
        heights = [strip.top, *sorted(run.baseline for run in inside), strip.bottom]
        is_gapped = any(b - a > 40 for a, b in pairwise(heights))
        return is_gapped or sum(self._is_text(run, strip) for run in inside) > 1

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
        runs = [run for run in self.page.runs if run.overlap(region.x0, region.x1) > 1]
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
            if (near - edge) * direction > reach * row[0].size or is_text or lone > 2:
                break
            # A lone label counts only if rows follow it, or if it is a header over some of the columns.
            if not lone or (direction < 0 and row[0].x0 > region.x0 + 0.25 * (region.x1 - region.x0) and not is_open):
                region.top, region.bottom = min(region.top, far), max(region.bottom, far)
            edge, reach = far, 1.3 if is_open or region.rules < 2 else 0.9

    def _add(self, region: Region) -> None:
        for direction in (-1, 1):
            self._grow(region, direction)
        rows = rows_of(filter(region.holds, self.page.runs))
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

    def values_in(self, region: Region) -> int:
        return sum(len(_DECIMAL.findall(run.text)) for run in self.page.runs if region.holds(run) and not run.is_drawn)


def _lies_in(rule: Rule, region: Region) -> bool:
    return region.top - 1 <= rule.at <= region.bottom + 1 and region.beside(rule.start, rule.end)


def _pair(regions: list[Region], captions: list[Caption]) -> None:
    """Stacked tables have a caption on either side, so the page's captions all take the side that fits most."""

    def pairs(is_above: bool | None) -> dict[Region, tuple[float, Caption]]:
        found: dict[Region, tuple[float, Caption]] = {}
        near = [(region.distance(*caption.extent), region, caption) for region in regions for caption in captions]
        for distance, region, caption in sorted(near, key=lambda item: item[0]):
            is_free = not region.caption and region not in found and all(caption is not c for _, c in found.values())
            if is_free and distance < _FARTHEST_CAPTION and is_above in (None, caption.extent[1] < region.top):
                found[region] = distance, caption
        return found

    best = max(pairs(True), pairs(False), key=lambda found: (len(found), -sum(d for d, _ in found.values())))
    for region, (_, caption) in best.items():
        region.caption = caption
    captions = [caption for caption in captions if all(region.caption is not caption for region in regions)]
    for region, (_, caption) in pairs(None).items():
        region.caption = caption


def _share_captions(regions: list[Region], captions: list[Caption]) -> None:
    """The parts (a) and (b) of one table have one caption."""
    for _ in regions:
        for region in (region for region in regions if not region.caption):
            near = [(region.distance(*caption.extent), caption) for caption in captions]
            near += [(region.distance(r.x0, r.top, r.x1, r.bottom) + 5, r.caption) for r in regions if r.caption]
            distance, caption = min(near, key=lambda pair: pair[0], default=(float("inf"), None))
            region.caption = caption if distance < _FARTHEST_CAPTION + 15 else None


def table_regions(page: Page, captions: list[Caption]) -> list[Region]:
    finder, of_tables = _Finder(page, captions), [caption for caption in captions if caption.is_table]
    finder.from_rules()
    _pair(finder.regions, of_tables)
    for caption in of_tables:
        if all(region.caption is not caption for region in finder.regions):
            finder.from_caption(caption)
    _share_captions(finder.regions, captions)
    return [
        region
        for region in finder.regions
        if (region.caption and region.caption.is_table)
        or (region.rules > 1 and finder.values_in(region) >= _FEWEST_VALUES)
    ]
