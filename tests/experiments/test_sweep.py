import json
import re
import zipfile
from collections import Counter

import pytest
from support.fake_server import FakeBatches, completion, error, paper_of, prompt_of, read_off, results
from support.papers import labelled_papers, write
from support.paths import EVAL, EXAMPLES
from support.running import command

import sotakit
from sotakit import Run, SotakitError
from sotakit.readers.sampling import stratified_order
from sotakit.runs import parse_cache

SHIPPED = EVAL / "sweeps"
GRID = 'context = ["docfull", "evidence"]\nprompt = ["drop-1", "zero-shot"]'


@pytest.fixture
def sweep_file(server, tmp_path):
    """Only the zero-shot prompt gets right answers."""
    labelled_papers(tmp_path / "in", 16)
    server.reply = lambda body: read_off(body) if prompt_of(body).startswith("Read the research") else results()

    def make(grid=GRID, top='model = "toy"'):
        head = f'input = "in"\nout = "out"\nbase_url = "{server.url}"\ntokenizer = "estimate"\nmeasure = "TUPLE_f1"'
        return write(tmp_path, {"sweep.toml": f"{head}\n{top}\n[grid]\n{grid}\n"}) / "sweep.toml"

    return make


def ranking(summary):
    return [(row["name"], row["value"]) for row in summary["ranking"]]


def test_a_sweep_ends_in_a_ranking_effects_and_the_winners_zip(sweep_file, tmp_path):
    done = command("sweep", sweep_file())
    summary = json.loads((tmp_path / "out/sweep.json").read_text())
    assert (done.returncode, summary["comparison"]["notes"]) == (0, [])
    assert re.search(r"1 +docfull / zero-shot +100.0", done.stdout)
    assert [value for _, value in ranking(summary)] == [100, 100, 0, 0]
    gains = {(effect["factor"], effect["value"]): effect["gain"] for effect in summary["effects"]}
    assert (gains["prompt", "zero-shot"], gains["context", "evidence"], gains["prompt", "drop-1"]) == (100, 0, None)
    assert sotakit.score(tmp_path / "out/winner.zip", tmp_path / "in")["TUPLE_f1"] == 100
    assert Run(summary["ranking"][3]["runs"][0]).info["settings"]["prompt"] == "drop-1"
    assert "Ranking on 16 papers" in (tmp_path / "out/comparison.html").read_text(encoding="utf-8")


def test_papers_are_parsed_once_and_a_changed_one_again(sweep_file, tmp_path, monkeypatch):
    parses, read = Counter(), parse_cache.read_with_parts
    monkeypatch.setattr(parse_cache, "read_with_parts", lambda given: parses.update([given.id]) or read(given))
    sotakit.sweep(sweep_file(), jobs=1)
    assert (len(parses), set(parses.values())) == (16, {1})
    paper = tmp_path / "in/p003/paper.tex"
    paper.write_text(paper.read_text().replace("3.25", "33.25"))
    assert ranking(sotakit.sweep(sweep_file(), jobs=1))[0][1] == 93.75
    assert (parses["p003"], parses.total()) == (2, 17)


@pytest.mark.parametrize("cache", ["", "no_cache = true"])
def test_equal_requests_are_sent_once_as_the_dry_run_said(sweep_file, server, tmp_path, cache):
    file = sweep_file('context_tokens = [500, 900]\nprompt = ["zero-shot", "drop-1"]', f'model = "gpt-4o"\n{cache}')
    forecast = sotakit.sweep(file, dry_run=True, jobs=1)
    assert (server.paths, (tmp_path / "out").exists()) == ([], False)
    assert 0 < forecast["cost"] < forecast["max_cost"]
    summary = sotakit.sweep(file, jobs=1)
    assert len(server.calls) == forecast["calls"] == 32
    assert {run["usage"]["cost"] for run in summary["comparison"]["runs"]} == {0.0072}
    assert sotakit.sweep(file, dry_run=True)["calls"] == 0


def test_a_new_value_or_factor_runs_only_the_new_cells(sweep_file, server, tmp_path, monkeypatch):
    sotakit.sweep(sweep_file('prompt = ["zero-shot"]'), jobs=1)
    monkeypatch.setenv("SOTAKIT_CACHE", str(tmp_path / "empty.sqlite"))
    summary = sotakit.sweep(sweep_file(GRID), jobs=1)
    assert (len(summary["ranking"]), len(server.calls), len(list((tmp_path / "out/cells").iterdir()))) == (4, 64, 4)


def test_a_stopped_sweep_resumes(sweep_file, server):
    file, honest = sweep_file(top='model = "toy"\nconcurrency = 1'), server.reply
    server.reply = lambda body: error(429, type="insufficient_quota") if len(server.calls) == 23 else honest(body)
    with pytest.raises(SotakitError, match="quota is spent"):
        sotakit.sweep(file, jobs=1)
    assert (sotakit.sweep(file, jobs=1)["winner"], len(server.calls)) == ("docfull / zero-shot", 65)


def test_repeats_are_asked_anew_and_ranked_by_their_mean(sweep_file, server):
    file = sweep_file("repeats = 3", 'model = "toy"\ntemperature = 0.7\nsample = 4')
    server.reply = lambda body: read_off(body) if len(server.calls) <= 8 else results()
    for _ in range(2):
        (row,) = sotakit.sweep(file, jobs=1)["ranking"]
        assert (row["repeats"], row["value"], len(server.calls)) == ([100, 100, 0], 80, 12)


def test_what_has_no_effect_makes_no_cell(sweep_file):
    grid = 'extractor = ["embedded", "prompted"]\nprompt = ["zero-shot", "few-shot"]\nshots = [1, 2]'
    names = [cell["name"] for cell in sotakit.sweep(sweep_file(grid), dry_run=True, sample=1)["cells"]]
    assert names == ["embedded", "zero-shot", "few-shot / shots=1", "few-shot / shots=2"]


def test_halving_drops_only_clear_losers(sweep_file, server):
    summary = sotakit.sweep(sweep_file(top='model = "toy"\nhalving = { first = 8 }'), jobs=1)
    assert [(row["papers"], row["dropped"]) for row in summary["ranking"]] == [(16, False)] * 2 + [(8, True)] * 2
    assert (len(server.calls), summary["effect_papers"]) == (48, 8)
    server.reply = read_off
    summary = sotakit.sweep(sweep_file(top='model = "other"\nhalving = { first = 8 }'), jobs=1)
    assert not any(row["dropped"] for row in summary["ranking"])


def test_max_cost_is_the_whole_sweeps(sweep_file, server, tmp_path):
    server.reply = lambda body: completion(read_off(body), "stop", 100, 1000)  # about a cent
    top = 'model = "gpt-4o"\nreply_tokens = 1000\nmax_cost = '
    for _ in range(2):
        summary = sotakit.sweep(sweep_file(top=top + "0.25"), jobs=1)
        assert (summary["winner"], (tmp_path / "out/winner.zip").exists(), len(server.calls)) == (None, False, 24)
    assert sotakit.sweep(sweep_file(top=top + "1"), jobs=1)["winner"]


def test_a_winner_with_a_failure_is_not_submitted_unasked(sweep_file, server, tmp_path):
    server.reply = lambda body: error(400) if " 2.25" in paper_of(body) else read_off(body)
    done = command("sweep", sweep_file('prompt = "zero-shot"'))
    assert (done.returncode, (tmp_path / "out/winner.zip").exists()) == (1, False)
    assert "the winner failed on 1 paper(s)" in done.stderr
    summary = sotakit.sweep(sweep_file('prompt = "zero-shot"'), fill_failed="unanswerable", sample=5)
    with zipfile.ZipFile(summary["submission"]) as archive:
        assert len(archive.namelist()) == 5


def test_a_sample_is_seeded_stratified_and_nested():
    sizes = {f"p{n}": [0, 0, 0, 1, 20][n % 5] for n in range(500)}
    order = stratified_order(sizes, 0)
    assert Counter(sizes[paper] for paper in order[:50]) == {0: 30, 1: 10, 20: 10}
    assert order == stratified_order(dict(reversed(sizes.items())), 0) != stratified_order(sizes, 1)


@pytest.mark.parametrize(
    ("grid", "top", "message"),
    [
        ('promt = ["hints"]', "", r"grid.1.promt is not a known key \(did you mean prompt\?\)"),
        (GRID, "sampel = 3", r"sampel is not a known key \(did you mean sample\?\)"),
        (GRID + "\nsample = 3", "", "sample belongs above the first table"),
        ('context = ["evidense"]', 'model = "toy"', "did you mean evidence"),
        ("prompt = []", 'model = "toy"', "grid.1.prompt: .*at least 1"),
        ('shots = ["many"]', 'model = "toy"', "grid.1.shots.1: .*integer"),
        ("budget = [5]", 'model = "toy"', "context-tokens is 5"),
        (GRID, "", "need a model"),
        (GRID + "\n[models.tyo]\nwindow = 999", 'model = "toy"', r"models.tyo .*did you mean toy"),
        (GRID, 'model = "toy"\nmax_cost = 1', "needs the prices of toy"),
        (f"shots = {list(range(50))}\nbudget = {list(range(50, 99))}", 'model = "toy"', "more than 2,000 cells"),
    ],
)
def test_a_mistake_in_the_file_is_named_before_any_call(sweep_file, server, grid, top, message):
    with pytest.raises(SotakitError, match=message):
        sotakit.sweep(sweep_file(grid, top))
    assert server.paths == []


def test_a_sweep_leaves_a_foreign_folder_alone(sweep_file, tmp_path):
    with pytest.raises(SotakitError, match="is not a sweep"):
        sotakit.sweep(sweep_file(), out=write(tmp_path / "mine", {"notes.txt": "keep"}))


@pytest.mark.parametrize(("name", "cells"), [("l3s", 12), ("amatu", 33), ("frames", 15), ("small-model", 4)])
def test_the_shipped_sweeps_expand_to_their_grids(name, cells):
    from sotakit.experiments.sweep.setup import set_up

    assert len(set_up(SHIPPED / f"{name}.toml", {"input": EXAMPLES}).configurations) == cells


def test_a_sweep_in_batches_has_a_winner_once_they_are_collected(sweep_file, server):
    batches, file = FakeBatches(server), sweep_file('prompt = "zero-shot"', 'model = "gpt-4o"\nbatch = true')
    assert (sotakit.sweep(file, jobs=1)["winner"], len(batches.submitted[0])) == (None, 16)
    batches.end()
    assert (ranking(sotakit.sweep(file, jobs=1))[0][1], len(batches.submitted), server.calls) == (100, 1, [])
