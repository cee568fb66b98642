"""Faults of servers, and their quirks."""

import random
import threading
import time
from email.utils import formatdate

import pytest
from support.fake_server import DROP, Raw, completion, error, paper_of, prompt_of, read_off, recorded, results, row
from support.papers import generated_papers, write
from support.paths import TAGGER_PAPER
from support.running import command, only, statuses

from sotakit import Run, SotakitError
from sotakit.llm.connection import Connection
from sotakit.llm.endpoint import Endpoint
from sotakit.llm.presets import preset_for, shipped_presets
from sotakit.llm.tokens import estimate

GOOD = results(row("93.62"))
KEY = "sk-test-0123456789abcdef"


@pytest.fixture
def waits(monkeypatch):
    """The pauses between attempts, which are noted instead of waited."""
    noted = []
    monkeypatch.setattr(Connection, "_pause", lambda self, seconds: noted.append(seconds) if seconds else None)
    return noted


def test_any_url_and_model_name_work_without_a_key(prompted, server):
    server.script(GOOD)
    assert only(prompted(model="acme/unheard-of:3b", base_url=server.url.removesuffix("v1"))).status == "results"
    (call,) = server.calls
    assert (call["model"], call["temperature"], call["max_tokens"]) == ("acme/unheard-of:3b", 0, 4096)
    assert call["response_format"]["json_schema"]["strict"] is True


def test_600_papers_finish_although_a_fifth_of_the_calls_fail(prompted, server, tmp_path, waits):
    folder, dice = generated_papers(tmp_path / "in", 600), random.Random(0)
    faults = [error(429, code="rate_limit_exceeded"), recorded("llamacpp-135M-pattern-digit-class"), DROP]
    server.reply = lambda body: dice.choice(faults) if dice.random() < 0.2 else read_off(body)
    options = {"context": "docrec", "prompt": "zero-shot", "jobs": 2, "retries": 12}
    run = prompted(folder, "run", **options)
    assert [answer.results[0].score for answer in run.answers.values()] == [f"{n}.25" for n in range(600)]
    assert len(server.calls) > 700
    server.paths.clear()
    prompted(folder, "run", **options)
    assert server.paths == []
    assert statuses(prompted(folder, "other", **options)) == ["results"] * 600
    assert server.paths == ["/v1/models", "/api/version"]  # which kind of server it is, and no call


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [({"retry-after-ms": "1500", "Retry-After": "9"}, 1.5), ({"Retry-After": "9"}, 9), ({"Retry-After": "1e9"}, 120)],
)
def test_the_servers_wait_is_honoured(prompted, server, waits, headers, seconds):
    server.script(error(429, headers=headers), GOOD)
    assert (only(prompted()).status, waits) == ("results", [seconds])


def test_a_wait_until_a_date(prompted, server, waits):
    server.script(error(503, headers={"Retry-After": formatdate(time.time() + 3600, usegmt=True)}), GOOD)
    assert (only(prompted()).status, waits) == ("results", [120])


@pytest.mark.parametrize("fault", [error(500), DROP, Raw(200, b"<html>"), Raw(200, {"choices": []}), error(408)])
def test_a_paper_that_fails_for_good_is_not_cached(prompted, server, tmp_path, waits, fault):
    folder = generated_papers(tmp_path / "in", 10)
    server.reply = lambda body: fault if " 4.25" in paper_of(body) else read_off(body)
    run = prompted(folder, "run", retries=2)
    assert (statuses(run).count("results"), len(server.calls)) == (9, 12)
    assert "3 attempt" in run.answers["p004"].error
    server.reply = read_off
    assert (statuses(prompted(folder, "run")), len(server.calls)) == (["results"] * 10, 13)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(401, "Incorrect API key"), "--api-key-env"),
        (error(429, type="insufficient_quota", code="credit_balance_exhausted"), "quota is spent"),
        (recorded("vllm-135M-unknown-model"), "Valid aliases: HuggingFaceTB"),
    ],
)
def test_what_no_retry_mends_stops_the_run_at_once(server, tmp_path, fault, message):
    server.script(fault)
    folder = generated_papers(tmp_path / "in", 40)
    done = command("extract", folder, "--out", tmp_path / "run", "--model", "mistral-7b", "--base-url", server.url)
    assert (done.returncode, done.stdout, done.stderr.count("\n"), len(server.calls)) == (2, "", 1, 1)
    assert message in done.stderr
    assert set(statuses(Run(tmp_path / "run"))) == {"pending"}


def test_the_corrected_command_may_use_the_same_folder(prompted, server):
    server.script(recorded("vllm-135M-unknown-model"), GOOD)
    with pytest.raises(SotakitError, match="no such model"):
        prompted(out="run", model="typo")
    assert only(prompted(out="run")).status == "results"
    with pytest.raises(SotakitError, match="model was toy, now other"):
        prompted(out="run", model="other")


def test_a_dead_server_stops_the_run(prompted, server, waits):
    server.close()
    with pytest.raises(SotakitError, match="cannot be reached"):
        prompted()
    assert len(waits) == 2


def test_a_server_that_dies_midway_loses_no_answer(prompted, server, tmp_path, waits):
    def reply(body):
        if len(server.calls) < 3:
            return read_off(body)
        server.close()
        return DROP

    server.reply = reply
    with pytest.raises(SotakitError, match="cannot be reached"):
        prompted(generated_papers(tmp_path / "in", 5), "run", concurrency=1)
    assert statuses(Run(tmp_path / "run")) == ["results"] * 2 + ["pending"] * 3


def test_a_server_that_fails_every_call_stops_the_run(prompted, server, tmp_path):
    server.script(error(500))
    with pytest.raises(SotakitError, match="12 calls in a row"):
        prompted(generated_papers(tmp_path / "in", 30), retries=0, concurrency=1)
    assert len(server.calls) == 12


def test_concurrency_is_reached_and_not_passed(prompted, server, tmp_path):
    together, in_flight, peaks = threading.Barrier(3, timeout=60), [], []

    def reply(body):
        in_flight.append(body)
        peaks.append(len(in_flight))
        if len(server.calls) > 1:
            together.wait()
        in_flight.remove(body)
        return read_off(body)

    server.reply = reply
    assert statuses(prompted(generated_papers(tmp_path / "in", 10), concurrency=3, retries=0)) == ["results"] * 10
    assert max(peaks) == 3


@pytest.mark.parametrize(
    "refusal",
    [
        recorded("vllm-135M-overflow-prompt"),
        recorded("vllm-135M-overflow-huge"),
        recorded("vllm-135M-overflow-max-tokens"),
        recorded("llamacpp-135M-overflow-prompt"),
        error(400, "Too long.", code="context_length_exceeded"),
    ],
)
def test_an_oversized_prompt_is_shrunk_or_fails(prompted, server, refusal):
    server.reply = lambda body: refusal if estimate(prompt_of(body)) > 1600 else GOOD
    answer = only(prompted(shots=4))
    assert (answer.status, "shrunk" in answer.warnings[0], len(server.calls) > 1) == ("results", True, True)
    server.script(refusal)
    answer = only(prompted(no_cache=True))
    assert (answer.status, "too long" in answer.error) == ("failed", True)


@pytest.mark.parametrize("window", [1024, 300])
def test_silent_truncation_is_noticed(prompted, server, window):
    def reply(body):
        read = min(estimate(prompt_of(body)), window)
        return completion(results() if read == window else GOOD, prompt_tokens=read)

    server.reply = reply
    assert only(prompted(context="docfull", shots=4)).status == ("results" if window > 300 else "failed")


def test_ollamas_real_answer_to_an_oversized_prompt(prompted, server):
    server.routes["/v1/models"] = lambda _: recorded("ollama-135M-models")
    server.script(recorded("ollama-135M-overflow-prompt"), GOOD)
    run = prompted(model="smollm2", context="docfull")
    assert "silently cut the prompt to 512" in next(run.calls())["error"]
    assert (only(run).status, run.info["served"]["window"]) == ("results", 4096)
    assert estimate(prompt_of(server.calls[1])) + server.calls[1]["max_tokens"] <= 512


@pytest.mark.parametrize(("kind", "field"), [("vllm", "prompt"), ("llamacpp", "content")])
def test_the_servers_window_and_tokenizer_are_used(prompted, server, kind, field):
    def tokenize(body):
        if body.get(field) == "F1 of 93.2":
            return recorded(f"{kind}-135M-tokenize-{field}")
        return (
            Raw(200, {"tokens": [0] * (len(body[field]) // 2)})
            if field in body
            else recorded("llamacpp-135M-tokenize-prompt")
        )

    server.routes = {"/v1/models": lambda _: recorded(f"{kind}-135M-models"), "/tokenize": tokenize}
    run = prompted(tokenizer=None, context="docfull")
    assert run.info["served"] == {"model": "toy", "window": 2048, "tokenizer": "server"}
    assert 1700 < len(prompt_of(server.calls[0])) // 2 + server.calls[0]["max_tokens"] <= 2048


def test_the_reply_format_gives_way_step_by_step_and_once(prompted, server, tmp_path):
    refusals = {"json_schema": recorded("vllm-135M-unique-items"), "json_object": error(400, "No response_format.")}
    server.reply = lambda body: refusals.get(body.get("response_format", {}).get("type")) or read_off(body)
    run = prompted(generated_papers(tmp_path / "in", 3), concurrency=1)
    assert (statuses(run), len(server.calls)) == (["results"] * 3, 5)
    assert {call["reply"]["reply_format"] for call in run.calls()} == {"text"}


def test_an_unknown_reasoning_model_is_accommodated(prompted, server):
    def reply(body):
        refused = next((name for name in ("max_tokens", "temperature") if name in body), None)
        return error(400, f"Unsupported parameter: '{refused}' is not supported with this model.") if refused else GOOD

    server.reply = reply
    assert (only(prompted()).status, server.calls[-1]["max_completion_tokens"]) == ("results", 4096)


def test_presets(prompted, server, tmp_path):
    prompted(model="gpt-5")
    prompted(model="mistral-7b")
    server.routes["/v1/models"] = lambda _: Raw(200, {"data": [{"id": "mistral:latest"}, {"id": "other"}]})
    prompted(model="mistral-7b")
    prompted(model=write(tmp_path, {"m.toml": 'name = "mine"\nparameters = { top_p = 0.5 }'}) / "m.toml")
    assert [call["model"] for call in server.calls] == [
        "gpt-5",
        "mistralai/Mistral-7B-Instruct-v0.3",
        "mistral",
        "mine",
    ]
    assert not {"temperature", "max_tokens"} & server.calls[0].keys()
    assert server.calls[3]["top_p"] == 0.5
    assert all(preset.window and preset.tokenizer for preset in shipped_presets().values())
    tuned = preset_for("ft:gpt-4o-mini-2024-07-18:acme::x1")
    assert (tuned.window, tuned.prices) == (128_000, None)


@pytest.mark.parametrize("by_variable", [False, True])
def test_openais_key_is_not_sent_to_another_url(prompted, server, monkeypatch, by_variable):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    prompted(model="gpt-4o", **{"base_url": None} if by_variable else {})
    assert len(server.calls) == 1
    assert KEY not in str(server.headers)


@pytest.mark.parametrize("status", [400, 401])
def test_a_key_that_was_asked_for_is_sent_but_never_stored_or_shown(server, tmp_path, monkeypatch, status):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    server.script(error(status, f"Bad key {KEY}"))
    flags = ["--model", "toy", "--base-url", server.url, "--api-key-env", "OPENAI_API_KEY", "--cache", tmp_path / "c"]
    done = command("extract", TAGGER_PAPER, "--out", tmp_path / "run", *flags)
    assert server.headers[-1]["authorization"] == f"Bearer {KEY}"
    assert "Bad key [key]" in done.stderr
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY not in done.stdout + done.stderr + stored.decode("latin-1")


def test_keys_in_the_wrong_place_are_refused_without_being_repeated(server):
    for url, variable in ((server.url.replace("//", f"//me:{KEY}@"), None), (server.url, KEY)):
        with pytest.raises(SotakitError) as refusal:
            Endpoint.of(url, variable, 1, 0)
        assert KEY not in str(refusal.value)
    with pytest.raises(SotakitError, match="MY_KEY is not set"):
        Endpoint.of(server.url, "MY_KEY", 1, 0).key()
