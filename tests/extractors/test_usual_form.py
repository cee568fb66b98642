import zipfile

import pytest
from support.fake_server import results, row
from support.papers import write
from support.publishing import ner_paper
from support.running import only

import sotakit
from sotakit.extractors.places import place_of
from sotakit.extractors.usual_form import usual_form
from sotakit.listing.analysis import ListingAnalysis
from sotakit.names.catalogue import Benchmark

NER = ("Named Entity Recognition (NER)", "CoNLL 2003 (English)", "F1")
PERCENTS, SHARES = (80, 90, 95), (0.4, 0.55, 0.6)


@pytest.mark.parametrize(
    ("usual", "form", "header", "printed", "written"),
    [
        (PERCENTS, "", "F1", "0.9340", "93.40"),
        (PERCENTS, "", "F1", ".9", "90"),
        (PERCENTS, "", "F1", "93.4", None),
        (PERCENTS, "", "F1", r"0.9\%", None),
        (SHARES, "", "F1", "57.1", "0.571"),
        (SHARES, "", "F1", "0.571", None),
        (SHARES, "", "F1", "57M", None),
        (None, "%", "F1", "0.934", None),
        (PERCENTS, "%", "F1", "93.4", "93.4%"),
        (PERCENTS, "%", "F1", "0.934", "93.4%"),
        (PERCENTS, "%", "F1", "193.4", None),
        (PERCENTS, " ± ", "F1", r"93.4 $\pm$ 0.2", "93.4 ± 0.2"),
        (SHARES, "±", "F1", r"57.70 $\pm$ 1.52", "0.5770±0.0152"),
        (PERCENTS, "±", "F1", "93.4", None),
        (PERCENTS, "±", "F1", "93.4 (+0.2)", None),
        (PERCENTS, "±", "F1", r"93.4 / 90.1 $\pm$ 0.2", None),
        (PERCENTS, "M", "Params (M)", "86.5", "86.5M"),
        (PERCENTS, "M", "Params (B)", "86.5", None),
    ],
)
def test_the_form_that_is_usual_for_a_benchmark(latex, usual, form, header, printed, written):
    analysis = ListingAnalysis(
        latex(rf"Text. \begin{{tabular}}{{ll}}Model & {header} \\ Ours & {printed}\end{{tabular}}")
    )
    assert usual_form(place_of(analysis.mentions[0]), Benchmark(*NER, 5, usual, form)) == written


def test_only_a_submission_has_the_usual_form(prompted, server, tmp_path):
    server.script(results(row("0.934", NER[1], task=NER[0])))
    run = prompted(write(tmp_path, {"a.tex": ner_paper("Net", "0.934")}) / "a.tex")
    assert [only(run).results[0].score, run.records()[0]["score"]] == ["0.934", "0.934"]
    for as_printed, score in ((False, "'93.4'"), (True, "'0.934'")):
        with zipfile.ZipFile(sotakit.submit(run, tmp_path / "s.zip", as_printed=as_printed)) as archive:
            assert score in archive.read("a/annotations.json").decode()


def test_a_percent_sign_is_submitted_where_curators_write_one(prompted, server, tmp_path):
    server.script(results(row("83.4", "ImageNet", task="Image Classification") | {"metric": "Top 1 Accuracy"}))
    paper = ner_paper("Net", "83.4", header="Top-1").replace("CoNLL 2003", "ImageNet")
    run = prompted(write(tmp_path, {"a.tex": paper}) / "a.tex")
    assert only(run).results[0].score == "83.4"
    with zipfile.ZipFile(sotakit.submit(run, tmp_path / "s.zip")) as archive:
        assert "'83.4%'" in archive.read("a/annotations.json").decode()
