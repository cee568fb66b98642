import gzip
import json
import os
import shutil
import sys
from dataclasses import dataclass, field

import pytest
from filelock import FileLock
from support.papers import document, write
from support.paths import EXAMPLES, STORED
from support.running import lines

import sotakit
from sotakit import Run, SotakitError
from sotakit.extractors.model import TablesModel
from sotakit.readers import discover
from sotakit.runs.extraction import extract_into
from sotakit.runs.runner import ParallelRunner
from sotakit.runs.store import paper_file, store_paper


def extract_counting(*arguments, **options):
    """The run, and how many papers were worked on."""
    done = []
    return sotakit.extract(*arguments, progress=lambda count, _: done.append(count), **options), len(done)


def test_the_same_command_resumes(papers, tmp_path):
    run, first = extract_counting(papers, tmp_path / "run")
    before = lines(run)
    _, second = extract_counting(papers, tmp_path / "run")
    assert (first, second, lines(run)) == (5, 0, before)


def test_the_default_folder_depends_on_the_settings(papers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = [sotakit.extract(papers, min_confidence=level).path for level in (None, None, 0.5)]
    assert paths[0] == paths[1] != paths[2]


def test_two_processes_give_the_same_results(example_run, tmp_path):
    assert lines(sotakit.extract(EXAMPLES, tmp_path / "run", jobs=2)) == lines(example_run)


@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: b"garbage\n" + data.split(b"\n", 1)[1]])
def test_a_damaged_line_is_done_again_and_nothing_doubles(papers, tmp_path, damage):
    before = lines(sotakit.extract(papers, tmp_path / "run"))
    results = tmp_path / "run/results.jsonl"
    results.write_bytes(damage(results.read_bytes()))
    run, redone = extract_counting(papers, tmp_path / "run")
    assert (redone, lines(run)) == (1, before)


def test_an_interrupted_run_keeps_its_papers_and_cannot_be_submitted(papers, tmp_path):
    def interrupt(done, _):
        assert len(lines(tmp_path / "run")) == done  # results are on disk as papers finish
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sotakit.extract(papers, tmp_path / "run", jobs=1, progress=interrupt)
    assert [answer.status for answer in Run(tmp_path / "run").answers.values()].count("pending") == 3
    with pytest.raises(SotakitError, match="3 paper"):
        sotakit.submit(tmp_path / "run", tmp_path / "s.zip")
    assert extract_counting(papers, tmp_path / "run")[1] == 3


def test_other_settings_are_refused_unless_overwritten(papers, tmp_path):
    before = lines(sotakit.extract(papers, tmp_path / "run"))
    with pytest.raises(SotakitError, match=r"min_confidence was 0\.0, now 0\.5"):
        sotakit.extract(papers, tmp_path / "run", min_confidence=0.5)
    assert lines(tmp_path / "run") == before
    assert extract_counting(papers, tmp_path / "run", min_confidence=0.5, overwrite=True)[1] == 5


@pytest.mark.parametrize("given", ["harbour-vlm", "harbour-vlm/main.tex"])
def test_a_change_in_an_included_file_is_noticed_and_announced(papers, tmp_path, caplog, given):
    sotakit.extract(papers / given, tmp_path / "run")
    table = papers / "harbour-vlm/tables/results.tex"
    table.write_text(table.read_text().replace("74.8", "75.9"))
    (answer,) = sotakit.extract(papers / given, tmp_path / "run").answers.values()
    scores = [result.score for result in answer.results]
    assert "75.9" in scores
    assert "74.8" not in scores
    assert "changed" in caplog.text


def test_another_paper_with_a_stored_id_is_refused(papers, tmp_path):
    sotakit.extract(papers / "gated-span-tagger/paper.tex", tmp_path / "run")
    with pytest.raises(SotakitError, match="another paper with the id 'paper'"):
        sotakit.extract(papers / "tied-memory-lm/paper.tex", tmp_path / "run")


def test_a_failure_is_stored_counted_blocking_and_retried(papers, tmp_path):
    survey = papers / "summarisation-survey/paper.tex"
    text = survey.read_text()
    survey.write_text("")
    run = sotakit.extract(papers, tmp_path / "run")
    failure = run.answers["summarisation-survey"]
    assert (failure.status, failure.results) == ("failed", [])
    assert "paper.tex: it is empty" in failure.error
    scores = sotakit.score(run, papers)
    assert (scores["CLASSIFY_GeneralAcc"], scores["failed_papers"]) == (80, 1)
    with pytest.raises(SotakitError, match="--fill-failed"):
        sotakit.submit(run, tmp_path / "s.zip")
    filled = sotakit.submit(run, tmp_path / "s.zip", fill_failed="unanswerable")
    assert sotakit.score(filled, papers)["CLASSIFY_GeneralAcc"] == 100
    survey.write_text(text)
    run, redone = extract_counting(papers, tmp_path / "run")
    assert (redone, len(lines(run)), run.answers["summarisation-survey"].status) == (1, 5, "unanswerable")


def test_a_run_needs_neither_its_inputs_nor_its_place(papers, tmp_path):
    sotakit.extract(papers, tmp_path / "run")
    original = sotakit.read(papers / "harbour-vlm")
    shutil.rmtree(papers)
    assert Run(shutil.move(tmp_path / "run", tmp_path / "moved")).paper("harbour-vlm") == original


def test_a_folder_that_is_no_run_is_left_alone(papers):
    with pytest.raises(SotakitError, match="is not a run"):
        sotakit.extract(papers, papers, overwrite=True)


def test_two_commands_cannot_share_a_run(papers, tmp_path):
    (tmp_path / "run").mkdir()
    with FileLock(tmp_path / "run/.lock"), pytest.raises(SotakitError, match="another command"):
        sotakit.extract(papers, tmp_path / "run")


def test_a_later_format_is_refused(tmp_path):
    with pytest.raises(SotakitError, match="Upgrade sotakit"):
        Run(write(tmp_path, {"run.json": '{"format_version": 99}'}))


def test_a_stored_run_of_format_1_opens_whole():
    run = Run(STORED / "run-1")
    for answer, line in zip(run.answers.values(), lines(run), strict=True):
        opened = answer.to_dict()
        for result, stored in zip(opened.pop("results"), line.pop("results"), strict=True):
            assert stored.items() <= result.items()
        assert line.items() <= opened.items()
    result = next(result for result in run.answers["gated-span-tagger"].results if result.score == "93.62")
    assert run.paper("gated-span-tagger").text[result.evidence.start : result.evidence.end] == "93.62 ± 0.08"
    assert sotakit.score(run, EXAMPLES)["SCORE_INEXACT_recall"] == 100


def test_a_stored_review_of_format_1_still_applies(tmp_path):
    folder = shutil.copytree(STORED / "run-1", tmp_path / "run")
    shutil.copy(STORED / "review-1.json", folder / "review.json")
    reviewed = {(row["dataset"], row["score"]) for row in Run(folder).records() if row["review"]}
    assert reviewed == {("CoNLL 2003 (English)", "93.62"), ("OntoNotes 5.0", "90.74")}


@dataclass
class Fragile:
    model: TablesModel = field(default_factory=TablesModel.of)

    def identity(self):
        return {"settings": {}, "models": {}}

    def __call__(self, paper, warnings):
        if "fatal" in paper.text:
            os._exit(1)
        if "buggy" in paper.text:
            raise ZeroDivisionError
        return [], []


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in extractor must be inherited by a fork")
def test_a_paper_that_kills_its_worker_or_hits_a_bug_fails_alone(tmp_path):
    texts = ["fine", "fatal", "fine", "buggy", "fine", "fine"]
    folder = write(tmp_path / "in", {f"{number}.tex": document(text) for number, text in enumerate(texts)})
    run = extract_into(tmp_path / "run", discover([folder]), ParallelRunner(Fragile()), jobs=2)
    assert [answer.status == "failed" for answer in run.answers.values()] == [text != "fine" for text in texts]


@pytest.mark.parametrize("warning", ["café.tex is missing", "caf\udce9.tex is missing"])
def test_a_paper_is_stored_whole_even_if_it_names_a_file_that_is_not_utf_8(tmp_path, warning):
    paper = sotakit.read(EXAMPLES / "gated-span-tagger")
    paper.warnings.append(warning)
    store_paper(tmp_path, paper, "hash")
    assert json.loads(gzip.decompress(paper_file(tmp_path, paper.id, "hash").read_bytes()))["paper"] == paper.to_dict()
