"""The benchmarks of some runs. Each is ranked when it is first asked for, and again after one of its papers changes."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from sotakit.leaderboards.aliases import Aliases
from sotakit.leaderboards.benchmark import Benchmark, benchmark_of
from sotakit.leaderboards.copies import Copy, counted, work_of
from sotakit.leaderboards.filters import Filters, Names
from sotakit.leaderboards.quotes import Quote, Source, is_benchmark, quotes_of
from sotakit.leaderboards.ranking import Board
from sotakit.names import Benchmarks, identity
from sotakit.runs import Run
from sotakit.runs.findings import Finding, decisions_by_paper, findings
from sotakit.runs.reviews import stored_decisions

log = logging.getLogger("sotakit")


def known_benchmarks(runs: Iterable[Run]) -> Benchmarks:
    """The shipped ones, and those that `extract --benchmarks` stored in the runs."""
    return Benchmarks.load().with_user(dict.fromkeys(entry for run in runs for entry in run.user_benchmarks))


class Leaderboards:
    """Empty until papers are `put` in, or the runs are read by `load`. It is not safe across threads."""

    def __init__(
        self,
        runs: Sequence[Run],
        aliases: Aliases | None = None,
        filters: Mapping[str, Names] | None = None,
        *,
        reviewed_only: bool = False,
    ) -> None:
        self.runs, self.aliases, self.reviewed_only = list(runs), aliases or Aliases(), reviewed_only
        self.filters = Filters.of(filters or {}, self.aliases, known_benchmarks(runs))
        if reviewed_only and not any(stored_decisions(run.path) for run in runs):
            log.warning("nothing is reviewed yet, so --reviewed-only leaves no result. Use `sotakit serve` first.")
        self.revision = 0  # grows with every change
        self._copies: dict[str, dict[tuple[str, str], Copy]] = defaultdict(dict)  # by work, then by run and id
        self._quotes: dict[str, dict[str, list[Quote]]] = defaultdict(dict)  # by dataset's name, then by work
        self._datasets: dict[str, set[str]] = {}  # by work
        self._spellings: dict[str, frozenset[str]] | None = None
        self._ranked: dict[frozenset[str], Benchmark] = {}

    def load(self, min_confidence: float | None = None) -> "Leaderboards":
        """Puts in every paper of the runs, as their stored reviews leave it."""
        for run in self.runs:
            decided = decisions_by_paper(run).items()
            reviewed = {paper for paper, decisions in decided if any(d.action != "undo" for d in decisions)}
            for paper in reviewed:  # of which nothing may be left
                self.put(run, paper, [], is_reviewed=True)
            for paper, found in groupby(findings(run, min_confidence), key=lambda found: found.paper.id):
                self.put(run, paper, found, is_reviewed=paper in reviewed)
        return self

    def put(self, run: Run, paper: str, found: Iterable[Finding], *, is_reviewed: bool) -> None:
        """Replaces one paper's findings. `is_reviewed` says whether a person has decided anything about it."""
        quotes = [quote for quote in quotes_of(list(found), self.aliases) if quote.review or not self.reviewed_only]
        work = work_of(paper)
        self._copies[work][str(run.path), paper] = Copy(paper, is_reviewed, quotes)
        by_dataset = defaultdict(list)
        for quote in counted(list(self._copies[work].values())):
            by_dataset[quote.dataset].append(quote)
        before = self._datasets.get(work, set())
        for name in before - by_dataset.keys():
            del self._quotes[name][work]
        for name, group in by_dataset.items():
            self._quotes[name][work] = group
        self._datasets[work] = set(by_dataset)
        changed = before | by_dataset.keys()
        self._ranked = {names: ranked for names, ranked in self._ranked.items() if names.isdisjoint(changed)}
        self._spellings = None
        self.revision += 1

    @property
    def spellings(self) -> dict[str, frozenset[str]]:
        """The names that the papers use for each benchmark, by its key."""
        if self._spellings is None:
            names = [name for name, papers in self._quotes.items() if papers]
            key, alike = identity.with_acronyms(self.filters.known.key, names), defaultdict(set)
            for name in names:
                alike[key(name)].add(name)
            self._spellings = {shared: frozenset(group) for shared, group in alike.items()}
        return self._spellings

    def benchmark(self, key: str) -> Benchmark | None:
        """None if there is no such benchmark, or the filters leave nothing of it."""
        if (names := self.spellings.get(key)) is None:
            return None
        if names not in self._ranked or self._ranked[names].key != key:
            papers = sorted((work, name) for name in names for work in self._quotes[name])
            quotes = [quote for work, name in papers for quote in self._quotes[name][work]]
            self._ranked[names] = benchmark_of(key, quotes, self.aliases, self.filters)
        return self._ranked[names] if self._ranked[names].rankings else None

    def benchmarks(self) -> list[Benchmark]:
        """Those of most papers first."""
        found = filter(None, map(self.benchmark, self.spellings))
        return sorted(found, key=lambda b: (not is_benchmark(b.name), -len(b.papers), -len(b.systems), b.name.lower()))

    def boards(self) -> list[Board]:
        return [board for benchmark in self.benchmarks() for board in benchmark.boards()]

    @property
    def papers(self) -> list[Source]:
        """Those that have a quote, whatever the filters."""
        return list({quotes[0].source: None for works in self._quotes.values() for quotes in works.values()})

    @property
    def missing(self) -> int:
        """How many papers failed or are pending in every run that has them."""
        answers = [answer for run in self.runs for answer in run.answers.values()]
        return len({a.paper for a in answers} - {a.paper for a in answers if a.answered})
