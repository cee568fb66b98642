"""Named feature columns. Models ask for columns by name, so a stored model keeps working when more are added."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sotakit.listing.term_index import Floats, Ints

Columns = dict[str, NDArray[Any]]


def columns_of(rows: Sequence[Mapping[str, float]]) -> Columns:
    if not rows:
        return {}
    values = np.fromiter(chain.from_iterable(row.values() for row in rows), np.float32)
    return dict(zip(rows[0], values.reshape(len(rows), -1).T, strict=True))


def take(columns: Columns, rows: Ints, prefix: str = "") -> Columns:
    return {prefix + name: column[rows] for name, column in columns.items()}


def matrix_of(columns: Columns, names: Sequence[str]) -> Floats:
    return np.ascontiguousarray(np.array([columns[name] for name in names], np.float32).T)


def top(scores: Floats, count: int, floor: float = 0.0) -> Ints:
    """The places of the highest scores above `floor`, best first."""
    above = (scores > floor).nonzero()[0]
    if len(above) > 4 * count:
        above = above[scores[above] >= np.partition(scores[above], -count)[-count]]
    return above[np.argsort(-scores[above], kind="stable")[:count]]


def group_sum(values: NDArray[Any], groups: Ints) -> Floats:
    """For each row, the sum over the rows of its group."""
    return np.bincount(groups, values)[groups].astype(np.float32)


def group_max(values: NDArray[Any], groups: Ints) -> Floats:
    best = np.full(groups.max(initial=0) + 1, -np.inf, np.float32)
    np.maximum.at(best, groups, values.astype(np.float32))
    return best[groups]


def group_rank(values: NDArray[Any], groups: Ints) -> Ints:
    """For each row, how many rows of its group have a higher value."""
    order = np.lexsort((-values, groups))
    places = np.arange(len(order))
    new_group = np.diff(groups[order], prepend=-1) != 0
    new_value = new_group | (np.diff(values[order], prepend=0) != 0)
    ranks = np.empty(len(order), int)
    ranks[order] = np.maximum.accumulate(places * new_value) - np.maximum.accumulate(places * new_group)
    return ranks


def behind(columns: Columns, names: Sequence[str], groups: Ints) -> Columns:
    """How far each row is behind the best of its group, for each of the named columns."""
    filled = np.nan_to_num(np.array([columns[name] for name in names], np.float32))
    return {f"{name}_behind": group_max(row, groups) - columns[name] for name, row in zip(names, filled, strict=True)}
