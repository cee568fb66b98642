"""What a stage of the labeller asks its trees about."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain, repeat
from struct import pack
from sys import intern
from typing import Any, Generic, TypeVar

import numpy as np

from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.lines import Features
from sotakit.tables.words import Floats

T = TypeVar("T")

_ZEROS = repeat(0.0)


@dataclass
class Examples(Generic[T]):
    """Things to judge, each with its features in parts that it may share with others. An absent feature is 0."""

    items: list[T] = field(default_factory=list)
    parts: list[tuple[Features, ...]] = field(default_factory=list)

    def add(self, item: T, *parts: Features) -> None:
        self.items.append(item)
        self.parts.append(parts)

    @property
    def feature_names(self) -> set[str]:
        distinct = {id(part): part for parts in self.parts for part in parts}
        return set().union(*distinct.values())

    def matrix(self, names: Sequence[str]) -> Floats:
        """A shared part is laid out once, and then added to the examples that have it."""
        place = {name: at for at, name in enumerate(names)}
        by_feature = np.zeros((len(names) + 1, len(self.parts)), np.float32)  # the last row takes unused features
        for same_slot in zip(*self.parts, strict=True):
            identities = np.fromiter(map(id, same_slot), np.uintp, len(same_slot))
            _, firsts, part_of_example = np.unique(identities, return_index=True, return_inverse=True)
            features, values = _laid_out([same_slot[at] for at in firsts.tolist()])
            by_feature[[place.get(name, -1) for name in features]] += values.take(part_of_example, axis=1)
        return np.ascontiguousarray(by_feature[:-1].T)


def _laid_out(parts: list[Features]) -> tuple[list[str], Floats]:
    """The features that any of the parts has, and a matrix of those by the parts."""
    row_of: dict[str, int] = {}

    @cache
    def rows_of(names: tuple[str, ...]) -> bytes:
        return pack(f"{len(names)}i", *[row_of.setdefault(name, len(row_of)) for name in names])

    # Numbers go through `pack`, which converts them twice as fast as numpy does.
    rows = np.frombuffer(b"".join(map(rows_of, map(tuple, parts))), np.intc)
    values = np.frombuffer(pack(f"{len(rows)}f", *chain.from_iterable(map(dict.values, parts))), np.float32)
    matrix = np.zeros((len(row_of), len(parts)), np.float32)
    matrix[rows, np.arange(len(parts)).repeat(list(map(len, parts)))] = values
    return list(row_of), matrix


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
        answers: list[Features] = [{} for _ in items]
        for output, model in zip(self.outputs, models, strict=True) if items else ():
            for answer, probability in zip(answers, model(matrix).tolist(), strict=True):
                answer[output] = probability
        self.apply(analysis, items, answers)


def mean(values: Iterable[float], default: float = 0) -> float:
    listed = list(values)
    return sum(listed) / len(listed) if listed else default


@lru_cache(maxsize=1000)
def _keys(prefix: str, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(intern(f"{prefix}_{name}") for name in names)


def prefixed(prefix: str, features: Mapping[str, float]) -> Features:
    return dict(zip(_keys(prefix, tuple(features)), features.values(), strict=True))


def _combined(
    combine: Callable[[tuple[float, ...]], float],
    prefix: str,
    members: Sequence[Mapping[str, float]],
    names: tuple[str, ...],
) -> Features:
    """For each name, its values in the members made into one, or 0 if there are no members."""
    keys = _keys(prefix, names)
    if not members:
        return dict.fromkeys(keys, 0.0)
    if len(members) == 1:
        return dict(zip(keys, map(members[0].get, names, _ZEROS), strict=True))
    by_name = zip(*[map(member.get, names, _ZEROS) for member in members], strict=True)
    return dict(zip(keys, map(combine, by_name), strict=True))


def means(prefix: str, members: Sequence[Mapping[str, float]], names: tuple[str, ...]) -> Features:
    return _combined(lambda values: sum(values) / len(values), prefix, members, names)


def maxima(prefix: str, members: Sequence[Mapping[str, float]], names: tuple[str, ...]) -> Features:
    return _combined(max, prefix, members, names)
