"""Regions of pages as small grey pictures."""

import base64
import struct
import zlib
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2

_SCALE = 1.75  # pixels a point
_MOST_PIXELS = 3_000_000
_HEX_OF_GREY = bytes(b"0369cf"[round(grey / 51)] for grey in range(256))  # six greys keep print smooth and small


def _png(bitmap: pypdfium2.PdfBitmap) -> bytes:
    """With four bits a pixel. Pillow would be a dependency for this alone."""
    digits, width = bytes(bitmap.buffer).translate(_HEX_OF_GREY).decode(), bitmap.width
    padding = "f" if width % 2 else ""
    rows = (f"00{digits[at : at + width]}{padding}" for at in range(0, bitmap.height * bitmap.stride, bitmap.stride))
    header = struct.pack(">IIBBBBB", width, bitmap.height, 4, 0, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(bytes.fromhex("".join(rows)), 4), b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def _turn_of(page: pypdfium2.PdfPage, probes: list[list[Any]]) -> int:
    """Boxes count in the frame in which their text reads upright, so it is the one in which they hold their texts."""
    left, bottom, right, top = page.get_bbox()
    found = [0, 0, 0, 0]
    with closing(page.get_textpage()) as text_page:
        for text, x0, y0, x1, y1 in probes:
            on_page = (
                (left + x0, top - y1, left + x1, top - y0),
                (left + y0, bottom + x0, left + y1, bottom + x1),
                (right - x1, bottom + y0, right - x0, bottom + y1),
                (right - y1, top - x1, right - y0, top - x0),
            )
            for turn, box in enumerate(on_page):
                found[turn] += text in "".join(text_page.get_text_bounded(*box).split())
    return found.index(max(found))


def _crop(page: pypdfium2.PdfPage, region: dict[str, Any]) -> dict[str, Any] | None:
    turn = _turn_of(page, region["probes"])
    page.set_rotation(0)
    width, height = page.get_size()[:: -1 if turn % 2 else 1]
    x0, top, x1, bottom = region["box"]
    x0, top, x1, bottom = max(x0, 0), max(top, 0), min(x1, width), min(bottom, height)
    if min(x1 - x0, bottom - top) < 4:
        return None
    scale = min(_SCALE, (_MOST_PIXELS / ((x1 - x0) * (bottom - top))) ** 0.5)
    margins = x0, height - bottom, width - x1, top
    with closing(page.render(scale, 90 * turn, margins, grayscale=True, may_draw_forms=False)) as bitmap:
        png = base64.b64encode(_png(bitmap)).decode()
    return {"table": region["table"], "page": region["page"], "box": [x0, top, x1, bottom], "png": png}


def answers(path: str, request: list[Any]) -> Iterator[dict[str, Any]]:
    """A region has its `table`, `page` and `box`, and as `probes` a few texts with their boxes."""
    regions, left = request
    try:
        with closing(pypdfium2.PdfDocument(path)) as document:
            for region in regions:
                with closing(document[region["page"] - 1]) as page:
                    crop = _crop(page, region)
                if crop:
                    if (left := left - len(crop["png"])) < 0:
                        break
                    yield crop
        yield {"end": "done"}
    except pypdfium2.PdfiumError as error:
        yield {"end": "damaged", "detail": str(error)}
