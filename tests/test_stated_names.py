import zipfile

import pytest
from conftest import only, write
from fake_server import results, row
from publishing import ner_paper

import sotakit
from sotakit.extractors.claim import Claim
from sotakit.extractors.likely import worth_showing
from sotakit.extractors.model import TablesModel
from sotakit.paper.numbers import first_value
from sotakit.ranking.stated_names import StatedNames
from sotakit.ranking.view import View


@pytest.mark.parametrize(
    ("grid", "guessed", "stated"),
    [
        (r"Model & KnotQA & CIFAR-10 \\ Ours & 71.2 & 95.1", ("CIFAR-10", "Accuracy"), ("KnotQA", "Accuracy")),
        (r"Model & COCO val \\ Ours & 71.2", ("COCO minival", "box AP"), ("COCO minival", "box AP")),
        (r"Model & ResNet-50 \\ Ours & 71.2", ("ImageNet", "Accuracy"), ("ImageNet", "Accuracy")),
        (
            r"Model & SVHN-Long & SVHN & CIFAR-10 & CIFAR-100 \\ Ours & 71.2 & 1.1 & 2.2 & 3.3",
            ("SVHN", "F1"),
            ("SVHN-Long", "F1"),
        ),
        (r"Model & PSNR \\ Ours & 71.2", ("ADE20K", "mIoU"), ("ADE20K", "PSNR")),
        (r"Model & H@10 \\ Ours & 71.2", ("WN18RR", "Hits@10"), ("WN18RR", "Hits@10")),
        (r"Model & Scullery \\ Ours & 71.2", ("Rooms", "Scullery"), ("Rooms", "RMSE")),
        (r"Model & Pretraining & F1 \\ Ours & ImageNet & 71.2", ("Rooms", "F1"), ("Rooms", "F1")),
    ],
)
def test_a_tables_own_words_overrule_a_guess(latex, grid, guessed, stated):
    table = (
        rf"\begin{{table}}\caption{{RMSE of all systems.}}\begin{{tabular}}{{lllll}}{grid}\end{{tabular}}\end{{table}}"
    )
    view = View(latex("We collect the KnotQA benchmark. " + table))
    site = next(site for site in view.sites if site.number.text == "71.2")
    assert StatedNames(view, view.sites, TablesModel.of().bundle.memory)(site, ("Task", *guessed))[1:] == stated


NER = ("Named Entity Recognition (NER)", "CoNLL 2003 (English)", "F1")
LINKS = ("Link Prediction", "WN18RR", "Hits@10")


@pytest.mark.parametrize(
    ("benchmark", "printed", "usual"),
    [
        (NER, "0.9340", "93.40"),
        (NER, ".9", "90"),
        (NER, "93.4", None),
        (NER, "0.9%", None),
        (LINKS, "57.1", "0.571"),
        (LINKS, "0.571", None),
        (LINKS, "57M", None),
        (("Task", "Rooms", "F1"), "0.934", None),
    ],
)
def test_the_form_that_is_usual_for_a_benchmark(benchmark, printed, usual):
    assert TablesModel.of().namer.usual_form(Claim(*benchmark, printed), first_value(printed)) == usual


def test_only_a_submission_has_the_usual_form(prompted, server, tmp_path):
    server.script(results(row("0.934", NER[1], task=NER[0])))
    run = prompted(write(tmp_path, {"a.tex": ner_paper("Net", "0.934")}) / "a.tex")
    assert [only(run).results[0].score, run.records()[0]["score"]] == ["0.934", "0.934"]
    for as_printed, score in ((False, "'93.4'"), (True, "'0.934'")):
        with zipfile.ZipFile(sotakit.submit(run, tmp_path / "s.zip", as_printed=as_printed)) as archive:
            assert score in archive.read("a/annotations.json").decode()


@pytest.mark.parametrize(
    ("header", "names", "is_explained"),
    [
        ("Acc.", ("Rooms", "Accuracy"), True),
        ("Rooms test", ("Rooms", "Accuracy"), True),
        ("HM", ("Rooms", "Harmonic mean"), True),
        ("Scullery", ("Rooms", "Accuracy"), False),
        ("Scullery Acc", ("Rooms", "Accuracy"), False),
        ("Train time", ("Rooms", "Number of params"), False),
    ],
)
def test_a_header_that_the_names_leave_unexplained(latex, header, names, is_explained):
    view = View(latex(rf"Text. \begin{{tabular}}{{ll}}Model & {header} \\ Ours & 71.2\end{{tabular}}"))
    stated = StatedNames(view, view.sites, TablesModel.of().bundle.memory)
    assert stated.explains(view.sites[0], ("Task", *names)) == is_explained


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


def test_scores_under_one_picture_are_not_backed(tmp_path):
    paper = ner_paper("Net", "93.4")
    pictured = paper.replace("\\caption{", "\\caption{Qualitative results. ")
    run = sotakit.extract(write(tmp_path / "papers", {"a.tex": paper, "b.tex": pictured}), tmp_path / "run", jobs=1)
    usual, doubted = (next(r.support for r in run.answers[name].results if r.score == "93.4") for name in "ab")
    assert doubted < 0.15 < usual
