"""The in-process backend against a stand-in for the vllm package. test_real_servers.py runs the real one."""

import sys
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import pytest
from support.fake_server import read_off
from support.papers import document, generated_papers, write
from support.running import statuses

import sotakit
from sotakit import SotakitError

WINDOW = 600  # words


class Engine:
    started = 0
    llm_engine = SimpleNamespace(model_config=SimpleNamespace(max_model_len=WINDOW))

    def __init__(self, model):
        if model != "toy":
            raise OSError("no such repository")
        Engine.started += 1

    def get_tokenizer(self):
        return SimpleNamespace(apply_chat_template=lambda messages, **_: messages[0]["content"].split())

    def chat(self, conversations, sampling, use_tqdm):
        assert all(len(turns[0]["content"].split()) < WINDOW for turns in conversations)  # or the whole batch fails
        assert all("results" in each["structured_outputs"]["json"]["properties"] for each in sampling)
        said = [
            SimpleNamespace(text=read_off({"messages": t}), finish_reason="stop", token_ids=[1]) for t in conversations
        ]
        return [SimpleNamespace(outputs=[one], prompt_token_ids=[1], num_cached_tokens=0) for one in said]


@pytest.fixture
def extract(monkeypatch, tmp_path):
    package = SimpleNamespace(
        LLM=Engine, SamplingParams=dict, StructuredOutputsParams=dict, __spec__=ModuleSpec("vllm", None)
    )
    for name in ("vllm", "vllm.sampling_params"):
        monkeypatch.setitem(sys.modules, name, package)
    monkeypatch.setattr(Engine, "started", 0)
    usual = {"model": "toy", "backend": "vllm", "tokenizer": "estimate", "context": "docfull", "prompt": "zero-shot"}
    folder = generated_papers(tmp_path / "in", 6)
    return lambda out, **options: sotakit.extract(folder, tmp_path / out, jobs=1, **usual | options)


def test_a_long_paper_is_shrunk_without_failing_its_batch_and_a_cached_run_loads_no_model(extract, tmp_path):
    write(tmp_path, {"in/long.tex": document("Our model reaches an F1 of 77.25 on the Toy dataset. " * 200)})
    run = extract("first")
    assert (statuses(run), Engine.started) == (["results"] * 7, 1)
    assert "shrunk" in run.answers["long"].warnings[0]
    (tmp_path / "in/long.tex").unlink()
    assert (statuses(extract("second")), Engine.started) == (["results"] * 6, 1)


def test_parameters_of_the_chat_template_do_not_go_to_the_sampler(extract, tmp_path, monkeypatch):
    heard, chat = [], Engine.chat

    def noted(self, conversations, sampling, use_tqdm, chat_template_kwargs):
        heard.append((set(sampling[0]), chat_template_kwargs))
        return chat(self, conversations, sampling, use_tqdm)

    monkeypatch.setattr(Engine, "chat", noted)
    preset = 'name = "toy"\nparameters = { top_p = 0.5, chat_template_kwargs = { enable_thinking = false } }'
    extract("run", model=write(tmp_path, {"m.toml": preset}) / "m.toml", reasoning_effort="low")
    assert heard[0] == (
        {"top_p", "temperature", "max_tokens", "structured_outputs"},
        {"enable_thinking": False, "reasoning_effort": "low"},
    )


def test_a_model_that_does_not_load_stops_the_run(extract):
    with pytest.raises(SotakitError, match=r"vLLM cannot run other \(no such repository\)"):
        extract("run", model="other")
