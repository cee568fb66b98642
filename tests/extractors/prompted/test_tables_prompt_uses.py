"""--prompt tables with samples, ensembles, sweeps, examples and fine-tuning."""

import json
import re
from functools import partial
from statistics import fmean

import pytest
from support.fake_server import prompt_of
from support.labelling import asked_for, gold_for, labels, paper_with, reply, said, table
from support.papers import write
from support.running import only

import sotakit
from sotakit import SotakitError

OPINIONS = [
    reply(labels(metric="Acc", split="test", dataset={"*": "{r1}", "c3": "Heron"})),
    reply(labels(metric="Accuracy", split="dev", skip={"r2": True})),
    reply(labels(metric="F1", split="dev", skip={"r2c3": True})),
]
ELECTED = {
    "70.1": ("Toy", "Acc", "test"),
    "72.3": ("Toy", "Acc", "dev"),
    "63.4": ("Small", "Acc", "dev"),
}


@pytest.fixture
def labelled(prompted):
    return partial(prompted, prompt="tables", all_rows=True)


@pytest.fixture
def corpus(tmp_path):
    for name, text in (("a", "Kites fly high over hills."), ("b", "Whales swim deep in oceans.")):
        paper_with(tmp_path / "gold", text=text * 20, name=name, title=text)
    gold_for(tmp_path / "gold", "a", "b")
    return tmp_path / "gold"


def test_only_the_tables_that_the_embedded_model_is_less_sure_of_are_sent(labelled, server):
    server.reply = lambda body: reply(*(labels(number) for number in asked_for(body)))
    embedded = [table for table in only(labelled(ask_below=0)).tables if table.probabilities]
    assert (server.calls, {table.source for table in embedded}) == ([], {"embedded"})
    (low, unsure), *_, (high, sure) = sorted((fmean(t.probabilities.values()), t.table) for t in embedded)
    mixed = {table.table: table.source for table in only(labelled(ask_below=(low + high) / 2)).tables}
    assert (mixed[unsure], mixed[sure], [asked_for(body) for body in server.calls]) == (
        "llm",
        "embedded",
        [[unsure + 1]],
    )
    for wrong in ({"ask_below": 80}, {"ask_below": 0.5, "prompt": "hints"}):
        with pytest.raises(SotakitError, match="--ask-below"):
            labelled(**wrong)


def test_samples_vote_on_each_cell_and_facet(labelled, server, tmp_path):
    server.script(*OPINIONS)
    answer = only(labelled(paper_with(tmp_path), samples=3))
    assert said(answer, "dataset", "metric", "split") == ELECTED
    assert said(answer, "probability")["70.1"] < said(answer, "probability")["72.3"] < (0.9,)
    assert "1 number(s) of tables had fewer than 2 votes" in answer.warnings[0]


def test_an_ensemble_holds_the_same_vote(labelled, server, tmp_path):
    server.script(*OPINIONS)
    runs = [labelled(paper_with(tmp_path), no_cache=True).path for _ in OPINIONS]
    answer = only(sotakit.ensemble(runs, tmp_path / "vote"))
    assert said(answer, "dataset", "metric", "split") == ELECTED
    assert said(answer, "votes", "likely") == {"70.1": (2, True), "72.3": (3, True), "63.4": (3, True)}
    assert [labelled.kind for labelled in answer.tables] == ["main"]


def test_a_sweep_runs_it_once_whatever_the_context(server, corpus, tmp_path):
    server.reply = lambda body: reply(labels()) if "Label the tables" in prompt_of(body) else '{"results": []}'
    top = {"input": "gold", "gold": "gold.jsonl", "model": "toy", "base_url": server.url, "tokenizer": "estimate"}
    lines = [f"{name} = {json.dumps(value)}" for name, value in (top | {"out": "out"}).items()]
    grid = '[grid]\ncontext = ["evidence", "docfull"]\nprompt = ["tables", "zero-shot"]'
    summary = sotakit.sweep(write(tmp_path, {"s.toml": "\n".join([*lines, grid])}) / "s.toml", jobs=1)
    assert summary["ranking"][0]["name"] == "tables"
    assert len(summary["ranking"]) == 3


def test_a_sweep_keeps_the_baselines_if_asked_and_takes_a_model_with_a_point(server, corpus, tmp_path):
    server.reply = lambda body: reply(labels())
    text = 'input = "gold"\ngold = "gold.jsonl"\nout = "out"\nmodel = "toy-1.5"\nprompt = "tables"\n'
    text += f'[grid]\nall_rows = [false, true]\n[models.toy-1.5]\nbase_url = "{server.url}"\ntokenizer = "estimate"'
    summary = sotakit.sweep(write(tmp_path, {"s.toml": text}) / "s.toml", jobs=1)
    recall = {run["name"]: run["measures"]["whole_recall"]["value"] for run in summary["comparison"]["runs"]}
    assert recall["all_rows=False"] < recall["all_rows=True"] == 100


@pytest.mark.parametrize("given", ["gold", "gold.jsonl"])
def test_the_nearest_example_is_shown_with_a_reply_that_gives_its_labels(labelled, server, corpus, tmp_path, given):
    server.reply = lambda body: re.search(r"</example>\n(.*)", prompt_of(body))[1]
    paper = paper_with(tmp_path, text="Some whales and many other things that sail across oceans.")
    answer = only(labelled(paper, examples=tmp_path / given, shots=1))
    assert ("Title: Whales" in prompt_of(server.calls[0]), "Kites" in prompt_of(server.calls[0])) == (True, False)
    assert said(answer, "model", "dataset", "role")["63.4"] == ("Heron", "Small", "main")


def test_examples_without_table_labels_are_refused(labelled, papers, corpus):
    with pytest.raises(SotakitError, match=r"has no table labels.*papers\.jsonl"):
        labelled(examples=papers)
    gold_for(corpus, "other")
    with pytest.raises(SotakitError, match="labels none of the papers"):
        labelled(examples=corpus)


def test_the_instruction_set_teaches_what_extract_asks(labelled, server, corpus, tmp_path):
    paper_with(corpus, table(), table(r"Model & Big \\ \hline Unlabelled & 1.5 \\ B & 2.5"), name="b")
    options = {"model": "toy", "prompt": "tables", "tokenizer": "estimate", "window": 6144, "jobs": 1}
    written = sotakit.train_llm(corpus, jsonl=tmp_path / "set.jsonl", **options).read_text()
    taught = {
        user["content"]: model["content"] for user, model in (json.loads(x)["messages"] for x in written.splitlines())
    }
    assert (len(taught), "Unlabelled" in written) == (2, False)
    server.reply = lambda body: taught[prompt_of(body)]
    assert said(only(labelled(corpus / "a.tex", window=6144)), "model", "dataset", "role") == {
        "70.1": ("Old", "Toy", "baseline"),
        "60.2": ("Old", "Small", "baseline"),
        "72.3": ("Heron", "Toy", "main"),
        "63.4": ("Heron", "Small", "main"),
    }
    with pytest.raises(SotakitError, match="one kind at a time"):
        sotakit.train_llm(corpus, jsonl=tmp_path / "set.jsonl", **options | {"prompt": ["tables", "hints"]})
