"""A survey's table with its notes and citations, and as records for programs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, product
from string import ascii_lowercase
from typing import Any

from sotakit.leaderboards.quotes import Source
from sotakit.leaderboards.ranking import Ranking
from sotakit.leaderboards.rows import Row
from sotakit.leaderboards.survey import Column, Survey
from sotakit.leaderboards.systems import SystemKey
from sotakit.output.bibliography import Bibliography, Work
from sotakit.output.board_tables import metric_name
from sotakit.output.figures import UNKNOWN
from sotakit.output.tables import Table


@dataclass(frozen=True, slots=True)
class Entry:
    row: Row
    is_best: bool
    notes: list[str]


@dataclass(frozen=True, slots=True)
class Line:
    system: str
    work: Work | None  # that which introduces the system
    entries: list[Entry | None]
    sources: list[Work]  # the papers that its numbers are copied from


def benchmark_label(column: Column) -> str:
    return f"{column.benchmark} ({column.subset})" if column.subset else column.benchmark


def _notes(ranking: Ranking, row: Row) -> list[str]:
    _, split, setting = ranking.conditions
    notes = [setting, split and f"{split} split"]
    if row.value != row.lead.number.full_value:
        notes.append("printed on another scale than the column's")
    if row.conflicts:
        notes.append("another paper gives another number")
    if row.doubt:
        notes.append("doubtful, to be checked in the paper")
    return list(filter(None, notes))


class SurveyTable:
    def __init__(self, survey: Survey, papers: list[Source]) -> None:
        self.columns, self.bibliography = survey.columns, Bibliography(papers)
        self._best = [column.best(list(survey.systems)) for column in self.columns]
        self.lines = [self._line(survey, key) for key in survey.systems]
        notes = Counter(note for line in self.lines for entry in filter(None, line.entries) for note in entry.notes)
        letters = ("".join(word) for size in count(1) for word in product(ascii_lowercase, repeat=size))
        self.letters = dict(zip(notes, letters, strict=False))

    def _work(self, rows: list[Row]) -> Work | None:
        quotes = [quote for row in rows for quote in row.quotes]
        if own := next((quote.source for quote in quotes if quote.result.own), None):
            return self.bibliography.paper(own)
        cited = next((quote.work for quote in quotes if quote.work and quote.work.text), None)
        return self.bibliography.cited(cited) if cited else None

    def _line(self, survey: Survey, key: SystemKey) -> Line:
        entries: list[Entry | None] = []
        for column, best in zip(self.columns, self._best, strict=True):
            if placed := column.cells.get(key):
                row = placed[1]
                entries.append(Entry(row, row.rank is not None and row.value == best, _notes(*placed)))
            else:
                entries.append(None)
        rows = survey.rows_of(key)
        work = self._work(rows)
        sources = dict.fromkeys(self.bibliography.paper(row.lead.source) for row in rows)
        return Line(survey.systems[key], work, entries, list(sources))

    @property
    def caption(self) -> str:
        *others, last = dict.fromkeys(column.benchmark for column in self.columns)
        caption = f"Results on {', '.join(others)} and {last}" if others else f"Results on {last}"
        caption += ", as the papers under Source print them. The best of each column is in bold."
        if any(len({ranking.conditions for ranking, _ in column.cells.values()}) > 1 for column in self.columns):
            caption += " Numbers with different notes were obtained in different ways, and may not be comparable."
        return caption

    def records(self, *, as_printed: bool = False) -> list[dict[str, Any]]:
        """A score is its value on the column's scale, or with `as_printed` the paper's own text."""
        records = []
        for line in self.lines:
            record: dict[str, Any] = {"system": line.system}
            notes = {}
            for column, entry in zip(self.columns, line.entries, strict=True):
                name = f"{benchmark_label(column)} {metric_name(column.metric.name)}"
                record[name] = entry and (entry.row.lead.printed if as_printed else entry.row.value)
                notes[f"{name} notes"] = "; ".join(entry.notes) if entry and entry.notes else None
            cited = {"cite": line.work and line.work.key, "sources": "; ".join(str(w.title) for w in line.sources)}
            records.append(record | notes | cited)
        return records


def plain_table(records: Sequence[dict[str, Any]]) -> Table:
    """Of `SurveyTable.records` with scores as printed, for the terminal."""

    def cell(record: dict[str, Any], name: str) -> str:
        if record[name] is None:
            return UNKNOWN
        notes = record[f"{name} notes"]
        return f"{record[name]} ({notes})" if notes else str(record[name])

    names = [name for name in records[0] if f"{name} notes" in records[0]]
    rows = [[record["system"], *(cell(record, name) for name in names)] for record in records]
    return Table("Systems by benchmarks", ["System", *names], rows, "--out writes it with its citations.")
