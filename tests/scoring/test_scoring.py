import json
import zipfile

import pytest
from support.papers import write

import sotakit
from sotakit import SotakitError
from sotakit.readers.annotations import Entry, parse_annotation, write_annotation

A = Entry("Parsing", "Toy Treebank", "F1", "91.20")
B = Entry("Tagging", "Small Corpus", "Accuracy", "80.5 ± 0.3")
ITEM = {"Task": "Parsing", "Dataset": "Toy Treebank", "Metric": "F1", "Score": "91.20"}


def folder_of(path, papers):
    return write(path, {f"{paper}/annotations.json": write_annotation(entries) for paper, entries in papers.items()})


@pytest.fixture
def score(tmp_path):
    return lambda gold, submitted, **options: sotakit.score(
        folder_of(tmp_path / "submitted", submitted), folder_of(tmp_path / "gold", gold), **options
    )


@pytest.mark.parametrize(
    "text",
    [
        repr([{"LEADERBOARD": ITEM}]),
        json.dumps([{"LEADERBOARD": ITEM}], indent=2) + "\n",
        json.dumps([ITEM]).replace('"91.20"', "91.20"),
        "Parsing#Toy Treebank#F1#91.20\n",
    ],
)
def test_every_gold_form_is_read(text):
    assert parse_annotation(text, "gold").entries == [A]


def test_a_metric_may_begin_with_a_hash():
    assert parse_annotation("Parsing#Toy##Params#3M", "gold").entries == [Entry("Parsing", "Toy", "#Params", "3M")]


@pytest.mark.parametrize("text", ["", "[{'LEADERBOARD': ", "[1]", "[{'a': 1}]", "no idea", "[" * 5000])
def test_broken_gold_is_an_error_that_names_the_file(text):
    with pytest.raises(SotakitError, match=r"x/annotations\.json: not an annotation file"):
        parse_annotation(text, "x/annotations.json")


def test_figures_worked_out_on_paper(score):
    gold = {"1": [A, B], "2": None, "3": [A], "4": None}
    near = [A._replace(task="PARSING ", score="91.2"), B._replace(dataset="Small Corpora", score="80.5")]
    scores = score(gold, {"1": near, "2": None, "3": None, "4": [A._replace(score="")]})
    expected = {
        "CLASSIFY_GeneralAcc": 50,
        "TASK_EXACT_precision": 66.67,
        "DATASET_EXACT_recall": 33.33,
        "DATASET_INEXACT_recall": 66.67,
        "SCORE_EXACT_f1": 0,
        "SCORE_INEXACT_precision": 50,  # 80.5, of 91.2 and 80.5
        "SCORE_INEXACT_recall": 25,  # of 91.20, 80.5, 0.3 and 91.20
        "OVERALL_EXACT_f1": 41.67,
        "TUPLE_precision": 50,  # 91.2 equals 91.20; the tuple without a number is left out
        "TUPLE_recall": 33.33,
    }
    assert {name: scores[name] for name in expected} == expected


def test_gold_against_itself_is_perfect(score):
    scores = score({"1": [A, B]}, {"1": [A, B]})
    assert {value for name, value in scores.items() if not name.endswith("papers")} == {100}


def test_a_missing_file_counts_as_answerable(score):
    scores = score({"1": [A], "2": None, "3": [A]}, {"1": [A]})
    assert (scores["CLASSIFY_GeneralAcc"], scores["TASK_EXACT_recall"], scores["failed_papers"]) == (66.67, 50, 2)


def test_ids_match_without_their_version(score):
    assert score({"2401.00001v2": [A]}, {"2401.00001": [A]})["TUPLE_f1"] == 100


def test_the_wrong_gold_is_an_error(score):
    with pytest.raises(SotakitError, match="none of its papers is in the gold"):
        score({"1": [A]}, {"2": [A]})


def test_scored_only_drops_empty_scores(score):
    assert score({"1": [A]}, {"1": [A, B._replace(score="")]}, scored_only=True)["TASK_EXACT_precision"] == 100


def test_files_as_people_save_them(tmp_path):
    gold = write(tmp_path / "gold", {"top/1/Annotations.TXT": (write_annotation([A]) + "\r\n").encode("utf-16")})
    with zipfile.ZipFile(tmp_path / "s.zip", "w") as archive:
        archive.writestr("top/1/annotations.json", "\ufeff" + write_annotation([A]))
        archive.writestr("__MACOSX/top/1/annotations.json", "\0")
    assert sotakit.score(tmp_path / "s.zip", gold)["TUPLE_f1"] == 100


def test_a_file_that_the_official_scorer_would_misread_is_warned_of(tmp_path, caplog):
    submitted = write(tmp_path / "s", {"1/annotations.json": json.dumps([{"LEADERBOARD": ITEM}], indent=1)})
    assert sotakit.score(submitted, folder_of(tmp_path / "gold", {"1": [A]}))["TUPLE_f1"] == 100
    assert "official scorer" in caplog.text


def test_stats(tmp_path):
    folder = folder_of(tmp_path, {"1": [A, B], "2": None, "3": None})
    write(
        folder,
        {"1/p.tex": r"\section{Parsing} On the toy-treebank we get 91.2, not 180.5.", "2/p.tex": r"\section{Proof}"},
    )
    stats = sotakit.stats(folder, top=1)
    assert [stats[name] for name in ("papers", "unreadable", "with_results", "tuples")] == [3, 1, 1, 2]
    assert stats["found_in_paper"] == {"task": 50, "dataset": 50, "metric": 0, "score": 50}
    assert stats["most_frequent"]["task"] == {"Parsing": 1}


@pytest.mark.parametrize(
    ("member", "is_loose"),
    [
        ("2101.00001v2/annotations.json", False),
        ("2101.00001/annotations.json", True),
        ("2101.00001v2/annotations.txt", True),
        ("top/2101.00001v2/annotations.json", True),
    ],
)
def test_a_submission_that_the_official_scorer_would_not_find_is_warned_of(tmp_path, caplog, member, is_loose):
    gold = folder_of(tmp_path / "gold", {"2101.00001v2": [A]})
    with zipfile.ZipFile(tmp_path / "s.zip", "w") as archive:
        archive.writestr(member, write_annotation([A]))
    for submission in (tmp_path / "s.zip", write(tmp_path / "s", {member: write_annotation([A])})):
        caplog.clear()
        assert sotakit.score(submission, gold)["OVERALL_EXACT_f1"] == 100
        assert ("only loosely" in caplog.text) == is_loose
