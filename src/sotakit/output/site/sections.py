"""A benchmark's page as tables: one for each subset, split and setting, with a column for each metric."""

from collections import defaultdict
from dataclasses import dataclass

from sotakit.leaderboards.benchmark import Benchmark
from sotakit.leaderboards.quotes import Conditions
from sotakit.leaderboards.ranking import Ranking
from sotakit.leaderboards.rows import Row
from sotakit.leaderboards.systems import SystemKey


@dataclass(frozen=True, slots=True)
class Line:
    """One system's numbers, as far as they come from the same papers. Its first number leads."""

    lead: Row
    cells: list[Row | None]


@dataclass(frozen=True, slots=True)
class Section:
    conditions: Conditions
    rankings: list[Ranking]
    lines: list[Line]
    papers: int
    systems: int


def _fit(line: Line, row: Row) -> tuple[bool, bool]:
    """Whether they share a paper, and better still a table."""
    is_same_table = (row.lead.source.id, row.lead.place) == (line.lead.lead.source.id, line.lead.lead.place)
    return not row.papers.keys().isdisjoint(line.lead.papers), is_same_table


def _section(conditions: Conditions, rankings: list[Ranking]) -> Section:
    lines: list[Line] = []
    of_system: dict[SystemKey, list[Line]] = defaultdict(list)
    for column, ranking in enumerate(rankings):
        for row in ranking.rows:
            free = [line for line in of_system[row.system] if line.cells[column] is None and _fit(line, row)[0]]
            if free:
                line = max(free, key=lambda line: _fit(line, row))
            else:
                line = Line(row, [None] * len(rankings))
                lines.append(line)
                of_system[row.system].append(line)
            line.cells[column] = row
    papers = {paper for ranking in rankings for row in ranking.rows for paper in row.papers}
    return Section(conditions, rankings, lines, len(papers), len(of_system))


def sections_of(benchmark: Benchmark) -> list[Section]:
    alike: dict[Conditions, list[Ranking]] = defaultdict(list)
    for ranking in benchmark.rankings:
        alike[ranking.conditions].append(ranking)
    return [_section(conditions, rankings) for conditions, rankings in alike.items()]
