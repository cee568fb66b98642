"""What the labeller remembers of its training labels: names, which go together, and models of their words."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from sotakit.tables.words import WordModel

WORD_MODELS = {
    "name": ("dataset", "subset", "metric", "setting", "split", "system", "task"),
    "header": ("dataset", "subset", "metric", "setting", "split", "system", "skip", "own", "variant"),
    "title": ("dataset", "subset", "metric", "setting", "system"),
    "context": ("dataset", "metric", "own", "baseline"),
    "caption": ("main", "analysis", "other"),
    "abstract": ("own",),
}


@dataclass(frozen=True)
class Lexicon:
    """Names are kept under their `folded` form, and every count is of papers."""

    names: Mapping[str, Mapping[str, tuple[str, int]]]  # facet, or `baseline` -> name -> its spelling and count
    pairs: Mapping[str, Mapping[str, Mapping[str, int]]]  # such as `dataset metric` -> dataset -> metric -> count
    ranges: Mapping[str, tuple[float, float, float]]  # metric -> the lowest, median and highest log of its scores
    models: Mapping[str, WordModel]

    def papers(self, facet: str, key: str) -> int:
        return self.names[facet].get(key, ("", 0))[1]

    def partners(self, pair: str, key: str) -> dict[str, float]:
        """How often each name goes with this one, as a share that is lower where there are few papers."""
        counts = self.pairs[pair].get(key, {})
        total = max(counts.values(), default=0) + 1
        return {partner: count / total for partner, count in counts.items()}

    @cached_property
    def task_endings(self) -> frozenset[str]:
        return frozenset(spelling.split()[-1].lower() for spelling, _ in self.names["task"].values())

    @cached_property
    def sought(self) -> frozenset[str]:
        """The names that are looked for in a paper even in lower case."""
        common = (key for facet in ("metric", "task") for key in self.names[facet] if len(key) > 3)
        return frozenset(common) | {key for key, (_, papers) in self.names["dataset"].items() if papers > 1}
