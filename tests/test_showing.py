from types import SimpleNamespace

import pytest
from conftest import write
from publishing import ner_paper

import sotakit
from sotakit.extractors.backing import Backing
from sotakit.extractors.likely import worth_showing, worth_submitting
from sotakit.ranking.candidates import Candidate
from sotakit.ranking.view import View

NAMES = ("Task", "Rooms", "F1")


def test_what_is_shown_follows_support_and_not_only_confidence():
    def result(dataset, score, confidence, support):
        return sotakit.Result(
            score, "Task", dataset, "F1", score, None, True, confidence, "exact", None, support=support
        )

    results = [
        result("Rooms", "1.1", 0.6, 0.9),
        result("Guessed", "2.2", 0.4, 0.05),
        result("New", "3.3", 0.02, 0.5),
        result("New", "4.4", 0.01, 0.5),
        result("Faint", "5.5", 0.01, 0.2),
    ]
    assert [shown.score for shown in worth_showing(results)] == ["1.1", "3.3"]


def test_a_likely_benchmark_is_submitted_once_even_if_its_score_is_doubtful():
    def result(dataset, score, confidence, names):
        return sotakit.Result(
            score, "Task", dataset, "F1", score, None, True, confidence, "exact", None, names_confidence=names
        )

    results = [
        result("Rooms", "1.1", 0.6, 0.9),
        result("Halls", "2.2", 0.04, 0.7),
        result("Halls", "3.3", 0.05, 0.7),
        result("Attics", "4.4", 0.05, 0.06),
    ]
    assert [chosen.score for chosen in worth_submitting(results)] == ["1.1", "3.3"]


def test_scores_under_one_picture_are_not_backed(tmp_path):
    paper = ner_paper("Net", "93.4")
    pictured = paper.replace("\\caption{", "\\caption{Qualitative results. ")
    run = sotakit.extract(write(tmp_path / "papers", {"a.tex": paper, "b.tex": pictured}), tmp_path / "run", jobs=1)
    usual, doubted = (next(r.support for r in run.answers[name].results if r.score == "93.4") for name in "ab")
    assert doubted < 0.15 < usual


@pytest.fixture
def backed(latex):
    """The support and the place of the first number, with the given link for each number of the tables."""

    def back(grids, links, leads=False):
        view = View(latex("Text. " + "".join(rf"\begin{{tabular}}{{lll}}{grid}\end{{tabular}}" for grid in grids)))
        pairs = zip(view.sites, links, strict=True)
        candidates = [Candidate(site, NAMES, link, 0.1, 0.1, named=0.5, leads=leads) for site, link in pairs]
        return Backing(SimpleNamespace(sites=view.sites, candidates=candidates)).best_place(candidates[0])

    return back


def test_names_that_fit_a_neighbouring_column_better_are_not_backed(backed):
    grid = r"Model & Scullery & Avg \\ Ours & 71.2 & 80.3"
    assert backed([grid], [0.2, 0.9])[0] < 0.1
    assert backed([grid], [0.9, 0.2])[0] == 0.5


def test_a_repeated_result_has_its_best_cell_as_evidence(backed):
    support, site = backed([r"Size & F1 \\ large & 71.2", r"Model & F1 \\ Ours & 71.2"], [0.5, 0.5])
    assert (support, site.scene.table) == (0.5, 1)


@pytest.mark.parametrize(
    ("label", "support"),
    [
        ("Deep", 0.4),
        ("Best previous", 0.01),
        ("Human", 0.01),
        ("Deep (our re-implementation)", 0.01),
        ("Deep (reproduced)", 0.01),
    ],
)
def test_a_leading_row_is_backed_unless_it_says_that_it_is_anothers(backed, label, support):
    assert backed([rf"Model & F1 \\ {label} & 71.2"], [0.5], leads=True)[0] == support
