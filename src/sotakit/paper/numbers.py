"""Numbers as papers print them. A number is always taken whole: 98.75 holds neither 98.7 nor 8.7."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Role = Literal["value", "spread", "change"]

MINUS_SIGNS = "-−–‐‑"
_NUMBER = re.compile(
    r"""
    (?=[\d.+\-−–‐‑])
    (?:(?<![\w)\]%.\-−–+/])(?P<sign>[+\-−–‐‑]))?
    (?<![^\W_])(?<!\d[.,])
    (?P<digits>
        [1-9]\d{0,2}(?:,\d{3}){1,6}(?:\.\d{1,20})?(?!\d)
      | \d{1,20}\.\d{1,20}
      | \d{1,3},\d{1,4}(?![\d.]|,\d)
      | \d{1,20}
      | (?<!\.)\.\d{1,20}
    )
    (?P<exponent>[eE][+\-−–]?\d{1,2}(?!\d)|\ ?[×·]\ ?10\^[+\-−–]?\d{1,2}(?!\d))?
    (?!\d|\.\d)
    (?P<unit>[kKmMBGT](?![^\W_])|\ [KMBG](?![\w\-]))?
    (?P<percent>\ ?%)?
    """,
    re.VERBOSE | re.ASCII,
)
_CITATION = re.compile(r"\[\d{1,4}(?:\s?[,;–-]\s?\d{1,4}){0,50}\]")
_SPREAD_BEFORE = re.compile(r"(?:±|\+/?[-−]|∓|_)\s?\(?$")
_CHANGE_BEFORE = re.compile(r"[↑↓▲▼△▽Δ]\s?$")
_IN_NAME_BEFORE = re.compile(r"(?:[^\W\d_][-–_@.]|[@^#]|\^[-−–+]|[^\W\d_])$")
_IN_NAME_AFTER = re.compile(r"-?[^\W\d_]")
_UNIT_AFTER = re.compile(r"(?:dB|mm|cm|ms|fps|FPS|s|MB|GB)\b")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_PLAIN = re.compile(r"\d{1,20}(?:\.\d{1,20})?", re.ASCII)


class Number(NamedTuple):
    """`text` is the printed form, with its sign and any K, M or B, without `%`. `value` ignores the K, M or B."""

    text: str
    value: float
    start: int
    end: int
    role: Role = "value"
    percent: bool = False
    unit: str = ""

    @property
    def decimals(self) -> int:
        return len(self.plain.partition(".")[2].partition("e")[0].rstrip("kKmMBGT"))

    @property
    def plain(self) -> str:
        """The same number as a program would write it: `−1,031.4` is `-1031.4`, `.93` is `0.93`."""
        return _plain(self.text)


@lru_cache(maxsize=20_000)
def _plain(text: str) -> str:
    text = re.sub(r"[×·] ?10\^|E", "e", text).replace(" ", "")
    sign = "-" if text[0] in MINUS_SIGNS else ""
    text = re.sub("[−–]", "-", text.lstrip(MINUS_SIGNS + "+"))
    grouped = _THOUSANDS.match(text)
    is_grouped = grouped is not None and not text[grouped.end() : grouped.end() + 1].isdigit()
    text = text.replace(",", "" if is_grouped else ".")
    return sign + ("0" + text if text[0] == "." else text)


def _role(text: str, number: Number, earlier: Number | None, cell: bool) -> Role:
    before = text[max(0, number.start - 5) : number.start]
    if _SPREAD_BEFORE.search(before) or (number.text[0] in MINUS_SIGNS and before.endswith("+")):
        return "spread"
    if earlier is None or number.start - earlier.end > 6:
        return "change" if number.text[0] == "+" else "value"
    gap = text[earlier.end : number.start].strip("% *†‡")
    signed = number.text[0] in MINUS_SIGNS + "+" or gap.endswith(("+", *MINUS_SIGNS))
    arrow = _CHANGE_BEFORE.search(before) or _CHANGE_BEFORE.match(text[number.end : number.end + 3].strip("% )"))
    if gap.strip(" ↑↓▲▼△▽Δ+" + MINUS_SIGNS) in ("", "(") and (arrow or (signed and (cell or "(" in gap))):
        return "change"
    # Converters lose the ± sign, or leave a question mark for it.
    if gap in (("", "?", "(", "(?") if cell else ("", "?")) and abs(number.value) < abs(earlier.value) * 0.2:
        return "spread"
    return "change" if number.text[0] == "+" else "value"


def find_numbers(text: str, *, cell: bool = False) -> list[Number]:
    """Every whole number in `text`, but none that is part of a name (ResNet-50, F1, 3D) or a citation mark."""
    if _PLAIN.fullmatch(text):
        return [Number(text, float(text), 0, len(text))]
    masked = _CITATION.sub(lambda mark: "§" * len(mark[0]), text) if "[" in text else text
    numbers: list[Number] = []
    for match in _NUMBER.finditer(masked):
        start = match.start()
        end = match.start("percent") if match["percent"] else match.end()
        if _IN_NAME_BEFORE.search(masked, max(0, start - 2), start):
            continue
        if not match["percent"] and _IN_NAME_AFTER.match(masked, end) and not _UNIT_AFTER.match(masked, end):
            continue
        unit = match["unit"] or ""
        value = float(_plain(text[start : end - len(unit)]))
        number = Number(text[start:end], value, start, end, "value", bool(match["percent"]), unit.strip())
        role = _role(masked, number, numbers[-1] if numbers else None, cell)
        numbers.append(number if role == "value" else number._replace(role=role))
    return numbers


def first_value(text: str) -> Number | None:
    """The number that a score string states: 92.9 for `92.9 ± 0.3`."""
    return next((number for number in find_numbers(text.strip(), cell=True) if number.role != "spread"), None)


_WORDY = re.compile(r"[^\W\d_]{2,}")
_UNITS = re.compile(
    r"\b(?:dB|mm|cm|ms|fps|FPS|sec|min|MB|GB|px)\b|(?<=\d)(?:dB|mm|cm|ms|fps|FPS|MB|GB)\b|\([^()]{0,40}\)"
)


@lru_cache(maxsize=20_000)
def cell_values(text: str) -> list[Number]:
    """The values of a cell that holds measurements; none for a label that merely has a number in it.

    The list is shared between callers, since every stage asks about every cell.
    """
    if _WORDY.search(text) and _WORDY.search(_UNITS.sub("", text)):
        return []
    numbers = find_numbers(text, cell=True)
    if numbers and any(letter.isalpha() for letter in text[: numbers[0].start]):
        return []
    return [number for number in numbers if number.role == "value"]
