"""A table's cells by row and column, and a header's text as a name."""

import re
from functools import lru_cache

from sotakit.paper.document import Cell, Table

_YEAR = r"(?:19|20)\d\d[a-z]?"
_AUTHORS = r"[A-Z][\w'’-]+ (?:et\.? al\.?|(?:and|&) [A-Z][\w'’-]+)"
CITATION = re.compile(
    rf"""\s?(?:
        \[\d[\d,;\s–-]{{0,60}}\]
      | [(\[][^()\[\]]{{0,120}}(?:[^\W\d_]{{2}},|al\.?,?|,\ ?\()\ ?{_YEAR}\)?(?:,\ ?[a-z])?[)\]]
      | (?<=\S\ )(?<!by\ )(?:{_AUTHORS}),?\ ?[(\[]{_YEAR}[)\]]
    )""".replace(_AUTHORS, _AUTHORS.replace(" ", r"\ ")),
    re.VERBOSE,
)
_MARKS = re.compile(r"\^?[↑↓⇑⇓⬆⬇†‡*∗⋆★♣♠♡♢◇⋄§¶]|\(\s*[%↑↓,\s]*\)|\[%\]|\^\w\b")
_EMPTY_BRACKETS = re.compile(r"\(\s*[,;]?\s*\)|\[\s*\]")


@lru_cache(maxsize=50_000)
def plain_name(text: str) -> str:
    """A header without its citations, arrows and footnote marks."""
    bare = _EMPTY_BRACKETS.sub("", _MARKS.sub("", CITATION.sub("", text)))
    return " ".join(bare.split()).strip(" ,;:/")


class Grid:
    """Finds the cell at a place, through the spans of rows and columns."""

    def __init__(self, table: Table) -> None:
        self._rows: dict[int, list[Cell]] = {}
        last = max((cell.row for cell in table.cells), default=0)
        for cell in table.cells:
            for row in range(cell.row, min(cell.row + cell.rowspan, last + 1)):
                self._rows.setdefault(row, []).append(cell)
        self._found: dict[tuple[int, int], Cell | None] = {}

    def at(self, row: int, col: int) -> Cell | None:
        if (row, col) not in self._found:
            covering = (cell for cell in reversed(self._rows.get(row, ())) if cell.col <= col < cell.col + cell.colspan)
            self._found[row, col] = next(covering, None)
        return self._found[row, col]

    def above(self, row: int, col: int) -> str:
        """The header in `row` over the column. A title alone in its row stands over every column."""
        cells = self._rows.get(row, [])
        cell = self.at(row, col) or (
            cells[0] if len(cells) == 1 and cells[0].col == 0 and not cells[0].header else None
        )
        return plain_name(cell.text) if cell else ""

    def beside(self, row: int, col: int) -> str:
        cell = self.at(row, col)
        return plain_name(cell.text) if cell else ""
