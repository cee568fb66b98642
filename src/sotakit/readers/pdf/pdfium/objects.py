"""What is drawn on a page: its text objects, its rules, and what lies behind the text."""

from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as raw

from . import calls

Colour = tuple[int, ...]  # red, green and blue, up to 255
WHITE = (255, 255, 255)
_THICKEST_RULE, _SHORTEST_RULE = 3.5, 4
_MOST_OBJECTS = 20_000


class Area(NamedTuple):
    box: list[float]
    colour: Colour | None  # None for a picture


def colour_of(item: int) -> Colour:
    """As it looks on white paper, if it is transparent."""
    if not calls.fill_colour(item, *range(calls.INTEGERS, calls.INTEGERS + 16, 4)):
        return 0, 0, 0
    *channels, opacity = calls.integers
    return tuple(255 - (255 - channel) * opacity // 255 for channel in channels)


def is_alike(colour: Colour, other: Colour) -> bool:
    return all(abs(a - b) < 6 for a, b in zip(colour, other, strict=True))


class Objects:
    """A page's own objects. Some publishers wrap the whole page in a form, like a figure."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        handle, count = calls.address(page.raw), raw.FPDFPage_CountObjects(page)
        self.texts: set[int] = set()
        self.rules: list[list[float]] = []
        self.areas: list[Area] = []
        self.forms: list[tuple[int, pypdfium2.PdfMatrix, Area]] = []
        self.has_image = False
        self._sort([calls.page_object(handle, place) for place in range(min(count, _MOST_OBJECTS))], None)

    def _sort(self, objects: list[int], outer: pypdfium2.PdfMatrix | None) -> None:
        for item in objects:
            kind = calls.object_kind(item)
            self.has_image |= kind == raw.FPDF_PAGEOBJ_IMAGE
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.texts.add(item)
                continue
            if not calls.bounds(item, calls.FLOATS, calls.FLOATS + 4, calls.FLOATS + 8, calls.FLOATS + 12):
                continue
            box = list(outer.on_rect(*calls.floats[:4])) if outer else calls.floats[:4]
            short, long = sorted((box[2] - box[0], box[3] - box[1]))
            if kind == raw.FPDF_PAGEOBJ_FORM and calls.object_matrix(item, calls.FLOATS):
                own = pypdfium2.PdfMatrix(*calls.floats)
                self.areas.append(Area(box, None))
                self.forms.append((item, own.multiply(outer) if outer else own, self.areas[-1]))
            elif short <= _THICKEST_RULE:
                if long >= _SHORTEST_RULE:
                    self.rules.append(box)
            elif kind != raw.FPDF_PAGEOBJ_PATH:
                self.areas.append(Area(box, None))
            elif calls.draw_mode(item, calls.INTEGERS, calls.INTEGERS + 4) and calls.integers[0]:
                self.areas.append(Area(box, colour_of(item)))

    def open_largest_form(self) -> None:
        largest = max(range(len(self.forms)), key=lambda place: calls.form_size(self.forms[place][0]))
        form, matrix, area = self.forms.pop(largest)
        self.areas.remove(area)
        count = min(calls.form_size(form), _MOST_OBJECTS)
        self._sort([calls.form_object(form, place) for place in range(count)], matrix)

    def behind(self, x: float, y: float) -> Colour | None:
        """The colour on which text at this point is printed; None on a picture."""
        under = (colour for (x0, y0, x1, y1), colour in reversed(self.areas) if x0 <= x <= x1 and y0 <= y <= y1)
        return next(under, WHITE)
