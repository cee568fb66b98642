from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.papers import document

from sotakit.extractors.claim import Claim
from sotakit.extractors.grounding import Grounder
from sotakit.extractors.name_match import Name
from sotakit.extractors.naming import Namer
from sotakit.listing.analysis import ListingAnalysis
from sotakit.names.catalogue import Benchmark, Catalogue
from sotakit.names.catalogue.words import tidy
from sotakit.readers.builder import build
from sotakit.readers.latex import read_latex
from sotakit.readers.source import PackedSource

SOURCE = document(
    r"""Café 日本語 🙂. Parsing has been studied since 2019. Our parser reaches a BLEU of 0.412 on Small Corpus.
\begin{table}\caption{Results on Toy-Treebank.}\begin{tabular}{lccc}
Model & Recall & F1 & WER \\ Old~\cite{old} & 70.1 & 80.2 & 9.5 \\ NewNet (ours) & 98.2 & 98.75 $\pm$ 0.15 & 98.2
\end{tabular}\end{table}"""
)
PAPER = build(read_latex(SOURCE, "main.tex", PackedSource({})), "toy")
NAMER = Namer(
    Catalogue(
        [
            Benchmark("Parsing", "Toy Treebank", "F1 score", 3, None),
            Benchmark("Parsing", "Toy Treebank", "Word Error Rate (WER)", 1, None),
            Benchmark("Summarization", "CIFAR-10", "ROUGE-1", 1, None),
            Benchmark("Tagging", "Other", "F1", 9, None),
        ],
        {"metric": {"ROUGE-1": ["R-1"]}},
    )
)


def ground(score, metric="F1", dataset="toy treebank", **more):
    claim = Claim("parsing", dataset, metric, score, "NewNet", from_outside=True, **more)
    return Grounder(PAPER, dict.fromkeys(ListingAnalysis(PAPER).mentions, 0.0), NAMER).ground([claim])[0]


@pytest.mark.parametrize(
    ("claimed", "metric", "grounding", "score"),
    [
        ("98.75", "F1", "exact", "98.75"),
        ("98.750% ± 0.15", "F1", "exact", "98.75"),
        ("0.9875", "F1", "rescaled", "98.75"),
        ("80.2", "F1", "elsewhere", "80.2"),  # a baseline's row
        ("98.2", "F1", "elsewhere", "98.2"),  # another column
        ("0.15", "F1", "elsewhere", "0.15"),  # a spread
        ("2019", "F1", "elsewhere", "2019"),
        ("98.7", "F1", "missing", None),
        ("8.75", "F1", "missing", None),
        ("98", "F1", "missing", None),
        ("best", "F1", "missing", None),
        (None, "F1", "missing", None),
    ],
)
def test_grounding(claimed, metric, grounding, score):
    result = ground(claimed, metric)
    assert (result.grounding, result.score, result.claimed["score"]) == (grounding, score, claimed)
    assert (result.evidence is None) == (score is None)


def test_a_baselines_number_is_not_the_papers_own():
    assert (ground("80.2").own, ground("98.75").own) == (False, True)


def test_a_number_that_occurs_twice_goes_where_the_header_fits():
    assert [ground("98.2", metric).evidence.col for metric in ("Recall", "word error rate")] == [1, 3]


def test_a_citation_of_the_wrong_cell_does_not_change_the_number():
    result = ground("98.75", place=PAPER.text.index("80.2"))
    assert (result.score, result.evidence.row, result.grounding) == ("98.75", 2, "exact")


def test_a_sentence_is_evidence_too():
    result = ground("41.2", "BLEU", "Small Corpus")
    assert (result.grounding, result.score) == ("rescaled", "0.412")
    assert result.evidence.text == "Our parser reaches a BLEU of 0.412 on Small Corpus."


def test_a_dataset_that_lost_its_last_letter_is_still_named_unless_the_catalogue_has_it_so():
    def match(claimed, text):
        return Name("dataset", [claimed], NAMER.catalogue).match(text)

    assert match("RoomsQ", "Results on RoomsQA") > 0.5
    assert match("Rooms-10", "Results on Rooms-100") < match("Rooms-10", "Results on Rooms-10")
    assert match("ToyTreebank", "Results on ToyTreebankX") == 0


def test_names_are_the_catalogues_and_the_wording_is_kept():
    result = ground("98.75")
    assert (result.task, result.dataset, result.metric) == ("Parsing", "Toy Treebank", "F1 score")
    assert (result.wording["dataset"], result.wording["header"]) == ("Toy-Treebank", "F1")
    assert {span.label: PAPER.text[span.start : span.end] for span in result.mentions} == {
        "task": "Parsing",
        "dataset": "Toy-Treebank",
        "model": "NewNet",
    }


@pytest.mark.parametrize(
    ("said", "named"),
    [
        (("summarization", "the Cifar10 dataset", "R-1"), ("Summarization", "CIFAR-10", "ROUGE-1")),
        (("Summarization", "CIFAR-100", "ROUGE-2"), ("Summarization", "CIFAR-100", "ROUGE-2")),
        (("New Task", "NewBench", "WER"), ("New Task", "NewBench", "Word Error Rate (WER)")),
    ],
)
def test_naming(said, named):
    claim = NAMER(Claim(*said, None))
    assert (claim.task, claim.dataset, claim.metric) == named


def test_ids_depend_on_the_tuple_alone():
    assert ground("98.75", confidence=0.2).id == ground("0.9875").id != ground("98.2").id


PRINTED = [Decimal(text) for text in ("2019", "0.412", "70.1", "80.2", "9.5", "98.2", "98.75", "0.15")]


@given(st.sampled_from(PRINTED) | st.decimals(0, 100, places=2) | st.decimals(98, 99, places=1))
def test_no_number_is_reported_unless_it_stands_at_its_evidence(claimed):
    result = ground(str(claimed))
    if result.score is None:
        assert claimed not in PRINTED and (result.grounding, result.evidence) == ("missing", None)
    else:
        assert Decimal(result.score) in PRINTED
        assert result.score in PAPER.text[result.evidence.start : result.evidence.end]
        assert any(float(result.score) == pytest.approx(float(claimed) * scale) for scale in (1, 100, 0.01))


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("WER [%]", "WER"),
        ("Error [mm]", "Error [mm]"),
        ("Net [3, 12]↑", "Net"),
        ("Net [12", "Net"),
        ("Net [CLS]", "Net [CLS]"),
    ],
)
def test_a_name_loses_citations_and_marks_but_keeps_other_brackets(header, name):
    assert tidy(header) == name


@pytest.mark.parametrize(
    ("said", "named"),
    [
        (("HumanEval+", "Pass@1"), ("HumanEval+", "Pass@1")),
        (("humaneval", "pass@1"), ("HumanEval", "Pass@1")),
        (("RefCOCO testA", "Acc."), ("RefCOCO testA", "Accuracy")),
        (("RefCOCO+ test A", "Acc. (%)↑"), ("RefCOCO+ testA", "Accuracy")),
        (("MNLI", "F-measure"), ("MultiNLI", "F1")),
    ],
)
def test_a_claim_is_given_only_another_spelling_of_its_own_names(said, named):
    listed = [("HumanEval", "Pass@1"), ("RefCOCO+ testA", "Accuracy"), ("MultiNLI", "F1")]
    claim = Namer(Catalogue([Benchmark("Task", *names, 3, None) for names in listed], {}))(Claim("Task", *said, "1"))
    assert (claim.dataset, claim.metric) == named


@pytest.mark.parametrize(("dataset", "col"), [("HumanEval", 2), ("HumanEval Plus", 1), ("AIME 2024", 4), ("MNLI", 5)])
def test_equal_numbers_are_told_apart_by_the_identity_of_their_headers(dataset, col):
    source = document(
        r"""\begin{table}\caption{Accuracy.}\begin{tabular}{lccccc}
Model & HumanEval+ & HumanEval & AIME25 & AIME24 & MultiNLI \\ Old~\cite{old} & 70.1 & 60.2 & 9.5 & 8.5 & 7.5 \\
NewNet (ours) & 80.5 & 80.5 & 80.5 & 80.5 & 80.5 \end{tabular}\end{table}"""
    )
    paper = build(read_latex(source, "main.tex", PackedSource({})), "toy")
    claim = Claim("Task", dataset, "Accuracy", "80.5", "NewNet", from_outside=True)
    assert (
        Grounder(paper, dict.fromkeys(ListingAnalysis(paper).mentions, 0.0), NAMER).ground([claim])[0].evidence.col
        == col
    )
