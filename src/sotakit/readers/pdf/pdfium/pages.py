"""A document's pages as plain data, each turned so that its text is upright."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from statistics import median
from typing import Any

import pypdfium2
import pypdfium2.raw as raw

from .objects import WHITE, Objects, is_alike
from .words import Printed, Style, Words

_FEWEST_TURNED_WORDS = 12  # of a table that is turned on an upright page
_LONGEST_METADATA = 20_000


def _upright(turn: int, page: tuple[float, ...]) -> Any:
    """Maps a box and a point to the frame in which text of this turn reads upright, from the top left."""
    left, bottom, right, top = page
    return (
        lambda x0, y0, x1, y1, x=0, y=0: (x0 - left, top - y1, x1 - left, top - y0, top - y),
        lambda x0, y0, x1, y1, x=0, y=0: (y0 - bottom, x0 - left, y1 - bottom, x1 - left, x - left),
        lambda x0, y0, x1, y1, x=0, y=0: (right - x1, y0 - bottom, right - x0, y1 - bottom, y - bottom),
        lambda x0, y0, x1, y1, x=0, y=0: (top - y1, right - x1, top - y0, right - x0, right - x),
    )[turn]


def _is_watermark(style: Style, turn: int, usual_size: float) -> bool:
    if style.turn < 0:
        return style.is_pale or style.size > 1.6 * usual_size
    return style.size > 2.6 * usual_size and (style.is_pale or style.turn != turn)


def _frame(found: list[Printed], turn: int, objects: Objects, bounds: tuple[float, ...]) -> dict[str, Any]:
    upright, words, turned = _upright(turn, bounds), [], []
    _, _, width, height, _ = upright(*bounds)
    for text, place, style, is_spaced in found:
        x0, top, x1, bottom, baseline = upright(*place)
        if not (text and x1 > 0 and x0 < width and bottom > 0 and top < height):
            continue
        if style.turn == turn:
            faces = style.is_bold, style.is_italic, style.is_drawn, is_spaced, style.is_coloured
            # In 64ths of a point, which are short in JSON and quicker than round().
            words.append((text, int(x0 * 64) / 64, int(x1 * 64) / 64, int(baseline * 64) / 64, style.size, *faces))
        else:
            origin = upright(*place[4:], *place[4:])[:2]
            angle = (style.angle - 90 * turn) % 360
            turned.append((text, x0, top, x1, bottom, *origin, angle, style.size, style.is_bold, style.is_drawn))
    rules = [upright(*box)[:4] for box in objects.rules]
    shades = [upright(*box)[:4] for box, colour in objects.areas if colour and not is_alike(colour, WHITE)]
    shape = {"width": width, "height": height, "has_image": objects.has_image or bool(objects.forms)}
    return shape | {"words": words, "turned": turned, "rules": rules, "shades": shades}


def _page(page: pypdfium2.PdfPage) -> dict[str, Any]:
    objects, bounds = Objects(page), page.get_bbox()
    with closing(page.get_textpage()) as text_page:
        found = list(words := Words(text_page, objects))
    own = [word for word in found if word.style.turn >= 0 and not word.style.is_drawn]
    turns = Counter(word.style.turn for word in own)
    turn = max(turns, key=turns.__getitem__, default=0)
    usual_size = median([word.style.size for word in own] or [10])
    found = [word for word in found if not _is_watermark(word.style, turn, usual_size)]
    captioned = {word.style.turn for word in own if word.text in ("Table", "TABLE")} - {turn}
    others = sorted(other for other in captioned if turns[other] >= _FEWEST_TURNED_WORDS)
    insets = [_frame([word for word in own if word.style.turn == other], other, objects, bounds) for other in others]
    return _frame(found, turn, objects, bounds) | {"insets": insets, "has_bitmap_fonts": words.has_bitmap_fonts}


def _stated(document: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return str(document.get_metadata_value(key))[:_LONGEST_METADATA]
    except UnicodeDecodeError:
        return ""


def answers(path: str, most_pages: int) -> Iterator[dict[str, Any]]:
    try:
        with closing(pypdfium2.PdfDocument(path)) as document:
            if len(document) > most_pages:
                yield {"end": "long", "detail": len(document)}
                return
            for number in range(len(document)):
                with closing(document[number]) as page:
                    yield _page(page)
            metadata = {key: _stated(document, key) for key in ("Title", "Author", "Creator")}
        yield {"end": "done", "metadata": metadata}
    except pypdfium2.PdfiumError as error:
        is_locked = getattr(error, "err_code", None) in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        yield {"end": "encrypted" if is_locked else "damaged", "detail": str(error)}
