"""Gives a claim the catalogue's spellings of its names, and leaves its own words where the catalogue has none."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from sotakit.extractors.claim import Claim
from sotakit.names import Benchmarks
from sotakit.names.catalogue import Benchmark, Catalogue, Field, Triple
from sotakit.names.catalogue.words import key as letters_of
from sotakit.names.identity import forms


class Namer:
    """It only ever gives another spelling of the same name, by the identity of `sotakit.names`."""

    def __init__(self, catalogue: Catalogue, benchmarks: Benchmarks | None = None) -> None:
        self.catalogue = catalogue
        self.benchmarks = benchmarks or Benchmarks.load()
        self._by_key: dict[Field, dict[str, list[str]]] = {}

    def _keys(self, field: Field, name: str) -> list[str]:
        """`Word Error Rate (WER)` answers to either half."""
        return [self.benchmarks.key_of(field)(form) for form in forms(name)]

    def _spellings(self, field: Field, name: str) -> list[str]:
        """The catalogue's: the name as it is, then with other case and punctuation, then the most used."""
        if field not in self._by_key:
            by_key = defaultdict(list)
            for known in self.catalogue.names[field].names:
                for key in self._keys(field, known):
                    by_key[key].append(known)
            self._by_key[field] = by_key
        found = [known for key in self._keys(field, name) for known in self._by_key[field].get(key, ())]
        return sorted(found, key=lambda known: (known != name, letters_of(known) != letters_of(name)))

    def _known(self, field: Field, name: str) -> str:
        if name in self.catalogue.names[field].number:  # which spares indexing them all
            return name
        return next(iter(self._spellings(field, name)), name)

    def spelled(self, triple: Triple) -> Triple:
        task, dataset, metric = (" ".join(name.split()) for name in triple)
        if (task, dataset, metric) in self.catalogue.number:
            return task, dataset, metric
        task = self._known("task", task)
        on_board = self._on_board(task, dataset, metric)
        return on_board or (task, self._known("dataset", dataset), self._known("metric", metric))

    def __call__(self, claim: Claim) -> Claim:
        task, dataset, metric = self.spelled((claim.task, claim.dataset, claim.metric))
        return replace(claim, task=task, dataset=dataset, metric=metric)

    @cached_property
    def _boards(self) -> dict[tuple[str, str], list[Benchmark]]:
        boards = defaultdict(list)
        for entry in sorted(self.catalogue.benchmarks, key=lambda entry: -entry.papers):
            boards[entry.task, entry.dataset].append(entry)
        return boards

    def _on_board(self, task: str, dataset: str, metric: str) -> Triple | None:
        """The spellings that this task's leaderboard uses for the dataset and the metric."""
        board = [
            entry for known in self._spellings("dataset", dataset) for entry in self._boards.get((task, known), ())
        ]
        board.sort(key=lambda entry: -entry.papers)
        wanted = set(self._keys("metric", metric))
        for entry in board:
            if wanted.intersection(self._keys("metric", entry.metric)):
                return entry.triple
        for entry in board:
            others = self.catalogue.other_spellings("metric", entry.metric)
            if wanted.intersection(map(self.benchmarks.key_of("metric"), others)):
                return entry.triple
        return None
