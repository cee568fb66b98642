"""A survey's table: a row for each system, and a column for each metric of the chosen benchmarks."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from statistics import mean

from sotakit.definitions import nearest
from sotakit.errors import SotakitError
from sotakit.leaderboards.benchmark import Benchmark, Placed
from sotakit.leaderboards.collection import Leaderboards
from sotakit.leaderboards.filters import Filters
from sotakit.leaderboards.ranking import Metric, Ranking
from sotakit.leaderboards.rows import Row
from sotakit.leaderboards.spellings import usual_name
from sotakit.leaderboards.systems import SystemKey
from sotakit.paper.result_table import UNKNOWN

log = logging.getLogger("sotakit")

MOST_METRICS = 3  # of one benchmark, unless the user names them


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    benchmark: str
    subset: str | None
    metric: Metric
    cells: dict[SystemKey, Placed]

    def best(self, systems: list[SystemKey]) -> float | None:
        values = [self.cells[key][1].value for key in systems if key in self.cells and self.cells[key][1].rank]
        return (min if self.metric.direction == "lower" else max)(values, default=None)

    def standings(self) -> dict[SystemKey, float]:
        """From 0 for the best to 1 for the worst."""
        sign = 1 if self.metric.direction == "lower" else -1
        order = sorted(self.cells, key=lambda key: (self.cells[key][1].rank is None, sign * self.cells[key][1].value))
        return {key: place / len(order) for place, key in enumerate(order)}


@dataclass(frozen=True, slots=True)
class Survey:
    columns: list[Column]
    systems: dict[SystemKey, str]  # in order, with their names

    def rows_of(self, system: SystemKey) -> list[Row]:
        return [column.cells[system][1] for column in self.columns if system in column.cells]


def _benchmarks(leaderboards: Leaderboards, wanted: str) -> list[Benchmark]:
    """The one of this name, or else all that have it in theirs: AIME stands for AIME 2024 and AIME 2025."""
    known, name = leaderboards.filters.known, leaderboards.aliases.name("dataset", wanted)
    spellings, holding = leaderboards.spellings, Filters({"dataset": [name]}, known)
    keys = [key for key, names in spellings.items() if known.key(name) in (key, *map(known.key, names))]
    keys = keys or sorted(key for key, names in spellings.items() if holding.passes("dataset", names))
    if not keys:
        hint = nearest(name, (name for names in spellings.values() for name in names))
        if leaderboards.reviewed_only:
            raise SotakitError(
                f"the runs have no reviewed result on {wanted!r}{hint}. "
                "Accept its tables in `sotakit serve`, or leave out --reviewed-only."
            )
        raise SotakitError(f"the runs have no result on {wanted!r}{hint}. `sotakit boards` lists their benchmarks.")
    if not (found := list(filter(None, map(leaderboards.benchmark, keys)))):
        given = ", ".join(f"--{facet}" for facet in leaderboards.filters.wanted)
        raise SotakitError(f"no result on {wanted!r} passes {given}. Add a name that it has, or leave the filter out.")
    return found


def _cells(rankings: list[Ranking]) -> dict[SystemKey, Placed]:
    """Of a system's numbers: one beyond doubt, in the best attested setting, reviewed, its own paper's, repeated."""
    found = defaultdict(list)
    for place, ranking in enumerate(rankings):
        for row in (row for row in ranking.rows if not row.impossible):
            is_variant = row.lead.result.role == "variant"
            merit = (bool(row.doubt), place, not row.review, not row.own, is_variant, -len(row.papers))
            found[row.system].append((merit, (ranking, row)))
    return {system: min(choices, key=lambda choice: choice[0])[1] for system, choices in found.items()}


def _columns(benchmark: Benchmark, filters: Filters) -> list[Column]:
    alike = defaultdict(list)
    for ranking in benchmark.rankings:
        alike[ranking.conditions.subset, ranking.metric].append(ranking)
    columns = [Column(benchmark.name, *key, _cells(rankings)) for key, rankings in alike.items()]
    if "subset" not in filters.wanted and any(column.subset is None for column in columns):
        columns = [column for column in columns if column.subset is None]
    if "metric" in filters.wanted or "subset" in filters.wanted:
        return columns
    named = [column for column in columns if column.metric.name != UNKNOWN] or columns
    fullest = sorted(named, key=lambda column: -len(column.cells))[:MOST_METRICS]
    if left := [" ".join(filter(None, (c.subset, c.metric.name))) for c in columns if c not in fullest]:
        log.warning(
            "%s: %d column(s) are left out, which --metric or --subset can choose: %s",
            *(benchmark.name, len(left), ", ".join(left[:8])),
        )
    return [column for column in columns if column in fullest]


def survey_of(leaderboards: Leaderboards, datasets: list[str], systems: Filters, top: int | None) -> Survey:
    """Systems on most of the benchmarks come first, and of those the best."""
    benchmarks = dict.fromkeys(benchmark for name in datasets for benchmark in _benchmarks(leaderboards, name))
    columns = [column for benchmark in benchmarks for column in _columns(benchmark, leaderboards.filters)]
    standings, spellings, tested_on = defaultdict(list), defaultdict(list), defaultdict(set)
    for column in columns:
        for key, standing in column.standings().items():
            standings[key].append(standing)
            tested_on[key].add(column.benchmark)
            spellings[key].append(column.cells[key][1].name)
    names = {key: usual_name(spellings[key], leaderboards.aliases.chosen_names) for key in standings}
    order = sorted(names, key=lambda key: (-len(tested_on[key]), mean(standings[key]), names[key]))
    chosen = [key for key in order if systems.passes("system", spellings[key])][:top]
    if not chosen:
        raise SotakitError("no system is left for the table. Check --system, or look at `sotakit boards`.")
    return Survey([c for c in columns if not c.cells.keys().isdisjoint(chosen)], {key: names[key] for key in chosen})
