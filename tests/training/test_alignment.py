from sotakit.readers.annotations import Entry
from sotakit.training.alignment import align


def test_a_gold_score_is_aligned_to_the_column_that_names_it(mentions):
    found = mentions(r"Model & Ropes & Knots \\ Old & 60.3 & 61.4 \\ Ours & 71.2 & 71.2")
    gold = align([Entry("Tying", "Knots", "Accuracy", "71.2")], found)
    assert [mention.column.header for mention in gold.at] == ["Knots"]


def test_a_lone_match_among_absent_scores_is_taken_for_chance(mentions):
    found = mentions(r"Model & Ropes \\ Old & 60.3 \\ Ours & 71.2")
    assert not align([Entry("Tying", "Knots", "Accuracy", score) for score in ("60.3", "88.1", "93.4")], found).at
