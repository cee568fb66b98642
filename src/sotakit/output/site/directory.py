"""The benchmarks by task, by system and by paper, and the index that the search reads."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from sotakit.leaderboards.benchmark import Benchmark
from sotakit.leaderboards.quotes import Source, is_benchmark
from sotakit.leaderboards.ranking import Ranking
from sotakit.leaderboards.rows import Row
from sotakit.leaderboards.spellings import usual_name
from sotakit.leaderboards.systems import SystemKey
from sotakit.output.figures import counted
from sotakit.output.site import addresses
from sotakit.paper.result_table import UNKNOWN

Entry = tuple[Benchmark, Ranking, Row]


def task_name(task: str) -> str:
    return "Task not stated" if task == UNKNOWN else task


def dataset_name(dataset: str) -> str:
    if is_benchmark(dataset):
        return dataset
    return "Benchmark not stated" if dataset == UNKNOWN else f"{dataset} (of several benchmarks)"


@dataclass(slots=True)
class Task:
    name: str
    benchmarks: list[Benchmark]

    @property
    def papers(self) -> int:
        return len({paper for benchmark in self.benchmarks for paper in benchmark.papers})


@dataclass
class System:
    key: SystemKey
    name: str
    benchmarks: list[Benchmark]

    @property
    def entries(self) -> list[Entry]:
        return [(benchmark, *placed) for benchmark in self.benchmarks for placed in benchmark.systems[self.key]]

    @cached_property
    def papers(self) -> dict[str, Source]:
        return {paper: source for *_, row in self.entries for paper, source in row.papers.items()}

    @property
    def spellings(self) -> list[str]:
        names = {quote.system for *_, row in self.entries for quote in row.quotes if quote.system}
        return sorted(names - {self.name}) if len(self.key) == 1 else []

    @property
    def introduced_by(self) -> list[Source]:
        return list({row.lead.source.id: row.lead.source for *_, row in self.entries if row.own}.values())


@dataclass(slots=True)
class Paper:
    source: Source
    benchmarks: list[Benchmark] = field(default_factory=list)


class Directory:
    """Each mapping is by the name of the page, with the best attested first."""

    def __init__(self, benchmarks: list[Benchmark], preferred: frozenset[str]) -> None:
        self.benchmarks, self._preferred = benchmarks, preferred

    @cached_property
    def tasks(self) -> dict[str, Task]:
        alike = defaultdict(list)
        for benchmark in self.benchmarks:
            if is_benchmark(benchmark.name):
                alike[addresses.task_page(benchmark.task)].append(benchmark)
        tasks = {page: Task(task_name(usual_name(b.task for b in group)), group) for page, group in alike.items()}
        return dict(sorted(tasks.items(), key=lambda item: (-item[1].papers, item[1].name)))

    @cached_property
    def systems(self) -> dict[str, System]:
        found = defaultdict(list)
        for benchmark in self.benchmarks:
            for key in benchmark.systems:
                found[key].append(benchmark)
        systems = [
            System(key, usual_name((b.systems[key][0][1].name for b in group), self._preferred), group)
            for key, group in found.items()
        ]
        systems.sort(key=lambda system: (-len(system.papers), -len(system.benchmarks), system.name.lower()))
        return {addresses.system_page(system.key): system for system in systems}

    @cached_property
    def papers(self) -> dict[str, Paper]:
        found: dict[str, Paper] = {}
        for benchmark in self.benchmarks:
            for paper, source in benchmark.papers.items():
                found.setdefault(addresses.paper_page(paper), Paper(source)).benchmarks.append(benchmark)
        return dict(sorted(found.items(), key=lambda item: (item[1].source.date or "", item[0]), reverse=True))

    def search_index(self) -> dict[str, list[list[str]]]:
        """For each kind of page, rows of its address, its name, a line about it, and other words that find it."""
        benchmarks = [
            [
                addresses.benchmark_page(b.key),
                dataset_name(b.name),
                f"{task_name(b.task)} · {counted(len(b.papers), 'paper')}",
                *b.spellings,
                b.task,
                _initials(b.task),
                *(metric.name for metric in b.metrics),
            ]
            for b in self.benchmarks
        ]
        tasks = [
            [page, task.name, counted(len(task.benchmarks), "benchmark"), _initials(task.name)]
            for page, task in self.tasks.items()
        ]
        systems = [
            [
                page,
                s.name,
                f"{counted(len(s.benchmarks), 'benchmark')} · {counted(len(s.papers), 'paper')}",
                *s.spellings,
            ]
            for page, s in self.systems.items()
        ]
        sources = {page: paper.source for page, paper in self.papers.items()}
        papers = [
            [page, s.name, " · ".join(filter(None, (s.id, s.date))), s.id, *s.authors] for page, s in sources.items()
        ]
        return {"Benchmarks": benchmarks, "Tasks": tasks, "Systems": systems, "Papers": papers}


def _initials(task: str) -> str:
    return "".join(word[0] for word in task.partition("(")[0].replace("-", " ").split())
