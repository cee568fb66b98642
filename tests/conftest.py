import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fake_server import FakeBatches, FakeServer, paper_of, results, row
from hypothesis import settings

import sotakit

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

EXAMPLES = Path(__file__).parent.parent / "examples"
TAGGER_PAPER = EXAMPLES / "gated-span-tagger"


def document(body, preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def rows(table):
    numbers = sorted({cell.row for cell in table.cells})
    return [[cell.text for cell in table.cells if cell.row == row] for row in numbers]


def cell(table, text):
    return next(found for found in table.cells if found.text == text)


def assert_offsets_hold(paper):
    for table in paper.tables:
        assert paper.text[table.start :].startswith(table.caption)
        for found in table.cells:
            assert paper.text[found.start : found.end] == found.text
    for span in paper.spans:
        assert paper.text[span.start : span.end] == span.text
    for section in paper.sections:
        assert paper.text[section.start : section.end].startswith(section.title)


def command(*arguments, cwd=None):
    line = [sys.executable, "-m", "sotakit", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, encoding="utf-8", cwd=cwd, check=False)


@pytest.fixture
def read_text(tmp_path):
    def read(content, name="paper.tex"):
        paper = sotakit.read(write(tmp_path, {name: content}) / name)
        assert_offsets_hold(paper)
        return paper

    return read


@pytest.fixture
def latex(read_text):
    return lambda body, preamble="": read_text(document(body, preamble))


@pytest.fixture
def papers(tmp_path):
    """A copy of the example papers that a test may change."""
    return Path(shutil.copytree(EXAMPLES, tmp_path / "papers"))


@pytest.fixture(scope="session")
def example_run(tmp_path_factory):
    return sotakit.extract(EXAMPLES, tmp_path_factory.mktemp("examples") / "run", jobs=1)


@pytest.fixture(autouse=True)
def no_outside_world(tmp_path_factory, monkeypatch):
    """No test may find the user's key, server or cache."""
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SOTAKIT_CACHE", str(tmp_path_factory.mktemp("cache") / "replies.sqlite"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def server():
    started = FakeServer()
    yield started
    started.close()


@pytest.fixture
def batches(server):
    server.reply = read_off
    return FakeBatches(server)


@pytest.fixture
def prompted(server, tmp_path):
    """Extracts through the fake server, into a new run each time unless `out` is given."""
    numbers = itertools.count()

    def extract(inputs=TAGGER_PAPER, out=None, **options):
        usual = {"model": "toy", "base_url": server.url, "jobs": 1, "tokenizer": "estimate"}
        return sotakit.extract(inputs, tmp_path / (out or f"run-{next(numbers)}"), **usual | options)

    return extract


def lines(run):
    return [json.loads(line) for line in (Path(run) / "results.jsonl").read_text().splitlines()]


def only(run):
    (answer,) = run.answers.values()
    return answer


def statuses(run):
    return [answer.status for answer in run.answers.values()]


def generated_papers(folder, count):
    """Paper n reports an F1 of n.25."""
    text = r"\section{Results} Our model reaches an F1 of %d.25 on the Toy dataset."
    return write(folder, {f"p{n:03}.tex": document(text % n) for n in range(count)})


def labelled_papers(folder, count):
    """Generated papers, each in a folder with its gold."""
    for number, paper in enumerate(sorted(generated_papers(folder, count).iterdir())):
        gold = f"Named Entity Recognition (NER)#Toy#F1#{number}.25"
        write(folder / paper.stem, {"paper.tex": paper.read_text(), "annotations.txt": gold})
        paper.unlink()
    return folder


def read_off(body):
    """The reply of a model that reads a generated paper correctly."""
    return results(row(re.search(r"\d+\.25", paper_of(body))[0], "Toy"))
