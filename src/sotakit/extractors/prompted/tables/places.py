"""Regions as the model writes them, such as `r3-9c2`. It counts from 1, and a `Label` from 0."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from sotakit.paper.result_table import HEADER_REFERENCE, Label

_REGION = re.compile(r"(?:r(\d{1,5})(?:-r?(\d{1,5}))?)?(?:c(\d{1,5})(?:-c?(\d{1,5}))?)?(?:p(\d{1,3}))?")


class Size(NamedTuple):
    rows: int
    cols: int
    parts: int  # the most values that a cell has


class Region(NamedTuple):
    rows: range | None
    cols: range | None
    part: int | None


def _lines(first: str | None, last: str | None, count: int, noun: str) -> range | None:
    if first is None:
        return None
    start, stop = int(first), int(last or first)
    if start > stop:
        raise ValueError("runs backwards")
    if start < 1 or stop > count:
        raise ValueError(f"is not there, as the {noun} are 1 to {count}")
    return range(start - 1, stop)


def region_of(text: str, size: Size) -> Region:
    """Raises `ValueError` with the rest of a sentence about `text`."""
    plain = "".join(text.lower().replace("–", "-").split())
    if plain == "*":
        return Region(None, None, None)
    if not plain or not (match := _REGION.fullmatch(plain)):
        raise ValueError("is no region such as *, r3, c2-5 or r3-9c2")
    parts = _lines(match[5], None, size.parts, "values of a cell")
    rows, cols = _lines(match[1], match[2], size.rows, "rows"), _lines(match[3], match[4], size.cols, "columns")
    return Region(rows, cols, parts[0] if parts else None)


def from_zero(name: str, size: Size) -> str:
    """`name` with its references to headers counted as in a `Label`. Raises `ValueError` as `region_of` does."""

    def shifted(reference: re.Match[str]) -> str:
        count, noun = (size.rows, "rows") if reference[1] == "r" else (size.cols, "columns")
        if not 1 <= int(reference[2]) <= count:
            raise ValueError(f"refers to a header that is not there, as the {noun} are 1 to {count}")
        return f"{{{reference[1]}{int(reference[2]) - 1}}}"

    if re.search(r"\{\s*[rc]\d", HEADER_REFERENCE.sub("", name), re.IGNORECASE):
        raise ValueError("has a reference that is not of the form {r1} or {c1}")
    return HEADER_REFERENCE.sub(shifted, name)


def from_one(name: str) -> str:
    return HEADER_REFERENCE.sub(lambda reference: f"{{{reference[1]}{int(reference[2]) + 1}}}", name)


def spans(axis: str, lines: Iterable[int] | None) -> list[str]:
    """Rows or columns, with neighbours joined: `r2-4`, `r7`."""
    if lines is None:
        return [""]
    runs = ([line + 1 for _, line in run] for _, run in groupby(enumerate(sorted(set(lines))), lambda p: p[1] - p[0]))
    return [f"{axis}{run[0]}-{run[-1]}" if len(run) > 1 else f"{axis}{run[0]}" for run in runs]


def written(label: Label) -> str:
    part = "" if label.part is None else f"p{label.part + 1}"
    return ",".join(rows + cols + part for rows in spans("r", label.rows) for cols in spans("c", label.cols)) or "*"
