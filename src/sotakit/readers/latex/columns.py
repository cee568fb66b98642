"""What a tabular's column specification does to its cells: text set between two columns, and hidden columns."""

import re
from dataclasses import dataclass, field

from sotakit.readers import limits
from sotakit.readers.latex.inline import text_of
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import Node, source_text

ColumnTypes = dict[str, list[Node]]

_JOINTS = {".": ".", ",": ",", "·": "·", "±": " ± "}
_SWALLOWS = re.compile(r"\\setbox ?\d ?=? ?\\hbox|\\lrbox|\\@gobble")
_MOST_STEPS = 5 * limits.TABLE_COLUMNS  # a column type may be defined by itself


@dataclass(slots=True)
class Columns:
    joints: dict[int, str] = field(default_factory=dict)  # what `r@{.}l` prints before the column
    hidden: set[int] = field(default_factory=set)


def read_columns(specification: list[Node], types: ColumnTypes) -> Columns:
    columns = Columns()
    if not types and not any(isinstance(node, str) and ("@" in node or node == "*") for node in specification):
        return columns
    stream = Stream(specification)
    col = 0
    for _ in range(_MOST_STEPS):
        if stream.group() is not None or stream.option() is not None:
            continue
        if not (letter := source_text(stream.argument())):
            break
        if letter == "*":
            count, repeated = source_text(stream.argument()), stream.argument()
            stream.stack += repeated[:200][::-1] * (int(count) if re.fullmatch("[0-9]{1,2}", count) else 1)
        elif letter in ("@", "!"):
            if joint := _JOINTS.get(text_of(stream.argument())):
                columns.joints[col] = joint
        elif letter == ">":
            if _SWALLOWS.search(source_text(stream.argument())):
                columns.hidden.add(col)
        elif letter in types:
            stream.stack += types[letter][:200][::-1]
        elif letter.isalpha():
            col += 1
    return columns
