"""The benchmarks that are known by name: the shipped list, and over it the user's own."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from sotakit.files import AnyPath
from sotakit.names.benchmark import Benchmark, Source, Sources
from sotakit.names.directions import Direction, by_arrow, by_name
from sotakit.names.identity import KEYS, Key, dataset_key, forms, metric_key
from sotakit.names.mentions import MentionFinder
from sotakit.resources import shipped


class Benchmarks:
    """Of two entries with the same spelling, the earlier has it. `words` are the keys that are also ordinary words."""

    def __init__(self, entries: Iterable[Benchmark], words: Iterable[str] = (), user: Iterable[Benchmark] = ()) -> None:
        self.entries = tuple(entries)
        self.words = frozenset(words)
        self.user = tuple(user)  # as the user gave them

    @classmethod
    def load(cls, user_file: AnyPath | None = None) -> "Benchmarks":
        """The shipped list, with the benchmarks of a TOML or CSV file over it."""
        if user_file is None:
            return _shipped()
        from sotakit.names.user_file import read_benchmarks

        return _shipped().with_user(read_benchmarks(Path(user_file)))

    def with_user(self, user: Iterable[Benchmark]) -> "Benchmarks":
        """A user's entry replaces the known one that it names, and inherits what it leaves unsaid."""
        user = tuple(user)
        if not user:
            return self
        merged, replaced = [], set()
        for entry in user:
            keys = set(map(dataset_key, entry.names))
            for known in filter(None, map(self.find, entry.names)):
                if known is self.find(entry.name) or dataset_key(known.name) in keys:
                    entry = _over(entry, known)
                    replaced.add(known.name)
            merged.append(entry)
        # No dictionary is shipped, so a new name that is cased like a word may be one.
        new = (name for entry in user for name in entry.names if not self.find(name))
        words = {dataset_key(name) for name in new if name.isalpha() and (name.isupper() or name[1:].islower())}
        rest = (entry for entry in self.entries if entry.name not in replaced)
        return Benchmarks([*merged, *rest], self.words | words, (*self.user, *user))

    def attested(self, least_papers: float) -> "Benchmarks":
        """Without what only the training labels of fewer papers tell. With 2, no paper is known by its own labels."""
        kept = (entry.attested(least_papers) for entry in self.entries)
        return Benchmarks(filter(None, kept), self.words, self.user)

    @cached_property
    def _by_key(self) -> dict[str, Benchmark]:
        found = {dataset_key(name): entry for entry in reversed(self.entries) for name in entry.names}
        # What the user wrote also goes before a spelling that another of their entries inherited.
        by_name = {entry.name: entry for entry in reversed(self.entries)}
        return found | {dataset_key(n): by_name.get(own.name, own) for own in self.user for n in own.names}

    def find(self, name: str) -> Benchmark | None:
        """The benchmark of which `name` is a spelling or another name."""
        for form in forms(name):
            if found := self._by_key.get(dataset_key(form)):
                return found
        return None

    def key(self, name: str) -> str:
        """`dataset_key`, by which `MultiNLI` also equals `MNLI`."""
        found = self.find(name)
        return dataset_key(found.name if found else name)

    def key_of(self, facet: str) -> Key:
        """The identity of a facet's names: of a task, dataset, subset, split, metric, setting or system."""
        return self.key if facet == "dataset" else KEYS[facet]

    def task_of(self, name: str) -> str | None:
        found = self.find(name)
        return found.task if found else None

    def users_names(self, task: str, dataset: str) -> tuple[str, str]:
        """The user's own task and name for a benchmark of theirs. Any other keeps those that it has."""
        found = self.find(dataset) if self.user else None
        own = next((entry for entry in self.user if found and entry.name == found.name), None)
        return (own.task or task, own.name) if own else (task, dataset)

    def users_direction(self, dataset: str, metric: str) -> Direction | None:
        found = self.find(dataset) if self.user else None
        if found and any(own.name == found.name and own.lower_is_better is not None for own in self.user):
            return _direction_in(found, metric)
        return None

    def direction(self, dataset: str, metric: str) -> Direction | None:
        """The user's word on this benchmark, or else what the metric's arrow or name tells, or else the list's."""
        found = self.find(dataset)
        listed = _direction_in(found, metric) if found else None
        return self.users_direction(dataset, metric) or by_arrow(metric) or by_name(metric) or listed

    @cached_property
    def _finder(self) -> MentionFinder:
        return MentionFinder(self._by_key, self.words)

    def mentions(self, text: str) -> list[tuple[int, int, Benchmark]]:
        """Where `text` names benchmarks, from left to right and without overlaps."""
        return self._finder(text)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything in the list that could change an answer."""
        content = [[entry.to_dict() for entry in self.entries], sorted(self.words)]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def _direction_in(entry: Benchmark, metric: str) -> Direction | None:
    """An entry's direction is that of its usual metric, or of every metric if it names none."""
    if entry.lower_is_better is None or (entry.metrics and metric_key(metric) != metric_key(entry.metrics[0])):
        return None
    return "lower" if entry.lower_is_better else "higher"


def _over(own: Benchmark, known: Benchmark) -> Benchmark:
    spellings = tuple(name for name in dict.fromkeys((*own.spellings, *known.names)) if name != own.name)
    merged = replace(own, spellings=spellings, task=own.task or known.task)
    if own.metrics:
        return merged
    lower = known.lower_is_better if own.lower_is_better is None else own.lower_is_better
    return replace(merged, metrics=known.metrics, lower_is_better=lower)


@cache
def _shipped() -> Benchmarks:
    data = json.loads(shipped("models", "names", "benchmarks.json").read_bytes())
    sources = [Source(tuple(lists), papers) for lists, papers in data["sources"]]
    entries = []
    for spellings, task, task_source, metrics, metrics_source, lower in data["benchmarks"]:
        name, *others = spellings
        origin = Sources({s: sources[at] for s, at in spellings.items()}, sources[task_source], sources[metrics_source])
        entries.append(Benchmark(name, tuple(others), task, tuple(metrics), lower, origin))
    return Benchmarks(entries, data["words"])
