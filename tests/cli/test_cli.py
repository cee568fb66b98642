import ast
import json
import re
import subprocess
import sys
import zipfile

import pytest
from support.papers import write
from support.paths import EXAMPLES, TAGGER_PAPER
from support.running import command

import sotakit
from sotakit.extractors.assembly import as_chosen
from sotakit.paper import Answer, Evidence, Result
from sotakit.scoring.selection import Selection


def test_extract_prints_a_table_and_keeps_notes_off_stdout(tmp_path):
    done = command("extract", EXAMPLES, cwd=tmp_path)
    assert done.returncode == 0
    assert re.search(
        r"Table 2: Comparison.*\n.*GateSpan +Prob\.\n.*\nCoNLL 2003.* F1 +93\.62±0\.08 +0\.\d\d", done.stdout
    )
    assert "summarisation-survey: unanswerable" in done.stdout
    assert "5 paper(s): 4 with results, 1 unanswerable, 0 failed" in done.stderr


def test_a_bad_file_fails_alone_with_exit_1(papers, tmp_path):
    write(papers, {"empty.tex": ""})
    done = command("extract", papers, "--out", tmp_path / "run", "--json")
    answers = {answer["paper"]: answer for answer in map(json.loads, done.stdout.splitlines())}
    assert (done.returncode, len(answers), answers["empty"]["status"]) == (1, 6, "failed")
    assert "empty.tex: it is empty" in done.stderr
    assert answers["harbour-vlm"].keys() >= {"paper", "status", "error", "warnings", "results"}
    contract = "id task dataset metric score model own confidence grounding evidence mentions"
    assert answers["harbour-vlm"]["results"][0].keys() >= set(contract.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["extract", "nowhere"], "nowhere: no such file"),
        (["extract", "."], "no papers found"),
        (["extract", EXAMPLES, "--min-confidence", "30"], "from 0 to 1"),
        (["extract", EXAMPLES, "--jobs", "0"], "1 or more"),
        (["extract", EXAMPLES, "--bundle", "."], "not a usable model bundle"),
        (["read", EXAMPLES], "holds 5 papers"),
        (["score", EXAMPLES, "--gold", "."], "holds no <id>/annotations.json"),
        (["submit", ".", "--out", "s.zip"], "not a run"),
    ],
)
def test_nothing_to_do_is_exit_2_with_one_line(tmp_path, arguments, message):
    done = command(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_read_json_has_the_contracts_keys():
    paper = json.loads(command("read", EXAMPLES / "harbour-vlm", "--json").stdout)
    assert paper.keys() >= {"id", "title", "abstract", "text", "sections", "tables", "spans", "references", "warnings"}
    keys = {"text", "row", "col", "rowspan", "colspan", "header", "bold", "start", "end"}
    assert paper["tables"][0]["cells"][0].keys() >= keys


def test_text_from_papers_stays_text_in_the_terminal(papers, tmp_path):
    source = papers / "gated-span-tagger/paper.tex"
    source.write_text(source.read_text().replace(r"\sys (ours)", "My [red]Net[/x] :smile:X (ours)"))
    source.parent.rename(papers / "a\x1b[2Jb")
    done = command("extract", papers, "--out", tmp_path / "run")
    assert "[red]Net[/x] :smile:X" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_a_submission_is_in_the_official_form_and_scores_as_its_run(example_run, tmp_path):
    assert command("submit", example_run.path, "--out", tmp_path / "s.zip").returncode == 0
    with zipfile.ZipFile(tmp_path / "s.zip") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert files.keys() == {f"{paper}/annotations.json" for paper in example_run.answers}
    assert files.pop("summarisation-survey/annotations.json") == "unanswerable"
    for text in files.values():
        assert "\n" not in text
        assert all(isinstance(v, str) for item in ast.literal_eval(text) for v in item["LEADERBOARD"].values())
    assert json.loads(command("score", tmp_path / "s.zip", "--gold", EXAMPLES, "--json").stdout) == sotakit.score(
        example_run, EXAMPLES
    )


def test_score_and_stats_print_tables(example_run):
    assert "Scored on 5 of the gold's 5 papers" in command("score", example_run.path, "--gold", EXAMPLES).stdout
    assert "gold scores found in their paper" in command("stats", EXAMPLES).stdout


def result(score, confidence=0.9, dataset="Toy 🙂"):
    evidence = Evidence(0, 1, score) if score else None
    return Result("id", "Task", dataset, "F1", score, None, True, confidence, "exact" if score else "missing", evidence)


@pytest.mark.parametrize(
    ("selection", "scores"),
    [
        (Selection(), ["-1031.4", "32.34", ""]),
        (Selection(scored_only=True), ["-1031.4", "32.34"]),
        (Selection(min_confidence=0.85), ["-1031.4"]),
        (Selection(min_confidence=0), ["-1031.4", "32.34", "", "7.5"]),
    ],
)
def test_what_is_submitted(selection, scores):
    results = [result("−1,031.4"), result("32,34", 0.8), result(None, 0.7, "Other"), result("7.5", 0.01)]
    results = as_chosen(results)
    items = ast.literal_eval(selection.annotation(Answer("p", "results", results=results)).text)
    assert [item["LEADERBOARD"]["Score"] for item in items] == scores
    assert items[0]["LEADERBOARD"]["Dataset"] == "Toy 🙂"


def test_the_embedded_extractor_loads_no_library_of_the_llm_side(tmp_path):
    line = [sys.executable, "-X", "importtime", "-m", "sotakit", "extract", TAGGER_PAPER, "--out", tmp_path]
    loaded = {
        entry.rpartition("|")[2].strip()
        for entry in subprocess.run(line, capture_output=True, text=True).stderr.splitlines()
    }
    assert loaded & {"onnxruntime", "jinja2", "openai", "scipy"} == {"onnxruntime"}
