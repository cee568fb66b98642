import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.fake_server import FakeServer, completion, error, paper_of, prompt_of, read_off
from support.papers import generated_papers, write
from support.paths import STORED, TAGGER_PAPER
from support.running import command, only, statuses

from sotakit import Run, SotakitError
from sotakit.llm.cache import Cache
from sotakit.llm.calls import Request
from sotakit.llm.tokens import estimate


def test_whatever_changes_an_answer_misses_the_cache(prompted, server, papers, tmp_path, monkeypatch):
    paper, template = papers / TAGGER_PAPER.name / "paper.tex", tmp_path / "mine.j2"

    def calls_of(**options):
        return prompted(paper, **{"prompt": template} | options).info["usage"]["calls"]

    template.write_text("JSON: {{ context }}")
    assert [calls_of(), calls_of(), calls_of(concurrency=2, timeout=9, retries=1)] == [1, 0, 0]
    changes = [{"model": "b"}, {"temperature": 1}, {"reply_tokens": 99}, {"reply_format": "json"}, {"no_cache": True}]
    assert [calls_of(**change) for change in changes] == [1] * 5
    with closing(FakeServer()) as other:
        assert calls_of(base_url=other.url) == 1
    template.write_text("JSON, please: {{ context }}")
    assert calls_of() == 1
    paper.write_text(paper.read_text().replace("93.62", "93.63"))
    assert calls_of() == 1
    monkeypatch.setattr("sotakit.extractors.prompted.config.reply_schema", lambda: {"type": "object"})
    assert [calls_of(), calls_of()] == [1, 0]


def test_an_edited_template_does_not_mix_into_a_run(prompted, tmp_path):
    write(tmp_path, {"mine.j2": '{% include "top.j2" %}{{ context }}', "top.j2": "A"})
    prompted(out="run", prompt=tmp_path / "mine.j2")
    write(tmp_path, {"top.j2": "B"})
    with pytest.raises(SotakitError, match="a change in the prompt"):
        prompted(out="run", prompt=tmp_path / "mine.j2")


def test_a_run_killed_mid_write_resumes_without_a_call(prompted, server, tmp_path):
    folder, server.reply = generated_papers(tmp_path / "in", 3), read_off
    before = prompted(folder, "run").answers
    for name in ("results.jsonl", "calls.jsonl"):
        path = tmp_path / "run" / name
        path.write_bytes(path.read_bytes()[:-30])
    run = prompted(folder, "run")
    assert (run.answers, len(server.calls)) == (before, 3)
    assert [call["cached"] for call in run.calls()] == [False, False, True]


def test_a_file_that_is_no_cache_is_left_alone(prompted, tmp_path):
    write(tmp_path, {"notes.txt": "my notes " * 100})
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE mine (a)")
    for path in (tmp_path / "notes.txt", tmp_path / "other.db"):
        before = path.read_bytes()
        with pytest.raises(SotakitError, match=f"{path.name}: not a usable reply cache"):
            prompted(cache=path)
        assert path.read_bytes() == before


def test_a_stored_cache_of_format_1_still_answers(tmp_path):
    request = Request([{"role": "user", "content": "Hé"}], 9, 0.5, "schema", {"type": "object"}, 1)
    key = request.key({"server": "here", "model": "toy"})
    with closing(Cache(Path(shutil.copy(STORED / "cache-1.sqlite", tmp_path)))) as cache:
        assert (cache.get(key).text, cache.get(key).prompt_tokens) == ("[]", 7)


def test_a_stored_prompted_run_of_format_1_opens_whole():
    run = Run(STORED / "prompted-run-1")
    assert (only(run).claims[0]["score"], only(run).results[0].score) == ("93.62%", "93.62")
    assert [call["reply"]["prompt_tokens"] for call in run.calls()] == [100]


def dear(body):
    """The longest reply that the request allows."""
    return completion(read_off(body), "stop", estimate(prompt_of(body)), body["max_completion_tokens"])


def test_max_cost_stops_before_the_limit_and_a_higher_one_goes_on(prompted, server, tmp_path):
    folder, server.reply = generated_papers(tmp_path / "in", 10), dear
    for _ in range(2):  # the limit is the run's, so the same command spends nothing more
        run = prompted(folder, "run", model="gpt-4o", max_cost=0.15)
        assert (statuses(run).count("results"), statuses(run).count("pending"), len(server.calls)) == (3, 7, 3)
        assert (0.12 < run.info["usage"]["cost"] <= 0.15, run.info["finished"]) == (True, None)
    assert (statuses(prompted(folder, "run", model="gpt-4o", max_cost=1)), len(server.calls)) == (["results"] * 10, 10)
    assert statuses(prompted(folder, model="gpt-4o", max_cost=0)) == ["results"] * 10  # all from the cache


def test_cheap_replies_free_what_was_held_for_them(prompted, server, tmp_path):
    server.reply = read_off
    assert statuses(prompted(generated_papers(tmp_path / "in", 10), model="gpt-4o", max_cost=0.06)) == ["results"] * 10


@pytest.fixture
def batched(prompted, tmp_path):
    folder = generated_papers(tmp_path / "in", 3)
    return lambda **options: prompted(folder, "run", **{"model": "gpt-4o", "batch": True} | options)


def test_a_batch_is_submitted_left_and_collected(batched, batches, server):
    assert statuses(batched()) == statuses(batched()) == ["pending"] * 3
    with pytest.raises(SotakitError, match="Add --batch"):
        batched(batch=False)
    batches.end()
    run = batched()
    assert [answer.results[0].score for answer in run.answers.values()] == ["0.25", "1.25", "2.25"]
    assert (len(batches.submitted), server.calls) == (1, [])
    assert run.info["usage"]["cost"] == pytest.approx(3 * 0.00045 / 2)


def test_an_expired_batch_keeps_what_finished(batched, batches):
    batched()
    batches.end("expired", expired=1)
    run = batched()
    assert sorted(statuses(run)) == ["failed", "results", "results"]
    assert "batch_expired" in "".join(answer.error or "" for answer in run.answers.values())
    assert (sorted(statuses(batched())), len(batches.submitted[1])) == (["pending", "results", "results"], 1)


def test_a_failed_batch_fails_its_papers(batched, batches):
    batched()
    batches.end("failed")
    assert statuses(batched()) == ["failed"] * 3


def test_repairs_and_shorter_prompts_go_into_a_second_batch(batched, batches, server):
    faults = {" 0.25": "Lorem", " 1.25": error(400, "The maximum context length is 2048 tokens.")}
    server.reply = lambda body: next((f for mark, f in faults.items() if mark in paper_of(body)), read_off(body))
    batched()
    batches.end()
    assert statuses(batched()) == ["pending", "pending", "results"]
    faults.clear()
    batches.end()
    assert (statuses(batched()), list(map(len, batches.submitted))) == (["results"] * 3, [3, 2])


def test_max_cost_counts_what_is_in_batches(batched, batches):
    batched(max_cost=0.05)
    batched(max_cost=0.05)
    assert list(map(len, batches.submitted)) == [2]


def test_the_calls_of_a_killed_run_are_still_added_up(prompted):
    run = prompted()
    (run.path / "run.json").write_text(json.dumps(run.info | {"usage": {"seconds": 0}}))
    assert "1 call(s), 0 from the cache; 100 prompt" in command("calls", run.path).stderr
