"""The mentions of a table, whether its systems are rows or columns."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable

from sotakit.listing.grid import Value
from sotakit.listing.mentions import NumberMention, ScoreColumn, SystemRow, TableContext
from sotakit.listing.own_names import CITED, OURS, OwnNames, is_name_like
from sotakit.names.catalogue.metrics import METRIC_WORD
from sotakit.paper import Cell

_SYSTEM_HEADER = re.compile(r"(?:methods?|models?|systems?|approach(?:es)?|algorithms?|architectures?)\W*", re.I)
_BENCHMARK_HEADER = re.compile(r"(?:data ?sets?|benchmarks?|metrics?|tasks?|games?|corpus)\W*", re.I)
_METRIC_IN_BRACKETS = re.compile(r"(\w.{1,50}?) ?\(([^()]{1,30})\)")
_PART_BREAK = re.compile(r"\s?[/|]\s?")


def _spread(values: list[Value], along: Callable[[Cell], int]) -> float | None:
    """How much the numbers of one row, or one column, differ on a log scale."""
    groups: dict[int, list[float]] = defaultdict(list)
    for value in values:
        groups[along(value.cell)].append(math.log(abs(value.numbers[0].value) + 1e-3))
    gaps = [abs(a - b) for group in groups.values() for a, b in itertools.pairwise(group)]
    return sum(gaps) / len(gaps) if gaps else None


def _system_signs(cells: list[Cell], own: OwnNames) -> float:
    texts = {cell.text for cell in cells}
    cited = sum(bool(CITED.search(text)) for text in texts) / max(len(texts), 2)
    metrics = sum(bool(METRIC_WORD.search(text)) for text in texts) / max(len(texts), 1)
    ours = any(OURS.search(text) for text in texts)
    return 3 * ours + 2 * any(map(own.strength, texts)) + 2 * cited - 3 * min(1, 2 * metrics)


def is_transposed(values: list[Value], corner: str, own: OwnNames) -> bool:
    """Whether the systems are the columns. Most tables have them as rows, so that needs proof."""
    above = list({id(cell): cell for value in values for cell in value.above}.values())
    beside = list({id(cell): cell for value in values for cell in value.beside}.values())
    if not above:
        return False
    proof = _system_signs(above, own) - _system_signs(beside, own)
    proof += 1.5 * (bool(_BENCHMARK_HEADER.fullmatch(corner)) - bool(_SYSTEM_HEADER.fullmatch(corner)))
    across, down = _spread(values, lambda cell: cell.row), _spread(values, lambda cell: cell.col)
    if across is not None and down is not None:
        proof += max(-1.5, min(1.5, math.log((down + 0.01) / (across + 0.01))))
    return proof > 1.5


def _headers_for_part(headers: list[str], part: int, parts: int) -> list[str]:
    """Under `PSNR / SSIM`, the second value of a cell has the header `SSIM`."""
    if parts == 1:
        return headers
    split = [_PART_BREAK.split(header) for header in headers]
    return [pieces[part] if len(pieces) == parts else header for header, pieces in zip(headers, split, strict=True)]


def _metric_apart(header: str) -> list[str]:
    """`MMLU (EM)` is a dataset above a metric."""
    match = _METRIC_IN_BRACKETS.fullmatch(header)
    if (
        match
        and METRIC_WORD.search(match[2])
        and is_name_like(match[1].split()[0])
        and not METRIC_WORD.search(match[1])
    ):
        return [match[1], match[2]]
    return [header]


def _count_repeats(score_columns: list[ScoreColumn]) -> None:
    for before, column in itertools.pairwise([ScoreColumn([]), *score_columns]):
        if not column.headers or column.headers == before.headers:
            column.after, column.repeat = before.after or before.leaf, before.repeat + 1


def mentions_of_table(values: list[Value], context: TableContext, corner: str, own: OwnNames) -> list[NumberMention]:
    context.transposed = is_transposed(values, corner, own)
    rows: dict[Hashable, SystemRow] = {}
    score_columns: dict[tuple[tuple[int, ...], int], ScoreColumn] = {}
    mentions = []
    for value in values:
        cell = value.cell
        row, column = (value.block, cell.row, len(value.beside) and value.beside[0].col), (value.block, cell.col)
        row_key, column_key = ((*column, value.group), row) if context.transposed else (row, column)
        systems, benchmarks = (value.above, value.beside) if context.transposed else (value.beside, value.above)
        if row_key not in rows:
            system_row = rows[row_key] = SystemRow([c.text[:200] for c in systems], value.group[:200])
            system_row.segment = 0 if context.transposed else value.segment
            system_row.citations = list(dict.fromkeys(key for c in systems for key in c.citations))
            system_row.cited = bool(system_row.citations) or bool(CITED.search(system_row.label))
            system_row.ours = bool(OURS.search(system_row.label))
            system_row.own_name = own.strength(system_row.label)
        system_row = rows[row_key]
        for part, number in enumerate(value.numbers[:6]):
            if (column_key, part) not in score_columns:
                headers = _headers_for_part([c.text[:200] for c in benchmarks], part, len(value.numbers))
                score_columns[column_key, part] = ScoreColumn(
                    [piece for header in headers for piece in _metric_apart(header)]
                )
            score_column = score_columns[column_key, part]
            score_column.entries.append(
                (system_row.labels[-1 if context.transposed else 0] if system_row.labels else "", number)
            )
            system_row.size += 1
            mentions.append(NumberMention(number, context, system_row, score_column, cell, part))
    _count_repeats([score_columns[place] for place in sorted(score_columns)])
    return mentions
