"""A parsed paper: one clean text, with sections, tables and spans as code point offsets into it."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, fields
from functools import cache
from html import escape
from itertools import product
from operator import itemgetter
from typing import Any, NamedTuple

from sotakit.paper.notebook import html_frame
from sotakit.paper.numbers import Number, find_numbers


@cache
def _field_names(kind: Any) -> list[str]:
    return [item.name for item in fields(kind)]


def plain_dict(record: Any) -> dict[str, Any]:
    """A flat dataclass as a dict; `dataclasses.asdict` copies deeply and is ten times slower."""
    return {name: getattr(record, name) for name in _field_names(record.__class__)}


@dataclass(slots=True)
class Section:
    """A heading and all that is under it, subsections included."""

    title: str
    level: int
    start: int
    end: int


@dataclass(slots=True)
class Span:
    label: str
    start: int
    end: int
    text: str
    target: str | None = None  # the key of the cited work, or the label of the table referred to


@dataclass(slots=True)
class Reference:
    key: str
    text: str
    year: int | None = None
    doi: str | None = None
    arxiv: str | None = None
    page: int | None = None
    start: int | None = None  # set only where the paper's text ends with its bibliography
    end: int | None = None


class Box(NamedTuple):
    """Points from the top left of a PDF's page, turned so that its text is upright. Pages count from 1."""

    page: int
    x0: float
    top: float
    x1: float
    bottom: float


@dataclass(slots=True)
class Cell:
    text: str
    row: int
    col: int
    rowspan: int = 1
    colspan: int = 1
    header: bool = False
    bold: bool = False
    start: int = 0
    end: int = 0
    marked: bool = False  # underlined or in colour
    shaded: bool = False
    citations: list[str] = field(default_factory=list)

    @property
    def numbers(self) -> list[Number]:
        """The numbers in this cell, with offsets into its `text`."""
        return find_numbers(self.text, cell=True)


@dataclass(slots=True)
class Table:
    """Cells are stored once, row by row; empty ones are left out. The caption stands at `start`."""

    caption: str
    cells: list[Cell]
    start: int = 0
    end: int = 0
    labels: list[str] = field(default_factory=list)
    rules: list[int] = field(default_factory=list)  # the rows that have a full line above them
    number: str | None = None  # as the paper prints it: "3", "A.1", "IV", "2a"

    def _repr_html_(self) -> str:
        rows: list[list[str]] = [[] for _ in range(max((cell.row + 1 for cell in self.cells), default=0))]
        covered: set[tuple[int, int]] = set()
        for cell in self.cells:
            before = {(cell.row, col) for col in range(cell.col)}
            tag, text = "th" if cell.header else "td", f"<b>{escape(cell.text)}</b>" if cell.bold else escape(cell.text)
            rows[cell.row] += ["<td></td>"] * len(before - covered)
            rows[cell.row].append(f'<{tag} rowspan="{cell.rowspan}" colspan="{cell.colspan}">{text}</{tag}>')
            covered |= before
            covered.update(product(range(cell.row, cell.row + cell.rowspan), range(cell.col, cell.col + cell.colspan)))
        return html_frame(self.caption, "".join(f"<tr>{''.join(row)}</tr>" for row in rows))


@dataclass(slots=True)
class Paper:
    id: str
    title: str
    abstract: str
    text: str
    sections: list[Section] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    boxes: list[tuple[int, Box]] = field(default_factory=list)  # where each printed line or cell starts in `text`
    reference_method: str = "none"
    reference_confidence: float | None = None
    date: str | None = None  # YYYY, YYYY-MM or YYYY-MM-DD, as far as the paper states it
    authors: list[str] = field(default_factory=list)
    link: str | None = None  # an http or https address

    def _repr_html_(self) -> str:
        tables = "".join(table._repr_html_() for table in self.tables)
        return f'<h4 class="tex2jax_ignore mathjax_ignore">{escape(self.title or self.id)}</h4>{tables}'

    def table_name(self, index: int) -> str:
        """What people call `tables[index]`. Where the paper numbers none of its tables, they are counted."""
        if number := self.tables[index].number:
            return f"Table {number}"
        return "Unnumbered table" if any(table.number for table in self.tables) else f"Table {index + 1}"

    def box_of(self, start: int, end: int) -> Box | None:
        """Around the printed lines of this text, as far as they stand in one column."""
        first, stop = (
            bisect_right(self.boxes, start, key=itemgetter(0)) - 1,
            bisect_left(self.boxes, end, key=itemgetter(0)),
        )
        if first < 0:
            return None
        box = self.boxes[first][1]
        for _, line in self.boxes[first + 1 : stop]:
            if line.page != box.page or line.top < box.top:
                break
            box = Box(box.page, min(box.x0, line.x0), box.top, max(box.x1, line.x1), max(box.bottom, line.bottom))
        return box

    def to_dict(self) -> dict[str, Any]:
        return plain_dict(self) | {
            "sections": [plain_dict(section) for section in self.sections],
            "tables": [plain_dict(table) | {"cells": [plain_dict(c) for c in table.cells]} for table in self.tables],
            "spans": [plain_dict(span) for span in self.spans],
            "references": [plain_dict(reference) for reference in self.references],
            "boxes": [[start, *box] for start, box in self.boxes],
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Paper":
        parts: dict[str, Any] = {
            "sections": [Section(**section) for section in data["sections"]],
            "tables": [Table(**table | {"cells": [Cell(**c) for c in table["cells"]]}) for table in data["tables"]],
            "spans": [Span(**span) for span in data["spans"]],
            "references": [Reference(**reference) for reference in data["references"]],
            "boxes": [(start, Box(*box)) for start, *box in data.get("boxes", ())],
        }
        return cls(**data | parts)
