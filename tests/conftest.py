import itertools
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from support.fake_server import FakeBatches, FakeServer, read_off
from support.papers import assert_offsets_hold, document, write
from support.paths import EXAMPLES, TAGGER_PAPER
from support.publishing import NER_PAPERS, run_of

import sotakit
from sotakit.listing.analysis import ListingAnalysis

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
def mentions(latex):
    """The numbers that the listing model finds in a table."""

    def read(grid, caption="Results."):
        table = rf"\begin{{table}}\caption{{{caption}}}\begin{{tabular}}{{lllll}}{grid}\end{{tabular}}\end{{table}}"
        return ListingAnalysis(latex("Text. " + table)).mentions

    return read


@pytest.fixture
def papers(tmp_path):
    """A copy of the example papers that a test may change."""
    return Path(shutil.copytree(EXAMPLES, tmp_path / "papers"))


@pytest.fixture(scope="session")
def example_run(tmp_path_factory):
    return sotakit.extract(EXAMPLES, tmp_path_factory.mktemp("examples") / "run", jobs=1)


@pytest.fixture(scope="session")
def ner_run(tmp_path_factory):
    """Every row of two papers that quote the same baselines."""
    return run_of(tmp_path_factory.mktemp("ner"), NER_PAPERS, all_rows=True)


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
