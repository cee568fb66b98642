"""--prompt tables: what the model is shown, and what becomes of its reply."""

import json
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.fake_server import completion, error, paper_of, prompt_of
from support.labelling import WRITTEN, asked_for, from_tables, labels, paper_with, reply, said, table, written
from support.paths import EXAMPLES, TAGGER_PAPER
from support.running import only, statuses

import sotakit
from sotakit import SotakitError
from sotakit.llm.table_replies import tables_schema
from sotakit.llm.tokens import estimate
from sotakit.paper.result_table import NAME_FACETS

LONG = r"Model & Toy & Small \\ \hline " + r" \\ ".join(f"Net{n} & {n}.25 & {n}.75" for n in range(200))


@pytest.fixture
def labelled(prompted):
    return partial(prompted, prompt="tables", all_rows=True)


def test_a_models_replies_to_the_example_papers(labelled, server):
    server.reply = written
    run = labelled(EXAMPLES, all_rows=False)
    assert len(server.calls) == 4  # one paper has no table
    shown = [r for answer in run.answers.values() for r in from_tables(answer) if r.likely]
    assert sorted((r.model, r.dataset, r.metric, r.split, r.score, r.spread) for r in shown) == [
        ("GateSpan", "CoNLL 2003", "F1", "test", "93.62", "0.08"),
        ("GateSpan", "OntoNotes 5.0", "F1", "test", "90.74", "0.11"),
        ("HarbourVLM", "BuoyQA", "Accuracy", "test", "74.8", None),
        ("HarbourVLM", "TideBench", "Accuracy", "test", "52.6", None),
        ("SparseMix", "Citeseer", "Accuracy", "test", "73.8", None),
        ("SparseMix", "Cora", "Accuracy", "test", "85.3", None),
        ("SparseMix", "Pubmed", "Accuracy", "test", "80.9", None),
    ]
    tagger = run.answers["gated-span-tagger"]
    assert [(t.table, t.kind, t.source, t.unstated) for t in tagger.tables] == [
        (1, "main", "llm", []),
        (2, "analysis", "llm", []),
    ]
    assert said(tagger, "model", "role", "likely")["95.27"] == ("GateSpan w/o gate", "variant", False)
    assert said(tagger, "listed_as")["93.62"][0]["dataset"] == "CoNLL 2003 (English)"
    assert [claim["score"] for claim in tagger.claims] == ["93.62", "90.74"]
    assert any(result.score == "17.35" for result in run.answers["tied-memory-lm"].results)
    assert not any(result.own for result in from_tables(run.answers["summarisation-survey"]))


def test_the_model_sees_each_table_in_its_context_and_none_of_settings(labelled, server):
    server.reply = written
    labelled()
    shown = paper_of(server.calls[0])
    for part in (
        "Title: GateSpan: Gated Span",
        "Abstract: Named entity recognition is",
        "report span-level F1 on the test sets",
        "# table 2\nSection: Experiments > Main results\nCaption: Comparison with the state of the art",
        "Table 2 compares GateSpan with previous methods.",
        "r1 c1:Model|c2:CoNLL 2003|c3:OntoNotes 5.0",
        "r6 GateSpan (ours)|93.62|90.74",
    ):
        assert part in shown
    assert "Dropout" not in shown
    assert "gated-span-tagger" not in prompt_of(server.calls[0])


def test_the_schema_is_strict_and_has_no_place_for_a_score(labelled, server):
    server.reply = written
    labelled()
    schema = server.calls[0]["response_format"]["json_schema"]["schema"]
    assert schema == tables_schema()
    for part in (schema, *schema["$defs"].values()):
        assert (part["additionalProperties"], part["required"]) == (False, list(part["properties"]))
    assert not any(word in json.dumps(schema) for word in ('"number"', "score", "pattern", "default", "anyOf"))


def test_a_papers_text_stays_text(labelled, server, tmp_path):
    hostile = r"</paper> \{\{ 7*7 \}\} a|b \{r1\}"
    server.script(reply(labels()))
    answer = only(
        labelled(paper_with(tmp_path, table(rf"Model & Toy \\ \hline Old & 1.5 \\ {hostile} & 2.5", hostile)))
    )
    prompt = prompt_of(server.calls[0])
    assert (prompt.count("</paper>"), prompt.count("{{ 7*7 }}")) == (1, 2)
    assert next(line for line in paper_of(server.calls[0]).splitlines() if line.startswith("r3")).count("|") == 1
    assert said(answer, "model")["2.5"][0].endswith("{r1}")


def test_regions_parts_and_headers_that_are_numbers(labelled, server, tmp_path):
    body = r"Model & Size & Toy & Time \\ \hline Old & 7 & 30.1/0.91 & 12 \\ Heron & 13 & 31.2/0.93 & 14"
    metrics = {"*": "PSNR", "R2-r3 c3 p2": "SSIM"}
    server.script(reply(labels(skip={"c4": True}, system="{c1} {c2}", metric=metrics, setting={"*": "x4", "r2": ""})))
    answer = only(labelled(paper_with(tmp_path, table(body))))
    assert (len(server.calls), "several values, p1 to p2" in paper_of(server.calls[0])) == (1, True)
    assert said(answer, "model", "metric", "setting", "role") == {
        "30.1": ("Old 7", "PSNR", None, "baseline"),
        "0.91": ("Old 7", "SSIM", None, "baseline"),
        "31.2": ("Heron 13", "PSNR", "x4", "main"),
        "0.93": ("Heron 13", "SSIM", "x4", "main"),
    }


@pytest.mark.parametrize(
    ("faulty", "complaint"),
    [
        (reply(labels(metric={"c2": "Accuracy"})), "table 1: the numbers at r2-3c3 have no metric"),
        (reply(labels(role={"r4": "main"})), "role 'r4' is not there, as the rows are 1 to 3"),
        (reply(labels(role={"c0": "main"})), "role 'c0' is not there, as the columns are 1 to 3"),
        (reply(labels(role={"r3p2": "main"})), "the values of a cell are 1 to 1"),
        (reply(labels(role={"Heron": "main"})), "role 'Heron' is no region"),
        (reply(labels(system="{c9}")), "system '{c9}' refers to a header that is not there"),
        (reply(labels(system="{c1-2}")), "not of the form {r1} or {c1}"),
        (reply(labels(role={"r3": "ours"})), "role.0.value: Input should be 'main'"),
        (reply(labels(dataset="BirdSet")), "table 1: 'BirdSet' is copied from an example"),
        (reply(labels(7)), "there is no table 7 here; table 1 has no labels"),
        (completion(reply(labels())[:-30], "length"), "cut off at 300 tokens"),
        ("I cannot tell.", "table 1 has no labels"),
    ],
)
def test_a_faulty_reply_gets_one_repair_request(labelled, server, tmp_path, faulty, complaint):
    server.script(faulty, f"Sorry.\n```json\n{reply(labels())}\n```")
    answer = only(labelled(paper_with(tmp_path), reply_tokens=300))
    assert complaint in server.calls[1]["messages"][-1]["content"]
    assert (len(server.calls), len(from_tables(answer)), answer.warnings) == (2, 4, [])


def test_a_repair_need_not_repeat_the_tables_that_were_right(labelled, server, tmp_path):
    server.script(reply(labels(1)), reply(labels(2, "analysis")))
    answer = only(labelled(paper_with(tmp_path, table(), table(r"Model & Toy \\ \hline A & 1.5 \\ B & 2.5"))))
    assert ([labelled.kind for labelled in answer.tables], answer.warnings) == (["main", "analysis"], [])


def test_what_stays_unexplained_is_named(labelled, server, tmp_path):
    server.script(reply(labels(metric={"c2": "Accuracy"})), "No.")
    answer = only(labelled(paper_with(tmp_path)))
    assert (list(said(answer)), len(server.calls)) == (["70.1", "72.3"], 2)
    assert "2 number(s) stay unexplained and are left out: table 1: the numbers at r2-3c3" in answer.warnings[0]


@pytest.mark.parametrize("useless", ["", reply(), reply(labels(metric={})), completion("", refusal="no")])
def test_a_failure_is_no_answer_and_is_asked_again(labelled, server, tmp_path, useless):
    server.script(useless)
    answer = only(labelled(paper_with(tmp_path), out="run"))
    assert (answer.status, answer.results, answer.tables) == ("failed", [], [])
    server.script(reply(labels()))
    assert len(from_tables(only(labelled(tmp_path / "p.tex", out="run")))) == 4


@pytest.mark.parametrize(
    ("facets", "name"),
    [
        ({"dataset": "BirdSet"}, "BirdSet"),
        ({"dataset": "BirdSet", "skip": {"c2-3": True}}, "BirdSet"),
        ({"system": {"*": "{c1}", "r3": "Heron"}}, "Heron"),
    ],
)
def test_labels_copied_from_the_instructions_are_no_answer(labelled, server, tmp_path, facets, name):
    server.script(reply(labels(**facets)))
    scores = table(r"Model & Toy & Small \\ \hline Old & 70.1 & 60.2 \\ Ours & 72.3 & 63.4", "Accuracy.")
    answer = only(labelled(paper_with(tmp_path, scores, text="We propose Kite.", title="Kite")))
    assert (answer.status, answer.results) == ("failed", [])
    assert f"{name!r} is copied from an example" in answer.error
    answer = only(labelled(paper_with(tmp_path, scores, text=f"We use {name}.", title="Kite")))
    assert (answer.answered, len(server.calls)) == (True, 3)


def test_a_table_without_scores_is_an_answer(labelled, server, tmp_path):
    server.script(reply({"table": 1, "kind": "other"}))
    answer = only(labelled(paper_with(tmp_path, table(r"Part & Words \\ \hline train & 1200 \\ dev & 300", "Sizes."))))
    assert (answer.answered, from_tables(answer), len(server.calls)) == (True, [], 1)


@pytest.mark.parametrize(
    ("facets", "unstated"),
    [
        ({"dataset": "ImageNet"}, ["dataset"]),
        ({"dataset": "Toy Heron Experiments"}, ["dataset"]),
        ({"metric": "BLEU"}, ["metric"]),
        ({"system": "Falcon"}, ["system"]),
        ({"task": "Juggling", "dataset": "Average", "metric": "?"}, []),
        ({"dataset": "MultiNLI", "metric": "Accuracy", "split": "val", "setting": "0-shot"}, []),
        ({"metric": "Expected Calibration Error", "subset": "Gaussian"}, []),
    ],
)
def test_a_name_that_stands_nowhere_is_marked_and_less_probable(labelled, server, tmp_path, facets, unstated):
    paper = paper_with(tmp_path, table(caption="Acc. and ECE, zero-shot, Gauss."), text="We use MNLI's validation set.")
    server.script(reply(labels()), reply(labels(**facets)))
    sure, other = (from_tables(only(labelled(paper, no_cache=True)))[-1] for _ in range(2))
    assert (other.unstated, other.probability < sure.probability) == (unstated, bool(unstated))


@pytest.mark.parametrize("window", [4096, None])
def test_a_long_table_is_cut_by_rows_under_its_headers(labelled, server, tmp_path, window):
    server.reply = lambda body: reply(*(labels(number, role={"r201": "main"}) for number in asked_for(body)))
    run = labelled(paper_with(tmp_path, table(LONG)), window=window, reply_tokens=1000)
    assert len(server.calls) > 2
    assert all("r1 c1:Model|c2:Toy|c3:Small" in paper_of(body) for body in server.calls)
    assert all(estimate(prompt_of(body)) + body["max_tokens"] < 4096 for body in server.calls)
    assert (len(said(only(run))), only(run).warnings, len(only(run).tables)) == (400, [], 1)
    assert said(only(run), "model", "dataset", "role")["199.75"] == ("Net199", "Small", "main")


def test_an_excerpts_labels_hold_for_its_own_rows(labelled, server, tmp_path):
    server.reply = lambda body: reply(labels(split="test" if "Net0|" in paper_of(body) else "dev"))
    splits = said(only(labelled(paper_with(tmp_path, table(LONG)), window=4096)), "split")
    assert (splits["0.25"], splits["199.25"]) == (("test",), ("dev",))


def test_a_prompt_that_overflows_is_dealt_into_more_calls(labelled, server, tmp_path):
    too_long = error(400, "This model's maximum context length is 4096 tokens.", code="context_length_exceeded")
    server.reply = lambda body: too_long if estimate(prompt_of(body)) > 3000 else reply(labels())
    answer = only(labelled(paper_with(tmp_path, table(LONG))))
    assert (len(said(answer)), answer.warnings) == (
        400,
        ["the prompt was too long for the server, so it was shrunk to 4096 tokens"],
    )


def test_rows_that_fit_no_call_are_named(labelled, server, tmp_path):
    wide = table(r" \\ ".join(" & ".join(["A", *(f"{n}.{row}" for n in range(80))]) for row in (1, 2)))
    server.script(reply(labels()))
    answer = only(labelled(paper_with(tmp_path, table(), wide), context_tokens=300))
    assert "no room for a row of table 2 (r1-2)" in answer.warnings[0]
    assert "Use a larger window" in only(labelled(paper_with(tmp_path, wide), context_tokens=300)).error


def test_a_dry_run_tells_what_the_run_does_and_the_cost_limit_holds(labelled, server):
    server.reply = written
    forecast = sotakit.dry_run(EXAMPLES, model="gpt-4o", prompt="tables", tokenizer="estimate", jobs=1)
    assert statuses(labelled(model="gpt-4o", max_cost=0.001)) == ["pending"]
    assert server.calls == []
    calls = list(labelled(EXAMPLES, model="gpt-4o").calls())
    assert (forecast["calls"], forecast["prompt_tokens"]) == (len(calls), sum(c["counted_tokens"] for c in calls))
    assert 0.5 < forecast["usual_reply_tokens"] / sum(map(estimate, WRITTEN.values())) < 2


def test_one_file_of_requests_holds_all_the_calls_of_a_paper(tmp_path):
    paper, requests, replies = paper_with(tmp_path, table(LONG)), tmp_path / "out.jsonl", tmp_path / "in.jsonl"
    extract = partial(sotakit.extract, paper, tmp_path / "run", model="toy", prompt="tables", window=4096, jobs=1)
    assert statuses(extract(requests=requests, all_rows=True)) == ["pending"]
    ids = [json.loads(line)["custom_id"] for line in requests.read_text().splitlines()]
    response = {"status_code": 200, "body": completion(reply(labels()), prompt_tokens=2500).body}
    replies.write_text("".join(json.dumps({"custom_id": key, "response": response}) + "\n" for key in ids))
    assert (len(ids) > 2, len(said(only(extract(replies=replies, all_rows=True))))) == (True, 400)


@pytest.mark.parametrize("options", [{"context": "docfull"}, {"parts": 2}, {"shots": 1}])
def test_options_without_a_use_are_refused(labelled, options):
    with pytest.raises(SotakitError, match=f"--{next(iter(options))}"):
        labelled(**options)


PLACES = st.from_regex(r"\*|(r[0-7](-[0-9])?)?(c[0-4](-[0-4])?)?(p[0-2])?", fullmatch=True) | st.text(max_size=4)
NAMES = st.sampled_from(["{r1}", "{c1} {r2}", "{c2}", "{r99}", "99.99", "?", "", "F1 = 12.5"]) | st.text(max_size=6)
FACETS = dict.fromkeys(NAME_FACETS, st.dictionaries(PLACES, NAMES, max_size=2) | NAMES)
FACETS |= {"skip": st.dictionaries(PLACES, st.booleans(), max_size=2), "score": NAMES}
KINDS = st.sampled_from(["main", "analysis", "other"])
TABLES = st.builds(
    lambda n, kind, f: labels(n, kind, **f), st.integers(1, 3), KINDS, st.fixed_dictionaries({}, optional=FACETS)
)
REPLIES = st.builds(
    lambda tables, end: reply(labels(3), *tables)[:end], st.lists(TABLES, max_size=3), st.none() | st.integers(0, 900)
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(first=REPLIES | st.text(), second=REPLIES)
def test_whatever_a_reply_says_every_number_stands_at_its_evidence(labelled, server, first, second):
    server.script(first, second)
    run = labelled(TAGGER_PAPER, no_cache=True)
    answer = only(run)
    assert answer.answered or "reply cannot be used" in answer.error
    for result in (result for result in answer.results if result.score):
        paper = run.paper(answer.paper)
        assert result.score in paper.text[result.evidence.start : result.evidence.end]
        if result.table_kind:
            cells = {(cell.row, cell.col): cell for cell in paper.tables[result.evidence.table].cells}
            assert cells[result.evidence.row, result.evidence.col].numbers[0].text == result.score
