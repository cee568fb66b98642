"""PDFium's functions that are called for every word or object, and the buffers that they fill."""

import ctypes
from typing import Any

import pypdfium2.raw as raw


def _by_address(function: Any, result: Any, *arguments: Any) -> Any:
    """The function with plain integers for pointers, which ctypes passes several times faster."""
    return ctypes.CFUNCTYPE(result, *arguments)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_P, _I = ctypes.c_void_p, ctypes.c_int
text_object = _by_address(raw.FPDFText_GetTextObject, _P, _P, _I)
loose_box = _by_address(raw.FPDFText_GetLooseCharBox, _I, _P, _I, _P)
origin = _by_address(raw.FPDFText_GetCharOrigin, _I, _P, _I, _P, _P)
matrix = _by_address(raw.FPDFText_GetMatrix, _I, _P, _I, _P)
font_size = _by_address(raw.FPDFText_GetFontSize, ctypes.c_double, _P, _I)
font = _by_address(raw.FPDFTextObj_GetFont, _P, _P)
page_object = _by_address(raw.FPDFPage_GetObject, _P, _P, _I)
form_object = _by_address(raw.FPDFFormObj_GetObject, _P, _P, ctypes.c_ulong)
form_size = _by_address(raw.FPDFFormObj_CountObjects, _I, _P)
object_kind = _by_address(raw.FPDFPageObj_GetType, _I, _P)
object_matrix = _by_address(raw.FPDFPageObj_GetMatrix, _I, _P, _P)
bounds = _by_address(raw.FPDFPageObj_GetBounds, _I, _P, _P, _P, _P, _P)
fill_colour = _by_address(raw.FPDFPageObj_GetFillColor, _I, _P, _P, _P, _P, _P)
draw_mode = _by_address(raw.FPDFPath_GetDrawMode, _I, _P, _P, _P)
render_mode = _by_address(raw.FPDFTextObj_GetTextRenderMode, _I, _P)
integers = (ctypes.c_uint * 4)()
INTEGERS = ctypes.addressof(integers)
floats, doubles = (ctypes.c_float * 6)(), (ctypes.c_double * 2)()
FLOATS, DOUBLES = ctypes.addressof(floats), ctypes.addressof(doubles)


def address(handle: Any) -> int | None:
    return ctypes.cast(handle, _P).value
