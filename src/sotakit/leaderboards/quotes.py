"""One number as one paper prints it, with what its table says about its scale and direction."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from sotakit.catalogue import FIELDS
from sotakit.leaderboards.aliases import Aliases
from sotakit.names.directions import Direction, by_arrow
from sotakit.paper import Cell, Number, Paper, Result, find_numbers
from sotakit.paper.result_table import Meaning, ResultTable, numbers_of
from sotakit.runs.findings import Finding, arxiv_facts

_DEVELOPMENT = re.compile(r"\b(?:dev|val)(?:elopment|id|idation)?\b", re.IGNORECASE)
_SPLIT = re.compile(rf"{_DEVELOPMENT.pattern}|test|minival", re.IGNORECASE)


@dataclass(slots=True)
class Quote:
    names: dict[str, str]
    number: Number
    source: dict[str, Any]
    work_date: str | None  # of the system's own paper
    work_url: str | None
    arrow: Direction | None = None
    bold: Direction | None = None
    may_be_fraction: bool = True  # nothing in its column is over 1
    header: str = ""
    is_doubtful: bool = False


Column = list[tuple[Cell, Number]]


def _by_bold(column: Column) -> Direction | None:
    values = [number.value for _, number in column]
    bold = {number.value for cell, number in column if cell.bold}
    is_highest, is_lowest = max(values) in bold, min(values) in bold
    return None if is_highest == is_lowest else "higher" if is_highest else "lower"


def _quote(found: Finding, aliases: Aliases) -> Quote:
    result, record = found.result, aliases.renamed(found.record())
    assert result.evidence is not None
    numbers = find_numbers(result.evidence.text, cell=result.evidence.table is not None)
    number = (
        next((number for number in numbers if number.text == result.score), None) or find_numbers(record["score"])[0]
    )
    date, url = (record["date"], record["url"]) if result.own else (None, None)
    for work in result.cites[:1] if not result.own else ():
        date, url = arxiv_facts(work.arxiv)
        date, url = date or (str(work.year) if work.year else None), url or (work.doi and f"https://doi.org/{work.doi}")
    names: dict[str, str] = {field: record[field] for field in FIELDS}
    header, is_doubtful = result.wording.get("header", ""), result.is_doubtful and not found.review
    return Quote(names, number, record, date, url, by_arrow(header), None, not number.percent, header, is_doubtful)


def _keep_splits_apart(quotes: list[Quote]) -> None:
    """Where a paper gives one benchmark a dev column and another, its name alone would put both on one board."""
    tested = [dict(quote.names) for quote in quotes if quote.header and not _DEVELOPMENT.search(quote.header)]
    for quote in quotes:
        stated = f"{quote.names['dataset']} {quote.names['metric']} {quote.source['split']}"
        is_named = _SPLIT.search(stated) or quote.source["review"] == "edited"
        if (split := _DEVELOPMENT.search(quote.header)) and quote.names in tested and not is_named:
            quote.names["dataset"] += f" ({split[0].lower()[:3]})"


class _Columns:
    """The numbers that each score competes with: by the table's stored labels, or else those in its printed line."""

    def __init__(self, paper: Paper, labelled: list[ResultTable]) -> None:
        self.paper = paper
        self._labelled: dict[tuple[int, str], Column] = {}
        for table in labelled:
            columns: dict[Meaning, Column] = defaultdict(list)
            for _, cell, number, meaning in table.scores(paper.tables[table.table]):
                column = columns[replace(meaning, system=None, role="baseline")]
                column.append((cell, number))
                self._labelled[cell.start, number.text] = column

    def of(self, result: Result) -> Column:
        place = result.evidence
        if place is None or place.table is None:
            return []
        if column := self._labelled.get((place.start, str(result.score))):
            return column
        table, header = self.paper.tables[place.table], result.wording.get("header", "")
        labels = [cell.text for cell in table.cells if cell.row == place.row and any(map(str.isalpha, cell.text))]
        is_transposed = any(header.endswith(label) for label in labels)
        line = [
            (position, cell, number)
            for position, cell, number in numbers_of(table)
            if not cell.header and (cell.row == place.row if is_transposed else cell.col == place.col)
        ]
        parts = [at.part for at, cell, number in line if (cell.start, number.text) == (place.start, result.score)]
        return [(cell, number) for at, cell, number in line if at.part in parts[:1]]


def _of_paper(findings: list[Finding], aliases: Aliases) -> list[Quote]:
    paper, quotes = findings[0].paper, [_quote(found, aliases) for found in findings]
    columns = _Columns(paper, findings[0].run.answers[paper.id].tables)
    for found, quote in zip(findings, quotes, strict=True):
        if column := columns.of(found.result):
            quote.bold = _by_bold(column)
            quote.may_be_fraction &= "%" not in quote.header or all(number.decimals > 2 for _, number in column)
            quote.may_be_fraction &= all(abs(number.value) <= 1 for _, number in column)
    _keep_splits_apart(quotes)
    return quotes


def quotes_of(findings: Iterable[Finding], aliases: Aliases) -> Iterator[Quote]:
    """Of the findings that are likely and have a score. An LLM's claim on another's row is no result at all."""

    def counts(found: Finding) -> bool:
        result = found.result
        is_misplaced = bool(result.claimed) and not result.own and not found.review
        return found.is_likely and result.evidence is not None and not is_misplaced

    for _, grouped in groupby(filter(counts, findings), key=lambda found: (found.run.path, found.paper.id)):
        listed = list(grouped)
        yield from _of_paper(listed, aliases)
