import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sotakit.listing.features import top
from sotakit.listing.term_index import TermIndex

TERMS = st.sampled_from("abcdef")
BAGS = st.lists(st.dictionaries(TERMS, st.integers(1, 8)), min_size=3, max_size=3)
QUERIES = st.lists(st.lists(TERMS, max_size=4), max_size=4)


def summed(bag, query):
    return sum(bag.get(term, 0) for term in query)


@given(BAGS, QUERIES, st.lists(st.integers(-1, 2), min_size=1, max_size=5))
def test_scores_of_chosen_rows_are_plain_sums(bags, queries, rows):
    expected = [[summed(bags[row], query) if row >= 0 else 0 for row in rows] for query in queries]
    assert TermIndex.from_bags(bags).score_rows(queries, np.array(rows)).tolist() == expected


@given(BAGS, QUERIES)
def test_matches_are_the_sums_that_are_not_zero(bags, queries):
    sums = [(at, row, summed(bag, query)) for at, query in enumerate(queries) for row, bag in enumerate(bags)]
    assert list(zip(*TermIndex.from_bags(bags).matches(queries), strict=True)) == [row for row in sums if row[2]]


@given(st.lists(st.integers(0, 5), max_size=40), st.integers(1, 4))
def test_the_top_scores_keep_their_order_in_a_tie(scores, count):
    ranked = sorted((place for place, score in enumerate(scores) if score), key=lambda place: -scores[place])
    assert top(np.array(scores, float), count).tolist() == ranked[:count]
