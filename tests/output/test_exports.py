import csv
import json
import shutil

import pytest
from support.publishing import NASTY, NASTY_TEX, decide, ner_paper, on, run_of
from support.running import command

import sotakit
from sotakit import SotakitError


@pytest.fixture
def run(ner_run, tmp_path):
    return sotakit.Run(shutil.copytree(ner_run.path, tmp_path / "run"))


def test_csv_and_jsonl_hold_the_records(run, tmp_path):
    decide(run, on(run, "93.4", "edit", model="=cmd|' /C calc'!A0", dataset="-é"))
    sotakit.export(run, tmp_path / "a.jsonl")
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())) == run.records()
    assert command("export", run.path, "--out", tmp_path / "a.CSV").returncode == 0
    assert (tmp_path / "a.CSV").read_bytes().startswith(b"\xef\xbb\xbfpaper,")
    with (tmp_path / "a.CSV").open(encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["model"], first["dataset"], first["score"], first["review"]) == (
        "'=cmd|' /C calc'!A0",
        "'-é",
        "93.4",
        "edited",
    )


def test_a_signed_number_stays_a_number_in_csv():
    from sotakit.output.tables import csv_text

    assert csv_text([["-0.5", "+1e3", "-1+1", "@a", "\t=1"]]) == "-0.5,+1e3,'-1+1,'@a,'=1\n"


def test_the_papers_with_code_form(run, tmp_path):
    (task,) = json.loads(sotakit.export(run, tmp_path / "a.json").read_text())
    (dataset,) = task["datasets"]
    (metric,) = dataset["sota"]["metrics"]
    first, *_, last = dataset["sota"]["rows"]
    assert first == {
        "model_name": "BetaNet", "paper_title": "BetaNet: a tagger for named entity recognition",
        "paper_url": "https://arxiv.org/abs/2106.00002v2", "metrics": {metric: "0.941"}, "code_links": [],
    }  # fmt: skip
    assert (task["subtasks"], dataset["subdatasets"]) == ([], [])
    assert (last["model_name"], last["paper_url"]) == ("OldNet", "https://arxiv.org/abs/1603.01234")


def test_markup_stays_text_in_documents_notebooks_and_the_terminal(tmp_path):
    run = run_of(tmp_path, {"a": ner_paper("Net", "93.1", title=NASTY_TEX)})
    decide(run, on(run, "93.1", "edit", model=NASTY + r" \input{x} α [red]", dataset=NASTY))
    line = next(line for line in sotakit.export(run, tmp_path / "a.md").read_text().splitlines() if "93.1" in line)
    assert line.replace(r"\|", "").count("|") == 6 and "<script>" not in line
    tex = sotakit.export(run, tmp_path / "out.tex").read_text()
    assert r"\& \% \$x\$ \# \_ \textbackslash{}input\{x\} \ensuremath{\alpha}" in tex and r"\toprule" in tex
    assert "&lt;/script&gt;" in run._repr_html_() and "<script" not in run._repr_html_()
    assert "93.1" in run.answers["a"]._repr_html_() and "[red]" in command("boards", run.path).stdout


def test_an_export_never_replaces_the_runs_own_files_or_papers(tmp_path):
    run = run_of(tmp_path, {"a": ner_paper("Net", "93.1")})
    for out in (run.path / "results.jsonl", tmp_path / "papers" / "a.tex"):
        with pytest.raises(SotakitError, match="own files or papers"):
            sotakit.export(run, out)
    with pytest.raises(SotakitError, match="in which format"):
        sotakit.export(run, tmp_path / "a.xlsx")


def test_a_reviewed_score_adds_no_key_that_papers_with_code_would_refuse():
    from sotakit.output.exports import evaluation_tables

    source = {"paper": "p", "title": "T", "url": None}
    reviewed = {"model": "M", "sources": [source], "cites": None, "score": "1", "review": "confirmed"}
    (task,) = evaluation_tables([{"task": "T", "dataset": "D", "metric": "F1", "rows": [reviewed]}])
    (exported,) = task["datasets"][0]["sota"]["rows"]
    assert exported.keys() == {"model_name", "paper_title", "paper_url", "metrics", "code_links"}
