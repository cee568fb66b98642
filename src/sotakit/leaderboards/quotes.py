"""One number as one paper prints it, with what its table says about its scale and direction."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sotakit.leaderboards.aliases import Aliases
from sotakit.leaderboards.rivals import Rivals
from sotakit.names.directions import Direction, by_arrow
from sotakit.paper import Number, Paper, Reference, Result, find_numbers
from sotakit.paper.result_table import UNKNOWN
from sotakit.runs.findings import Finding, arxiv_facts, date_and_link

_NOT_TEST = re.compile(r"\b(dev|val|train)(?:elopment|id|idation|ing)?\b", re.IGNORECASE)
_SPLIT = re.compile(rf"{_NOT_TEST.pattern}|test|minival", re.IGNORECASE)
_MEAN = re.compile(r"(?:average|avg|mean|overall)\.?", re.IGNORECASE)
_LONGEST_SHORT_TITLE = 48


class Conditions(NamedTuple):
    """Numbers are ranked against each other only where these agree."""

    subset: str | None = None
    split: str | None = None
    setting: str | None = None

    @property
    def stated(self) -> str:
        return ", ".join(filter(None, self))


@dataclass(frozen=True, slots=True)
class Source:
    """A paper as one run holds it."""

    run: str
    id: str
    title: str
    date: str | None
    url: str | None
    authors: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.title or self.id

    @property
    def short_name(self) -> str:
        lead = self.name.partition(": ")[0]
        return lead if len(lead) <= _LONGEST_SHORT_TITLE else lead[:_LONGEST_SHORT_TITLE].rpartition(" ")[0] + " …"


@dataclass(slots=True)
class Quote:
    """Its names are those that the user's aliases give."""

    source: Source
    result: Result
    review: str | None
    number: Number
    task: str
    dataset: str
    metric: str
    conditions: Conditions
    system: str | None
    place: str  # "Table 2", or "the text"
    arrow: Direction | None = None
    bold: Direction | None = None
    largest: float | None = None  # of the numbers that it stands among, if they may all be fractions

    @property
    def header(self) -> str:
        return self.result.wording.get("header", "")

    @property
    def printed(self) -> str:
        return f"{self.number.text}%" if self.number.percent else self.number.text

    @property
    def work(self) -> Reference | None:
        """The work that a baseline cites."""
        return self.result.cites[0] if self.result.cites and not self.result.own else None

    def to_dict(self) -> dict[str, Any]:
        source, result = self.source, self.result
        return {
            "paper": source.id,
            "title": source.title,
            "url": source.url,
            "date": source.date,
            "run": source.run,
            "id": result.id,
            "score": result.score,
            "own": result.own,
            "confidence": result.confidence,
            "probability": result.probability,
            "grounding": result.grounding,
            "review": self.review,
        }


def date_and_link_of(work: Reference) -> tuple[str | None, str | None]:
    date, url = arxiv_facts(work.arxiv)
    return date or (str(work.year) if work.year else None), url or (f"https://doi.org/{work.doi}" if work.doi else None)


def is_benchmark(dataset: str) -> bool:
    """A mean over several benchmarks, or a dataset without a name, is another thing in every table."""
    return dataset != UNKNOWN and not _MEAN.fullmatch(dataset)


def _source_of(run: str, paper: Paper, aliases: Aliases) -> Source:
    (date, url), given = date_and_link(paper), aliases.facts_of(paper.id)
    return Source(run, paper.id, paper.title, given.date or date, given.url or url, tuple(paper.authors))


def _number_of(result: Result) -> Number:
    assert result.evidence is not None
    numbers = find_numbers(result.evidence.text, cell=result.evidence.table is not None)
    return next((n for n in numbers if n.text == result.score), None) or find_numbers(str(result.score))[0]


def _counts(found: Finding) -> bool:
    """An LLM's claim on another's row is no result at all."""
    result = found.result
    is_misplaced = bool(result.claimed) and not result.own and not found.review
    return found.is_likely and result.evidence is not None and result.score is not None and not is_misplaced


def _quote(found: Finding, source: Source, aliases: Aliases) -> Quote:
    result = found.result
    table = result.evidence.table if result.evidence else None
    place = "the text" if table is None else found.paper.table_name(table)
    dataset, subset = aliases.name("dataset", result.dataset), aliases.stated("subset", result.subset)
    if not is_benchmark(dataset):
        subset = ", ".join(filter(None, (source.short_name, place, subset)))
    conditions = Conditions(subset, aliases.stated("split", result.split), aliases.stated("setting", result.setting))
    task, metric = aliases.name("task", result.task), aliases.name("metric", result.metric)
    system = aliases.stated("system", result.model)
    return Quote(source, result, found.review, _number_of(result), task, dataset, metric, conditions, system, place)


def _mostly_above_one(quotes: list[Quote]) -> set[tuple[str, str]]:
    """Tables, each with a metric. Such a table's 0.85 on one hard benchmark is no fraction."""
    balance: Counter[tuple[str, str]] = Counter()
    for quote in quotes:
        if quote.result.table_kind and quote.metric != UNKNOWN:
            balance[quote.place, quote.metric] += 1 if abs(quote.number.value) > 1 else -1
    return set(+balance)


def _read_columns(paper: Paper, quotes: list[Quote]) -> None:
    columns: dict[object, list[Quote]] = defaultdict(list)
    for quote in quotes:
        columns[quote.result.column, quote.header, quote.conditions].append(quote)
    rivals, in_percent = Rivals(paper), _mostly_above_one(quotes)
    for column in columns.values():
        header = column[0].header
        among = rivals.of([(quote.result, quote.number) for quote in column])
        arrow, bold, largest = by_arrow(header), among.direction_by_bold, among.largest_fraction(header)
        for quote in column:
            quote.arrow, quote.bold = arrow, bold
            quote.largest = None if (quote.place, quote.metric) in in_percent else largest


def _keep_splits_apart(quotes: list[Quote]) -> None:
    """Where a paper gives one benchmark a dev or train column and another, and no label parts them, the header does."""
    splits = {header: split for header in {q.header for q in quotes} if (split := _NOT_TEST.search(header))}
    if not splits:
        return
    tested = {(q.dataset, q.metric, q.conditions) for q in quotes if q.header and q.header not in splits}
    for quote in quotes:
        if quote.header in splits and (quote.dataset, quote.metric, quote.conditions) in tested:
            is_named = quote.conditions.split or _SPLIT.search(f"{quote.dataset} {quote.metric}")
            if not is_named and quote.review != "edited":
                quote.conditions = quote.conditions._replace(split=splits[quote.header][1].lower())


def quotes_of(findings: Sequence[Finding], aliases: Aliases) -> list[Quote]:
    """Of one paper's findings, those that are likely and have a score."""
    if not findings:
        return []
    paper = findings[0].paper
    source = _source_of(str(findings[0].run.path), paper, aliases)
    quotes = [_quote(found, source, aliases) for found in findings if _counts(found)]
    _keep_splits_apart(quotes)
    _read_columns(paper, quotes)
    return quotes
