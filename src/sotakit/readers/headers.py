"""Decides which rows of a grid are headers, for every format."""

import re
from collections import Counter
from itertools import groupby, pairwise
from operator import attrgetter

from sotakit.paper import Cell, Table
from sotakit.paper.numbers import Number, cell_values

_PLACEHOLDER = re.compile(r"[\W_]*|n/?a|oo[mt]|n\.a\.|nr|yes|no|[xyn]", re.IGNORECASE)
_MAX_HEADER_ROWS = 5


def _is_setting_row(values: list[Cell], ruled_off: bool) -> bool:
    """Numbers such as 1, 5, 10 or 0.3, 0.5, 0.7 name columns; they measure nothing."""
    numbers = [cell_values(cell.text)[0] for cell in values]
    steps = [later.value - earlier.value for earlier, later in pairwise(numbers)]
    sizes = [number.full_value for number in numbers if number.unit]  # of models or of data, such as 8.4B
    if ruled_off and len(sizes) > max(2, 0.75 * len(numbers)) and sizes == sorted(set(sizes)):
        return True
    if any(len(number.plain.strip("0")) > 4 and not number.decimals and not _is_round(number) for number in numbers):
        return False
    if all(number.decimals == 0 or (number.value < 1 and number.decimals <= 2) for number in numbers):
        return ruled_off or (len(steps) > 1 and sum(step > 0 for step in steps) >= 0.7 * len(steps))
    return ruled_off and len(steps) > 1 and len({round(step, 6) for step in steps}) == 1


def _is_round(number: Number) -> bool:
    """As people choose settings: 5, 16, 0.3, 0.75, 250."""
    digits = number.plain.partition("e")[0].strip("-kKmMBGT").replace(".", "").strip("0")
    is_power_of_two = number.value.is_integer() and int(number.value).bit_count() == 1
    return len(digits) < 2 or (len(digits) == 2 and digits[1] == "5") or is_power_of_two


def _is_scale(values: list[Cell], above: list[Cell], below: list[list[Cell]]) -> bool:
    """Round numbers that rise or fall, over finer ones, in columns that have no name of their own above them."""
    named = {cell.col for cell in above if cell.colspan == 1 and cell.rowspan == 1}
    if len(values) < (3 if above else 2) or 2 * sum(cell.col in named for cell in values) > len(values):
        return False
    numbers = [cell_values(cell.text)[0] for cell in values]
    if not all(map(_is_round, numbers)):
        return False
    steps = [later.value - earlier.value for earlier, later in pairwise(numbers)]
    columns = {cell.col for cell in values}
    finer = [not _is_round(cell_values(cell.text)[0]) for row in below for cell in row if cell.col in columns]
    rises = 2 * sum(step > 0 for step in steps) > len(steps)
    return all(steps) and (rises or max(steps) < 0) and 2 * sum(finer) > len(finer)


def _settings(values: list[Cell]) -> list[tuple[int, str]]:
    return [(cell.col, cell.text) for cell in values]


def _value_columns(values: list[list[Cell]], words: list[list[Cell]]) -> set[int]:
    """The columns in which at least a third of what is written are numbers."""
    numeric, worded = (Counter([cell.col for row in rows for cell in row]) for rows in (values, words))
    return {col for col, count in numeric.items() if 2 * count >= worded[col]}


def mark_headers(table: Table) -> None:
    """Marks the leading header rows, and those that start a further block of the same grid."""
    rows = [list(cells) for _, cells in groupby(table.cells, key=attrgetter("row"))]
    values: list[list[Cell]] = [[] for _ in rows]
    words: list[list[Cell]] = [[] for _ in rows]
    for row, numeric, worded in zip(rows, values, words, strict=True):
        for cell in row:
            if cell_values(cell.text):
                numeric.append(cell)
            elif not _PLACEHOLDER.fullmatch(cell.text):
                worded.append(cell)
    value_columns = _value_columns(values, words)
    if not value_columns:
        for cell in rows[0] if len(rows) > 1 else ():
            cell.header = True
        return
    first_rule = next((row for row in table.rules if row > rows[0][0].row), 0)
    width = max([cell.col + cell.colspan for cell in table.cells])
    in_body = False
    setting_rows: list[list[tuple[int, str]]] = []
    for index, row in enumerate(rows):
        numeric = [cell for cell in values[index] if cell.col in value_columns]
        worded = [c for c in words[index] if not value_columns.isdisjoint(range(c.col, c.col + c.colspan))]
        is_group_title = len(row) == 1 and (row[0].colspan >= width - 1 > 1 or row[0].col == 0)
        above = rows[index - 1] if index else []
        below = values[index + 1 : index + 4]
        is_repeated = len(numeric) > 2 and bool(setting_rows) and _settings(numeric) in setting_rows
        may_name_columns = len(numeric) > len(worded) and (not above or above[0].header)
        if below and (is_repeated or (may_name_columns and _is_scale(numeric, above, below))):
            is_header = True
        elif in_body:
            fewest = max(3 * len(numeric), 1 if len(value_columns) > 2 else 0)
            is_header = len(worded) > fewest and not is_group_title and any(below)
        elif not numeric:
            below_rule = 0 < first_rule <= row[0].row
            is_header = index == 0 or (not is_group_title and (bool(worded) or not below_rule))
            is_header = is_header or row[0].row < first_rule <= _MAX_HEADER_ROWS
        else:
            ruled_off = row[0].row < first_rule <= _MAX_HEADER_ROWS and first_rule <= rows[-1][0].row
            labels_only = index == 0 or row[0].col > 0 or cell_values(row[0].text) or ruled_off
            is_header = index < len(rows) - 1 and (
                (len(worded) > len(numeric) and (index == 0 or ruled_off))
                or (bool(labels_only) and _is_setting_row(numeric, ruled_off))
            )
            in_body = not is_header
        if is_header and numeric and len(setting_rows) < _MAX_HEADER_ROWS:
            setting_rows.append(_settings(numeric))
        for cell in row:
            cell.header = is_header
