"""Reads TeX's fonts where a PDF maps no characters, as in its Type 3 bitmaps.

A glyph then comes as its place in its font. Places mean different things in text, math italic and symbol fonts, and a
bitmap font has no name, so the glyph's shape and the font's other glyphs decide.
"""

import re

DOUBTFUL = re.compile(r'[\x00-\x1f:;={|"#\ufffe]')
TEXT_GLYPHS = re.compile("[aeo3-9]")  # a font that prints one of these is no symbol font
_SYMBOLS = {"\x01": "·", "\x02": "×", "\x03": "∗", "\x06": "±", "\x14": "≤", "\x18": "∼", "\x19": "≈"}
_ARROWS = {'"': "↑", "#": "↓"}
_FLAT = {"\x00": "−", "\ufffe": "−", "{": "–", "|": "—", "\x15": "–", "\x16": "—"}
_LIGATURES = dict(zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬂﬃﬄ" * 2, strict=True))  # in OT1, then in T1
_TEXT = _LIGATURES | {"\x01": "Δ", "\x10": "“", "\x11": "”"}


def meaning(glyph: str, width: float, height: float, is_text_font: bool) -> str:
    if glyph == ":":
        return "." if height < 2 * width else glyph
    if glyph == ";":
        return "," if height < 3.4 * width else glyph
    if glyph == "=":
        return "/" if height > 1.5 * width else glyph
    if glyph in _FLAT and width > 5 * height:
        return _FLAT[glyph]
    if glyph in _ARROWS and not is_text_font and height > 1.5 * width:
        return _ARROWS[glyph]
    # An unknown glyph leaves a mark, or the numbers on either side of it would run together.
    return (_TEXT if is_text_font else _SYMBOLS).get(glyph, glyph if glyph.isprintable() else "\ufffd")
