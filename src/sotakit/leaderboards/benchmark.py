"""All that the papers say of one benchmark: a board for each metric, subset, split and setting."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from sotakit.leaderboards.aliases import Aliases
from sotakit.leaderboards.columns import columns_of
from sotakit.leaderboards.filters import Filters
from sotakit.leaderboards.quotes import Conditions, Quote, Source
from sotakit.leaderboards.ranking import Board, Metric, Ranking, ranking_of
from sotakit.leaderboards.rows import Row
from sotakit.leaderboards.scale import on_one_scale
from sotakit.leaderboards.spellings import by_paper, usual_name, usual_spellings
from sotakit.leaderboards.systems import SystemKey, system_key
from sotakit.names import Benchmarks, identity
from sotakit.paper.result_table import UNKNOWN

Placed = tuple[Ranking, Row]


@dataclass(frozen=True, eq=False)
class Benchmark:
    key: str
    name: str
    task: str
    spellings: list[str]
    rankings: list[Ranking]  # the leading one first

    @cached_property
    def metrics(self) -> list[Metric]:
        return list(dict.fromkeys(ranking.metric for ranking in self.rankings))

    @cached_property
    def systems(self) -> dict[SystemKey, list[Placed]]:
        found = defaultdict(list)
        for ranking in self.rankings:
            for row in ranking.rows:
                found[row.system].append((ranking, row))
        return dict(found)

    @cached_property
    def papers(self) -> dict[str, Source]:
        return {paper: source for r in self.rankings for row in r.rows for paper, source in row.papers.items()}

    @cached_property
    def own_rows(self) -> dict[str, list[Placed]]:
        """By the paper whose own result they are."""
        found = defaultdict(list)
        for ranking in self.rankings:
            for row in ranking.rows:
                for paper in {quote.source.id for quote in row.quotes if quote.result.own}:
                    found[paper].append((ranking, row))
        return dict(found)

    @cached_property
    def leading(self) -> list[Ranking]:
        """The rankings that a reader should see first: the first, and contests led by papers that it lacks."""
        found: list[Ranking] = []
        seen: set[str] = set()
        for ranking in self.rankings:
            is_new = ranking.ranked > bool(found) and seen.isdisjoint(ranking.rows[0].papers)
            if is_new and ranking.conditions.subset == self.rankings[0].conditions.subset:
                found.append(ranking)
                seen.update(paper for row in ranking.rows if row.rank for paper in row.papers)
        return found

    def boards(self) -> list[Board]:
        return [ranking.to_dict(self.task, self.name) for ranking in self.rankings]


def _task_of(name: str, quotes: list[Quote], aliases: Aliases, known: Benchmarks) -> str:
    """The user's word, or else a reviewer's, or else the known benchmark's, or else what most papers were given."""
    if given := aliases.task_of(name) or known.users_names("", name)[0]:
        return given
    edited = by_paper((quote for quote in quotes if quote.review in ("edited", "added")), attrgetter("task"))
    listed = [aliases.name("task", task)] if (task := known.task_of(name)) else []
    for tasks in (edited, listed, by_paper(quotes, attrgetter("task"))):
        if stated := [task for task in tasks if task != UNKNOWN]:
            spelled = usual_spellings(stated, identity.task_key, aliases)
            return usual_name((spelled[task] for task in stated), aliases.chosen_names)
    return UNKNOWN


def _system_names(quotes: list[Quote], aliases: Aliases) -> dict[SystemKey, str]:
    spellings = defaultdict(list)
    for source, name in {(quote.source, quote.system) for quote in quotes}:
        key = system_key(name, source.id)
        if not name or name == UNKNOWN:
            name = f"Unnamed system of {source.short_name}"
        elif len(key) > 1 and not source.short_name.lower().startswith(name.lower()):
            name = f"{name} ({source.short_name})"
        spellings[key].append(name)
    return {key: usual_name(names, aliases.chosen_names) for key, names in spellings.items()}


def _usual_conditions(quotes: list[Quote], aliases: Aliases) -> dict[Conditions, Conditions]:
    stated = {(quote.source.id, quote.conditions) for quote in quotes}
    spelled = [
        usual_spellings(
            [name for _, name in {(paper, c[at]) for paper, c in stated} if name], identity.KEYS[facet], aliases
        )
        for at, facet in enumerate(Conditions._fields)
    ]
    return {c: Conditions(*(usual.get(name) for usual, name in zip(spelled, c, strict=True))) for _, c in stated}


def _in_order(rankings: list[Ranking]) -> list[Ranking]:
    """Whole before subsets, training scores late, and then by evidence. Equals stay in the papers' order."""

    def place(ranking: Ranking) -> tuple[int, ...]:
        (subset, split, setting), is_unnamed = ranking.conditions, ranking.metric.name == UNKNOWN
        is_seen = identity.split_key(split or "") == "train"
        return bool(subset), not ranking.ranked, is_seen, is_unnamed, -ranking.papers, bool(setting), -ranking.ranked

    return sorted(rankings, key=place)


def _name_of(names: list[str], aliases: Aliases, known: Benchmarks) -> str:
    """The user's name for it, or else the one that most papers use."""
    name = usual_name(names, aliases.chosen_names)
    return name if name in aliases.chosen_names else known.users_names("", name)[1]


def benchmark_of(key: str, quotes: list[Quote], aliases: Aliases, filters: Filters) -> Benchmark:
    """It has no rankings if the filters leave none."""
    known, names = filters.known, by_paper(quotes, attrgetter("dataset"))
    name = _name_of(names, aliases, known)
    task, entry = _task_of(name, quotes, aliases, known), known.find(name)
    spellings = sorted({*names, *(entry.names if entry else ())} - {name})
    tasks = (task, *(quote.task for quote in quotes))
    if not filters.passes("dataset", (name, *names)) or not filters.passes("task", tasks):
        return Benchmark(key, name, task, spellings, [])
    usual, systems, rankings = _usual_conditions(quotes, aliases), _system_names(quotes, aliases), []
    for metric_name, column in columns_of(quotes, aliases).items():
        if not filters.passes("metric", (quote.metric for quote in column)):
            continue
        subsets = defaultdict(list)
        for quote in column:
            subsets[usual[quote.conditions].subset].append(quote)
        metric, scaled = Metric.of(metric_name, name, column, aliases, known), defaultdict(list)
        for group in subsets.values():
            for quote, value in zip(group, on_one_scale(group, metric_name), strict=True):
                scaled[usual[quote.conditions]].append((quote, value))
        rankings += [
            ranking_of(pairs, metric, conditions, systems)
            for conditions, pairs in scaled.items()
            if all(filters.passes(facet, [stated]) for facet, stated in conditions._asdict().items())
        ]
    return Benchmark(key, name, task, spellings, _in_order(rankings))
