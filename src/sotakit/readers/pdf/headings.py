"""Tells a section's heading from the lines around it."""

import re

from sotakit.readers.builder import Heading
from sotakit.readers.pdf.page import Run

_NUMBERED = re.compile(
    r"(?:Appendix )?(\d{1,2}(?:\.\d{1,2}){0,3}|[IVX]{1,4}(?=\.)|[A-Z](?:\.\d{1,2}){0,3})[.:]? (?=\w)"
)
_USUAL = re.compile(
    r"abstract|introduction|related work|conclusions?|acknowledge?ments?|anhang"
    r"|(?:appendi(?:x|ces)|supplement\w+)\b.{0,80}",
    re.IGNORECASE,
)
_LONGEST = 110


def heading_of(line: Run, body_size: float, has_roman: bool = False) -> Heading | None:
    """For a line that has space above it."""
    text, numbered = line.text, _NUMBERED.match(line.text)
    title = text[numbered.end() :] if numbered else text
    is_capitals, title = title.isupper(), line.cased[len(text) - len(title) :]
    letters = sum(map(str.isalpha, title))
    if len(text) > _LONGEST or letters < max(3, len(title) / 2) or title[0].islower() or line.size < 0.75 * body_size:
        return None
    is_large = max(word.size for word in line.words) > 1.12 * body_size and line.size > 1.05 * body_size
    stands_out = is_large or line.is_bold
    if numbered:
        number = numbered[1]
        is_italic = all(word.is_italic for word in line.words[1:]) and "." in numbered[0]
        if not (stands_out or is_capitals or is_italic) or (title.endswith(".") and not stands_out):
            return None
        is_letter_below_roman = has_roman and number.isalpha() and not re.fullmatch("[IVX]+", number)
        return Heading(title, 2 if is_letter_below_roman else number.count(".") + 1)
    if _USUAL.fullmatch(title.rstrip(".:")) and (stands_out or is_capitals or len(line.words) == 1):
        return Heading(title, 1)
    if is_large or (line.is_bold and len(line.words) < 9 and title[-1].isalnum()):
        return Heading(title, 1 if is_large else 4)
    return None
