"""The words that a reader of the page sees, each with its place and style."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as raw

from . import calls, tex_fonts
from .objects import Colour, Objects, colour_of, is_alike

_WORD = re.compile(r"[^\s\x01\x02\ufffe]+[\x02\ufffe]?")  # PDFium writes a hyphen at a line's end as one of these
_BOLD = re.compile(rb"(?i:bold|black|heavy|demi|medi(?!um))|CMB|SFB[XI]|BX\d|[a-z]T[BZ]I?$|[-.]B[dI]?$")
_ITALIC = re.compile(rb"(?i:ital|obli)|CMTI|SFTI|[-.]It?$")
_ACCENTS = dict(
    zip("¨´`ˆ˜ˇ˘¯˙˚˝¸", "\u0308\u0301\u0300\u0302\u0303\u030c\u0306\u0304\u0307\u030a\u030b\u0327", strict=True)
)
_LOOSE_ACCENT = re.compile(f" ?([{''.join(_ACCENTS)}]) ?")
_PERHAPS_A_SPACE = "\x01"
_TEX_MATH = re.compile(rb"CMMI|CMB?SY")
_SHIFTED = 0.9  # a size below this share of its neighbour's is a superscript or subscript
_PALE = 120  # of 255, in every channel


class Style(NamedTuple):
    size: float
    turn: int  # quarter turns anticlockwise, or -1 for a slant
    angle: int  # degrees anticlockwise
    is_bold: bool
    is_italic: bool
    is_drawn: bool  # inside an included figure
    is_coloured: bool
    is_pale: bool
    is_hidden: bool


class Printed(NamedTuple):
    text: str
    place: list[float]  # its box and its origin, in the page's own space
    style: Style
    is_spaced: bool  # whether PDFium saw a space before it


class Words:
    def __init__(self, text_page: pypdfium2.PdfTextPage, objects: Objects) -> None:
        self.page, self.handle, self.objects = text_page, calls.address(text_page.raw), objects
        self.styles: dict[int, Style] = {}
        self.fonts: dict[int, bytes] = {}
        count = text_page.count_chars()
        self.text = text_page.get_text_range(errors="surrogatepass") if count > 0 else ""
        if len(self.text) != count:  # some characters were left out, so places would not match
            self.text = "".join(chr(min(raw.FPDFText_GetUnicode(text_page, n), 0x10FFFF)) for n in range(count))
        self.has_bitmap_fonts = False
        self.text = self._with_tex_glyphs_read()
        self.text = self._with_accents_placed()
        sample = [calls.text_object(self.handle, place) for place in range(0, count, 20) if self.text[place].isalnum()]
        for _ in range(3):
            if objects.forms and sum(item in objects.texts for item in sample) < 0.04 * len(sample):
                objects.open_largest_form()

    def _middle(self, place: int) -> tuple[float, float]:
        calls.loose_box(self.handle, place, calls.FLOATS)
        return (calls.floats[0] + calls.floats[2]) / 2, (calls.floats[1] + calls.floats[3]) / 2

    def _face(self, item: int, place: int) -> bytes:
        if (font := calls.font(item)) not in self.fonts:
            name = ctypes.create_string_buffer(128)
            raw.FPDFText_GetFontInfo(self.page, place, name, len(name), None)
            self.fonts[font] = name.value
        return self.fonts[font]

    def _with_tex_glyphs_read(self) -> str:
        doubtful: dict[int, int] = {}
        for place in (match.start() for match in tex_fonts.DOUBTFUL.finditer(self.text)):
            if not (item := calls.text_object(self.handle, place)) or raw.FPDFText_IsGenerated(self.page, place):
                continue
            face = self._face(item, place)
            if _TEX_MATH.search(face) or (not face and not raw.FPDFText_IsHyphen(self.page, place)):
                self.has_bitmap_fonts |= not face and raw.FPDFText_HasUnicodeMapError(self.page, place) == 1
                doubtful[place] = calls.font(item)
        if not doubtful:
            return self.text
        places = (match.start() for match in tex_fonts.TEXT_GLYPHS.finditer(self.text))
        text_fonts = {calls.font(calls.text_object(self.handle, place)) for place in places}
        letters = list(self.text)
        for place, font in doubtful.items():
            if not self.fonts[font] or letters[place] in ":;=\x00\x06":
                x0, y0, x1, y1 = self.page.get_charbox(place)
                across, up = x1 - x0, y1 - y0
                calls.matrix(self.handle, place, calls.FLOATS)
                shape = (across, up) if abs(calls.floats[0]) >= abs(calls.floats[1]) else (up, across)
                letters[place] = tex_fonts.meaning(letters[place], *shape, font in text_fonts)
        return "".join(letters)

    def _with_accents_placed(self) -> str:
        """TeX prints an accent as a glyph of its own, and PDFium may list it words away from its letter."""
        letters: list[str] = []
        for match in _LOOSE_ACCENT.finditer(self.text):
            letters, at = letters or list(self.text), match.start(1)
            x, y = self._middle(at)
            near = {
                n: self._middle(n)
                for n in range(max(at - 60, 0), min(at + 4, len(letters)))
                if n != at and letters[n].isalpha()
            }
            under = [n for n, (other_x, other_y) in near.items() if abs(other_x - x) < 2 and abs(other_y - y) < 5]
            if under:
                base = min(under, key=lambda n: abs(near[n][0] - x))
                letters[base] = unicodedata.normalize("NFC", letters[base].replace("ı", "i") + _ACCENTS[match[1]])[0]
                letters[slice(*match.span())] = _PERHAPS_A_SPACE * len(match[0])
        return "".join(letters) or self.text

    def _is_hidden(self, item: int, place: int, colour: Colour) -> bool:
        """As is a white digit that pads a number. Over a picture, unseen text is what OCR read in it."""
        is_unpainted = calls.render_mode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        if (min(colour) < _PALE and not is_unpainted) or item not in self.objects.texts:
            return False
        behind = self.objects.behind(*self._middle(place))
        if is_unpainted:
            return behind is not None and not self.objects.has_image
        return behind is not None and is_alike(colour, behind)

    def _style(self, item: int, place: int) -> Style:
        if item not in self.styles:
            face, colour = self._face(item, place), colour_of(item)
            calls.matrix(self.handle, place, calls.FLOATS)
            a, b, c, d = calls.floats[:4]
            size = abs(calls.font_size(self.handle, place) * (a * d - b * c) / (math.hypot(a, b) or 1))
            if size < 2:  # a bitmap font, whose scale is its own
                calls.loose_box(self.handle, place, calls.FLOATS)
                size = max(abs(calls.floats[1] - calls.floats[3]), 1)
            quarters = math.atan2(b, a) / (math.pi / 2)
            self.styles[item] = Style(
                round(size, 2),
                turn=round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else -1,
                angle=round(90 * quarters),
                is_bold=bool(_BOLD.search(face)),
                is_italic=bool(_ITALIC.search(face)),
                is_drawn=item not in self.objects.texts,
                is_coloured=max(colour) - min(colour) > 60,
                is_pale=min(colour) >= _PALE,
                is_hidden=self._is_hidden(item, place, colour),
            )
        return self.styles[item]

    def _runs(self, start: int, end: int) -> Iterator[tuple[int, int, Style]]:
        """A word in one piece, or in several where its size changes or a part of it cannot be seen."""
        item = calls.text_object(self.handle, start)
        style = self._style(item, start)
        if end - start > 1 and item != calls.text_object(self.handle, end - 1):
            for place in range(start, end):
                item = calls.text_object(self.handle, place)
                own = self._style(item, place) if item else style
                is_resized = not _SHIFTED < own.size / style.size < 1 / _SHIFTED
                if is_resized or own.turn != style.turn or own.is_hidden != style.is_hidden:
                    yield start, place, style
                    start, style = place, own
                elif not any(map(str.isalnum, self.text[start:place])):
                    style = own
        yield start, end, style

    def __iter__(self) -> Iterator[Printed]:
        for match in _WORD.finditer(self.text):
            for start, end, style in self._runs(*match.span()):
                if style.is_hidden:
                    continue
                calls.origin(self.handle, start, calls.DOUBLES, calls.DOUBLES + 8)
                calls.loose_box(self.handle, start, calls.FLOATS)
                left, top, right, bottom = calls.floats[:4]
                calls.loose_box(self.handle, end - 1, calls.FLOATS)
                x0, y1, x1, y0 = calls.floats[:4]
                box = [min(left, x0), min(bottom, y0), max(right, x1), max(top, y1)]
                yield Printed(self.text[start:end], box + calls.doubles[:], style, self.text[start - 1] == " ")
