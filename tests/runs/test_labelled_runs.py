"""Runs whose results come from labelled tables: their keys, options and printed form, and their older kin."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from rich.console import Console
from support.fake_server import read_off, results, row
from support.papers import generated_papers, write
from support.paths import EXAMPLES, STORED, TAGGER_PAPER
from support.publishing import decide, ner_paper, on, run_of
from support.running import lines, only

import sotakit
from sotakit import Run, SotakitError
from sotakit.extractors import model
from sotakit.extractors.assembly import assemble
from sotakit.extractors.grounding import result_id
from sotakit.leaderboards.collection import Leaderboards
from sotakit.output.terminal import print_answer
from sotakit.paper import Answer
from sotakit.paper.result_table import Label, ResultTable, table_keys
from sotakit.runs.findings import findings
from sotakit.tables import analysis, bundle

NEW_KEYS = {"subset", "split", "setting", "role", "table_kind", "spread", "probability", "listed_as", "likely"}


def test_the_new_keys_are_in_the_run_its_records_and_its_exports(example_run, tmp_path):
    assert all(result.keys() >= NEW_KEYS for line in lines(example_run) for result in line["results"])
    record = next(record for record in example_run.records() if record["score"] == "93.62")
    assert [record[key] for key in ("split", "role", "table_kind", "spread")] == ["test", "main", "main", "0.08"]
    assert (record["likely"], record["listed_as"]["dataset"]) == (True, "CoNLL 2003 (English)")
    with sotakit.export(example_run, tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        exported = next(line for line in csv.DictReader(file) if line["score"] == "93.62")
    assert (json.loads(exported["listed_as"]), float(exported["probability"])) == (
        record["listed_as"],
        record["probability"],
    )
    assert (example_run.info["format_version"], "labeller" in example_run.info["models"]) == (2, True)


def test_the_users_name_task_and_direction_win_and_reach_the_boards(tmp_path):
    file = write(tmp_path, {"mine.csv": "name,spellings,task,direction\nNews NER,CoNLL 2003,Tagging,lower\n"})
    papers = {"a": ner_paper("AlphaNet", "93.4"), "b": ner_paper("BetaNet", "91.2")}
    run = run_of(tmp_path, papers, benchmarks=file / "mine.csv")
    (tmp_path / "mine.csv").unlink()
    (board,) = sotakit.boards(run)
    assert [board[key] for key in ("dataset", "task", "direction")] == ["News NER", "Tagging", "lower"]
    assert [line["score"] for line in board["rows"]] == ["91.2", "93.4"]
    assert run.answers["a"].results[0].listed_as["dataset"] == "CoNLL 2003 (English)"
    with pytest.raises(SotakitError, match="a change in the benchmarks"):
        run_of(tmp_path, papers)


def test_a_bundle_is_told_by_its_kind(tmp_path):
    labeller = Path(shutil.copytree(bundle.default_folder(), tmp_path / "labeller"))
    chosen = model.TablesModel.chosen([labeller, STORED / "tables-1"], None, None)
    assert (chosen.labeller_folder, chosen.folder) == (labeller, STORED / "tables-1")
    assert model.TablesModel.chosen(labeller, None, None).folder == model.TablesModel.of().folder
    with pytest.raises(SotakitError, match="bundles of one kind"):
        sotakit.extract(EXAMPLES, tmp_path / "run", bundle=[labeller, bundle.default_folder()])


def test_tables_past_the_limit_are_named_in_a_warning(tmp_path, monkeypatch):
    for module in (analysis, model):
        monkeypatch.setattr(module, "MOST_VALUES", 13)
    answer = only(sotakit.extract(TAGGER_PAPER, tmp_path / "run", jobs=1))
    assert any("over 13 numbers" in warning and "Table 3" in warning for warning in answer.warnings)
    assert 2 not in {table.table for table in answer.tables}


def test_an_llms_names_go_to_the_column_of_its_tuple(server, prompted):
    server.script(results(row("93.62", dataset="CoNLL 2003", metric="Span F1", model="Gate")))
    found = {result.score: result for result in only(prompted(all_rows=True)).results}
    own, baseline = found["93.62"], found["92.35"]
    assert (own.model, own.claimed["metric"], own.likely, own.listed_as["metric"]) == (
        "Gate",
        "Span F1",
        True,
        "F1",
    )
    assert (baseline.metric, baseline.beside, baseline.likely, baseline.listed_as) == ("Span F1", own.id, True, None)
    assert (found["90.74"].metric, found["90.74"].listed_as) == ("F1", None)


@pytest.mark.parametrize("facet", ["subset", "split", "setting"])
def test_a_board_ranks_only_scores_that_compete(tmp_path, facet):
    run = run_of(tmp_path, {"a": ner_paper("AlphaNet", "93.4"), "b": ner_paper("BetaNet", "91.2")})
    _, second = (found for found in findings(run) if found.is_likely)
    other = replace(second, result=replace(second.result, **{facet: "other"}))
    ranked = Leaderboards([run]).load()
    assert len(ranked.boards()) == 1
    ranked.put(run, other.paper.id, [other], is_reviewed=False)
    assert sorted(board[facet] == "other" for board in ranked.boards()) == [False, True]


@pytest.mark.parametrize("width", [80, 120])
@pytest.mark.parametrize(("systems", "benchmarks"), [(2, 24), (24, 2), (14, 14)])
def test_a_large_table_is_printed_whole_within_the_width(latex, systems, benchmarks, width):
    scores = [[f"{10 + system}.{10 + place}" for place in range(benchmarks)] for system in range(systems)]
    grid = [["Model", *(f"Harbour Bench {chr(65 + place)}" for place in range(benchmarks))]]
    grid += [[f"Heron Instruct {chr(65 + system)}", *line] for system, line in enumerate(scores)]
    body = r" \\ ".join(map(" & ".join, grid))
    paper = latex(rf"Text. \begin{{table}}\caption{{Scores.}}\begin{{tabular}}{{l}}{body}\end{{tabular}}\end{{table}}")
    names = {"task": "Sailing", "dataset": "{r0}", "metric": "Accuracy", "system": "{c0}", "role": "main"}
    table = ResultTable(0, table_keys(paper)[0], "main", [Label(facets=names)])
    table.probabilities = {s.position: 0.4 if s.number.text == "10.10" else 0.9 for s in table.scores(paper.tables[0])}
    console = Console(width=width, markup=False)
    with console.capture() as printed:
        answer = Answer("p", "results", results=assemble(paper, [table], [], all_rows=False))
        print_answer(console, answer, everything=False, paper=paper)
    words = printed.get().split()
    assert max(map(len, printed.get().splitlines())) <= width and "Table 1: Scores." in printed.get()
    assert [score for line in scores for score in line if words.count(score) != 1] == ["10.10"]
    assert "10.10?" in words and "0.90" in words


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copytree(STORED / "run-1", tmp_path / "old"))


def test_a_run_of_format_1_is_not_continued_and_loses_nothing(old):
    before = {path: path.read_bytes() for path in old.rglob("*.json*")}
    with pytest.raises(SotakitError, match=r"before sotakit labelled tables.*still opens"):
        sotakit.extract(EXAMPLES, old, jobs=1)
    assert {path: path.read_bytes() for path in old.rglob("*.json*")} == before


def test_runs_of_format_1_merge_with_each_other_only(old, example_run, tmp_path):
    def without_run(run):
        return [record | {"run": None} for record in run.records()]

    assert without_run(sotakit.merge([old], tmp_path / "merged")) == without_run(Run(old)) != []
    with pytest.raises(SotakitError, match="old: was made before sotakit labelled tables"):
        sotakit.merge([example_run, old], tmp_path / "mixed")


def test_a_decision_on_a_tuples_id_applies_to_its_cell(tmp_path):
    run = run_of(tmp_path, {"a": ner_paper("AlphaNet", "93.4")})
    decide(run, on(run, "93.4", "reject"))
    result, review = run.answers["a"].results[0], run.path / "review.json"
    review.write_text(review.read_text().replace(result.id, result_id("a", *result.listed_as.values(), "93.4")))
    assert result.id not in review.read_text()
    assert [record for record in run.records() if record["score"]] == []


def test_a_format_1_run_of_a_tuple_prompt_is_resumed(server, prompted, tmp_path):
    server.reply = read_off
    folder = generated_papers(tmp_path / "papers", 2)
    run = prompted(folder / "p000.tex", "run")
    (line,) = lines(run)
    del line["tables"]
    new_keys = NEW_KEYS | {"catalogue_names"}
    line["results"] = [{key: value for key, value in r.items() if key not in new_keys} for r in line["results"]]
    write(
        run.path, {"results.jsonl": json.dumps(line) + "\n", "run.json": json.dumps(run.info | {"format_version": 1})}
    )
    resumed = prompted(folder, "run")
    assert (lines(resumed)[0], len(server.calls)) == (line, 2)
    assert [(record["likely"], bool(record["listed_as"])) for record in resumed.records()] == [(True, True)] * 2
