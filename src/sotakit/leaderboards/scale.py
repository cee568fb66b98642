"""Puts a board's numbers on one scale, and finds those that stand far from the rest."""

import math
import re
from statistics import median

from sotakit.leaderboards.doubts import is_a_share
from sotakit.leaderboards.quotes import Quote

_HAS_A_UNIT = re.compile(
    r"(?i)(?<![a-z])(?:[nr]?mse|mae|loss|nll|fid|fvd|psnr|perplexity|ppl|bits?|bp[cd]|a?epe|[af]de|\w*mpjpe|distance"
    r"|params?|g?flops|time|latency|fps|reward|return|(?:mean|median) rank|mm|cm|ms|db)(?![a-z])"
)
_FAR = 5  # robust standard deviations
_FEWEST = 3
_NEAR = 100  # times; a bare number that no unit brings this near to the others is left as it is


def _factor(value: float, factors: tuple[float, ...], usual: float) -> float:
    return min(factors, key=lambda factor: abs(math.log((abs(value) * factor + 1e-12) / (usual + 1e-12))))


def _in_units_of(value: float, usual: float) -> float:
    scaled = value * _factor(value, (1, 1e6, 1e9), usual)
    return scaled if usual / _NEAR <= abs(scaled) <= usual * _NEAR else value


def on_one_scale(quotes: list[Quote], metric: str) -> list[float]:
    """0.934 becomes 93.4 beside percentages, and a bare 25.6 becomes 25.6 million beside 60M, unless it is a share."""
    values = [quote.number.full_value for quote in quotes]
    with_unit = [abs(value) for value, quote in zip(values, quotes, strict=True) if quote.number.unit]
    if with_unit and not is_a_share(metric):
        usual = median(with_unit)
        return [v if quote.number.unit else _in_units_of(v, usual) for v, quote in zip(values, quotes, strict=True)]
    percents = [abs(v) for v, q in zip(values, quotes, strict=True) if q.largest is None and not q.number.unit]
    if not percents or (usual := median(percents)) > 100 or _HAS_A_UNIT.search(metric):
        return values
    # A table's column is scaled as a whole, so that its order holds.
    return [
        value if quote.largest is None else round(value * _factor(quote.largest, (1, 100), usual), 10)
        for value, quote in zip(values, quotes, strict=True)
    ]


def outliers(values: list[float]) -> list[bool]:
    if len(values) < _FEWEST:
        return [False] * len(values)
    middle = median(values)
    spread = max(1.48 * median(abs(value - middle) for value in values), 0.08 * abs(middle), 1e-12)
    return [abs(value - middle) > _FAR * spread for value in values]
