"""Reference lists that are given line by line, as `lines.jsonl`."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.readers.tagged import json_rows
from sotakit.taggers.references.lines import Line

LINES = "lines.jsonl"
_GEOMETRY = ("x0", "x1", "y_top", "y_bottom", "font_size")
_INDENT = 10  # points, for a list that says only whether a line is indented
_FARTHEST = 1e6


@dataclass(frozen=True, slots=True)
class Listed:
    lines: list[Line]
    starts: list[bool]  # all False in a list without labels


def _line(row: dict[str, Any]) -> Line:
    numbers = [float(row.get(name) or 0) for name in _GEOMETRY]
    if not isinstance(row["text"], str) or not all(math.fabs(number) < _FARTHEST for number in numbers):
        raise ValueError("its text is no string, or a coordinate is no number of points")
    numbers[0] += _INDENT if row.get("indented") and "x0" not in row else 0
    return Line(row["text"], int(row.get("page") or 0), *numbers)


def read_lines(path: Path) -> Listed:
    """Without the lines that are labelled `other`."""
    listed = Listed([], [])
    for number, row in json_rows(path):
        try:
            label = str(row.get("label", "start" if row.get("is_start") else "continuation")).strip().lower()
            if label not in ("start", "continuation", "other"):
                raise ValueError(f"its label {label!r} is not start, continuation or other")
            if label != "other":
                listed.lines.append(_line(row))
                listed.starts.append(label == "start")
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise SotakitError(
                f"{path}: line {number} cannot be used: {cause}. Give text, and if known page, {', '.join(_GEOMETRY)}."
            ) from error
    return listed
