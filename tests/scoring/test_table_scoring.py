import json

import pytest
from support.fake_server import error, paper_of, prompt_of, read_off, results, row
from support.papers import document, generated_papers, write
from support.running import command

import sotakit
from sotakit import SotakitError
from sotakit.scoring.table_scorer import score_tables


def label(score, dataset="MATH-500", metric="Accuracy", own="main", kind="main", system="Heron 7B", **facets):
    names = {"task": "Mathematical Reasoning", "dataset": dataset, "metric": metric, "system": system, **facets}
    return {"score": score, "kind": kind, "own": own, **{facet: name.split("|") for facet, name in names.items()}}


def record(score, **changes):
    usual = {"paper": "a", "task": "Mathematical Reasoning", "dataset": "MATH-500", "metric": "Accuracy"}
    return usual | {"score": score, "model": "Heron-7B", "own": True, "likely": True} | changes


def scored(cells, records):
    return score_tables([{"paper": "a", "cells": cells}], records)


@pytest.mark.parametrize(
    ("labelled", "said", "own_fault", "whole_fault"),
    [
        ({}, {"dataset": "MATH500 (test)", "metric": "Acc. (%)"}, None, None),
        ({}, {"dataset": "MATH"}, "dataset", "dataset"),
        ({"dataset": "MATH"}, {}, "dataset", "dataset"),
        ({"dataset": "HumanEval+"}, {"dataset": "HumanEval"}, "dataset", "dataset"),
        ({"dataset": "BBH|BIG-Bench Hard"}, {"dataset": "BigBench Hard"}, None, None),
        ({"dataset": "AIME 2024"}, {"dataset": "AIME24"}, None, None),
        ({"metric": "F1"}, {"metric": "F-measure"}, None, None),
        ({}, {"metric": "Pass@1"}, "metric", "metric"),
        ({"metric": "?"}, {"metric": "Wobble"}, None, None),
        ({"subset": "Algebra"}, {}, "subset", "subset"),
        ({"subset": "Algebra"}, {"subset": "algebra"}, None, None),
        ({"subset": "Algebra"}, {"metric": "Algebra Accuracy"}, None, None),
        ({}, {"model": "Egret"}, None, "system"),
        ({}, {"model": "Heron 7B chat (ours)"}, None, None),
        ({"own": "no"}, {}, "not own", None),
        ({"own": "variant", "kind": "analysis"}, {}, None, None),
        ({"kind": "other"}, {}, "no score", "no score"),
    ],
)
def test_a_row_is_judged_by_the_label_of_its_number(labelled, said, own_fault, whole_fault):
    scores = scored([label("0.705", **labelled)], [record(",705", **said)])
    for view, fault in (("own", own_fault), ("whole", whole_fault)):
        assert (scores[view]["judged"], scores[view]["wrong"]) == (1, {fault: 1} if fault else {})


def test_what_is_wanted_and_what_is_judged():
    cells = [
        *(label("70.5"), label("70.5"), label("60.1", dataset="GSM8K")),  # a repeated score is wanted once
        *(label("50.2", own="no", system="Egret"), label("40.3", kind="analysis")),
    ]
    records = [
        *(record("70.5"), record("70.5"), record("40.3"), record("50.2", model="Egret", own=False)),
        *(record("60.1", dataset="GSM8K", likely=False), record("99.9"), record(None), record("60.1", paper="b")),
    ]
    own, whole = scored(cells, records).values()
    assert [own[name] for name in ("wanted", "judged", "precision", "recall", "f1")] == [2, 2, 100, 50, 66.7]
    assert [whole[name] for name in ("wanted", "judged", "precision", "recall", "f1")] == [3, 3, 100, 66.7, 80]


def test_a_number_that_stands_twice_is_judged_by_the_label_that_suits_it_best():
    cells = [{"score": "70.5", "kind": "other"}, label("70.5", own="no"), label("70.5", metric="F1")]
    assert scored(cells, [record("70.5")])["own"]["wrong"] == {"metric": 1}


def test_by_paper_each_paper_that_has_scores_weighs_the_same():
    labelled = [
        {"paper": "a", "cells": [label(f"7{n}.5") for n in range(9)]},
        {"paper": "missing", "cells": [label("1.5")]},
        {"paper": "survey", "cells": []},
    ]
    own = score_tables(labelled, [record(f"7{n}.5") for n in range(9)])["own"]
    assert (own["recall"], own["f1 by paper"]) == (90, 50)


def test_shares_are_over_right_rows_whose_label_has_the_facet():
    cells = [label("1.5", setting="0-shot"), label("2.5", setting="5-shot"), label("3.5"), label("4.5")]
    records = [
        record("1.5", setting="zero-shot"),
        record("2.5"),
        record("3.5", task="Parsing"),
        record("4.5", metric=""),
    ]
    assert scored(cells, records)["own"]["shares"] == {"system": 100, "task": 67, "setting": 50}


def test_calibration_error_is_given_where_records_have_a_probability():
    cells = [label("1.5"), label("2.5"), label("3.5"), label("4.5")]
    records = [
        *(record("1.5", probability=1), record("2.5", probability=0.9, metric="F1")),  # 0.9 too sure between them
        *(record("3.5", probability=0.4), record("4.5", probability=0.2, own=False)),  # 0.6 too shy; 0.2 too sure
    ]
    assert [view["calibration error"] for view in scored(cells, records).values()] == [50, 42.5]
    assert "calibration error" not in scored(cells, [record("1.5")])["own"]


def labels_file(folder, count=8):
    """For generated papers."""
    task = "Named Entity Recognition"
    lines = [{"paper": f"p{n:03}", "cells": [label(f"{n}.25", "Toy", "F1", task=task)]} for n in range(count)]
    return write(folder, {"labels.jsonl": "".join(json.dumps(line) + "\n" for line in lines)}) / "labels.jsonl"


@pytest.fixture
def good_and_bad(prompted, server, tmp_path):
    """The bad one lacks a paper, fails on another, and names the wrong dataset in the rest."""
    papers = sorted(generated_papers(tmp_path / "in", 8).iterdir())
    server.reply = read_off
    good = prompted(papers, "good", prompt="zero-shot")
    server.reply = lambda body: (
        error(400) if " 1.25" in paper_of(body) else results(*(row(f"{n}.25", "Toy Pro") for n in range(8)))
    )
    return good, prompted(papers[1:], "bad", model="other", prompt="zero-shot")


def test_a_run_scores_what_its_export_does_and_its_lost_papers_count(good_and_bad, tmp_path):
    gold, (good, bad) = labels_file(tmp_path), good_and_bad
    exported = sotakit.export(good, tmp_path / "good.jsonl")
    assert sotakit.score(good, gold) == sotakit.score(exported, gold)
    assert sotakit.score(good, gold)["own"]["f1 by paper"] == 100
    scores = json.loads(command("score", bad.path, "--gold", gold, "--json").stdout)
    assert (scores["papers"], scores["failed_papers"], scores["own"]["wanted"]) == (8, 2, 8)
    assert scores["own"]["wrong"] == {"dataset": 6}
    printed = " ".join(command("score", bad.path, "--gold", gold).stdout.split())
    assert "8 labelled papers; 2 failed or missing" in printed
    assert "Wrong: dataset 6 6" in printed


def test_runs_are_compared_with_intervals_in_every_format(good_and_bad, tmp_path):
    files = [tmp_path / f"comparison.{ending}" for ending in ("html", "md", "tex", "csv")]
    compared = sotakit.compare(good_and_bad, labels_file(tmp_path, 9), out=files)
    good, bad = compared["runs"]
    assert (compared["measure"], compared["papers"], bad["usage"]["failed"]) == ("own_f1_by_paper", 9, 3)
    estimate = good["measures"]["own_f1_by_paper"]
    assert estimate["low"] < estimate["value"] == 88.89 < estimate["high"]
    assert bad["against_baseline"]["own_f1_by_paper"]["significant"]
    assert (bad["errors"]["wrong_dataset"], bad["errors"]["missed"]) == (6, 9)
    assert "bad failed on or lacks 3 labelled paper(s)" in compared["notes"][1]
    assert all("88.9" in file.read_text("utf-8") or "88.89" in file.read_text("utf-8") for file in files)


def test_exports_are_compared_with_their_calibration(tmp_path):
    said = record("0.25", paper="p000", dataset="Toy", metric="F1", probability=0.75)
    export = write(tmp_path, {"export.jsonl": json.dumps(said)}) / "export.jsonl"
    compared = sotakit.compare([export], labels_file(tmp_path, 1), out=tmp_path / "out.md")
    assert compared["runs"][0]["calibration_error"] == {"own": 25, "whole": 25}
    assert "Calibration error" in (tmp_path / "out.md").read_text("utf-8")


def test_a_sweep_ranks_by_table_labels(server, tmp_path):
    generated_papers(tmp_path / "in", 8)
    labels_file(tmp_path)
    server.reply = lambda body: read_off(body) if prompt_of(body).startswith("Read the research") else results()
    head = f'input = "in"\ngold = "labels.jsonl"\nout = "out"\nbase_url = "{server.url}"\ntokenizer = "estimate"'
    write(tmp_path, {"sweep.toml": f'{head}\nmodel = "toy"\n[grid]\nprompt = ["drop-1", "zero-shot"]\n'})
    summary = sotakit.sweep(tmp_path / "sweep.toml", jobs=1)
    assert [(row["name"], row["value"]) for row in summary["ranking"]] == [("zero-shot", 100), ("drop-1", 0)]
    assert summary["effects"][1]["gain"] == 100
    assert "Own F1 by paper" in (tmp_path / "out/comparison.html").read_text("utf-8")


LINE = json.dumps({"paper": "a", "cells": [label("70.5")]})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "labels no paper"),
        (f"{LINE}\n{LINE[:40]}", "line 2: not a paper's table labels .Invalid JSON"),
        (f"{LINE}\n\n{LINE}", "line 3: a is labelled twice"),
        (LINE.replace('"dataset"', '"data"'), "line 1.*cells.1: a score needs own, dataset"),
        (json.dumps(record("70.5")), "line 1.*cells: Field required"),
    ],
)
def test_faulty_labels_are_named_with_their_line(tmp_path, text, cause):
    write(tmp_path, {"labels.jsonl": text, "export.jsonl": json.dumps(record("70.5"))})
    with pytest.raises(SotakitError, match=f"labels.jsonl.*{cause}"):
        sotakit.score(tmp_path / "export.jsonl", tmp_path / "labels.jsonl")


def test_what_table_labels_cannot_score_is_refused(example_run, tmp_path):
    gold = labels_file(tmp_path)
    write(tmp_path, {"paper.tex": document("Text.")})
    for call, message in [
        (lambda: sotakit.score(tmp_path / "paper.tex", gold), "neither a run nor a .jsonl export"),
        (lambda: sotakit.score(example_run, gold), "none of its papers is in the gold"),
        (lambda: sotakit.score(example_run, gold, raw=True), "Leave out --raw"),
        (lambda: sotakit.compare([example_run], gold, measure="TUPLE_f1"), "no measure of table labels"),
    ]:
        with pytest.raises(SotakitError, match=message):
            call()
