"""What a stage of the labeller asks its trees about."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from sotakit.tables.analysis import Features, PaperAnalysis
from sotakit.tables.words import Floats

T = TypeVar("T")


@dataclass
class Examples(Generic[T]):
    """Things to judge, each with its features in parts that it may share with others. An absent feature is 0."""

    items: list[T] = field(default_factory=list)
    parts: list[tuple[Features, ...]] = field(default_factory=list)

    def add(self, item: T, *parts: Features) -> None:
        self.items.append(item)
        self.parts.append(parts)

    def _distinct(self) -> dict[int, Features]:
        return {id(part): part for parts in self.parts for part in parts}

    @property
    def feature_names(self) -> set[str]:
        return {name for part in self._distinct().values() for name in part}

    def matrix(self, names: Sequence[str]) -> Floats:
        """A shared part is laid out once, and then added to the rows that have it."""
        column = {name: at for at, name in enumerate(names)}
        distinct = self._distinct()
        alike: dict[tuple[str, ...], list[int]] = {}
        for at, part in enumerate(distinct.values()):
            alike.setdefault(tuple(part), []).append(at)
        parts = list(distinct.values())
        laid_out = np.zeros((len(parts), len(names) + 1), np.float32)  # the last column takes unused features
        for keys, members in alike.items():
            if keys:
                values = np.array([list(parts[at].values()) for at in members], np.float32)
                laid_out[np.ix_(members, [column.get(key, len(names)) for key in keys])] = values
        row_of = {identity: at for at, identity in enumerate(distinct)}
        matrix = np.zeros((len(self.parts), len(names)), np.float32)
        for same_slot in zip(*self.parts, strict=True):
            matrix += laid_out[[row_of[id(part)] for part in same_slot], :-1]
        return matrix


@dataclass(frozen=True, slots=True)
class Stage:
    """One question, asked of a whole paper. It has trees for each output."""

    name: str
    outputs: tuple[str, ...]
    examples: Callable[[PaperAnalysis], Examples[Any]]
    apply: Callable[[PaperAnalysis, list[Any], list[Features]], None]  # gets the items, and their probabilities

    def answer(
        self, analysis: PaperAnalysis, items: list[Any], matrix: Floats, models: Sequence[Callable[[Floats], Floats]]
    ) -> None:
        """Puts into the analysis what the models, one for each output, say of the items."""
        columns = [model(matrix).tolist() if items else [] for model in models]
        self.apply(analysis, items, [dict(zip(self.outputs, row, strict=True)) for row in zip(*columns, strict=True)])


def mean(values: Iterable[float], default: float = 0) -> float:
    listed = list(values)
    return sum(listed) / len(listed) if listed else default


def prefixed(prefix: str, features: Mapping[str, float]) -> Features:
    return {f"{prefix}_{name}": value for name, value in features.items()}


def means(prefix: str, members: Sequence[Mapping[str, float]], names: Iterable[str]) -> Features:
    count = max(len(members), 1)
    return {f"{prefix}_{name}": sum(member.get(name, 0) for member in members) / count for name in names}


def maxima(prefix: str, members: Sequence[Mapping[str, float]], names: Iterable[str]) -> Features:
    return {f"{prefix}_{name}": max([member.get(name, 0) for member in members], default=0) for name in names}
