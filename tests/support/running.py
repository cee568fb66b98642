"""Runs the command, and looks into a run."""

import json
import subprocess
import sys
from pathlib import Path


def command(*arguments, cwd=None):
    line = [sys.executable, "-m", "sotakit", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, encoding="utf-8", cwd=cwd, check=False)


def lines(run):
    return [json.loads(line) for line in (Path(run) / "results.jsonl").read_text().splitlines()]


def only(run):
    (answer,) = run.answers.values()
    return answer


def statuses(run):
    return [answer.status for answer in run.answers.values()]
