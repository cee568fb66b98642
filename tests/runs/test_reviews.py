import shutil

import pytest
from support.fake_server import prompt_of
from support.publishing import NER_PAPERS, decide, ner_paper, on, run_of, scored

import sotakit
from sotakit import SotakitError


@pytest.fixture
def run(ner_run, tmp_path):
    return sotakit.Run(shutil.copytree(ner_run.path, tmp_path / "run"))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"score": "93.5"}, "93.5 does not stand in the paper"),
        ({"score": "92.2", "evidence": {"table": 0, "row": 1, "col": 1}}, "does not stand at its evidence"),
        ({"action": "approve"}, "action Input should be"),
        ({"dataset": " "}, "dataset String should have"),
        ({"task": None}, "leaves the task"),
    ],
)
def test_a_bad_decision_is_named_and_nothing_is_stored(run, change, said):
    with pytest.raises(SotakitError, match=f"decision 2.*{said}"):
        decide(run, on(run, "0.941", "accept"), on(run, "93.4", "edit") | change)
    assert not (run.path / "review.json").exists()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"paper": "other"}, "has no answer for this paper"),
        ({"result": "abc"}, "has no result abc"),
        ({"action": "no-results", "sha256": "0"}, "another version of the paper"),
    ],
)
def test_a_decision_that_does_not_fit_is_kept_and_named_unless_none_fits(run, change, said):
    with pytest.raises(SotakitError, match=f"decision 1.*{said}"):
        decide(run, on(run, "93.4", "edit") | change)
    assert not (run.path / "review.json").exists()
    assert decide(run, on(run, "0.941", "accept"), on(run, "93.4", "edit") | change) == {"accept": 1, "misfit": 1}
    (misfit,) = sotakit.misfits(run)
    assert said in misfit


def test_reviews_add_up_and_an_older_file_does_not_undo_a_newer_one(run):
    decide(run, on(run, "93.4", "reject", at="2030-01-02T00:00:00Z"))
    counts = decide(run, on(run, "93.4", "accept", at="2030-01-01T00:00:00Z"), on(run, "0.941", "accept"))
    assert counts == {"outdated": 1, "accept": 1}
    assert {record["score"]: record["review"] for record in scored(run) if record["own"]} == {"0.941": "accepted"}


def test_a_review_outlives_a_new_extraction_and_a_comment_in_the_source(tmp_path):
    run = run_of(tmp_path, NER_PAPERS)
    decide(run, on(run, "93.4", "accept"), on(run, "0.941", "accept"))
    run = run_of(tmp_path, NER_PAPERS | {"2001.00001v1": NER_PAPERS["2001.00001v1"] + "%"}, overwrite=True)
    assert {record["score"]: record["review"] for record in scored(run)} == {"93.4": "accepted", "0.941": "accepted"}


def test_reviewed_results_become_gold_and_examples_without_the_inputs(tmp_path, server, prompted):
    run = run_of(
        tmp_path, NER_PAPERS | {"none": ner_paper("GammaNet", "80.1"), "unseen": ner_paper("DeltaNet", "70.1")}
    )
    shutil.rmtree(tmp_path / "papers")
    with pytest.raises(SotakitError, match="nothing is confirmed"):
        sotakit.export(run, tmp_path / "gold", format="gold")
    decide(
        run,
        on(run, "93.4", "edit", dataset="WNUT"),
        on(run, "0.941", "accept"),
        {"paper": "none", "action": "no-results"},
    )
    gold = sotakit.export(run, tmp_path / "gold", format="gold")
    assert (gold / "none" / "annotations.json").read_text() == "unanswerable" and not (gold / "unseen").exists()
    assert sotakit.score(run, gold)["TUPLE_recall"] == 50
    prompted(prompt="few-shot", examples=gold, shots=3)
    assert '"dataset": "WNUT"' in prompt_of(server.calls[0]) and "AlphaNet" in prompt_of(server.calls[0])
