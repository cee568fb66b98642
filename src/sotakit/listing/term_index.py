"""An inverted index over hashed terms. Every learned association in the ranking is one of these."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bag = Mapping[str, float]


def hashed(terms: Iterable[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(zlib.crc32, map(str.encode, terms)), np.uint32)


def numbered(items: Sequence[Any]) -> tuple[list[Any], Ints]:
    """The distinct items, and for each item its place among them."""
    places = dict(zip(dict.fromkeys(items), count()))
    return list(places), np.fromiter(map(places.__getitem__, items), int, len(items))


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

    def _entries(self, term: int) -> slice:
        place = int(self.terms.searchsorted(np.uint32(term)))
        if place == len(self.terms) or self.terms[place] != term:
            return slice(0)
        return slice(self.starts[place], self.starts[place] + self.sizes[place])

    def rows_of(self, term: int) -> Ints:
        return self.rows[self._entries(term)]

    def entries_of(self, term: str) -> tuple[Ints, Floats]:
        """The rows that have a term, and its weight in each."""
        entries = self._entries(zlib.crc32(term.encode()))
        return self.rows[entries], self.weights[entries]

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

    def matches(self, queries: Sequence[Sequence[str]]) -> tuple[Ints, Ints, Floats]:
        """Each query and row that share a term, with the summed weights. For terms that few rows have."""
        owners = np.repeat(np.arange(len(queries)), list(map(len, queries)))
        asked, entries = self._hits(hashed(chain.from_iterable(queries)))
        pairs, places = np.unique(owners[asked] * self.row_count + self.rows[entries], return_inverse=True)
        return *np.divmod(pairs, self.row_count), np.bincount(places, self.weights[entries]).astype(np.float32)

    def score_rows(self, queries: Iterable[Sequence[str]], rows: Ints) -> Floats:
        """The summed weights of each query's terms in each of `rows`. A row of -1 scores 0."""
        # The numbers of a table repeat their queries, and its queries their terms, so each is looked up once.
        distinct, query = numbered(list(map(tuple, queries)))
        terms, term = numbered(list(chain.from_iterable(distinct)))
        asked, entries = self._hits(hashed(terms))
        column = np.full(self.row_count + 1, -1, np.int32)
        column[rows] = np.arange(len(rows))
        columns = column[self.rows[entries]]
        wanted = np.flatnonzero(columns >= 0)
        used, place = np.unique(asked[wanted], return_inverse=True)
        weights = np.zeros((len(used), len(rows)))
        np.add.at(weights, (place, columns[wanted]), self.weights[entries[wanted]].astype(float))
        place_of_term = np.full(len(terms), len(used))
        place_of_term[used] = np.arange(len(used))
        cells = np.repeat(np.arange(len(distinct)), list(map(len, distinct))) * (len(used) + 1) + place_of_term[term]
        counts = np.bincount(cells, minlength=len(distinct) * (len(used) + 1)).reshape(len(distinct), len(used) + 1)
        sums: Floats = (counts[:, :-1].astype(float) @ weights).astype(np.float32)
        return sums[:, column[rows]][query]
