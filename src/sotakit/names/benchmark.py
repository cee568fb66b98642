"""One known benchmark, and where each fact about it comes from."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple


class Source(NamedTuple):
    lists: tuple[str, ...] = ()  # public lists, `catalogue`, `known` (model-labelled) or `user`
    papers: int = 0  # how many papers' training labels give the fact

    def holds(self, least_papers: float) -> bool:
        return bool(self.lists) or self.papers >= least_papers


USER = Source(("user",))


@dataclass(frozen=True, slots=True)
class Sources:
    """Of each spelling (the name is one), of the task and of the metrics. The default is the user."""

    spellings: dict[str, Source] = field(default_factory=dict)
    task: Source = USER
    metrics: Source = USER

    def of(self, spelling: str) -> Source:
        return self.spellings.get(spelling, USER)


@dataclass(frozen=True, slots=True)
class Benchmark:
    name: str
    spellings: tuple[str, ...] = ()  # its other names
    task: str | None = None
    metrics: tuple[str, ...] = ()  # the usual one first
    lower_is_better: bool | None = None  # of the usual metric
    sources: Sources = field(default_factory=Sources, compare=False, repr=False)

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.spellings

    def attested(self, least_papers: float) -> "Benchmark | None":
        """Without what is known only from the training labels of fewer papers than that."""
        sources = self.sources
        if not sources.of(self.name).holds(least_papers):
            return None
        kept = replace(self, spellings=tuple(s for s in self.spellings if sources.of(s).holds(least_papers)))
        if not sources.task.holds(least_papers):
            kept = replace(kept, task=None)
        return kept if sources.metrics.holds(least_papers) else replace(kept, metrics=(), lower_is_better=None)

    def to_dict(self) -> dict[str, Any]:
        """As JSON, without the sources: for storing a user's benchmark."""
        return {
            "name": self.name,
            "spellings": list(self.spellings),
            "task": self.task,
            "metrics": list(self.metrics),
            "lower_is_better": self.lower_is_better,
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Benchmark":
        return cls(
            data["name"], tuple(data["spellings"]), data["task"], tuple(data["metrics"]), data["lower_is_better"]
        )
