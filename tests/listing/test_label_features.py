"""What the listing model makes of table labels."""

import numpy as np
import pytest
from support.labelling import labels, paper_with, reply, table
from support.paths import STORED
from support.running import only

import sotakit
from sotakit.extractors.model import TablesModel
from sotakit.listing import label_features
from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.mention_features import mention_features
from sotakit.paper.result_table import Label, ResultTable

GRID = r"Model & A & B \\ \hline Finch & 70.1 & 60.2 \\ Wren & 72.3 & 63.4 \\ Stork & 71.5 & 61.7"


def labelled(own_row, **facets):
    everywhere = {"task": "Parsing", "dataset": "KnotQA", "metric": "F1", "system": "{c0}"} | facets
    return [ResultTable(0, "key", "main", [Label(facets=everywhere), Label([own_row], facets={"role": "main"})])]


@pytest.fixture
def paper(tmp_path):
    return sotakit.read(
        paper_with(tmp_path, table(GRID, "Results."), text="We compare three parsers.", title="Parsers")
    )


def test_each_number_gets_the_labels_of_its_cell(paper):
    analysis = ListingAnalysis(paper, labelled(2, dataset="?", subset="{r0}"))
    found = {m.number.text: (m.labels.system, m.labels.own, m.labels.names.text) for m in analysis.mentions}
    assert found["63.4"] == ("Wren", True, "Parsing . B . F1")
    assert found["70.1"] == ("Finch", False, "Parsing . A . F1")
    assert [names.subset for names in analysis.own_benchmarks] == ["A", "B"]


def test_a_paper_without_labels_is_not_one_without_scores(paper):
    corpus = TablesModel.of().bundle.corpus
    unlabelled, no_scores = (mention_features(ListingAnalysis(paper, tables), corpus) for tables in (None, []))
    assert np.isnan(unlabelled["labelled_role"]).all()
    assert (no_scores["labelled_role"] == 0).all()


@pytest.mark.parametrize(("own_row", "score"), [(1, "70.1"), (3, "71.5")])
def test_the_row_that_the_labels_call_own_gains(paper, own_row, score):
    def probability(row):
        found = TablesModel.of().rank(paper, labelled(row)).probabilities()
        return next(p for mention, p in found.items() if mention.number.text == score)

    assert probability(own_row) > 2 * probability(2)


def test_the_labelled_names_are_offered_with_the_catalogues_for_them(paper):
    analysis = ListingAnalysis(paper, labelled(2, dataset="Penn Treebank", subset="WSJ", metric="Accuracy"))
    offered = set(label_features.offered(analysis.mentions, "dataset", TablesModel.of().bundle.corpus))
    assert {"Penn Treebank", "WSJ", "Penn Treebank (WSJ)", "Penn Treebank (Word Level)"} <= offered


def test_a_bundle_of_format_1_never_sees_labels(paper):
    analysis = TablesModel.of(STORED / "tables-1").analysis(paper, labelled(2))
    assert not analysis.is_labelled
    assert not any(mention.labels.role for mention in analysis.mentions)


def test_an_llms_labels_name_what_is_submitted(prompted, server, tmp_path):
    grid = r"Model & Score \\ \hline Old~\cite{a} & 70.1 \\ Heron (ours) & \textbf{72.3}"
    path = paper_with(tmp_path, table(grid, "Results."), text="We propose Heron, a parser. We test it with KnotQA.")
    server.script(reply(labels(dataset="KnotQA", metric="Exact Match")))
    (listed,) = [r for r in only(prompted(path, prompt="tables")).results if r.listed_as and r.score]
    assert (listed.score, listed.listed_as["dataset"]) == ("72.3", "KnotQA")


def test_training_gets_no_labels_of_a_paper_that_the_labeller_knows(paper):
    model = TablesModel.of()
    assert model.unbiased_labels(paper)
    paper.id = "2303.02153v4"
    assert model.unbiased_labels(paper) is None
