import pytest

from sotakit.extractors.model import TablesModel
from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.stated_names import StatedNames, qualified_metric, summary_metric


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
    analysis = ListingAnalysis(latex("We collect the KnotQA benchmark. " + table))
    mention = next(mention for mention in analysis.mentions if mention.number.text == "71.2")
    assert (
        StatedNames(analysis, analysis.mentions, TablesModel.of().bundle.corpus)(mention, ("Task", *guessed))[1:]
        == stated
    )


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
    analysis = ListingAnalysis(latex(rf"Text. \begin{{tabular}}{{ll}}Model & {header} \\ Ours & 71.2\end{{tabular}}"))
    stated = StatedNames(analysis, analysis.mentions, TablesModel.of().bundle.corpus)
    assert stated.explains(analysis.mentions[0], ("Task", *names)) == is_explained


@pytest.mark.parametrize(
    ("outer", "inner", "metric"),
    [
        ("IoU", "Scullery", "IoU (Scullery)"),
        ("Gain", "(night)", "Gain (night)"),
        ("Rooms", "Scullery", None),
        ("Car (IoU = 0.7)", "Easy", None),
        ("Accuracy", "F1", None),
        ("Accuracy", "Time", None),
    ],
)
def test_a_header_under_a_metric_qualifies_it(latex, outer, inner, metric):
    analysis = ListingAnalysis(
        latex(rf"Text. \begin{{tabular}}{{ll}} & {outer} \\ Model & {inner} \\ Ours & 71.2\end{{tabular}}")
    )
    assert qualified_metric(analysis.mentions[0], "Gain") == metric


@pytest.mark.parametrize(
    ("caption", "header", "metric"),
    [
        ("Results.", "Avg.", "Avg."),
        ("F1 for Rooms, and BLEU for Halls.", "Overall", "Overall"),
        ("Accuracy on Rooms.", "Avg.", None),
        ("Results.", "Scullery", None),
    ],
)
def test_a_summary_column_is_its_own_metric_unless_the_table_has_just_one(latex, caption, header, metric):
    grid = rf"\begin{{tabular}}{{ll}}Model & {header} \\ Ours & 71.2\end{{tabular}}"
    analysis = ListingAnalysis(latex(rf"Text. \begin{{table}}\caption{{{caption}}}{grid}\end{{table}}"))
    assert summary_metric(analysis.mentions[0]) == metric


def test_a_new_header_is_a_metric_only_if_it_looks_like_one(latex):
    analysis = ListingAnalysis(latex("Text."))
    stated = StatedNames(analysis, [], TablesModel.of().bundle.corpus)
    names = ("mQZD", "tidy@32", "Knot F1", "Labelled Frames", "ar (2h)", "ImageNet")
    assert [name for name in names if stated.may_be_metric(name)] == ["mQZD", "tidy@32", "Knot F1"]


@pytest.mark.parametrize(
    ("caption", "header", "names", "is_contradicted"),
    [
        ("Ablations on Rooms val.", "AP", ("Rooms test-dev", "AP"), True),
        ("Results on Rooms test-dev.", "AP", ("Rooms test-dev", "AP"), False),
        ("Tuned on the dev set.", "Test", ("Rooms", "Test"), False),
        ("Testing errors.", "Rooms", ("Rooms", "Accuracy"), True),
        ("With standard errors.", "Acc.", ("Rooms", "Accuracy"), False),
        ("Accuracy and standard error.", "Rooms", ("Rooms", "Accuracy"), False),
    ],
)
def test_names_that_the_table_contradicts(latex, caption, header, names, is_contradicted):
    grid = rf"\begin{{tabular}}{{ll}}Model & {header} \\ Ours & 71.2\end{{tabular}}"
    analysis = ListingAnalysis(latex(rf"Text. \begin{{table}}\caption{{{caption}}}{grid}\end{{table}}"))
    stated = StatedNames(analysis, analysis.mentions, TablesModel.of().bundle.corpus)
    assert stated.contradicts(analysis.mentions[0], ("Task", *names)) == is_contradicted
