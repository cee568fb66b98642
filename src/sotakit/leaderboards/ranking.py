"""A board: the rows of one benchmark and metric under one subset, split and setting, in their order."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any

from sotakit.leaderboards.aliases import Aliases
from sotakit.leaderboards.doubts import doubt, impossibility
from sotakit.leaderboards.quotes import Conditions, Quote
from sotakit.leaderboards.rows import Row, last_digit
from sotakit.leaderboards.scale import outliers
from sotakit.leaderboards.systems import SystemKey, system_key
from sotakit.names import Benchmarks
from sotakit.names.directions import Direction, by_arrow, by_name

Board = dict[str, Any]  # a ranking as `sotakit.boards` returns it


@dataclass(frozen=True, slots=True, eq=False)
class Metric:
    """A column of a benchmark's page."""

    name: str
    direction: Direction | None
    direction_from: str | None

    @classmethod
    def of(cls, name: str, dataset: str, quotes: list[Quote], aliases: Aliases, known: Benchmarks) -> "Metric":
        def voted(sign: str) -> Direction | None:
            votes = Counter(d for _, d in {(q.source.id, getattr(q, sign)) for q in quotes} if d).most_common()
            return votes[0][0] if votes and (len(votes) == 1 or votes[0][1] >= 2 * votes[1][1]) else None

        named, arrows = by_name(name), voted("arrow")
        # One paper's arrow does not turn a known metric round for all the others.
        if named and len({q.source.id for q in quotes if q.arrow == arrows}) * 2 <= len({q.source.id for q in quotes}):
            arrows = None
        signs = {"aliases": aliases.direction_of(name), "benchmarks": known.users_direction(dataset, name)}
        signs |= {"arrows": by_arrow(name) or arrows, "catalogue": known.direction(dataset, name)}
        direction, sign = next(((way, sign) for sign, way in signs.items() if way), (voted("bold"), "bold"))
        return cls(name, direction, sign if direction else None)


@dataclass(frozen=True, slots=True, eq=False)
class Ranking:
    """The ranked rows come first, and then those in doubt."""

    metric: Metric
    conditions: Conditions
    rows: list[Row]
    papers: int
    ranked: int  # how many rows have a rank

    def to_dict(self, task: str, dataset: str) -> Board:
        metric, rows = self.metric, [row.to_dict() for row in self.rows]
        about = {"direction": metric.direction, "direction_from": metric.direction_from, "papers": self.papers}
        names = {"task": task, "dataset": dataset, "metric": metric.name}
        return {**names, **self.conditions._asdict(), **about, "rows": rows}


def _rows_of(scaled: list[tuple[Quote, float]], names: Mapping[SystemKey, str]) -> list[Row]:
    stepped = [(quote, value, last_digit(quote, value)) for quote, value in scaled]
    stepped.sort(key=lambda item: (not item[0].result.own, not item[0].review, item[2]))
    systems: dict[SystemKey, list[Row]] = defaultdict(list)
    for quote, value, step in stepped:
        key = system_key(quote.system, quote.source.id)
        if row := next((row for row in systems[key] if row.agrees(quote, value, step)), None):
            row.add(quote)
        else:
            systems[key].append(Row(key, names[key], value, step, [quote], {quote.source.id: quote.source}))
    for rows in (rows for rows in systems.values() if len(rows) > 1):
        for row in rows:
            # Two papers may each have a system of one name; they disagree only if one of them quotes it.
            row.conflicts = [r for r in rows if r.papers.keys().isdisjoint(row.papers) and not (row.own and r.own)]
    return [row for rows in systems.values() for row in rows]


def _judge(row: Row, metric: Metric, *, among_counts: bool) -> None:
    if reason := impossibility(metric.name, row.value):
        row.impossible, row.doubt = True, reason
        return
    direction = None if metric.direction_from in ("aliases", "benchmarks") else metric.direction
    reasons = [doubt(quote, direction, is_outlier=row.outlier, among_counts=among_counts) for quote in row.quotes]
    row.doubt = reasons[0] if all(reasons) else None


def ranking_of(
    scaled: list[tuple[Quote, float]], metric: Metric, conditions: Conditions, names: Mapping[SystemKey, str]
) -> Ranking:
    """`scaled` has each quote with its value on the metric's scale."""
    rows = _rows_of(scaled, names)
    among_counts = median(bool(row.lead.number.unit) or abs(row.value) >= 1000 for row in rows) > 0.5
    for row, is_outlier in zip(rows, outliers([row.value for row in rows]), strict=True):
        row.outlier = is_outlier
        row.find_date()
        _judge(row, metric, among_counts=among_counts)
    sign = 1 if metric.direction == "lower" else -1
    rows.sort(key=lambda row: (row.impossible, row.doubt is not None, sign * row.value, row.date or "9", row.name))
    ranks: dict[float, int] = {}
    for place, row in enumerate(rows, 1):
        if metric.direction and row.doubt is None:
            row.rank = ranks.setdefault(row.value, place)
    papers = {quote.source.id for quote, _ in scaled}
    return Ranking(metric, conditions, rows, len(papers), sum(row.rank is not None for row in rows))
