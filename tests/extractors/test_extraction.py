"""The shipped model, on papers written for these tests."""

import shutil

import pytest
from support.papers import document, write
from support.paths import EXAMPLES

import sotakit
from sotakit import SotakitError
from sotakit.listing import bundle

TAGGER = (EXAMPLES / "gated-span-tagger/paper.tex").read_text()


def shown(answer):
    return {(r.dataset, r.metric, r.score, r.model) for r in answer.results if r.likely and r.score}


@pytest.fixture
def answer(tmp_path):
    def extract(source, name="paper.tex"):
        run = sotakit.extract(write(tmp_path, {name: source}) / name, tmp_path / "run", overwrite=True)
        return next(iter(run.answers.values()))

    return extract


def test_own_results_are_found_among_baselines_and_ablations(example_run):
    assert shown(example_run.answers["gated-span-tagger"]) == {
        ("CoNLL 2003", "F1", "93.62", "GateSpan"),
        ("OntoNotes 5.0", "F1", "90.74", "GateSpan"),
    }
    assert {
        (r.listed_as["dataset"], r.score) for r in example_run.answers["gated-span-tagger"].results if r.likely
    } == {
        ("CoNLL 2003 (English)", "93.62"),
        ("Ontonotes v5 (English)", "90.74"),
    }
    stored = {result.score for result in example_run.answers["gated-span-tagger"].results}
    assert stored.isdisjoint({"91.07", "92.35", "92.88", "89.53", "0.08", "0.25", "32"})


def test_new_datasets_in_a_transposed_table_keep_the_papers_names(example_run):
    assert shown(example_run.answers["harbour-vlm"]) == {
        ("BuoyQA", "Accuracy", "74.8", "HarbourVLM"),
        ("TideBench", "Accuracy", "52.6", "HarbourVLM"),
    }


def test_tei(example_run):
    found = {(dataset, score) for dataset, _, score, _ in shown(example_run.answers["sparse-graph-mixer"])}
    assert found == {("Cora", "85.3"), ("Citeseer", "73.8"), ("Pubmed", "80.9")}


def test_a_score_in_prose(example_run):
    (result,) = (result for result in example_run.answers["tied-memory-lm"].results if result.score)
    assert (result.dataset, result.metric, result.score) == ("WikiText-103", "Test perplexity", "17.35")
    assert (result.grounding, result.evidence.table) == ("exact", None)


def test_evidence_and_mentions_stand_at_their_offsets(example_run):
    results = [(example_run.paper(a.paper), r) for a in example_run.answers.values() for r in a.results if r.score]
    assert len(results) >= 8
    for paper, result in results:
        assert result.score in result.evidence.text
        for span in (result.evidence, *result.mentions):
            assert paper.text[span.start : span.end] == span.text
    cells = [(paper.id, result.evidence.start) for paper, result in results]
    assert len(set(cells)) == len(cells)


@pytest.fixture
def knots(answer):
    source = TAGGER.replace("F1", "KnotScore").replace("CoNLL 2003", "RopeBank").replace("OntoNotes 5.0", "SailSet")
    for old in ("Named Entity Recognition", "Named entity recognition", "named entity recognition", "NER"):
        source = source.replace(old, "Knot Untangling")
    return next(result for result in answer(source).results if result.likely and result.score == "93.62")


def test_a_new_dataset_and_metric_keep_the_papers_words(knots):
    assert (knots.dataset, knots.metric) == ("RopeBank", "KnotScore")
    assert (knots.catalogue_names["dataset"], knots.catalogue_names["metric"]) == ("RopeBank", "KnotScore")


@pytest.mark.xfail(reason="the listing model doubts a task that the labeller does not give, and takes a known one")
def test_a_new_task_is_submitted_in_the_papers_words(knots):
    assert knots.catalogue_names["task"] == "Knot Untangling"


@pytest.mark.xfail(reason="the labeller takes the method's name in the title for the task")
def test_a_new_task_is_shown_in_the_papers_words(knots):
    assert knots.task == "Knot Untangling"


def test_a_table_that_is_an_image_gives_benchmarks_without_scores(answer):
    start, end = TAGGER.index(r"\resizebox"), TAGGER.index(r"\caption{Comparison")
    source = TAGGER[:start] + r"\includegraphics{results.png}" + TAGGER[end : TAGGER.index(r"\subsection{Ablation")]
    results = answer(source.replace(", reaching 93.62 F1 on CoNLL 2003", "") + r"\end{document}").results
    assert "CoNLL 2003 (English)" in {result.dataset for result in results}
    assert {(result.score, result.grounding, result.evidence) for result in results} == {(None, "missing", None)}


THEORY = r"""\begin{abstract}We prove a generalization bound for convolutional networks in image classification. It is
tighter than state-of-the-art bounds, and explains why ResNets do well on ImageNet and CIFAR-10.\end{abstract}
\section{Introduction} Deep networks reach high top-1 accuracy on the ImageNet dataset~\cite{a}, and on CIFAR-10
ResNet~\cite{b} reports an accuracy of 93.6\%. We ask why. \section{Main theorem} \begin{theorem} With probability
0.95 the error is at most $2.5\sqrt{d/n}$. \end{theorem} \begin{proof} By Lemma 1 we obtain the bound. \end{proof}"""
SETTINGS = r"""\begin{abstract}We describe a recipe for training vision transformers for image classification on
ImageNet. Evaluation is left to future work.\end{abstract} \section{Experiments} We train on the ImageNet dataset and
on CIFAR-100. Table~\ref{t} lists our settings.
\begin{table}\caption{Hyperparameters of our model on ImageNet.}\label{t}
\begin{tabular}{lcc} Setting & ImageNet & CIFAR-100 \\ \hline Learning rate & 0.001 & 0.003 \\ Weight decay & 0.05 & 0.1
\\ Epochs & 300 & 200 \\ Label smoothing & 0.1 & 0.1 \\ Mixup & 0.8 & 0.5 \end{tabular}\end{table}"""
QUOTING = (EXAMPLES / "summarisation-survey/paper.tex").read_text()


@pytest.mark.parametrize(
    "source",
    [
        document(THEORY, r"\title{Why Image Classifiers Generalize}"),
        document(SETTINGS, r"\title{TrainViT: A Recipe for Image Classification}"),
        QUOTING,
        QUOTING.replace("A Survey of", "Trends in").replace("This survey", "This article"),
    ],
    ids=["theory", "hyperparameters", "survey", "a survey that does not say so"],
)
def test_an_ai_paper_without_results_is_unanswerable(answer, source):
    found = answer(source)
    assert (found.status, found.results) == ("unanswerable", [])


def test_the_file_name_changes_nothing(answer):
    first, second = (
        [(r.dataset, r.score, r.confidence) for r in answer(TAGGER, n).results] for n in ("1v2.tex", "x.tex")
    )
    assert first == second != []


def test_min_confidence(example_run, tmp_path):
    confidences = sorted(r.confidence for a in example_run.answers.values() for r in a.results)
    level = confidences[len(confidences) // 2]
    run = sotakit.extract(EXAMPLES, tmp_path / "run", min_confidence=level)
    assert sorted(r.confidence for a in run.answers.values() for r in a.results) == [
        c for c in confidences if c >= level
    ]


def test_the_shipped_bundle_is_small_and_has_a_card():
    folder = bundle.default_folder()
    assert sum(file.stat().st_size for file in folder.iterdir()) <= 15_000_000
    assert "CC BY-SA 4.0" in (folder / "README.md").read_text(encoding="utf-8")


def test_a_damaged_bundle_is_refused_by_name(tmp_path):
    folder = shutil.copytree(bundle.default_folder(), tmp_path / "bundle")
    (folder / "link.onnx.gz").write_bytes(b"damaged")
    with pytest.raises(SotakitError, match=r"link\.onnx\.gz does not match its checksum"):
        sotakit.extract(EXAMPLES, tmp_path / "run", bundle=folder)
