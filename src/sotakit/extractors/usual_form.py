"""A score as its benchmark's curators write it. Every digit of it stands in the paper."""

import re
from decimal import Decimal

from sotakit.extractors.places import Place
from sotakit.names.catalogue import Benchmark
from sotakit.paper import Number, find_numbers

_FAR, _TOO_FAR = 30, 300  # a score this many times the usual one is on another scale, about 100 times as large
_IN_MILLIONS = re.compile(r"\bM\b|[Mm]illions?\b")
_NEAR = 6  # characters between a score and its ± part


def _power(number: Number, usual: tuple[float, float, float]) -> int:
    """-2 for 93.4 on a benchmark whose scores are listed as shares, and 2 the other way round."""
    low, median, high = usual
    if high <= 1 < number.value <= 100 and median * _FAR < number.value < median * _TOO_FAR:
        return -2
    is_share = number.value <= 1 < low and not number.percent
    return 2 if is_share and number.value * _FAR < median < number.value * _TOO_FAR else 0


def _is_plain(number: Number) -> bool:
    return not number.unit and number.value > 0 and "e" not in number.plain


def _scaled(number: Number, power: int) -> str:
    return f"{Decimal(number.plain).scaleb(power):f}"


def _ending(place: Place, form: str, power: int) -> str:
    number = place.number
    if "±" in form:
        numbers = find_numbers(place.evidence.text, cell=place.evidence.table is not None)
        spread = next((found for found in numbers if 0 <= found.start - number.end <= _NEAR), None)
        return form + _scaled(spread, power) if spread and spread.role == "spread" and _is_plain(spread) else ""
    if form == "M":
        return form if place.mention and place.mention.cell and _IN_MILLIONS.search(place.mention.column.header) else ""
    return form if number.value * 10**power <= 100 else ""


def usual_form(place: Place, benchmark: Benchmark | None) -> str | None:
    """None where that is the number as printed."""
    if not benchmark or not benchmark.usual or not _is_plain(place.number):
        return None
    power = _power(place.number, benchmark.usual)
    ending = _ending(place, benchmark.form, power)
    return _scaled(place.number, power) + ending if power or ending else None
