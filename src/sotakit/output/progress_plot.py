"""The geometry of a board's progress over time. Places are shares of an axis."""

import math
from typing import Any

from sotakit.leaderboards.ranking import Board


def _year(date: str) -> float:
    """A bare year stands at its middle."""
    return int(date[:4]) + ((int(date[5:7]) - 0.5) / 12 if len(date) > 4 else 0.5)


def _value_axis(low: float, high: float) -> list[float]:
    width = high - low or abs(high) / 10 or 1
    unit = 10.0 ** math.floor(math.log10(width / 4))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times * 4 >= width)
    first = math.floor(low / step)
    return [place * step for place in range(first, max(math.ceil(high / step), first + 1) + 1)]


def progress_plot(board: Board) -> dict[str, Any] | None:
    """None without two dates. Outliers are left out, as they would flatten the rest."""
    dated = [
        (_year(row["date"]), place, row)
        for place, row in enumerate(board["rows"])
        if row["date"] and not row["outlier"]
    ]
    if len({year for year, _, _ in dated}) < 2:
        return None
    dated.sort(key=lambda item: item[:2])
    start, end = math.floor(dated[0][0]), math.ceil(dated[-1][0])
    ticks = _value_axis(min(row["value"] for *_, row in dated), max(row["value"] for *_, row in dated))
    marks, best = [], len(board["rows"])
    for year, place, row in dated:
        x, y = (year - start) / (end - start), (row["value"] - ticks[0]) / (ticks[-1] - ticks[0])
        marks.append(
            {"x": x, "y": y, "row": row, "place": place, "is_record": bool(board["direction"]) and place < best}
        )
        best = min(best, place)
    years = range(start, end + 1, math.ceil((end - start) / 8))
    return {
        "marks": marks,
        "ticks": [((tick - ticks[0]) / (ticks[-1] - ticks[0]), f"{tick:.6g}") for tick in ticks],
        "years": [((year - start) / (end - start), year) for year in years],
        "left_out": len(board["rows"]) - len(dated),
    }
