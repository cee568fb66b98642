"""Corrections belong to a paper's cells, and outlast the answers that they were made on."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support.fake_server import prompt_of
from support.labelling import labels, paper_with, reply, table
from support.paths import EXAMPLES, STORED
from support.publishing import decide, on
from support.reviewing import CRANE, FIRST, HERON, LABELS, TABLES, labelled_run, on_table, papers_in, shown, store
from support.running import command

import sotakit
from sotakit.runs import runner

CORRECTED = {
    "70.1": ("RopeBank", False, "edited"),
    "71.2": ("RopeBank", True, "edited"),
    "72.3": ("RopeBank", True, "edited"),
    "60.2": ("Small", False, "accepted"),
    "61.3": ("Small", True, "edited"),
    "63.4": ("Small", True, "accepted"),
}


def first_table(run, paper=HERON):
    found = shown(run, "dataset", "own", "review", paper=paper)
    return {score: said for score, said in found.items() if score in FIRST.split()}


@pytest.fixture
def run(tmp_path):
    """With the first table of Heron corrected and accepted."""
    made = labelled_run(papers_in(tmp_path / "papers") / f"{HERON}.tex", tmp_path / "run")
    corrections = [{"cols": [2], "dataset": "RopeBank"}, {"cols": [1], "skip": True}, {"rows": [2], "role": "main"}]
    store(made, *(on_table(made, label) for label in corrections), on_table(made, action="accept-table"))
    assert first_table(made) == CORRECTED
    return made


def rewritten(tmp_path, *tables, name=HERON, **options):
    return paper_with(tmp_path / "papers", *tables, name=name, **options)


@pytest.mark.parametrize("said", [[labels(dataset="Other", metric="F1", role={"r2": "main"})], [labels(kind="other")]])
def test_an_accepted_table_stays_whatever_the_next_model_says(run, tmp_path, said):
    again = labelled_run(tmp_path / "papers" / f"{HERON}.tex", run.path, {"Heron": [*said, labels(2)]})
    assert first_table(again) == CORRECTED and shown(again, "metric")["72.3"] == "Accuracy"


def test_corrections_survive_another_extractor(run, tmp_path):
    again = sotakit.extract(tmp_path / "papers" / f"{HERON}.tex", run.path, jobs=1, overwrite=True, all_rows=True)
    assert first_table(again) == CORRECTED


def test_a_correction_without_acceptance_lets_the_next_model_say_the_rest(tmp_path):
    paper = papers_in(tmp_path / "papers") / f"{HERON}.tex"
    run = labelled_run(paper, tmp_path / "run")
    store(run, on_table(run, {"cols": [2], "dataset": "RopeBank"}))
    labelled_run(paper, run.path, {"Heron": [labels(metric="F1"), labels(2)]})
    assert shown(run, "dataset", "metric")["72.3"] == ("RopeBank", "F1")


def test_a_score_that_was_too_improbable_to_show_is_shown_once_it_is_reviewed(tmp_path):
    run = labelled_run(papers_in(tmp_path / "papers") / f"{HERON}.tex", tmp_path / "run")
    answer = json.loads((run.path / "results.jsonl").read_text())
    answer["results"] = [result | {"probability": 0.05, "likely": False} for result in answer["results"]]
    (run.path / "results.jsonl").write_text(json.dumps(answer) + "\n")
    store(run := sotakit.Run(run.path), on_table(run, {"cols": [2], "dataset": "RopeBank"}))
    assert {record["score"] for record in run.records() if record["likely"]} == {"70.1", "71.2", "72.3"}


def test_a_new_task_or_role_applies_but_vouches_for_no_score(run):
    store(run, on_table(run, {"task": "Knot Untangling"}, {"rows": [1], "role": "main"}, index=1))
    assert shown(run, "task", "own", "review")["50.5"] == ("Knot Untangling", True, None)


@pytest.mark.parametrize("name", [HERON, "2401.00001v2"])
def test_corrections_follow_their_table_through_an_edit_elsewhere_and_a_new_version(run, tmp_path, name):
    rewritten(tmp_path, *TABLES["Heron"][::-1], name=name, text="% a comment\nWe now propose Heron.")
    again = labelled_run(sorted((tmp_path / "papers").glob("2401.*")), run.path, {"Heron": [labels(1), labels(2)]})
    assert first_table(again, name) == CORRECTED and sotakit.misfits(again) == []
    assert shown(again, "dataset", "review", paper=name)["52.7"] == ("Toy", None)


def test_decisions_on_a_changed_table_are_kept_and_listed_and_apply_again_when_it_returns(run, tmp_path, caplog):
    changed = labelled_run(rewritten(tmp_path, table(FIRST.replace("72.3", "72.9")), TABLES["Heron"][1]), run.path)
    assert "4 decision(s) no longer fit" in caplog.text
    assert shown(changed, "dataset", "review")["72.9"] == ("Toy", None)
    listed = command("review", run.path).stdout.splitlines()
    assert len(listed) == 4 and "Table 1, column 3, dataset = RopeBank: its table has changed" in listed[0]
    assert first_table(labelled_run(rewritten(tmp_path, *TABLES["Heron"]), run.path)) == CORRECTED


def test_corrections_follow_a_table_that_a_new_reader_cuts_otherwise(run, tmp_path, monkeypatch):
    def with_another_header_row(given, parsed=runner.parsed):
        paper, *rest = parsed(given)
        paper.tables[0].cells[:] = [replace(cell, row=cell.row + (cell.row > 0)) for cell in paper.tables[0].cells]
        return paper, *rest

    monkeypatch.setattr(runner, "parsed", with_another_header_row)
    again = labelled_run(tmp_path / "papers" / f"{HERON}.tex", run.path)
    assert shown(again, "row")["72.3"] == 4 and first_table(again) == CORRECTED


@pytest.mark.parametrize("given", ["", "review.json"])
def test_a_review_moves_to_another_run_which_names_what_does_not_fit(tmp_path, given, caplog):
    old = labelled_run(papers_in(tmp_path / "papers"), tmp_path / "old")
    decide(old, on(old, "72.3", "edit", dataset="RopeBank"), on(old, "75.5", "reject"))
    renamed = shutil.copy(tmp_path / "papers" / f"{HERON}.tex", tmp_path / "heron.tex")
    new = sotakit.extract(renamed, tmp_path / "new", jobs=1)
    assert sotakit.review(new, old.path / given) == {"edit": 1, "misfit": 1}
    assert shown(new, "dataset", "review", paper="heron")["72.3"] == ("RopeBank", "edited")
    assert f"does not fit: {CRANE}: reject, Table 1" in caplog.text


@pytest.mark.parametrize("order", [1, -1])
def test_a_correction_wins_on_boards_over_an_unreviewed_copy(run, tmp_path, order):
    other = labelled_run(tmp_path / "papers" / f"{HERON}.tex", tmp_path / "other")
    rows = [(b["dataset"], row["score"]) for b in sotakit.boards([run, other][::order]) for row in b["rows"]]
    assert [row for row in rows if row[1] in ("72.3", "13")] == [("RopeBank", "72.3")]


def test_baselines_that_were_decided_themselves_still_follow_their_columns_new_names(tmp_path):
    run = labelled_run(papers_in(tmp_path / "papers") / f"{HERON}.tex", tmp_path / "run")
    decide(run, on(run, "72.3", "edit", dataset="RopeBank"), on(run, "71.2", "accept"))
    decide(run, on(run, "70.1", "edit", model="Older"), on(run, "72.3", "edit", task="Knot Untangling"))
    found = shown(run, "task", "dataset", "model", "review")
    assert found["71.2"] == ("Knot Untangling", "RopeBank", "Mid", "accepted")
    assert found["70.1"] == ("Knot Untangling", "RopeBank", "Older", "edited")


def test_a_review_of_format_1_is_tied_to_its_cells_before_an_overwrite(tmp_path):
    def decided(run):
        found = [r for r in sotakit.Run(run).records() if r["review"]]
        return sorted((r["paper"], r["task"], r["dataset"], r["metric"], r["score"], r["review"]) for r in found)

    folder = Path(shutil.copytree(STORED / "all-rows-run-1", tmp_path / "run"))
    before, stored = decided(folder), json.loads((folder / "review.json").read_text())["decisions"]
    rejected = {decision["result"] for decision in stored if decision["action"] == "reject"}
    old = [(a.paper, r) for a in sotakit.Run(folder).answers.values() for r in a.results if r.id in rejected]
    papers = [EXAMPLES / "gated-span-tagger", STORED / "papers-1" / "lantern-detector.sotakit"]
    run = sotakit.extract(papers, folder, jobs=1, all_rows=True, overwrite=True)
    assert len(before) == 3 and decided(run) == before and sotakit.misfits(run) == []
    cells = [(r["paper"], r["table"], r["row"], r["col"]) for r in run.records() if r["likely"] and r["row"]]
    values = [(r["paper"], r["table"], r["row"], r["col"], r["score"]) for r in run.records() if r["likely"]]
    assert len(values) == len(set(values))
    assert len(old) == 2 and not {(p, r.evidence.table, r.evidence.row, r.evidence.col) for p, r in old} & set(cells)
    migrated = json.loads((folder / "review.json").read_text())
    assert (migrated["format_version"], len(migrated["decisions"])) == (2, len(stored))


def test_accepted_tables_export_as_labels_for_scoring_and_examples(run, tmp_path, server, prompted):
    unreviewed = labelled_run(tmp_path / "papers" / f"{HERON}.tex", tmp_path / "unreviewed", LABELS)
    crane = shutil.move(tmp_path / "papers" / f"{CRANE}.tex", tmp_path)
    shutil.rmtree(tmp_path / "papers")
    gold = sotakit.export(run, tmp_path / "gold", format="gold")
    (line,) = map(json.loads, (gold / "labels.jsonl").read_text().splitlines())
    by_score = {cell["score"]: cell for cell in line["cells"]}
    assert len(by_score) == 9 and by_score["13"] == {"table": 1, "row": 4, "col": 2, "score": "13", "kind": "other"}
    assert by_score["72.3"] == {
        "table": 1, "row": 4, "col": 3, "score": "72.3", "kind": "main", "own": "main",
        "task": ["Parsing"], "dataset": ["RopeBank"], "metric": ["Accuracy"], "system": ["Heron"],
    }  # fmt: skip
    assert [sotakit.score(each, gold / "labels.jsonl")["whole"]["recall"] for each in (run, unreviewed)] == [100, 50]
    server.script(reply(labels()))
    prompted(crane, prompt="tables", examples=gold, shots=1)
    assert '"RopeBank"' in prompt_of(server.calls[0])
