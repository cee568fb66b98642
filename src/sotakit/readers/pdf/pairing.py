"""Which caption belongs to which grid."""

from dataclasses import dataclass

from sotakit.readers.pdf.captions import Caption
from sotakit.readers.pdf.page import Run

_FARTHEST_CAPTION = 45
_FARTHEST_PART = 20


@dataclass(slots=True, eq=False)
class Region:
    x0: float
    top: float
    x1: float
    bottom: float
    rules: int = 0
    caption: Caption | None = None
    part: Caption | None = None  # the caption (a) or (b), if it is one of several grids under `caption`

    def holds(self, run: Run) -> bool:
        return self.top < run.baseline - 0.3 * run.size < self.bottom and self.x0 - 2 < run.centre < self.x1 + 2

    def beside(self, x0: float, x1: float) -> bool:
        return min(self.x1, x1) - max(self.x0, x0) > 0.3 * min(self.x1 - self.x0, x1 - x0)

    def distance(self, x0: float, top: float, x1: float, bottom: float) -> float:
        return max(top - self.bottom, self.top - bottom, 0) if self.beside(x0, x1) else float("inf")


def _matched(regions: list[Region], captions: list[Caption], farthest: float) -> dict[Region, Caption]:
    """Stacked tables have a caption on either side, so the page's captions all take the side that fits most."""
    near = [(region.distance(*caption.extent), region, caption) for region in regions for caption in captions]
    near = sorted((item for item in near if item[0] < farthest), key=lambda item: item[0])

    def pairs(is_above: bool | None, given: dict[Region, Caption]) -> tuple[dict[Region, Caption], float]:
        found, total = dict(given), 0.0
        for distance, region, caption in near:
            is_free = region not in found and caption not in found.values()
            if is_free and is_above in (None, caption.extent[1] < region.top):
                found[region], total = caption, total + distance
        return found, total

    best, _ = max(pairs(True, {}), pairs(False, {}), key=lambda way: (len(way[0]), -way[1]))
    return pairs(None, best)[0]


def pair(regions: list[Region], captions: list[Caption]) -> None:
    for region, caption in _matched(regions, captions, _FARTHEST_CAPTION).items():
        region.caption = caption


def pair_parts(regions: list[Region], parts: list[Caption]) -> None:
    """A region grows by its part's caption, since the table's own caption stands beyond that."""
    outside = [part for part in parts if not any(region.holds(part.lines[0]) for region in regions)]
    matched = _matched(regions, outside, _FARTHEST_PART)
    if len({part.number for part in matched.values()}) < 2:
        return
    for region, part in matched.items():
        _, top, _, bottom = part.extent
        region.part, region.top, region.bottom = part, min(region.top, top), max(region.bottom, bottom)


def pair_loosely(chosen: list[Region], regions: list[Region], captions: list[Caption]) -> None:
    """For a caption that stands beside its grid, or over the space between two."""
    for caption in captions:
        if all(region.caption is not caption for region in regions):
            x0, top, x1, bottom = caption.extent
            gaps = {
                region: max(top - region.bottom, region.top - bottom, x0 - region.x1, region.x0 - x1)
                for region in chosen
                if not region.caption
            }
            if gaps and gaps[nearest := min(gaps, key=gaps.__getitem__)] < _FARTHEST_CAPTION:
                nearest.caption = caption


def _apart(region: Region, other: Region) -> float:
    is_level = min(region.bottom, other.bottom) > max(region.top, other.top)
    if region.part and other.part and is_level:
        return 0
    return region.distance(other.x0, other.top, other.x1, other.bottom) + 5


def share_captions(regions: list[Region], captions: list[Caption]) -> None:
    """The parts (a) and (b) of one table have one caption."""
    for _ in regions:
        for region in (region for region in regions if not region.caption):
            near = [(region.distance(*caption.extent), caption) for caption in captions]
            near += [(_apart(region, other), other.caption) for other in regions if other.caption]
            distance, caption = min(near, key=lambda pair: pair[0], default=(float("inf"), None))
            region.caption = caption if distance < _FARTHEST_CAPTION + 15 else None
