import pytest

from sotakit.extractors.model import TablesModel
from sotakit.listing.agreement import Agreement
from sotakit.listing.terms import header_terms


@pytest.mark.parametrize(
    ("header", "caption", "measure", "right", "wrong"),
    [
        ("5-way 1-shot", "Results.", "pairs_header", "Knots 5-way (1-shot)", "Knots 1-way (5-shot)"),
        ("Acc", "Results on tieredKnots.", "words_caption", "Tiered Knots", "Mini Knots"),
        ("KNOTS-17 validation", "Results.", "words_header", "KNOTS 2017 (val)", "KNOTS 2016 (test)"),
        ("Knots2000", "Results.", "header_explained", "Knots2000", "Knots"),
        ("MdR", "Results.", "words_implied", "Median Rank", "Mean Rank"),
    ],
)
def test_names_of_one_family_are_told_apart(mentions, header, caption, measure, right, wrong):
    found = mentions(rf"Model & {header} \\ Ours & 71.2", caption)
    ((for_right, for_wrong),) = Agreement(found, TablesModel.of().bundle.corpus)([right, wrong])[measure]
    assert for_right > for_wrong


def test_a_header_may_abbreviate_a_name_or_spell_it_out(mentions):
    agreement = Agreement(mentions(r"Model & 20KG & ROPE-BINARY \\ Ours & 71.2 & 30.4"), TablesModel.of().bundle.corpus)
    found = agreement.abbreviations(["20 Knotgroups", "ROPE-B", "30 Knotgroups"])["short_header"]
    assert (found > 0).tolist() == [[True, False, False], [False, True, False]]


def test_columns_whose_subscripts_are_lost_differ_by_their_place(mentions):
    found = mentions(r"Model & AP & AP & \\ Old & 30.1 & 50.2 & 33.3 \\ Ours & 31.1 & 52.2 & 34.3")
    assert [header_terms(mention.column)[0] for mention in found[:3]] == ["=ap", "=ap#1", "=ap#2"]
