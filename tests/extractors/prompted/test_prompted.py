"""What becomes of a model's replies."""

import ast
import json
import re
import zipfile

import pytest
from support.fake_server import completion, paper_of, read_off, recorded, results, row
from support.papers import document, generated_papers, write
from support.paths import EXAMPLES, TAGGER_PAPER
from support.running import command, only, statuses

import sotakit
from sotakit import SotakitError
from sotakit.extractors import places

SQUAD = document(
    "On the SQuAD 1.1 dataset our model reaches an F1 of 93.2. On TriviaQA it reaches an Exact Match of 71.4."
)


def found(answer):
    return {(result.claimed["score"], result.score, result.grounding) for result in answer.results}


def submitted(run, path, **options):
    with zipfile.ZipFile(sotakit.submit(run, path, **options)) as archive:
        return [item["LEADERBOARD"] for item in ast.literal_eval(archive.read(archive.namelist()[0]).decode())]


def test_claims_are_grounded_and_named_and_kept_raw(prompted, server, tmp_path):
    rows = [
        row("93.62%", "conll-2003 (english)"),
        row("0.9074", "OntoNotes 5.0"),
        row("92.88"),
        row("97.13", "Made Up"),
    ]
    server.script(results(*rows, row("97.14", "Made Up")))
    run = prompted()
    assert found(only(run)) == {
        ("93.62%", "93.62", "exact"),
        ("0.9074", "90.74", "rescaled"),
        ("92.88", "92.88", "elsewhere"),
        ("97.13", None, "missing"),
    }
    assert only(run).results[0].dataset == "CoNLL 2003 (English)"
    assert [entry["Score"] for entry in submitted(run, tmp_path / "a.zip")] == ["93.62", "90.74"]
    assert [entry["Score"] for entry in submitted(run, tmp_path / "all.zip", min_confidence=0)] == [
        "93.62",
        "90.74",
        "",
    ]
    raw = submitted(run, tmp_path / "b.zip", raw=True)
    assert [entry["Score"] for entry in raw] == ["93.62%", "0.9074", "92.88", "97.13", "97.14"]
    assert raw[0]["Dataset"] == "conll-2003 (english)"
    assert [sotakit.score(run, EXAMPLES, raw=raw)["SCORE_EXACT_recall"] for raw in (False, True)] == [100, 0]


def test_raw_needs_an_llm(example_run):
    with pytest.raises(SotakitError, match="no raw claims"):
        sotakit.score(example_run, EXAMPLES, raw=True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("vllm-135M-structured", {("93.2", "93.2", "exact"), ("71.4", "71.4", "exact")}),
        ("ollama-135M-structured", {("93.2", "93.2", "exact"), ("71.4", "71.4", "exact")}),
        ("llamacpp-360M-structured-no-example", {(".932", "93.2", "rescaled"), (".714", "71.4", "rescaled")}),
    ],
)
def test_real_replies(prompted, server, tmp_path, name, expected):
    server.script(recorded(name))
    assert found(only(prompted(write(tmp_path, {"p.tex": SQUAD}) / "p.tex"))) == expected


@pytest.mark.parametrize("name", ["llamacpp-135M-structured", "llamacpp-135M-length", "vllm-135M-cached-prefix"])
def test_real_replies_that_say_nothing_whole_fail(prompted, server, name):
    server.script(recorded(name))
    assert (only(prompted()).status, len(server.calls)) == ("failed", 2)


def test_the_cited_row_comes_first(prompted, server, tmp_path):
    table = r"\begin{tabular}{lc} Model & Toy F1 \\ Ours (small) & 80.5 \\ Ours (large) & 80.5 \end{tabular}"
    server.reply = lambda body: results(row("80.5", "Toy", source=re.search(r"\[\w+\](?= Ours .l)", paper_of(body))[0]))
    assert only(prompted(write(tmp_path, {"p.tex": document(table)}) / "p.tex")).results[0].evidence.row == 2


def test_offsets_hold_after_accents_cjk_and_emoji(prompted, server, tmp_path):
    server.script(results(row("80.5", "Toy")))
    run = prompted(write(tmp_path, {"p.tex": document("Café 日本語 🙂 e\u0301. Our F1 on Toy is 80.5.")}) / "p.tex")
    (result,) = only(run).results
    assert result.evidence.text == "Our F1 on Toy is 80.5."
    assert all(run.paper("p").text[s.start : s.end] == s.text for s in (result.evidence, *result.mentions))


@pytest.mark.parametrize("text", ["Our mIoU on Toy is 12.5.", "Our mIoU on Toy is 66.41."])
def test_a_tuple_from_an_example_is_not_reported_as_found(prompted, server, tmp_path, text):
    server.script(results(row("66.41", "OrchardScenes", "mIoU", "Semantic Segmentation")))
    run = prompted(write(tmp_path, {"p.tex": document(text)}) / "p.tex", prompt="few-shot")
    assert found(only(run)) == {("66.41", None, "missing")}


def test_many_tuples_scan_a_long_paper_once(prompted, server, tmp_path, monkeypatch):
    text = " ".join(f"Our F1 on Toy{n} is {n}.25." for n in range(3000))
    scanned, find_numbers = [], places.find_numbers
    monkeypatch.setattr(places, "find_numbers", lambda text, cell: scanned.append(text) or find_numbers(text))
    server.script(results(*(row(f"{n}.25", f"Toy{n}") for n in range(200))))
    answer = only(prompted(write(tmp_path, {"p.tex": document(text)}) / "p.tex", context="docfull", prompt="zero-shot"))
    assert [result.grounding for result in answer.results] == ["exact"] * 200
    assert len(scanned) <= 3000


def test_a_reply_cut_off_in_its_third_tuple(prompted, server):
    server.script(completion(results(row("93.62"), row("90.74", "OntoNotes"), row("92.88"))[:-40], "length"))
    answer = only(prompted())
    assert ([result.score for result in answer.results], len(server.calls)) == (["93.62", "90.74"], 1)
    assert "cut off" in answer.warnings[0]


def test_a_repair_request_quotes_the_error(prompted, server):
    bad = '{"results": [{"task": "NER", "metric": "F1", "score": "93.62"}]}'
    server.script(bad, results(row("93.62")))
    assert found(only(prompted())) == found(only(prompted())) == {("93.62", "93.62", "exact")}
    first, repair = (call["messages"] for call in server.calls)  # the second run made no call
    assert [message["role"] for message in repair] == ["user", "assistant", "user"]
    assert (repair[0], repair[1]["content"]) == (first[0], bad)
    assert "results.0.dataset: Field required" in repair[2]["content"]


def test_valid_rows_outlast_a_failed_repair(prompted, server):
    server.script(results(row("93.62"), row("1.5", "")), "Sorry.")
    answer = only(prompted())
    assert found(answer) == {("93.62", "93.62", "exact")}
    assert "results.1.dataset" in answer.warnings[0]


def test_garbage_fails_one_paper_and_the_rerun_asks_only_for_that(prompted, server, tmp_path):
    folder = generated_papers(tmp_path / "in", 3)
    server.reply = lambda body: "Lorem ipsum" if " 1.25" in paper_of(body) else read_off(body)
    assert (statuses(prompted(folder, "run")), len(server.calls)) == (["results", "failed", "results"], 4)
    server.reply = read_off
    assert (statuses(prompted(folder, "run")), len(server.calls)) == (["results"] * 3, 5)


@pytest.mark.parametrize("reply", [completion(None, refusal="No."), completion(results(), "content_filter")])
def test_a_refusal_is_a_failure(prompted, server, reply):
    server.script(reply)
    answer = only(prompted())
    assert (answer.status, "refused" in answer.error, len(server.calls)) == ("failed", True, 1)


def test_two_failures_of_eight_are_scored_and_shown(server, tmp_path):
    gold = "[{'LEADERBOARD': {'Task': 'T', 'Dataset': 'Toy', 'Metric': 'F1', 'Score': '%d.25'}}]"
    folder = generated_papers(tmp_path / "in", 8)
    write(tmp_path / "gold", {f"p{n:03}/annotations.json": gold % n for n in range(8)})
    server.reply = lambda body: "?" if re.search(" [25].25", paper_of(body)) else read_off(body)
    done = command("extract", folder, "--out", tmp_path / "run", "--model", "any", "--base-url", server.url)
    assert (done.returncode, done.stderr.count("failed: "), "6 with results" in done.stderr) == (1, 2, True)
    scores = sotakit.score(tmp_path / "run", tmp_path / "gold")
    assert [scores[name] for name in ("papers", "failed_papers", "CLASSIFY_GeneralAcc")] == [8, 2, 75]


def test_samples_vote(prompted, server):
    server.script(
        results(row("93.62"), row("92.88")), results(row("93.620", "conll-2003")), results(row("90.74", "OntoNotes"))
    )
    answer = only(prompted(samples=3))
    assert [result.score for result in answer.results] == ["93.62"]
    assert [call["temperature"] for call in server.calls] == [0.7] * 3
    assert only(prompted(samples=3)).results == answer.results
    assert len(server.calls) == 3
    server.script(results(row("93.62")))
    assert answer.results[0].confidence == pytest.approx(only(prompted()).results[0].confidence * 2 / 3, abs=1e-3)


def test_samples_that_agree_on_a_benchmark_but_on_no_score_keep_the_benchmark(prompted, server):
    server.script(results(row("93.62")), results(row("92.88")), results(row("90.74", "OntoNotes")))
    (result,) = only(prompted(samples=3)).results
    assert ("CoNLL" in result.dataset, result.score) == (True, None)


@pytest.mark.parametrize(
    ("replies", "status"),
    [
        ([results(row("93.62")), results(), results()], "unanswerable"),
        ([results(row("93.62")), results(row("92.88")), results()], "results"),
        (["?", "?", results(row("93.62"))], "results"),
        ([results(), "?"], "failed"),
    ],
)
def test_the_majority_decides_the_status(prompted, server, replies, status):
    server.script(*replies)
    assert only(prompted(samples=3)).status == status


def test_a_long_paper_is_read_in_parts(prompted, server, tmp_path):
    body = "\\\\".join(f"Toy{n} & {n}.25" for n in range(150))
    source = document(rf"\begin{{tabular}}{{lc}} Dataset & Our F1 \\ {body} \end{{tabular}}", r"\title{Long}")
    server.reply = lambda body: results(*(row(s, d) for d, s in re.findall(r"(Toy\d+) \| (\S+)", paper_of(body))))
    options = {"inputs": write(tmp_path, {"p.tex": source}) / "p.tex", "context": "docfull", "window": 1600}
    cut = only(prompted(**options))
    assert (len(cut.results) < 100, "--parts" in cut.warnings[0]) == (True, True)
    whole = only(prompted(**options, parts=9))
    assert (len(whole.results), whole.warnings) == (150, [])
    assert all(paper_of(call).startswith("Long\n\nTable\nDataset | Our F1") for call in server.calls)


def test_the_calls_can_be_looked_up(prompted, server):
    server.script("Hm \x1b[2J", completion(results(row("93.62")), prompt_tokens=200, completion_tokens=30))
    run = prompted(model="gpt-4o")
    calls = [json.loads(line) for line in command("calls", run.path, "--json").stdout.splitlines()]
    assert [call["messages"] for call in calls] == [call["messages"] for call in server.calls]
    assert [(call["purpose"], call["cost"]) for call in calls] == [("extract", 0.00045), ("repair", 0.0008)]
    assert (calls[0]["reply"]["text"], calls[0]["reply"]["seconds"] >= 0) == ("Hm \x1b[2J", True)
    assert run.info["usage"].items() >= {"calls": 2, "prompt_tokens": 300, "reply_tokens": 50, "cost": 0.00125}.items()
    printed = command("calls", run.path, "--paper", TAGGER_PAPER.name).stdout
    assert ("<paper>" in printed, "\x1b" in printed) == (True, False)
