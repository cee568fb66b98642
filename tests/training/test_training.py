import random

import numpy as np
import pytest
from support.made_up import BENCHMARKS, corpus
from support.papers import write
from support.paths import EXAMPLES
from support.running import command

import sotakit
from sotakit import SotakitError
from sotakit.listing import bundle
from sotakit.readers.annotations import Entry, write_annotation

try:
    from sotakit.training.boosting import Recipe, fit
    from sotakit.training.calibration import fit_calibration
    from sotakit.training.corpus import load_examples
    from sotakit.training.cross_fitting import CrossFitting
except SotakitError as error:  # LightGBM needs the system's OpenMP library, which a bare machine may lack
    pytest.skip(str(error), allow_module_level=True)


def test_a_trained_bundle_extracts_from_papers_it_has_not_seen(tmp_path):
    training = write(corpus(tmp_path / "train", range(90)), {"bad/p.tex": "", "bad/annotations.json": "unanswerable"})
    trained = sotakit.train_tables(training, tmp_path / "model", jobs=2)
    assert {entry.triple for entry in bundle.load_catalogue(trained).benchmarks} == {row[:3] for row in BENCHMARKS}
    held_out = corpus(tmp_path / "held-out", range(200, 215))
    scores = sotakit.score(sotakit.extract(held_out, tmp_path / "run", bundle=trained), held_out)
    assert (scores["TUPLE_f1"], scores["CLASSIFY_GeneralAcc"]) == (100, 100)


def test_no_memory_of_a_fold_knows_its_papers_in_any_version(tmp_path):
    only_here = write_annotation([Entry("Lone Task", "LoneSet", "F1", "1.5")])
    first, second = corpus(tmp_path / "a", range(40)), corpus(tmp_path / "b", [1], "v2")
    write(tmp_path, {"a/2401.00001v1/annotations.json": only_here, "b/2401.00001v2/annotations.json": only_here})
    examples = load_examples([first, second])
    (fold,) = {example.fold for example in examples if example.source.id.startswith("2401.00001")}
    fitting = CrossFitting(1, print)
    assert fitting.read(examples).catalogue.names["task"].uses["Lone Task"] == 1
    assert "Lone Task" not in fitting.fold_indexes[fold].catalogue.names["task"].number


def test_too_few_papers_are_refused(tmp_path):
    done = command("train", "tables", EXAMPLES, cwd=tmp_path)
    assert done.returncode == 2
    assert "only 4 papers have results" in done.stderr


def test_training_does_not_write_into_someone_elses_folder(tmp_path):
    with pytest.raises(SotakitError, match="is not a model bundle"):
        sotakit.train_tables(corpus(tmp_path, range(40)), tmp_path)


def test_exported_trees_treat_a_missing_value_as_training_did():
    matrix = np.array([[np.nan], [0], [1]] * 100, np.float32)
    forest = fit(["x"], matrix, np.array([1.0, 0, 0] * 100), np.ones(300), Recipe(50, 4, 0.3, 5), 1)
    assert forest.predict({"x": matrix[:3, 0]}).round().tolist() == [1, 0, 0]


def test_calibration_corrects_an_overconfident_model():
    draws = random.Random(0)
    outcomes = [(raw := draws.random(), draws.random() < raw / 2) for _ in range(20_000)]
    assert fit_calibration(outcomes)(0.8) == pytest.approx(0.4, abs=0.03)


def test_the_catalogue_learns_how_curators_write_and_repeat_scores(tmp_path):
    folder = corpus(tmp_path / "train", range(40))
    for seed, scores in enumerate([["1.5%", "1.6%"], ["2.5%", "2.6%"], ["3.5", "3.6"]]):
        gold = write_annotation([Entry("Lone Task", "LoneSet", "F1", score) for score in scores])
        write(folder, {f"2401.{seed:05}v1/annotations.json": gold})
    catalogue = CrossFitting(1, print).read(load_examples([folder])).catalogue
    lone = catalogue.find(("Lone Task", "LoneSet", "F1"))
    assert (lone.form, lone.habits) == ("%", (0.7, 0, 0.7))
    assert {entry.form for entry in catalogue.benchmarks if entry is not lone} == {""}
