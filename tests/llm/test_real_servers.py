"""Real servers with tiny models. They prove the protocol, so the tests assert shapes and never values.

`.ci/with-ollama` and `.ci/with-vllm` set the variables that switch these tests on.
"""

import json
import os
import subprocess
import zipfile
from contextlib import closing

import pytest
from support.papers import document, write
from support.paths import EXAMPLES, TAGGER_PAPER
from support.running import command, only

import sotakit
from sotakit.llm.connection import Connection
from sotakit.llm.endpoint import Endpoint
from sotakit.llm.presets import Preset
from sotakit.llm.probe import probe

SMALL = {"context_tokens": 200, "reply_tokens": 120, "prompt": "zero-shot"}
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"


def needs(variable):
    return pytest.mark.skipif(not os.environ.get(variable), reason=f"{variable} is not set")


@pytest.fixture(
    params=[
        pytest.param(("SOTAKIT_TEST_OLLAMA", "smollm2"), marks=needs("SOTAKIT_TEST_OLLAMA"), id="ollama"),
        pytest.param(("SOTAKIT_TEST_VLLM", SMOLLM2), marks=needs("SOTAKIT_TEST_VLLM"), id="vllm"),
    ]
)
def served(request):
    variable, model = request.param
    return {"base_url": os.environ[variable], "model": model}


def flags(options):
    return [part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", value)]


def assert_real_and_grounded(run):
    replies = [call["reply"] for call in run.calls() if call["reply"]]
    assert len(replies) >= len(run.answers)
    assert all(reply["prompt_tokens"] > 100 and reply["reply_format"] == "schema" for reply in replies)
    assert all(reply["text"].lstrip().startswith("{") for reply in replies)
    assert any(answer.answered for answer in run.answers.values())
    for answer in run.answers.values():
        assert answer.answered or "reply cannot be used" in answer.error
        for result in (result for result in answer.results if result.score is not None):
            assert result.score in run.paper(answer.paper).text[result.evidence.start : result.evidence.end]


def test_extract_score_and_submit(served, tmp_path):
    done = command("extract", EXAMPLES, "--out", tmp_path / "run", *flags(served | SMALL | {"window": 2048}))
    assert done.returncode in (0, 1), done.stderr
    run = sotakit.Run(tmp_path / "run")
    assert_real_and_grounded(run)
    assert json.loads(command("score", run.path, "--gold", EXAMPLES, "--json").stdout)["papers"] == 5
    assert command("submit", run.path, "--out", tmp_path / "s.zip", "--fill-failed", "unanswerable").returncode == 0
    with zipfile.ZipFile(tmp_path / "s.zip") as archive:
        assert len(archive.namelist()) == 5


def test_the_prompted_tagger(served, tmp_path):
    """Under a schema the JSON comes indented, at some 25 tokens an entity, so the reply needs this much room."""
    text = "We fine-tune BERT on SQuAD."
    (tagged,) = sotakit.tag(write(tmp_path, {"a.txt": text}) / "a.txt", **served, reply_tokens=300)
    assert (tagged.error, bool(tagged.entities)) == (None, True)
    assert all(text[entity.start : entity.end] == entity.text for entity in tagged.entities)


def test_the_server_tells_its_window(served):
    with closing(Connection(Endpoint(served["base_url"], None))) as connection:
        assert probe(connection, Preset(name=served["model"]), served["model"]).window == 2048


def test_whole_tables_are_labelled_or_the_paper_fails(served, tmp_path):
    options = served | {"prompt": "tables", "reply_tokens": 48, "window": 2048, "all_rows": True}
    run = sotakit.extract(EXAMPLES / "harbour-vlm", tmp_path / "run", **options)
    calls, answer = list(run.calls()), only(run)
    assert [call["purpose"] for call in calls] in (["extract"], ["extract", "repair"])
    for reply in (call["reply"] for call in calls):
        assert reply["reply_format"] == "schema"
        assert "".join(reply["text"].split()).startswith('{"tables":[')
    assert [table.source for table in answer.tables] == ["llm"] or "reply cannot be used" in answer.error
    for result in (result for result in answer.results if result.score is not None):
        assert result.score in run.paper(answer.paper).text[result.evidence.start : result.evidence.end]


def test_an_unknown_model_stops_the_run(served, tmp_path):
    with pytest.raises(sotakit.SotakitError, match="no such model"):
        sotakit.extract(TAGGER_PAPER, tmp_path / "run", **served | SMALL | {"model": "no-such-model"})


def test_a_paper_longer_than_the_servers_window_is_shrunk_and_says_so(served, tmp_path):
    sentences = " ".join(f"Run {n} of our model reaches an F1 of {n}.25 on the Toy dataset." for n in range(400))
    paper = write(tmp_path, {"long.tex": document(rf"\section{{Results}} {sentences}")}) / "long.tex"
    run = sotakit.extract(paper, tmp_path / "run", **served, context="docfull", prompt="zero-shot", reply_tokens=80)
    *_, last = (call for call in run.calls() if call["purpose"] == "extract")
    assert last["error"] is None
    assert 500 < last["reply"]["prompt_tokens"] < 2048
    assert not only(run).answered or any("context was cut" in warning for warning in only(run).warnings)


@needs("SOTAKIT_TEST_VLLM")
def test_vllm_counts_the_tokens_and_tells_its_window(tmp_path):
    run = sotakit.extract(TAGGER_PAPER, tmp_path, model=SMOLLM2, base_url=os.environ["SOTAKIT_TEST_VLLM"], **SMALL)
    assert run.info["served"] == {"model": SMOLLM2, "window": 2048, "tokenizer": "server"}
    call = next(run.calls())
    assert 0 <= call["counted_tokens"] - call["reply"]["prompt_tokens"] < 48


@needs("SOTAKIT_TEST_VLLM")
def test_vllm_in_this_process(tmp_path):
    engine = 'vllm = { dtype = "float32", enforce_eager = true, max_num_seqs = 8 }'
    preset = write(tmp_path, {"small.toml": f'name = "{SMOLLM2}"\n{engine}\n'}) / "small.toml"
    options = SMALL | {"model": preset, "backend": "vllm", "window": 2048}
    done = command("extract", EXAMPLES, "--out", tmp_path / "run", "--json", *flags(options))
    assert done.returncode in (0, 1), done.stderr
    assert len([json.loads(line) for line in done.stdout.splitlines()]) == 5
    run = sotakit.Run(tmp_path / "run")
    assert_real_and_grounded(run)
    seconds = [call["reply"]["seconds"] for call in run.calls()]
    assert len(set(seconds)) < len(seconds)  # some went as one batch


def test_a_sweep_of_two_contexts_and_two_prompts(served, tmp_path):
    top = served | {"input": str(EXAMPLES), "out": "out", "sample": 2, "context_tokens": 120, "reply_tokens": 100}
    lines = [f"{name} = {json.dumps(value)}" for name, value in (top | {"fill_failed": "unanswerable"}).items()]
    grid = '[grid]\ncontext = ["evidence", "doctaet"]\nprompt = ["drop-3", "squad-1"]'
    summary = sotakit.sweep(write(tmp_path, {"s.toml": "\n".join([*lines, grid])}) / "s.toml")
    assert [row["papers"] for row in summary["ranking"]] == [2] * 4
    assert all(run["usage"]["prompt_tokens"] > 200 for run in summary["comparison"]["runs"])
    assert {effect["factor"] for effect in summary["effects"]} == {"context", "prompt"}
    assert sotakit.score(summary["submission"], EXAMPLES)["failed_papers"] == 3  # those outside the sample


@needs("SOTAKIT_TEST_OLLAMA")
def test_a_fine_tuned_model_is_served_by_ollama(tmp_path):
    pytest.importorskip("peft")
    options = {"prompt": "drop-3", "context_tokens": 100, "window": 1024, "reply_tokens": 120}
    out = sotakit.train_llm(
        EXAMPLES, tmp_path / "model", model=SMOLLM2, batch_size=1, max_steps=3, merge=True, **options
    )
    with (out / "Modelfile").open("a") as file:
        file.write("PARAMETER num_thread 1\n")
    subprocess.run(["ollama", "create", "tuned", "-f", out / "Modelfile"], check=True, capture_output=True)
    served = {"model": "tuned", "base_url": os.environ["SOTAKIT_TEST_OLLAMA"], "tokenizer": f"hf:{SMOLLM2}"}
    call = next(sotakit.extract(TAGGER_PAPER, tmp_path / "run", **served, **options).calls())
    taught = [json.loads(line)["messages"][:1] for line in (out / "instructions.jsonl").read_text().splitlines()]
    assert call["messages"] in taught
    assert call["reply"]["text"].lstrip().startswith("{")
    shown = subprocess.run(["ollama", "show", "tuned", "--template"], check=True, capture_output=True, text=True)
    assert "named SmolLM" in shown.stdout  # the system message that training saw
