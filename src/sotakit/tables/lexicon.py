"""What the labeller remembers of its training labels: names, which go together, and models of their words."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from sotakit.tables.words import WordModel, folded, name_cues, stems

WORD_MODELS = {
    "name": ("dataset", "subset", "metric", "setting", "split", "system", "task"),
    "header": ("dataset", "subset", "metric", "setting", "split", "system", "skip", "own", "variant"),
    "title": ("dataset", "subset", "metric", "setting", "system"),
    "context": ("dataset", "metric", "own", "baseline"),
    "caption": ("main", "analysis", "other"),
    "phrase": ("dataset", "metric", "system"),
    "abstract": ("own", "dataset"),
}
_MOST_KEPT = 10_000  # names


def _form(name: str) -> dict[str, float]:
    letters = len(folded(name))
    return {
        "letters": letters,
        "words": name.count(" ") + 1,
        "capitals": sum(map(str.isupper, name)) / max(letters, 1),
        "digits": sum(map(str.isdigit, name)) / max(letters, 1),
        "brackets": "(" in name,
    }


@dataclass(frozen=True)
class Lexicon:
    """Names are kept under their `folded` form, and every count is of papers. `common_` names are the glossary's."""

    names: Mapping[str, Mapping[str, tuple[str, int]]]  # facet, or `baseline` -> name -> its spelling and count
    pairs: Mapping[str, Mapping[str, Mapping[str, int]]]  # such as `dataset metric` -> dataset -> metric -> count
    ranges: Mapping[str, tuple[float, float, float]]  # metric -> the lowest, median and highest log of its scores
    models: Mapping[str, WordModel]

    def papers(self, facet: str, key: str) -> int:
        return self.names[facet].get(key, ("", 0))[1]

    def name_features(self, names: list[str]) -> list[dict[str, float]]:
        """What each name's words and the training labels say of it. Many papers share a name, so some are kept."""
        found = {name: self._judged.get(name, {}) for name in names}
        new = [name for name, features in found.items() if not features]
        if len(self._judged) > _MOST_KEPT:
            self._judged.clear()
        for name, judged in zip(new, self.models["name"].features(list(map(name_cues, new)), "name"), strict=True):
            found[name] = self._judged[name] = judged | self._seen(folded(name)) | _form(name)
        return [found[name] for name in names]

    @cached_property
    def _judged(self) -> dict[str, dict[str, float]]:
        return {}

    def _seen(self, key: str) -> dict[str, int]:
        """`papers` for every facet, as features."""
        return {feature: names[key][1] if key in names else 0 for feature, names in self._by_feature}

    @cached_property
    def _by_feature(self) -> list[tuple[str, Mapping[str, tuple[str, int]]]]:
        return [(f"seen_{facet}", names) for facet, names in self.names.items()]

    def partners(self, pair: str, key: str) -> dict[str, float]:
        """How often each name goes with this one, as a share that is lower where there are few papers."""
        counts = self.pairs[pair].get(key, {})
        total = max(counts.values(), default=0) + 1
        return {partner: count / total for partner, count in counts.items()}

    @cached_property
    def task_endings(self) -> frozenset[str]:
        return frozenset(spelling.split()[-1].lower() for spelling, _ in self.names["task"].values())

    @cached_property
    def tasks_by_stems(self) -> dict[frozenset[str], str]:
        tasks = sorted([*self.names["common_task"].values(), *self.names["task"].values()], key=lambda task: task[1])
        return {stems(spelling): spelling for spelling, _ in tasks}

    @cached_property
    def sought(self) -> frozenset[str]:
        """The names that are looked for in a paper even in lower case."""
        common = (key for facet in ("metric", "common_metric", "task") for key in self.names[facet] if len(key) > 3)
        return frozenset(common) | {key for key, (_, papers) in self.names["dataset"].items() if papers > 1}
