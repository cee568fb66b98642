"""Runs, sweeps and training folders of format 1 open whole, and show what they showed. See stored/README.md."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from support.paths import EXAMPLES, STORED

import sotakit
from sotakit import Run, SotakitError
from sotakit.llm.batch import open_batches
from sotakit.paper.numbers import first_value
from sotakit.training.folder import opening_record

RUNS = ["all-rows-run-1", "ensemble-run-1"]


def json_in(path):
    return json.loads(path.read_text(encoding="utf-8"))


def lines_in(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("name", RUNS)
def test_a_run_exports_the_same_records(name, tmp_path):
    today = lines_in(sotakit.export(STORED / name, tmp_path / "export.jsonl"))
    for record, then in zip(today, lines_in(STORED / f"{name}-outputs/export.jsonl"), strict=True):
        del then["run"]
        if then["score"] and first_value(then["score"]).unit:
            del then["value"]  # the release left out the K, M or B
        assert {key: record[key] for key in then} == then


@pytest.mark.parametrize("name", RUNS)
def test_a_run_gives_the_same_rankings(name):
    def rankings(boards):
        keys = ("rank", "model", "score", "own", "review")
        return sorted(([[row[key] for key in keys] for row in board["rows"]] for board in boards), key=repr)

    assert rankings(sotakit.boards(STORED / name)) == rankings(json_in(STORED / f"{name}-outputs/boards.json"))


@pytest.mark.parametrize("name", RUNS)
def test_a_run_gives_the_same_submission(name, tmp_path):
    with zipfile.ZipFile(sotakit.submit(STORED / name, tmp_path / "submission.zip")) as archive:
        today = {member: archive.read(member).decode() for member in archive.namelist()}
    assert today == json_in(STORED / f"{name}-outputs/submission.json")


def test_the_cells_of_a_sweep_score_as_it_ranked_them():
    ranking = json_in(STORED / "sweep-1/sweep.json")["ranking"]
    scores = [sotakit.score(STORED / row["runs"][0], EXAMPLES)["OVERALL_EXACT_f1"] for row in ranking]
    assert scores == pytest.approx([row["value"] for row in ranking], abs=0.01)
    assert [len(Run(STORED / row["runs"][0]).answers) for row in ranking] == [5, 5]


def test_a_sweeps_folder_is_taken_for_one_unless_its_format_is_later(tmp_path):
    out = Path(shutil.copytree(STORED / "sweep-1", tmp_path / "out"))
    options = {"input": EXAMPLES, "out": out, "dry_run": True, "jobs": 1}
    assert sotakit.sweep(STORED / "sweep-1.toml", **options)["calls"] == 0
    (out / "sweep.json").write_text('{"format_version": 99}')
    with pytest.raises(SotakitError, match="the sweep has format 99"):
        sotakit.sweep(STORED / "sweep-1.toml", **options)


def test_an_entity_bundle_tags_the_same_spans():
    found = sotakit.tag_text("We train the Fjord model on Alpha today.", tagger=STORED / "entities-1")
    assert [(entity.label, entity.text) for entity in found] == [
        ("MLModelGeneric", "the Fjord model"),
        ("MLModel", "Fjord"),
        ("Dataset", "Alpha"),
    ]
    assert [entity.confidence for entity in found] == pytest.approx([1, 1, 0.998], abs=0.01)


def test_a_training_folder_is_resumed_only_with_its_own_settings():
    settings = json_in(STORED / "entities-1/training.json")["settings"]
    assert opening_record(STORED / "entities-1", settings)["seconds"] == 13
    with pytest.raises(SotakitError, match=r"other settings \(epochs\)"):
        opening_record(STORED / "entities-1", settings | {"epochs": 3})


def test_an_open_batch_is_still_known_with_its_cost():
    ((name, requests),) = open_batches(STORED / "batches-1.json").items()
    assert (name, list(requests.values())) == ("batch-1", [0.02285])
