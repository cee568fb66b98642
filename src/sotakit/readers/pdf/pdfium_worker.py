"""The only code that touches PDFium. It runs as a process of its own, so that a crash or a hang costs one paper.

It reads a request a line, and answers with a line for each page and then a last one. It imports nothing of sotakit.
"""

import ctypes
import faulthandler
import json
import math
import re
import signal
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as raw

_WORD = re.compile(r"[^\s\x01\x02\ufffe]+[\x02\ufffe]?")  # PDFium writes a hyphen at a line's end as one of these
_BOLD = re.compile(rb"(?i:bold|black|heavy|demi|medi(?!um))|CMB|SFB[XI]|BX\d|[a-z]T[BZ]I?$|[-.]B[dI]?$")
_ITALIC = re.compile(rb"(?i:ital|obli)|CMTI|SFTI|[-.]It?$")
_ACCENTS = dict(
    zip("¨´`ˆ˜ˇ˘¯˙˚˝¸", "\u0308\u0301\u0300\u0302\u0303\u030c\u0306\u0304\u0307\u030a\u030b\u0327", strict=True)
)
_LOOSE_ACCENT = re.compile(f" ?([{''.join(_ACCENTS)}]) ?")
_PERHAPS_A_SPACE = "\x01"
_MATH_PUNCTUATION = {":": ".", ";": ","}  # their places in TeX's math italic, where a PDF maps no characters
_THICKEST_RULE, _SHORTEST_RULE = 3.5, 4
_MOST_OBJECTS = 20_000
_SHIFTED = 0.9  # a size below this share of its neighbour's is a superscript or subscript


def _by_address(function: Any, result: Any, *arguments: Any) -> Any:
    """The function with plain integers for pointers, which ctypes passes several times faster."""
    return ctypes.CFUNCTYPE(result, *arguments)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_P, _I = ctypes.c_void_p, ctypes.c_int
_text_object = _by_address(raw.FPDFText_GetTextObject, _P, _P, _I)
_loose_box = _by_address(raw.FPDFText_GetLooseCharBox, _I, _P, _I, _P)
_origin = _by_address(raw.FPDFText_GetCharOrigin, _I, _P, _I, _P, _P)
_matrix = _by_address(raw.FPDFText_GetMatrix, _I, _P, _I, _P)
_font_size = _by_address(raw.FPDFText_GetFontSize, ctypes.c_double, _P, _I)
_font = _by_address(raw.FPDFTextObj_GetFont, _P, _P)
_page_object = _by_address(raw.FPDFPage_GetObject, _P, _P, _I)
_form_object = _by_address(raw.FPDFFormObj_GetObject, _P, _P, ctypes.c_ulong)
_form_size = _by_address(raw.FPDFFormObj_CountObjects, _I, _P)
_object_kind = _by_address(raw.FPDFPageObj_GetType, _I, _P)
_object_matrix = _by_address(raw.FPDFPageObj_GetMatrix, _I, _P, _P)
_bounds = _by_address(raw.FPDFPageObj_GetBounds, _I, _P, _P, _P, _P, _P)
_floats, _doubles = (ctypes.c_float * 6)(), (ctypes.c_double * 2)()
_FLOATS, _DOUBLES = ctypes.addressof(_floats), ctypes.addressof(_doubles)


class Style(NamedTuple):
    size: float
    turn: int  # quarter turns anticlockwise, or -1 for a slant
    is_bold: bool
    is_italic: bool
    is_math: bool
    is_drawn: bool  # inside an included figure


class Objects:
    """A page's own text objects and rules. Some publishers wrap the whole page in a form, like a figure."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        handle = ctypes.cast(page.raw, _P).value
        self.count = raw.FPDFPage_CountObjects(page)
        self.texts: set[int] = set()
        self.rules: list[list[float]] = []
        self.forms: list[tuple[int, pypdfium2.PdfMatrix]] = []
        self.has_image = False
        self._sort([_page_object(handle, place) for place in range(min(self.count, _MOST_OBJECTS))], None)

    def _sort(self, objects: list[int], outer: pypdfium2.PdfMatrix | None) -> None:
        for item in objects:
            kind = _object_kind(item)
            self.has_image |= kind == raw.FPDF_PAGEOBJ_IMAGE
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.texts.add(item)
            elif kind == raw.FPDF_PAGEOBJ_FORM and _object_matrix(item, _FLOATS):
                own = pypdfium2.PdfMatrix(*_floats)
                self.forms.append((item, own.multiply(outer) if outer else own))
            elif _bounds(item, _FLOATS, _FLOATS + 4, _FLOATS + 8, _FLOATS + 12):
                box = list(outer.on_rect(*_floats[:4])) if outer else _floats[:4]
                short, long = sorted((box[2] - box[0], box[3] - box[1]))
                self.rules += [box] * (short <= _THICKEST_RULE and long >= _SHORTEST_RULE)

    def open_largest_form(self) -> None:
        form, matrix = self.forms.pop(max(range(len(self.forms)), key=lambda place: _form_size(self.forms[place][0])))
        self._sort([_form_object(form, place) for place in range(min(_form_size(form), _MOST_OBJECTS))], matrix)


class Words:
    def __init__(self, text_page: pypdfium2.PdfTextPage, objects: Objects) -> None:
        self.page, self.handle, self.objects = text_page, ctypes.cast(text_page.raw, _P).value, objects
        self.styles: dict[int, Style] = {}
        self.fonts: dict[int, bytes] = {}
        count = text_page.count_chars()
        self.text = text_page.get_text_range(errors="surrogatepass") if count > 0 else ""
        if len(self.text) != count:  # some characters were left out, so places would not match
            self.text = "".join(chr(min(raw.FPDFText_GetUnicode(text_page, n), 0x10FFFF)) for n in range(count))
        self.text = self._with_accents_placed()
        sample = [_text_object(self.handle, place) for place in range(0, count, 20) if self.text[place].isalnum()]
        for _ in range(3):
            if objects.forms and sum(item in objects.texts for item in sample) < 0.04 * len(sample):
                objects.open_largest_form()

    def _middle(self, place: int) -> tuple[float, float]:
        _loose_box(self.handle, place, _FLOATS)
        return (_floats[0] + _floats[2]) / 2, (_floats[1] + _floats[3]) / 2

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

    def _style(self, item: int, place: int) -> Style:
        if item not in self.styles:
            if (font := _font(item)) not in self.fonts:
                name = ctypes.create_string_buffer(128)
                raw.FPDFText_GetFontInfo(self.page, place, name, len(name), None)
                self.fonts[font] = name.value
            face = self.fonts[font]
            _matrix(self.handle, place, _FLOATS)
            a, b, c, d = _floats[:4]
            size = abs(_font_size(self.handle, place) * (a * d - b * c) / (math.hypot(a, b) or 1))
            if size < 2:  # a bitmap font, whose scale is its own
                _loose_box(self.handle, place, _FLOATS)
                size = max(abs(_floats[1] - _floats[3]), 1)
            quarters = math.atan2(b, a) / (math.pi / 2)
            turn = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else -1
            faces = bool(_BOLD.search(face)), bool(_ITALIC.search(face)), b"CMMI" in face
            self.styles[item] = Style(round(size, 2), turn, *faces, item not in self.objects.texts)
        return self.styles[item]

    def _runs(self, start: int, end: int) -> Iterator[tuple[str, int, int, Style]]:
        """A word in one piece, or in several where its size changes."""
        item = _text_object(self.handle, start)
        style = self._style(item, start)
        if end - start == 1 or item == _text_object(self.handle, end - 1):
            yield self.text[start:end], start, end, style
            return
        letters = ""
        for place in range(start, end):
            letter, item = self.text[place], _text_object(self.handle, place)
            own = self._style(item, place) if item else style
            if not _SHIFTED < own.size / style.size < 1 / _SHIFTED or own.turn != style.turn:
                yield letters, start, place, style
                letters, start, style = "", place, own
            elif not any(map(str.isalnum, letters)):
                style = own
            letters += _MATH_PUNCTUATION.get(letter, letter) if own.is_math else letter
        yield letters, start, end, style

    def __iter__(self) -> Iterator[tuple[str, list[float], Style, bool]]:
        """Each with its box and origin in the page's own space, and whether PDFium saw a space before it."""
        for match in _WORD.finditer(self.text):
            for text, start, end, style in self._runs(*match.span()):
                _origin(self.handle, start, _DOUBLES, _DOUBLES + 8)
                _loose_box(self.handle, start, _FLOATS)
                left, top, right, bottom = _floats[:4]
                _loose_box(self.handle, end - 1, _FLOATS)
                box = [min(left, _floats[0]), min(bottom, _floats[3]), max(right, _floats[2]), max(top, _floats[1])]
                yield text, box + _doubles[:], style, self.text[start - 1] == " "


def _upright(turn: int, page: tuple[float, ...]) -> Any:
    """Maps a box and a point to the frame in which text of this turn reads upright, from the top left."""
    left, bottom, right, top = page
    return (
        lambda x0, y0, x1, y1, x=0, y=0: (x0 - left, top - y1, x1 - left, top - y0, top - y),
        lambda x0, y0, x1, y1, x=0, y=0: (y0 - bottom, x0 - left, y1 - bottom, x1 - left, x - left),
        lambda x0, y0, x1, y1, x=0, y=0: (right - x1, y0 - bottom, right - x0, y1 - bottom, y - bottom),
        lambda x0, y0, x1, y1, x=0, y=0: (top - y1, right - x1, top - y0, right - x0, right - x),
    )[turn]


def _page(page: pypdfium2.PdfPage) -> dict[str, Any]:
    objects, bounds = Objects(page), page.get_bbox()
    with closing(page.get_textpage()) as text_page:
        found = list(Words(text_page, objects))
    turns = Counter(style.turn for _, _, style, _ in found if style.turn >= 0 and not style.is_drawn)
    turn = max(turns, key=turns.__getitem__, default=0)
    upright, words, sideways = _upright(turn, bounds), [], []
    _, _, width, height, _ = upright(*bounds)
    for text, place, style, is_spaced in found:
        x0, top, x1, bottom, baseline = upright(*place)
        if not (text and x1 > 0 and x0 < width and bottom > 0 and top < height):
            continue
        if style.turn == turn:
            faces = style.is_bold, style.is_italic, style.is_drawn, is_spaced
            # In 64ths of a point, which are short in JSON and quicker than round().
            words.append((text, int(x0 * 64) / 64, int(x1 * 64) / 64, int(baseline * 64) / 64, style.size, *faces))
        else:
            sideways.append((text, x0, top, x1, bottom))
    rules = [upright(*box)[:4] for box in objects.rules]
    shape = {"width": width, "height": height, "has_image": objects.has_image or bool(objects.forms)}
    return shape | {"words": words, "sideways": sideways, "rules": rules}


def _answers(path: str, most_pages: int) -> Iterator[dict[str, Any]]:
    try:
        with closing(pypdfium2.PdfDocument(path)) as document:
            if len(document) > most_pages:
                yield {"end": "long", "detail": len(document)}
                return
            for number in range(len(document)):
                with closing(document[number]) as page:
                    yield _page(page)
        yield {"end": "done"}
    except pypdfium2.PdfiumError as error:
        is_locked = getattr(error, "err_code", None) in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        yield {"end": "encrypted" if is_locked else "damaged", "detail": str(error)}


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]), int(sys.argv[1])))
    for line in sys.stdin.buffer:
        path, most_pages, seconds = json.loads(line)
        faulthandler.dump_traceback_later(seconds + 5, exit=True)  # in case the parent is no longer there to end it
        for answer in _answers(path, most_pages):
            sys.stdout.buffer.write(json.dumps(answer).encode() + b"\n")
        sys.stdout.buffer.flush()
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
