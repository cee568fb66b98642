"""One number as one paper prints it, with what its table says about its scale and direction."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from sotakit.catalogue import FIELDS
from sotakit.leaderboards.aliases import Aliases
from sotakit.names.directions import Direction, by_arrow
from sotakit.paper import Number, Paper, find_numbers
from sotakit.ranking.sites import Site
from sotakit.ranking.view import View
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


def _by_bold(column: list[Site]) -> Direction | None:
    values = [site.number.value for site in column]
    bold = {site.number.value for site in column if site.cell and site.cell.bold}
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
    return Quote(names, number, record, date, url, may_be_fraction=not number.percent)


def _keep_splits_apart(quotes: list[Quote]) -> None:
    """Where a paper gives one benchmark a dev column and another, its name alone would put both on one board."""
    tested = [dict(quote.names) for quote in quotes if quote.header and not _DEVELOPMENT.search(quote.header)]
    for quote in quotes:
        is_named = (
            _SPLIT.search(f"{quote.names['dataset']} {quote.names['metric']}") or quote.source["review"] == "edited"
        )
        if (split := _DEVELOPMENT.search(quote.header)) and quote.names in tested and not is_named:
            quote.names["dataset"] += f" ({split[0].lower()[:3]})"


def _of_paper(paper: Paper, findings: list[Finding], aliases: Aliases) -> list[Quote]:
    sites = [site for site in View(paper).sites if site.cell]
    at = {(site.cell.start, site.number.text): site for site in sites if site.cell}
    columns: dict[object, list[Site]] = {}
    for site in sites:
        columns.setdefault(site.lane, []).append(site)
    quotes = [_quote(found, aliases) for found in findings]
    for quote in quotes:
        if known := at.get((quote.source["start"], quote.number.text)):
            column, quote.header = columns[known.lane], known.lane.header
            quote.arrow, quote.bold = by_arrow(known.lane.leaf) or by_arrow(quote.header), _by_bold(column)
            quote.may_be_fraction &= "%" not in quote.header or all(s.number.decimals > 2 for s in column)
            quote.may_be_fraction &= all(abs(other.number.value) <= 1 for other in column)
    _keep_splits_apart(quotes)
    return quotes


def quotes_of(findings: Iterable[Finding], aliases: Aliases) -> Iterator[Quote]:
    """Of the findings that are likely and have a score. An LLM's claim on another's row is no result at all."""

    def counts(found: Finding) -> bool:
        return (
            found.is_likely
            and bool(found.result.evidence)
            and bool(found.result.own or found.result.beside or found.review)
        )

    for _, grouped in groupby(filter(counts, findings), key=lambda found: (found.run.path, found.paper.id)):
        listed = list(grouped)
        yield from _of_paper(listed[0].paper, listed, aliases)
