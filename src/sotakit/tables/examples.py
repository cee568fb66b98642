"""What a stage of the labeller asks its trees about."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, repeat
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
                values = np.fromiter(chain.from_iterable(parts[at].values() for at in members), np.float32)
                places = np.array(members)[:, None], [column.get(key, len(names)) for key in keys]
                laid_out[places] = values.reshape(len(members), -1)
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
        columns: list[list[float]] = [model(matrix).tolist() if items else [] for model in models]
        self.apply(analysis, items, [dict(zip(self.outputs, row, strict=True)) for row in zip(*columns, strict=True)])


def mean(values: Iterable[float], default: float = 0) -> float:
    listed = list(values)
    return sum(listed) / len(listed) if listed else default


@cache
def _keys(prefix: str, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{prefix}_{name}" for name in names)


def _columns(members: Sequence[Mapping[str, float]], names: tuple[str, ...]) -> Iterable[tuple[float, ...]]:
    """For each name, its values in the members, or a 0 if there are none."""
    return zip(*(map(member.get, names, repeat(0)) for member in members or [{}]), strict=True)


def prefixed(prefix: str, features: Mapping[str, float]) -> Features:
    return dict(zip(_keys(prefix, tuple(features)), features.values(), strict=True))


def means(prefix: str, members: Sequence[Mapping[str, float]], names: Iterable[str]) -> Features:
    names, count = tuple(names), max(len(members), 1)
    return dict(zip(_keys(prefix, names), [sum(values) / count for values in _columns(members, names)], strict=True))


def maxima(prefix: str, members: Sequence[Mapping[str, float]], names: Iterable[str]) -> Features:
    names = tuple(names)
    return dict(zip(_keys(prefix, names), map(max, _columns(members, names)), strict=True))
