"""Numbers as papers print them. A number is always taken whole: 98.75 holds neither 98.7 nor 8.7."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

Role = Literal["value", "spread", "change", "bound"]

MINUS_SIGNS = "-−–‐‑‒﹣－˗➖"
_SIGN = f"[+{re.escape(MINUS_SIGNS)}]"
_NARROW_SPACES = "\u00a0\u2005\u2006\u2007\u2008\u2009\u200a\u202f"
_NARROW_SPACE = f"[{_NARROW_SPACES}]"
_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_POWER_OF_TEN = rf"10(?:\ ?\^\ ?{_SIGN}?\d{{1,2}}(?!\d|\.\d)|[⁻⁺]?[{_RAISED_DIGITS}]{{1,2}})"
_NUMBER = re.compile(
    rf"""
    (?=[\d.—]|{_SIGN})
    (?:(?<![\w)\]%.\-−–+])(?<!\+/)(?P<sign>{_SIGN}|^—))?
    (?<![^\W_])(?<!\d[.,])(?<!(?<!\.)\.)
    (?:
        {_POWER_OF_TEN}
      | (?:
            [1-9]\d{{0,2}}(?:,\d{{3}}){{1,6}}(?:[.·]\d{{1,20}})?(?!\d)
          | [1-9]\d{{0,2}}(?:(?:{_NARROW_SPACE}|['’])\d{{3}}){{1,6}}(?:[.,·]\d{{1,20}})?(?!\d)
          | [1-9]\d{{0,2}}(?:\.\d{{3}}){{1,6}},\d{{1,2}}(?![\d.]|,\d)
          | \d{{1,20}}\.\d{{1,20}}
          | (?<![·⋅∙])\d{{1,20}}[·⋅∙](?!{_POWER_OF_TEN})\d{{1,20}}(?![\d·⋅∙]|\.\d)
          | \d{{1,3}},\d{{1,4}}(?![\d.]|,\d)
          | \d{{1,20}}
          | (?<!\.)\.\d{{1,20}}
        )
        (?:
            [eE]{_SIGN}?\d{{1,2}}(?!\d)
          | \ ?[eE]\ ?{_SIGN}\ ?\d{{1,2}}(?!\d|\.\d)
          | \ ?[×·⋅∙x*]\ ?(?:{_POWER_OF_TEN}|10\ ?[-−–]\d{{1,2}}(?!\d|\.\d))
        )?
    )
    (?!\d|\.\d)
    (?P<unit>[kKmMBGT](?![^\W_])|\ [KMBG](?![\w\-]))?
    (?P<percent>\ ?%)?
    """,
    re.VERBOSE | re.ASCII,
)
_DIGIT_GROUPS = re.compile(
    rf"""(?=\d)(?<![\w.,@])(?<![^\W\d]-)
    (?: [1-9]\d{{0,2}}(?:{_NARROW_SPACE}\d{{3}}){{1,6}}(?!\d)
      | \d{{1,20}}\.(?:\d{{3}}{_NARROW_SPACE}){{1,6}}\d{{1,3}}(?!\d|\.\d) )""",
    re.VERBOSE,
)
LINE_BREAK = "\u2028"  # what a reader writes where a line of a cell ends in a digit
_GROUPS_ON_TWO_LINES = re.compile(rf"(?<![\w.,])(\d{{1,3}}) ?{LINE_BREAK}\s*(?=\d{{3}}(?!\d))")
# A PDF and most converters keep no difference between a thin space and a plain one. A cell's start leaves less doubt.
_SPACED_START = re.compile(
    rf"""[(*†‡~∼≈<>]?
    (?P<sign>{_SIGN}\ (?=\.?\d))?
    (?:{_SIGN}?(?P<groups>[1-9]\d{{0,2}}(?:\ \d{{3}}){{1,6}})(?!\d|(?:\.\d+)?\ \d))?""",
    re.VERBOSE | re.ASCII,
)
_CITATION = re.compile(r"\[\d{1,4}(?:\s?[,;–-]\s?\d{1,4}){0,50}\]")
_RAISED = f"[{_RAISED_DIGITS}⁺⁻⁽⁾ⁱⁿªºʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻ①-⑳]"
_LOWERED = "₀-₉₊₋₍₎"
_NOTE_MARK = re.compile(
    rf"""(?<=[\d%*†‡])
    (?: (?<!(?<![\d.])10)(?<![×·⋅∙x*]10)(?:{_RAISED}[,˒]?){{1,8}}
      | \^(?:[a-z]{{1,3}}|[a-z\d](?:,\ ?[a-z\d]){{1,5}})(?![\w.])
      | [{_LOWERED}][{_LOWERED}.]{{0,10}} )
    | ^(?:{_RAISED}{{1,4}}|\^[a-z\d]{{1,2}}(?=\ ))(?=\ ?{_SIGN}?\.?\d)""",
    re.VERBOSE,
)
_LOWERED_SPREAD = re.compile(r" ?%? ?±? ?₍?([₀-₉]*\.?[₀-₉]+)")
_AS_TYPED = str.maketrans(
    _RAISED_DIGITS + "⁺⁻E—" + MINUS_SIGNS, "0123456789+-e-" + "-" * len(MINUS_SIGNS), "'’^"
)  # fmt: skip
_POWER = re.compile(rf"(?:[×·⋅∙x*]\ ?|^(?P<alone>{_SIGN}?))10\ ?(?=[\^⁻⁺{_RAISED_DIGITS}\-−–])")
_SPREAD_BEFORE = re.compile(r"(?:±|\+/?[-−]|∓|_)\s?[({]?$")
_BOUND = rf"{_SIGN}?(?:\d{{1,20}}(?:\.\d{{1,20}})?|\.\d{{1,20}})"
_INTERVAL = re.compile(rf"[ %*†‡§]{{0,4}}[(\[](?P<low>{_BOUND})%? ?(?:[,;~–-]|to) ?(?P<high>{_BOUND})%?[)\]]", re.ASCII)
_CHANGE_BEFORE = re.compile(r"[↑↓▲▼△▽Δ]\s?$")
_IN_NAME_BEFORE = re.compile(r"(?:[^\W\d_][-–_@.]|[@^#]|\^[-−–+]|[^\W\d_])$")
_IN_NAME_AFTER = re.compile(r"-?[^\W\d_]")
_UNIT_AFTER = re.compile(r"(?:dB|mm|cm|ms|fps|FPS|s|MB|GB)\b")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?!\d)")
_DIGIT = re.compile("[0-9]")
_PLAIN = re.compile(r"\d{1,20}(?:\.\d{1,20})?", re.ASCII)

_UNIT_POWERS = {"": 0, "k": 3, "m": 6, "b": 9, "g": 9, "t": 12}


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
        return _decimals(self.text)

    @property
    def full_value(self) -> float:
        """With its K, M or B: 350M is 350,000,000."""
        return float(Decimal(repr(self.value)).scaleb(_UNIT_POWERS[self.unit.lower()]))

    @property
    def plain(self) -> str:
        """The same number as a program would write it: `−1,031.4` is `-1031.4`, `.93` is `0.93`."""
        return _plain(self.text)


@lru_cache(maxsize=20_000)
def _decimals(text: str) -> int:
    return len(_plain(text).partition(".")[2].partition("e")[0].rstrip("kKmMBGT"))


@lru_cache(maxsize=20_000)
def _plain(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    text = _POWER.sub(lambda power: "e" if power["alone"] is None else power["alone"] + "1e", text)
    text = re.sub("[·⋅∙]", ".", "".join(text.translate(_AS_TYPED).split())).removeprefix("+")
    if _THOUSANDS.match(text):
        text = text.replace(",", "")
    elif "," in text:
        text = text.replace(".", "").replace(",", ".")
    return re.sub(r"^(-?)\.", r"\g<1>0.", text)


def join_digit_groups(text: str) -> str:
    """`50 254`, set with a thin or no-break space, as `50254`. Call it before white space is made plain.

    Two numbers on two lines get a semicolon between them, since with a space alone they would read as one.
    """
    if LINE_BREAK in text:
        text = _GROUPS_ON_TWO_LINES.sub(r"\1; ", text)
    for space in _NARROW_SPACES:
        if space in text:
            return _DIGIT_GROUPS.sub(lambda groups: "".join(groups[0].split()), text)
    return text


def _blanked(mark: re.Match[str]) -> str:
    return "§" * len(mark[0])


def _without_note_marks(text: str) -> str:
    return text if text.isascii() and "^" not in text else _NOTE_MARK.sub(_blanked, text)


def _are_thousands(groups: list[str]) -> bool:
    """`50 254` is one number. Two of three digits may be a value and its spread, or an image's sides, signs lost."""
    if len(groups[0]) < 3 or any(group[0] == "0" for group in groups):
        return True
    first, second = int(groups[0]), int(groups[1])
    return len(groups) == 2 and second >= first * 0.2 and first != second and bool(first % 16 or second % 16)


def _closed_up(cell: str) -> str:
    """The cell at the same length, with its first number's sign and groups of digits drawn together."""
    start = _SPACED_START.match(cell)
    if start and start["groups"] and _are_thousands(start["groups"].split()):
        cell = cell.replace(start["groups"], start["groups"].replace(" ", "\u2009"), 1)
    if start and start["sign"]:
        cell = cell.replace(start["sign"], "§" + start["sign"][0], 1)
    return cell


def _role(text: str, number: Number, earlier: Number | None, cell: bool) -> Role:
    before = text[max(0, number.start - 5) : number.start]
    if _SPREAD_BEFORE.search(before) or (number.text[0] in MINUS_SIGNS and before.endswith("+")):
        return "spread"
    if earlier is None or number.start - earlier.end > 6:
        return "change" if number.text[0] == "+" else "value"
    gap = text[earlier.end : number.start].strip("% *†‡§_^{").replace("[", "(")
    signed = number.text[0] in MINUS_SIGNS + "+" or gap.endswith(("+", *MINUS_SIGNS))
    arrow = _CHANGE_BEFORE.search(before) or _CHANGE_BEFORE.match(text[number.end : number.end + 3].strip("% )"))
    if gap.strip(" ↑↓▲▼△▽Δ+" + MINUS_SIGNS) in ("", "(") and (arrow or (signed and (cell or "(" in gap))):
        return "change"
    # Converters lose the ± sign, or leave a question mark for it.
    if gap in (("", "?", "(", "(?") if cell else ("", "?")) and abs(number.value) < abs(earlier.value) * 0.2:
        return "spread"
    if cell and gap == "(" and earlier.value < 0 < number.value and number.decimals == earlier.decimals > 0:
        return "spread"
    return "change" if number.text[0] == "+" else "value"


def _interval_end(text: str, number: Number) -> int:
    """Where the interval around a number ends, as in `55.0 [53.2, 56.8]`; 0 if none follows it."""
    interval = _INTERVAL.match(text, number.end)
    if interval and float(_plain(interval["low"])) <= number.value <= float(_plain(interval["high"])):
        return interval.end()
    return 0


def find_numbers(text: str, *, cell: bool = False) -> list[Number]:
    """Every whole number in `text`, but none that is part of a name (ResNet-50, F1, 3D) or a citation mark."""
    if _PLAIN.fullmatch(text):
        return [Number(text, float(text), 0, len(text))]
    masked = _CITATION.sub(lambda mark: "¶" * len(mark[0]), text) if "[" in text else text
    masked = _without_note_marks(masked)
    if cell and " " in text:
        masked = _closed_up(masked)
    numbers: list[Number] = []
    interval_end = 0
    for match in _NUMBER.finditer(masked):
        start = match.start()
        if match["sign"] and text[start] == " ":  # a spaced sign, which was moved up to its digits
            start -= 1
        end = match.start("percent") if match["percent"] else match.end()
        if _IN_NAME_BEFORE.search(masked, max(0, start - 2), start):
            continue
        if not match["percent"] and _IN_NAME_AFTER.match(masked, end) and not _UNIT_AFTER.match(masked, end):
            continue
        unit = match["unit"] or ""
        value = float(_plain(text[start : end - len(unit)]))
        number = Number(text[start:end], value, start, end, "value", bool(match["percent"]), unit.strip())
        if start < interval_end:
            role: Role = "bound"
        else:
            role = _role(masked, number, numbers[-1] if numbers else None, cell)
            interval_end = _interval_end(masked, number) if cell else 0
        numbers.append(number if role == "value" else number._replace(role=role))
    return numbers


def first_value(text: str) -> Number | None:
    """The number that a score string states: 92.9 for `92.9 ± 0.3`."""
    return next((number for number in find_numbers(text.strip(), cell=True) if number.role != "spread"), None)


def spread_of(text: str, number: Number, *, cell: bool = False) -> str | None:
    """The spread that `text` gives for one of its numbers, as printed but without ± or %: `0.3` in `92.9 ± 0.3`."""
    if number.end == len(text):
        return None
    if lowered := _LOWERED_SPREAD.match(text, number.end):
        return lowered[1]
    following = next((other for other in find_numbers(text, cell=cell) if other.start >= number.end), None)
    if following and following.role == "spread" and _UP_TO_SPREAD.fullmatch(text, number.end, following.start):
        return following.text.lstrip(MINUS_SIGNS + " ")
    return None


_UP_TO_SPREAD = re.compile(rf" ?(?:dB|[mc]m|m?s|fps|FPS|[MG]B|\^\w{{1,3}})?(?:[^\w,;]|_|{_RAISED}){{0,10}}")
_WORDY = re.compile(rf"[^\W\d_{_RAISED_DIGITS}]{{2,}}")
_UNITS = re.compile(
    r"\b(?:dB|mm|cm|ms|fps|FPS|sec|min|MB|GB|px)\b|(?<=\d)(?:dB|mm|cm|ms|fps|FPS|MB|GB)\b|\([^()]{0,40}\)"
)


@lru_cache(maxsize=20_000)
def cell_values(text: str) -> list[Number]:
    """The values of a cell that holds measurements; none for a label that merely has a number in it.

    The list is shared between callers, since every stage asks about every cell.
    """
    if _PLAIN.fullmatch(text):
        return [Number(text, float(text), 0, len(text))]
    if not _DIGIT.search(text):
        return []
    unmarked = _without_note_marks(text)
    if _WORDY.search(unmarked) and _WORDY.search(_UNITS.sub("", unmarked)):
        return []
    numbers = find_numbers(text, cell=True)
    if numbers and any(letter.isalpha() for letter in unmarked[: numbers[0].start]):
        return []
    return [number for number in numbers if number.role == "value"]
