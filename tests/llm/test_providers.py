"""The habits of particular providers and servers, as their documentation and source describe them."""

import json
import sqlite3
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from support.fake_server import Raw, completion, error, paper_of, prompt_of, read_off, results, row
from support.papers import generated_papers
from support.running import only, statuses

from sotakit import SotakitError
from sotakit.llm.calls import Reply, Request
from sotakit.llm.client import Tariff
from sotakit.llm.endpoint import OPENAI_URL, Endpoint
from sotakit.llm.presets import preset_for, shipped_presets
from sotakit.llm.server import ServerBackend
from sotakit.llm.tokens import estimate

GOOD = results(row("93.62"))


def changed(answer, *, choice=None, usage=None):
    answer.body["choices"][0] |= choice or {}
    answer.body["usage"] |= usage or {}
    return answer


def test_a_retired_preset_works_and_names_a_current_one(prompted, server, caplog):
    prompted(model="gpt-6-luna", max_cost=1)
    assert (server.calls[0]["reasoning_effort"], server.calls[0]["max_completion_tokens"]) == ("low", 16000)
    assert "retired" not in caplog.text
    assert only(prompted(model="gpt-4-turbo")).answered
    assert "retired by OpenAI on 2026-10-23; a current model is gpt-6.1-terra" in caplog.text
    presets = shipped_presets()
    assert {presets[old.successor].shutdown for old in presets.values() if old.shutdown} == {None}


def test_a_shutdown_date_does_not_keep_a_run_from_resuming():
    assert preset_for("gpt-4o").fingerprint == "b6cf99886dc39dd2c987efb6ebb55e1b51c54d4b910d71938f429132dd435b72"


def test_reasoning_effort_is_sent_and_keeps_replies_and_runs_apart(prompted, server):
    prompted(out="run")
    prompted(reasoning_effort="high")
    prompted(reasoning_effort="none", model="gpt-6-luna")
    assert [call.get("reasoning_effort") for call in server.calls] == [None, "high", "none"]
    with pytest.raises(SotakitError, match="reasoning_effort was None, now low"):
        prompted(out="run", reasoning_effort="low")
    with pytest.raises(SotakitError, match="Give one of none, minimal"):
        prompted(reasoning_effort="lots")


def test_an_unknown_model_at_openai_is_not_sent_max_tokens():
    unconnected = SimpleNamespace(endpoint=Endpoint(OPENAI_URL, None))
    dialect = ServerBackend(unconnected, preset_for("gpt-9"), None).dialect
    assert dialect.reply_tokens_parameter == "max_completion_tokens"


@pytest.mark.parametrize("status", [400, 422])
def test_any_objection_to_the_temperature_leaves_it_out(prompted, server, status):
    objection = error(status, "`temperature` is deprecated for this model.")
    server.reply = lambda body: objection if "temperature" in body else GOOD
    assert (only(prompted()).status, len(server.calls)) == ("results", 2)


@pytest.mark.parametrize(
    "choice",
    [
        {"finish_reason": "error"},
        {"finish_reason": "insufficient_system_resource"},
        {"error": {"code": 502, "message": "Provider disconnected"}},
    ],
)
def test_a_providers_failure_inside_a_200_is_no_answer(prompted, server, choice):
    server.script(changed(completion(GOOD[:-2]), choice=choice))
    assert "the provider failed" in only(prompted(retries=0)).error
    server.script(changed(completion(GOOD[:-2]), choice=choice), GOOD)
    answer = only(prompted())
    assert (answer.status, answer.warnings, len(server.calls)) == ("results", [], 3)


def test_such_a_failure_in_an_old_cache_is_asked_for_again(prompted, server, tmp_path):
    server.script(results(row("93.62")))
    prompted(cache=tmp_path / "c.sqlite")
    with closing(sqlite3.connect(tmp_path / "c.sqlite")) as database, database:
        database.execute("UPDATE replies SET reply = ?", [json.dumps({"text": GOOD[:-2], "finish_reason": "error"})])
    assert (only(prompted(cache=tmp_path / "c.sqlite")).warnings, len(server.calls)) == ([], 2)


@pytest.mark.parametrize("text", ["", "<think>The table has"])
def test_a_model_that_only_reasons_gets_more_room_and_no_repair(prompted, server, text):
    thinking = completion(text, "length", reasoning="The table has")
    server.reply = lambda body: thinking if body["max_tokens"] < 5000 else GOOD
    assert only(prompted()).status == "results"
    assert [(len(call["messages"]), call["max_tokens"]) for call in server.calls] == [(1, 4096), (1, 16384)]
    for calls in (3, 4):  # a limit that the user gave is kept, and the failure is not cached
        assert "Raise --reply-tokens, or lower --reasoning-effort" in only(prompted(reply_tokens=99)).error
        assert len(server.calls) == calls


def as_ollama(server, window):
    """Its model has a namespace, and is loaded on demand."""
    name, loaded = "hf.co/org/toy:latest", []

    def load(body):
        loaded.append({"name": name, "context_length": window})
        return Raw(200, {"done": True})

    server.routes = {
        "/v1/models": lambda _: Raw(200, {"data": [{"id": name, "owned_by": "org"}]}),
        "/api/version": lambda _: Raw(200, {"version": "0.33.0"}),
        "/api/ps": lambda _: Raw(200, {"models": loaded}),
        "/api/generate": load,
    }
    return "hf.co/org/toy"


def test_ollama_is_recognised_and_asked_for_its_window(prompted, server):
    model = as_ollama(server, 32768)
    assert [prompted(model=model).info["served"]["window"] for _ in range(2)] == [32768] * 2
    assert server.paths.count("/api/generate") == 1
    assert prompted(model=model, window=100_000).info["served"]["window"] == 32768


def test_a_prompt_that_is_cut_to_half_the_window_is_noticed(prompted, server):
    def reply(body):
        tokens = estimate(prompt_of(body))
        return completion(GOOD, prompt_tokens=tokens) if tokens < 2048 else completion(results(), prompt_tokens=1027)

    server.reply = reply
    answer = only(prompted(context="docfull", shots=2, window=8192))
    assert estimate(prompt_of(server.calls[0])) > 2048
    assert (answer.status, "shrunk to 2048" in answer.warnings[0]) == ("results", True)


def test_a_prompt_that_happens_to_fill_half_the_window_is_not_taken_for_cut(prompted, server):
    server.script(completion(GOOD, prompt_tokens=1027))
    assert (only(prompted(prompt="zero-shot")).warnings, len(server.calls)) == ([], 1)


def test_an_adapter_has_its_parents_window(prompted, server):
    cards = [{"id": "base", "owned_by": "vllm", "max_model_len": 6144}, {"id": "tuned", "parent": "base"}]
    server.routes["/v1/models"] = lambda _: Raw(200, {"data": cards})
    assert prompted(model="tuned").info["served"]["window"] == 6144


def through_a_gateway(cause, status=200):
    return Raw(status, {"error": {"code": 400, "message": "Provider returned error", "metadata": {"raw": cause}}})


GEMINI = "The input token count (2400) exceeds the maximum number of tokens allowed (1536)."


@pytest.mark.parametrize(
    "refusal",
    [
        through_a_gateway('{"message": "This model\'s maximum context length is 1536 tokens."}'),
        through_a_gateway("This model's maximum context length is 1536 tokens.", 400),
        Raw(400, [{"error": {"code": 400, "message": GEMINI, "status": "INVALID_ARGUMENT"}}]),
    ],
)
def test_an_overflow_is_found_in_its_wrapping(prompted, server, refusal):
    server.script(refusal, GOOD)
    assert "shrunk to 1536 tokens" in only(prompted()).warnings[0]


def test_a_schema_that_a_gateways_provider_refuses_gives_way(prompted, server):
    server.script(through_a_gateway("json_schema is not supported"), GOOD)
    assert (only(prompted()).status, server.calls[1]["response_format"]) == ("results", {"type": "json_object"})


def test_a_flagged_paper_fails_alone(prompted, server, tmp_path):
    flagged = error(403, "Your input was flagged", code=403, metadata={"reasons": ["violence"], "flagged_input": "x"})
    server.reply = lambda body: flagged if " 0.25" in paper_of(body) else read_off(body)
    run = prompted(generated_papers(tmp_path / "in", 2))
    assert (statuses(run), "moderation" in run.answers["p000"].error) == (["failed", "results"], True)


@pytest.mark.parametrize(
    "code", ["credit_balance_exhausted", "project_spend_limit_exceeded", "organization_usage_limit_exceeded"]
)
def test_spent_credit_is_no_rate_limit(prompted, server, code):
    server.script(error(429, code=code))
    with pytest.raises(SotakitError, match="the quota is spent"):
        prompted()
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("usage", "millionths"),
    [
        ({"total_tokens": 3100}, 1000 * 1 + 2100 * 5),
        ({"prompt_tokens_details": {"cached_tokens": 200, "cache_write_tokens": 400}}, 400 + 10 + 500 + 100 * 5),
        ({"prompt_tokens": 300_000}, 300_000 * 2 + 100 * 5),
    ],
)
def test_thinking_cache_writes_and_long_prompts_are_paid_for(prompted, server, usage, millionths):
    server.script(changed(completion(GOOD, prompt_tokens=1000, completion_tokens=100), usage=usage))
    run = prompted(model="gpt-6.1-terra", prompt="zero-shot")
    assert run.info["usage"]["cost"] == pytest.approx(millionths / 1e6)


def test_a_batch_discounts_cached_input_and_the_worst_case_is_a_cache_write():
    tariff, request = Tariff(preset_for("gpt-6.1-terra").prices, batch=True), Request([], 0, prompt_tokens=1000)
    assert tariff.cost(request, Reply("", None, None, 1000, 0, 1000)) == pytest.approx(25 / 1e6)
    assert tariff.worst(request) == pytest.approx(1400 * 1.25 / 2 / 1e6)


def test_the_timeout_ends_a_reply_that_drips_and_hangs_up(prompted, server):
    hung_up = threading.Event()

    def drops():
        try:
            for _ in range(600):
                yield b" "
                time.sleep(0.05)
            yield json.dumps(completion(GOOD).body).encode()
        finally:
            hung_up.set()

    server.reply = lambda body: Raw(200, drops())
    assert "no reply came within 0.5 s (--timeout)" in only(prompted(timeout=0.5, retries=0)).error
    assert hung_up.wait(20)
