"""Spans, bold, shading and rules that tabularray and nicematrix take as options, away from the cells."""

import re
from dataclasses import dataclass, field

from sotakit.readers import limits
from sotakit.readers.latex.keys import read_keys
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import Node, source_text

_SELECTOR = re.compile(r"(cell|row|column|hline)(s)?\s*(?:\{([^{}]*)\})?\s*(?:\{([^{}]*)\})?")
_SPAN = re.compile(r"(?<![a-z])([rc])\s*=\s*(\d{1,3})")
_RANGE = re.compile(r"(\d{1,5}|[U-Z])?\s*(-)?\s*(\d{1,5}|[U-Z])?")
_BOLD = re.compile(r"\\(?:bfseries|textbf|bf|boldmath)|\bbold\b")
_BACKGROUND = re.compile(r"(?:\bbg|fill|rowcolor)\s*=\s*(?!white)|(?<![=\w])[a-z]+(?:[1-9]\b|![1-9])")
_MOST_CELLS = 100_000  # that the options of one table may pick


@dataclass(slots=True)
class Style:
    rowspan: int = 1
    colspan: int = 1
    bold: bool = False
    shaded: bool = False

    def add(self, options: str) -> None:
        spans = dict(_SPAN.findall(options))
        self.rowspan = max(self.rowspan, int(spans.get("r", 1)))
        self.colspan = min(max(self.colspan, int(spans.get("c", 1))), limits.COLUMN_SPAN)
        self.bold = self.bold or bool(_BOLD.search(options))
        self.shaded = self.shaded or bool(_BACKGROUND.search(options))


@dataclass(slots=True)
class GridKeys:
    styles: dict[tuple[int, int], Style] = field(default_factory=dict)
    rules: set[int] = field(default_factory=set)

    def add(self, rows: list[int], cols: list[int], options: str) -> None:
        if len(self.styles) + len(rows) * len(cols) <= _MOST_CELLS:
            for row in rows:
                for col in cols:
                    self.styles.setdefault((row, col), Style()).add(options)


def _picked(selector: str | None, count: int) -> list[int]:
    """The places, from 0, that `1,3-5`, `odd` or `Z` (the last) picks."""

    def place(name: str | None, default: int) -> int:
        if not name:
            return default
        return int(name) if name.isdigit() else count - (ord("Z") - ord(name))

    picked: list[int] = []
    for part in (part.strip() for part in (selector or "-").split(",")[:200]):
        if part in ("odd", "even"):
            picked += range(1 if part == "even" else 0, count, 2)
        elif part and (bounds := _RANGE.fullmatch(part)):
            first = place(bounds[1], 1)
            picked += range(max(first, 1) - 1, min(place(bounds[3], count) if bounds[2] else first, count))
    return picked


def tabularray_keys(options: list[Node], height: int, width: int) -> GridKeys:
    found = GridKeys()
    for key, value in read_keys(options).items():
        if not (selector := _SELECTOR.fullmatch(key)):
            continue
        kind, first, second = selector[1], selector[3], selector[4]
        if kind == "hline":
            if len(value) < 2 or source_text(value[:1]) in ("-", "", "1-Z") or isinstance(value[0], str):
                found.rules.update(_picked(first, height + 1))
        else:
            rows, cols = {"cell": (first, second), "row": (first, None), "column": (None, first)}[kind]
            found.add(_picked(rows, height), _picked(cols, width), " ".join(source_text([node]) for node in value))
    return found


def nicematrix_keys(code_before: list[Node], height: int, width: int) -> GridKeys:
    found = GridKeys()
    stream = Stream(code_before)
    while (command := stream.take()) is not None:
        if command in ("\\rowcolor", "\\cellcolor"):
            stream.arguments("om")
            for place in source_text(stream.argument()).split(",")[:200]:
                row, _, col = (place, "", None) if command == "\\rowcolor" else place.partition("-")
                found.add(_picked(row, height), _picked(col, width), "fill=")
    return found
