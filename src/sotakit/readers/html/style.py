"""How an element looks, as far as its tag, classes and inline style say. Style sheets are not read."""

import re
from functools import lru_cache
from typing import NamedTuple

from sotakit.readers.html.tree import Element, words

_NEVER_SHOWN = words(
    """script style head template noscript select textarea input nav iframe object embed dialog
    annotation annotation-xml mphantom s del strike rp"""
)
_HIDDEN_CLASSES = words(
    """ltx_phantom ltx_ulem_sout ltx_ulem_xout ltx_rdf ltx_listing_data ltx_TOC ltx_page_logo ltx_rule ltx_pagination
    sr-only visually-hidden invisible line-through sortkey headerlink katex-html mw-editsection"""
)
_HIDDEN = re.compile(r"display:none|visibility:hidden|line-through|(?:^|;)(?:opacity|font-size):0(?:\.0+)?(?![.\d])")
_BOLD = re.compile(r"font-weight:(?:bold|[6-9]00)")
_COLOUR = re.compile(r"(?:^|;)(?:--ltx-fg-)?color:([^;!]*)")
_BACKGROUND = re.compile(r"(?:background(?:-color)?|--ltx-bg-color):([^;!]*)")
_SMALL = re.compile(r"font-size:(?:[1-9]\d(?:\.\d+)?%|0?\.\d+r?em|(?:x+-)?small)")
_SCRIPT = re.compile(r"vertical-align:(sup|sub)")
_WHITE = re.compile(r"white|#f{3,8}|rgba?\(255,?255,?255\b.*|transparent|#\w{6}00|#\w{3}0|rgba\(.*,0(?:\.0+)?\)")
_GREY = re.compile(r"black|\w*gr[ae]y|inherit|initial|currentcolor|#(\w\w?)\1\1|rgba?\((\d+),\2,\2[,)].*")


class Look(NamedTuple):
    hidden: bool = False  # or struck out
    bold: bool = False
    marked: bool = False
    shaded: bool = False
    white: bool = False
    small: bool = False
    sized: bool = False  # it has a font size of its own, which may be that of the text around it
    script: str = ""  # `sup` or `sub`, if its style raises or lowers it


PLAIN = Look()
_ATTRIBUTES = {
    "color": "color:{}",
    "mathcolor": "color:{}",
    "bgcolor": "background:{}",
    "mathbackground": "background:{}",
    "mathsize": "font-size:{}",
    "mathvariant": "font-weight:{}",
    "hidden": "display:none",
    "style": "{}",
}


@lru_cache(maxsize=2_000)
def _look(tag: str, names: str, style: str) -> Look:
    classes = names.split()
    style = "".join(style.lower().split())
    colour, background = _COLOUR.search(style), _BACKGROUND.search(style)
    script = _SCRIPT.search(style) if tag in ("span", "font", "small") else None
    white = colour is not None and bool(_WHITE.fullmatch(colour[1]))
    look = Look(
        hidden=tag in _NEVER_SHOWN or not _HIDDEN_CLASSES.isdisjoint(classes) or bool(_HIDDEN.search(style)),
        bold=tag in ("b", "strong") or "_bold" in names or bool(_BOLD.search(style)),
        marked=tag in ("u", "ins")
        or "underline" in names + style
        or "ltx_ulem_u" in names
        or (colour is not None and not white and not _GREY.fullmatch(colour[1])),
        shaded=tag == "mark"
        or (background is not None and background[1] != "none" and not _WHITE.fullmatch(background[1])),
        white=white,
        small=tag == "small" or bool(_SMALL.search(style)),
        sized="font-size:" in style,
        script=script[1] if script else "",
    )
    return PLAIN if look == PLAIN else look


def look_of(element: Element) -> Look:
    names = style = ""
    for name, value in element.items():
        if name == "class":
            names = str(value)
        elif name in _ATTRIBUTES:
            style += _ATTRIBUTES[str(name)].format(value) + ";"
        elif name == "notation" and "strike" in str(value):
            style += "display:none;"
    return _look(element.tag, names, style)
