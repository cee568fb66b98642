"""Finds a table again after a reader has changed its grid, and moves labels over to the new one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sotakit.paper import Paper, Table
from sotakit.paper.grid import Grid, plain_name
from sotakit.paper.result_table import Label, Position, filled, numbers_of
from sotakit.tables.gold import aligned

_LEAST_FOUND = 0.8  # of the numbers, in a paper whose source has not changed


class Move(NamedTuple):
    old: Table
    table: int  # the index of the new one in its paper
    positions: Mapping[Position, Position]

    def labels(self, labels: Iterable[Label]) -> list[Label]:
        """Labels that say the same of the same numbers. They name cells, since rows may have split or joined."""
        grid, moved = Grid(self.old), []
        in_header = {position for position, cell, _ in numbers_of(self.old) if cell.header}
        for label in labels:
            cols = defaultdict(list)
            for old, new in self.positions.items():
                if label.covers(old) and (label.rows is not None or old not in in_header or label.skip is None):
                    names = tuple(filled(name, grid, old) for name in label.facets.values())
                    cols[new.row, new.part, names].append(new.col)
            rows = defaultdict(list)
            for (row, part, names), members in cols.items():
                rows[tuple(members), part, names].append(row)
            moved += [
                Label(members, list(in_cols), part, dict(zip(label.facets, names, strict=True)), label.skip)
                for (in_cols, part, names), members in rows.items()
            ]
        return moved


def _characters(table: Table) -> list[str]:
    """Its letters and digits, however a reader has cut them into cells."""
    return re.findall(r"[^\W_]", "".join(plain_name(cell.text) for cell in table.cells).casefold())


def move_to(paper: Paper, old: Table, *, is_same_source: bool) -> Move | None:
    """In another source it is the same table only if it prints the same. In the same source, only a reader differs."""
    records = [{"table": 0, "score": number.text, "position": position} for position, _, number in numbers_of(old)]
    found = max(aligned(paper, records), key=lambda table: len(table.records), default=None)
    if found is None or len(found.records) < _LEAST_FOUND * len(records):
        return None
    if not is_same_source and _characters(old) != _characters(paper.tables[found.table]):
        return None
    return Move(old, found.table, {record["position"]: new for new, record in found.records.items()})
