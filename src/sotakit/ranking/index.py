"""An inverted index over hashed terms. Every learned association in the ranking is one of these."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bag = Mapping[str, float]


def hashed(terms: Iterable[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(zlib.crc32, map(str.encode, terms)), np.uint32)


class TermIndex:
    """A sparse matrix of terms by rows, where a row is a paper, a benchmark or a name."""

    def __init__(self, terms: Ints, sizes: Ints, rows: Ints, weights: Floats, row_count: int) -> None:
        self.terms, self.sizes, self.rows, self.row_count = terms, sizes.astype(np.int64), rows, row_count
        self.weights = weights.astype(np.float16).astype(np.float32)  # as it is stored
        self.starts = np.cumsum(self.sizes) - self.sizes

    @classmethod
    def from_entries(cls, terms: Ints, rows: Ints, weights: Floats, row_count: int) -> "TermIndex":
        order = np.lexsort((rows, terms))
        unique, sizes = np.unique(terms, return_counts=True)
        return cls(unique, sizes, rows[order].astype(np.int32), weights[order], row_count)

    @classmethod
    def from_bags(cls, bags: Sequence[Bag]) -> "TermIndex":
        rows = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
        weights = np.fromiter((weight for bag in bags for weight in bag.values()), np.float32)
        return cls.from_entries(hashed(term for bag in bags for term in bag), rows, weights, len(bags))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "gaps": np.diff(self.terms, prepend=0).astype(np.uint32),  # gaps compress, sorted hashes do not
            "sizes": self.sizes.astype(np.uint32),
            "rows": self.rows.astype(np.min_scalar_type(self.row_count)),
            "weights": self.weights.astype(np.float16),
            "row_count": np.array(self.row_count),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "TermIndex":
        terms = np.cumsum(arrays["gaps"], dtype=np.uint32)
        return cls(terms, arrays["sizes"], arrays["rows"].astype(np.int32), arrays["weights"], int(arrays["row_count"]))

    def _find(self, terms: Ints) -> tuple[Ints, Ints]:
        """Which of `terms` are known, and their places."""
        if not len(self.terms):
            return np.zeros(0, int), np.zeros(0, int)
        places = np.minimum(np.searchsorted(self.terms, terms), len(self.terms) - 1)
        known = np.flatnonzero(self.terms[places] == terms)
        return known, places[known]

    def lookup(self, terms: Ints, default: float) -> Floats:
        """Each term's weight, in an index with one row."""
        weights = np.full(len(terms), default, np.float32)
        known, places = self._find(terms)
        weights[known] = self.weights[self.starts[places]]
        return weights

    def rows_of(self, term: int) -> Ints:
        place = int(np.searchsorted(self.terms, np.uint32(term)))
        if place == len(self.terms) or self.terms[place] != term:
            return self.rows[:0]
        return self.rows[self.starts[place] : self.starts[place] + self.sizes[place]]

    def _hits(self, terms: Ints) -> tuple[Ints, Ints]:
        """For each entry that a term reaches: that term's position in `terms`, and the entry."""
        known, places = self._find(terms)
        sizes = self.sizes[places]
        entries = np.arange(sizes.sum()) + np.repeat(self.starts[places] - (np.cumsum(sizes) - sizes), sizes)
        return np.repeat(known, sizes), entries

    def score(self, terms: Ints, weights: Floats | None = None) -> Floats:
        """The dot product of one query with every row."""
        asked, entries = self._hits(terms)
        products = self.weights[entries] if weights is None else self.weights[entries] * weights[asked]
        return np.bincount(self.rows[entries], products, self.row_count).astype(np.float32)

    def score_rows(self, queries: Sequence[Iterable[str]], rows: Ints) -> Floats:
        """The summed weights of each query's terms in each of `rows`. A row of -1 scores 0."""
        hashes = [hashed(query) for query in queries]
        owners = np.repeat(np.arange(len(queries)), [len(terms) for terms in hashes])
        asked, entries = self._hits(np.concatenate([*hashes, np.zeros(0, np.uint32)]))
        unique, places = np.unique(rows, return_inverse=True)
        column = np.full(self.row_count + 1, -1)
        column[unique] = np.arange(len(unique))
        columns = column[self.rows[entries]]
        wanted = columns >= 0
        cells = owners[asked[wanted]] * len(unique) + columns[wanted]
        sums = np.bincount(cells, self.weights[entries[wanted]], len(queries) * len(unique))
        return sums.reshape(len(queries), len(unique))[:, places].astype(np.float32)
