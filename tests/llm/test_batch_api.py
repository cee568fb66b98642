"""What the Batch API's refusals teach. test_cache_and_cost.py has its ordinary course."""

import json

import pytest
from support.fake_server import Raw, error, read_off
from support.papers import generated_papers
from support.running import statuses

from sotakit.llm.tokens import estimate


@pytest.fixture
def batched(prompted, tmp_path):
    folder = generated_papers(tmp_path / "in", 5)
    usual = {"model": "org/toy", "batch": True, "prompt": "zero-shot", "context": "docfull"}
    return lambda **options: statuses(prompted(folder, "run", **usual | options))


def sizes(batches):
    return list(map(len, batches.submitted))


def over_the_cap(batches, message):
    batches.end("failed")
    batches.latest["errors"] = {"data": [{"code": "token_limit_exceeded", "message": message}]}


def test_a_model_without_a_preset_is_not_sent_max_tokens(batched, batches):
    batched(model="gpt-9")
    assert "max_tokens" not in batches.submitted[0][0]["body"]


def test_objections_change_the_next_batch(batched, batches, server):
    objections = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
    }
    server.reply = lambda body: next((error(400, objections[k]) for k in objections if k in body), read_off(body))
    for _ in range(3):
        assert batched() == ["pending"] * 5
        batches.end()
    assert (batched(), sizes(batches)) == (["results"] * 5, [5, 5, 5])


@pytest.mark.parametrize("is_stated", [True, False])
def test_batches_stay_under_the_cap_on_enqueued_tokens(batched, batches, is_stated):
    batched()
    cap = int(2.5 * (estimate(batches.submitted[0][0]["body"]["messages"][0]["content"]) + 48))
    over_the_cap(batches, "Enqueued token limit reached." + (f" Limit: {cap:,} enqueued tokens." if is_stated else ""))
    assert batched() == batched() == ["pending"] * 5
    assert sizes(batches) == [5, 2]
    for _ in range(3):
        batches.end()
        last = batched()
    assert (last, sizes(batches)) == (["results"] * 5, [5, 2, 2, 1])


def test_a_request_that_is_over_the_cap_alone_fails_its_paper(batched, batches):
    batched()
    for _ in range(2):
        over_the_cap(batches, "Limit: 10 enqueued tokens.")
        last = batched()
    assert (sorted(last), sizes(batches)) == (["failed"] + ["pending"] * 4, [5, 1, 1])


def test_a_batch_that_is_refused_at_once_is_halved(batched, batches, server):
    create = server.routes["/v1/batches"]
    refusal = error(400, "Try again later.", code="token_limit_exceeded")
    server.routes["/v1/batches"] = lambda body: refusal if len(batches.submitted[-1]) > 2 else create(body)
    assert (batched(), sizes(batches)) == (["pending"] * 5, [5, 2])


@pytest.mark.parametrize("gone", ["/v1/files/batch-1-output/content", "/v1/batches/batch-1"])
def test_the_papers_of_a_batch_that_was_deleted_are_sent_again(batched, batches, server, caplog, gone):
    batched()
    batches.end()
    del server.routes[gone]
    assert (batched(), "no longer has batch batch-1" in caplog.text) == (["pending"] * 5, True)
    batches.end()
    assert batched() == ["results"] * 5


def test_an_uploaded_file_is_waited_for(batched, batches, server):
    upload, states = server.routes["/v1/files"], ["processed", "running"]
    server.routes["/v1/files"] = lambda form: Raw(200, upload(form).body | {"status": "pending"})
    server.routes["/v1/files/file-1"] = lambda _: Raw(200, {"id": "file-1", "status": states.pop()})
    batched()
    assert server.paths[-3:] == ["/v1/files/file-1", "/v1/files/file-1", "/v1/batches"]


def test_a_list_of_batches_with_only_its_first_keys_is_collected(batched, batches, tmp_path):
    batched()
    path = tmp_path / "run" / "batches.json"
    state = json.loads(path.read_text())
    path.write_text(json.dumps({key: state[key] for key in ("format_version", "batches", "too_long")}))
    batches.end()
    assert (batched(), sizes(batches)) == (["results"] * 5, [5])
