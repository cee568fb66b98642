"""The benchmarks that curators have listed, with their usual scores and the other ways papers write their names."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

from sotakit.names.catalogue.metrics import families_of
from sotakit.names.catalogue.words import abbreviates, chunks, key, words

Field = Literal["task", "dataset", "metric"]
FIELDS: tuple[Field, ...] = ("task", "dataset", "metric")
Triple = tuple[str, str, str]
# The log of a paper's scores on the benchmark, the share of them that stand in it, and the log of all its scores.
HABITS = ("repeats", "found", "company")


@dataclass(frozen=True, slots=True)
class Benchmark:
    task: str
    dataset: str
    metric: str
    papers: int
    usual: tuple[float, float, float] | None  # a low, the median and a high score
    form: str = ""  # what its curators write after a score: `%`, `M`, or a ± sign with their spacing
    # Means over its papers, in the order of HABITS. They say how much of a paper such curators take.
    habits: tuple[float, float, float] | None = None

    @property
    def triple(self) -> Triple:
        return self.task, self.dataset, self.metric


class Names:
    """The names of one field, most used first."""

    def __init__(self, uses: Counter[str]) -> None:
        self.names = sorted(uses, key=lambda name: (-uses[name], name))
        self.uses = uses
        self.number = {name: index for index, name in enumerate(self.names)}
        self.by_key: dict[str, list[str]] = defaultdict(list)
        for name in self.names:
            self.by_key[key(name)].append(name)
        self.by_key.pop("", None)
        self._chunk_uses = Counter(chunk for name in self.names for chunk in chunks(name))

    def spellings(self, name: str) -> list[str]:
        return self.by_key.get(key(name), [])

    def usual(self, name: str) -> str:
        """The commonest spelling of `name`, or `name` itself if it is new."""
        return next(iter(self.spellings(name)), name)

    def weighted_chunks(self, name: str) -> list[tuple[str, float]]:
        """A name's parts with shares that sum to 1. Rare and leading parts weigh most."""
        parts = chunks(name)
        weights = [(2 if at == 0 else 1) / math.log(3 + self._chunk_uses.get(part, 0)) for at, part in enumerate(parts)]
        total = sum(weights)
        return [(part, weight / total) for part, weight in zip(parts, weights, strict=True)]


@lru_cache(maxsize=50_000)
def _resembles(alias: str, name: str, field: Field) -> bool:
    if abbreviates(key(alias), key(name)) or abbreviates(key(name), key(alias)):
        return True
    if field == "metric":
        numbers = [re.findall(r"\d+", text) for text in (alias, name)]
        return bool(families_of(alias) & families_of(name)) and (numbers[0] == numbers[1] or not all(numbers))
    return chunks(name)[:1] == chunks(alias)[:1]


class Catalogue:
    def __init__(self, benchmarks: list[Benchmark], aliases: dict[Field, dict[str, list[str]]]) -> None:
        self.benchmarks = benchmarks
        self.aliases = aliases
        self.number = {benchmark.triple: index for index, benchmark in enumerate(benchmarks)}
        uses: dict[Field, Counter[str]] = {field: Counter() for field in FIELDS}
        for benchmark in benchmarks:
            for field, name in zip(FIELDS, benchmark.triple, strict=True):
                uses[field][name] += benchmark.papers
        self.names = {field: Names(uses[field]) for field in FIELDS}

    @cached_property
    def pair_uses(self) -> Counter[tuple[str | None, str | None, str | None]]:
        """How often two names were listed together; the third is None."""
        uses: Counter[tuple[str | None, str | None, str | None]] = Counter()
        for entry in self.benchmarks:
            uses[entry.task, entry.dataset, None] += entry.papers
            uses[entry.task, None, entry.metric] += entry.papers
            uses[None, entry.dataset, entry.metric] += entry.papers
        return uses

    @cached_property
    def word_uses(self) -> dict[str, int]:
        """In how many names each word stands, in alphabetical order."""
        uses = Counter(word for field in FIELDS for name in self.names[field].names for word in set(words(name)))
        return dict(sorted(uses.items()))

    @cached_property
    def on_dataset(self) -> dict[str, list[Benchmark]]:
        """The benchmarks of each dataset key, most used first."""
        found: dict[str, list[Benchmark]] = defaultdict(list)
        for benchmark in sorted(self.benchmarks, key=lambda entry: -entry.papers):
            found[key(benchmark.dataset)].append(benchmark)
        return dict(found)

    def find(self, triple: Triple) -> Benchmark | None:
        return self.benchmarks[self.number[triple]] if triple in self.number else None

    def aliases_of(self, field: Field, name: str) -> list[str]:
        return self.aliases.get(field, {}).get(name, [])

    def other_spellings(self, field: Field, name: str) -> list[str]:
        """The aliases that resemble the name. The rest are only headers that tend to stand over its scores."""
        return [alias for alias in self.aliases_of(field, name) if _resembles(alias, name, field)]

    def to_dict(self) -> dict[str, Any]:
        rows = [[*b.triple, b.papers, b.usual, b.form, b.habits] for b in self.benchmarks]
        return {"benchmarks": rows, "aliases": self.aliases}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Catalogue":
        """A row may end after its usual scores."""
        rows: list[Any] = [[tuple(part) if type(part) is list else part for part in row] for row in data["benchmarks"]]
        return cls([Benchmark(*row) for row in rows], data["aliases"])
