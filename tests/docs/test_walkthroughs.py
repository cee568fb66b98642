"""The two walk-throughs in docs/ work as they are written, with the files that they tell the reader to save."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from support.fake_server import prompt_of, results, row
from support.papers import write
from support.paths import DOCS, EXAMPLES
from support.reviewing import on_table, store
from typer.testing import CliRunner

import sotakit
from sotakit.cli import app


@pytest.fixture(autouse=True)
def clone(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def accept_every_table(run):
    tables = [(paper, table.table) for paper, answer in run.answers.items() for table in answer.tables]
    store(run, *(on_table(run, paper=paper, index=index, action="accept-table") for paper, index in tables))


def follow(page):
    write(Path(), dict(re.findall(r"this as\s`(.+?)`[^`]*```\w+\n(.*?)```", page, re.DOTALL | re.IGNORECASE)))
    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        _, command, *arguments = shlex.split(line)
        if command == "serve":
            accept_every_table(sotakit.Run(arguments[0]))
        else:
            jobs = ["--jobs", "1"] if command in ("extract", "stats", "sweep") else []
            done = CliRunner().invoke(app, [command, *arguments, *jobs], catch_exceptions=False)
            assert done.exit_code == 0, (line, done.output)


def test_keeping_a_leaderboard():
    follow((DOCS / "keeping-a-leaderboard.md").read_text("utf-8"))
    assert "https://example.org/gatespan" in Path("site/boards.json").read_text("utf-8")
    assert all(text in Path("survey.tex").read_text() for text in ("Chain CRF", r"\textbf{93.62", r"\textbf{90.74"))


def test_comparing_prompts(server):
    server.reply = lambda body: results(row("93.62")) if "GateSpan" in prompt_of(body) else results()
    follow((DOCS / "comparing-prompts.md").read_text("utf-8").replace("http://localhost:8000/v1", server.url))
    assert prompt_of(server.calls[0]).startswith("List the scores of this paper's own system.")
    assert len(list(Path("runs/which-prompt/cells").iterdir())) == 7
