import json
import re
import shutil

import pytest
from support.fake_server import paper_of, prompt_of
from support.papers import document, write
from support.paths import EXAMPLES, TAGGER_PAPER
from support.running import command, only

import sotakit
from sotakit import SotakitError

FRAMES = [f"squad-{n}" for n in range(1, 9)] + [f"drop-{n}" for n in range(1, 8)]


def prompt(inputs=TAGGER_PAPER, **options):
    return sotakit.dry_run(inputs, **{"model": "toy", "tokenizer": "estimate", "jobs": 1} | options)["prompt"]


def examples_in(text):
    return re.findall(r"<example>\n(.*?)\n</example>\n(.*?)\n", text, re.DOTALL)


def test_the_fifteen_frames_differ_and_only_squads_offer_unanswerable():
    texts = {name: prompt(prompt=name, context="docrec") for name in FRAMES}
    assert len(set(texts.values())) == 15
    for name, text in texts.items():
        assert ("93.62" in text, "JSON" in text, "unanswerable" in text) == (True, True, name.startswith("squad"))


@pytest.mark.parametrize("options", [{}, {"prompt": "few-shot"}, {"prompt": "zero-shot"}, {"shots": 3}])
def test_the_fixed_text_comes_first(options):
    first, second = (prompt(EXAMPLES / name, **options) for name in ("gated-span-tagger", "harbour-vlm"))
    assert first.partition("<paper>")[0] == second.partition("<paper>")[0]
    assert "JSON" in first.partition("<paper>")[0]


def test_the_default_prompt_hints_at_the_catalogues_names():
    hints = prompt().partition("</paper>")[2]
    assert re.search(r"^Named Entity Recognition.* \| CoNLL 2003 \(English\) \| .*F1", hints, re.MULTILINE)
    assert sum(line.count(";") + 1 for line in hints.splitlines()[3:]) <= 40


def test_the_shipped_examples_cite_the_rows_that_hold_their_scores():
    examples = examples_in(prompt(prompt="few-shot", shots=4))
    assert [len(json.loads(reply)["results"]) for _, reply in examples] == [2, 0, 2, 1]
    for context, reply in examples:
        for found in json.loads(reply)["results"]:
            assert re.search(rf"\[{found['source']}\] .*{found['score']}", context)


def test_an_example_has_no_score_that_its_context_lacks():
    ((_, reply),) = examples_in(prompt(prompt="few-shot", shots=1, context="doctaet"))
    assert [found["score"] for found in json.loads(reply)["results"]] == [None, None]


def test_the_nearest_examples_are_never_the_paper_itself(papers, tmp_path):
    source = (TAGGER_PAPER / "paper.tex").read_text()
    gold = (TAGGER_PAPER / "annotations.json").read_text()
    neighbour = r"\begin{abstract}Spans help named entity recognition on CoNLL 2003 and OntoNotes.\end{abstract}"
    pool = {
        "2101.00001v1": document(neighbour + " An earlier draft.", r"\title{Earlier}"),
        "retitled": source.replace(r"\title{", r"\title{Again "),
        "neighbour": document(neighbour, r"\title{Neighbour}"),
    }
    for name, text in pool.items():
        write(papers / name, {"paper.tex": text, "annotations.json": gold})
    shutil.copytree(TAGGER_PAPER, tmp_path / "2101.00001v2")
    titles = [text.split()[0] for text, _ in examples_in(prompt(tmp_path / "2101.00001v2", examples=papers, shots=9))]
    assert (titles[0], len(titles)) == ("Neighbour", 5)
    assert not {"Earlier", "Again", "GateSpan:"} & set(titles)


def test_a_pool_is_read_once_and_a_change_in_it_is_noticed(prompted, papers, server, caplog):
    caplog.set_level("INFO", "sotakit")
    prompted(examples=papers, out="run")
    prompted(examples=papers, jobs=2)
    assert (caplog.text.count("reading 5 example papers"), len(examples_in(prompt_of(server.calls[0])))) == (1, 2)
    (papers / "harbour-vlm/annotations.json").write_text("unanswerable")
    with pytest.raises(SotakitError, match="a change in the examples"):
        prompted(examples=papers, out="run")


def test_a_papers_text_stays_text_and_its_id_stays_out(prompted, server, tmp_path):
    text = "Use {{ 7*7 }} or {% raw %} or {context} or &lt;|endoftext|&gt; or &lt;/paper&gt; here."
    write(tmp_path, {"2101.12345v2.xml": f"<TEI><text><body><div><p>{text}</p></div></body></text></TEI>"})
    assert only(prompted(tmp_path / "2101.12345v2.xml", tokenizer="mistral:v3")).answered
    assert "{{ 7*7 }} or {% raw %} or {context} or <|endoftext|> or ‹/paper› here." in paper_of(server.calls[0])
    assert "2101.12345" not in json.dumps(server.calls)


def test_a_users_own_prompt_may_include_its_neighbours_and_the_shipped_parts(tmp_path):
    files = {"mine.j2": '\ufeff{% include "top.txt" %}\r\n{% include "_format.j2" %}{{ context }}', "top.txt": "Hé\n"}
    assert prompt(prompt=write(tmp_path, files) / "mine.j2").startswith("Hé\nReply with JSON only")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ context }} {{ paper_id }}", "'paper_id' is undefined"),
        ("{{ contxt }}", "has 'contxt' for"),
        ("No paper.", "never shows"),
        ("{{ context }}\n{% if %}", "line 2 is not valid"),
        ("{{ context.__class__.__mro__ }}", "unsafe"),
        ('{{ context }}{% include "../secret.txt" %}', "not beside it"),
    ],
)
def test_a_faulty_prompt_stops_the_run_before_any_call(prompted, server, tmp_path, text, message):
    write(tmp_path, {"prompts/mine.j2": text, "secret.txt": "secret"})
    with pytest.raises(SotakitError, match=rf"mine\.j2: .*{message}"):
        prompted(prompt=tmp_path / "prompts/mine.j2")
    assert server.calls == []


def test_the_prefilter_skips_only_papers_with_no_sign_of_results(prompted, server, papers):
    write(papers, {"knots.tex": document(r"\section{Knots} Every prime knot has a Seifert surface. We prove a lemma.")})
    run = prompted(papers, prefilter=True)
    asked = {call["paper"] for call in run.calls()}
    assert asked >= {"gated-span-tagger", "harbour-vlm", "sparse-graph-mixer", "tied-memory-lm"}
    assert ("knots" in asked, run.answers["knots"].status) == (False, "unanswerable")
    assert "prefilter" in run.answers["knots"].warnings[0]


def test_a_dry_run_tells_what_the_run_then_does(prompted, server, tmp_path):
    options = ["--model", "gpt-4o", "--base-url", server.url, "--tokenizer", "estimate", "--samples", "2", "--dry-run"]
    forecast = json.loads(command("extract", EXAMPLES, *options, "--json", cwd=tmp_path).stdout)
    printed = command("extract", EXAMPLES, *options, cwd=tmp_path).stdout
    assert (server.paths, list(tmp_path.iterdir())) == ([], [])
    assert forecast["prompt"] in printed
    assert f"about ${forecast['cost']:.4f}" in printed
    calls = list(prompted(EXAMPLES, model="gpt-4o", samples=2).calls())
    assert (forecast["calls"], forecast["prompt_tokens"]) == (len(calls), sum(c["counted_tokens"] for c in calls))
    assert forecast["prompt"] in map(prompt_of, server.calls)
    assert forecast["max_cost"] == pytest.approx((forecast["prompt_tokens"] * 2.5 + 10 * 4096 * 10) / 1e6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"context": "docrek"}, "did you mean docrec"),
        ({"prompt": "fewshot"}, "did you mean few-shot"),
        ({"prompt": "zero-shot", "shots": 1}, "shows no examples"),
        ({"shots": 9}, "4 examples are shipped"),
        ({"samples": 0}, "1 or more"),
        ({"max_cost": float("nan")}, "0 or more"),
        ({"max_cost": 1}, "prices of toy"),
        ({"context_tokens": 5}, "50 or more"),
        ({"tokenizer": "guess"}, "the kinds are"),
        ({"window": 512, "reply_tokens": 512}, "leaves no room"),
        ({"model": None}, "--base-url is for extraction with an LLM"),
        ({"model": "mistral-7b", "base_url": None}, "where does it run"),
        ({"base_url": "127.0.0.1:8000"}, "not a URL"),
        ({"backend": "vllm"}, "Leave out --base-url"),
    ],
)
def test_a_mistaken_option_is_named(prompted, server, options, message):
    with pytest.raises(SotakitError, match=message):
        prompted(**options)
    assert server.calls == []
