import gzip
import itertools
import json
import shutil
import subprocess
import sys

import pytest
from support.archives import tar_of
from support.fake_arxiv import DENIED, FakeArxiv, Reply
from support.papers import document, write
from support.pdf_maker import paper as pdf_paper
from support.running import only, statuses

import sotakit
from sotakit import SotakitError, UnreadablePaper
from sotakit.readers import discover, limits

A, B = "2401.00010", "2401.00020"
TEX = document(r"\section{Results} Our model reaches an F1 of 91.25 on the Toy dataset.", r"\title{Draft}")
SOURCE = tar_of({"main.tex": TEX, "README.md": "# How to build it"})


@pytest.fixture
def arxiv(monkeypatch):
    monkeypatch.setattr(limits, "ARXIV_PAUSE_SECONDS", 0)
    server = FakeArxiv()
    server.routes = {f"/e-print/{name}": Reply(SOURCE) for name in (A, B)}
    yield server
    server.close()


@pytest.fixture
def pdf(tmp_path):
    return pdf_paper(tmp_path / "made.pdf").read_bytes()


@pytest.fixture
def read(arxiv):
    return lambda name=A: sotakit.read(f"arxiv:{name}", arxiv_url=arxiv.url)


@pytest.fixture
def extract(arxiv, tmp_path):
    return lambda *names: sotakit.extract([f"arxiv:{n}" for n in names], tmp_path / "run", arxiv_url=arxiv.url, jobs=1)


def ids(*inputs):
    return [paper.arxiv and paper.arxiv.id for paper in discover(inputs)]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("arXiv: 2401.00010v2 [cs.CL]", f"{A}v2"),
        ("https://arxiv.org/abs/2401.00010?context=cs", A),
        ("http://www.arxiv.org/pdf/2401.00010v11.pdf#page=3", f"{A}v11"),
        ("arxiv.org/html/2401.00010v1/#S4.T2", f"{A}v1"),
        ("https://export.arxiv.org/e-print/1412.0001", "1412.0001"),
        ("https://ar5iv.labs.arxiv.org/html/2401.00010", A),
        ("https://doi.org/10.48550/arXiv.2401.00010", A),
        ("arxiv:cmp-lg/9504001v3", "cmp-lg/9504001v3"),
        ("https://arxiv.org/abs/math.GT/0309001", "math/0309001"),
    ],
)
def test_ways_to_name_a_paper(given, expected):
    assert ids(given) == [expected]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("arxiv:2413.00010", "names no paper on arXiv"),
        ("arxiv:../2401.00010", "names no paper on arXiv"),
        ("https://arxiv.org/list/cs.CL/recent", "names no paper on arXiv"),
        (A, f"give arxiv:{A}"),
        (f"https://arxiv.org.example/abs/{A}", "only arXiv's addresses are fetched"),
    ],
)
def test_nothing_else_is_fetched(given, said):
    with pytest.raises(SotakitError, match=said):
        discover([given])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ids.txt", f"# to read\r\narxiv:{A}  # first\r\n\r\n https://arxiv.org/abs/{B}\r\n{A}".encode("utf-16")),
        ("ids", f"{A}, {B}"),
        ("ids.txt", f"Reading list\n\n1. {A} - On Toys\n2. arXiv: {B}."),
        ("ids.csv", f'\ufeffid;title;code\n"{A}";"On Toys, 2";https://code.example/toy\n{B};More;\n;;\n'),
        ("ids.md", f"# Papers\n- [On Toys](https://arxiv.org/abs/{A})\n* <https://arxiv.org/pdf/{B}>"),
        ("ids.json", json.dumps([A, B], indent=1)),
    ],
)
def test_a_list_as_people_save_it(tmp_path, name, content):
    assert ids(write(tmp_path, {name: content}) / name) == [A, B]


@pytest.mark.parametrize("line", ["2401.0002", "2401,00020;On Toys", "arxiv:2401.000200", "https://papers.example/7"])
def test_a_wrong_line_of_a_list_is_named(tmp_path, line):
    with pytest.raises(SotakitError, match=r"ids\.txt, line 2: .* is no arXiv id"):
        discover([write(tmp_path, {"ids.txt": f"{A}\n{line}\n"}) / "ids.txt"])


def test_a_list_inside_a_folder_and_a_paper_that_cites_arxiv_are_not_followed(tmp_path, caplog):
    files = {"ids.txt": A, "a.tex": document(f"arxiv:{A}\narxiv:{B}\narxiv:{A}"), "b/c.md": f"# Toy\nSee arxiv:{A}."}
    write(tmp_path, files)
    assert not any(ids(tmp_path, tmp_path / "a.tex", tmp_path / "b/c.md"))
    assert "ids.txt" in caplog.text


def test_the_source_is_read_with_its_metadata_and_then_comes_from_the_cache(arxiv, read):
    paper = read()
    assert (paper.id, paper.title, paper.date) == (A, f"The Title of {A}", "2024-01-15")
    assert (paper.authors, paper.link) == (["Author Öne", "Author Two"], f"https://arxiv.org/abs/{A}")
    assert "91.25" in paper.text and not paper.warnings
    assert read() == paper
    assert arxiv.paths == [f"/e-print/{A}", "/api/query"]


def test_one_gzipped_file_under_an_old_id_behind_a_redirect(arxiv, read):
    arxiv.routes["/e-print/cs/0112001v1"] = Reply(status=301, headers={"Location": "/src/cs/0112001v1"})
    arxiv.routes["/src/cs/0112001v1"] = Reply(gzip.compress(TEX.encode()), headers={"Content-Encoding": "gzip"})
    paper = read("cs/0112001v1")
    assert (paper.id, paper.date) == ("cs0112001v1", "2024-01-15") and "91.25" in paper.text


def test_a_redirect_to_another_server_is_not_followed(arxiv, read):
    other = FakeArxiv()
    arxiv.routes[f"/e-print/{A}"] = Reply(status=302, headers={"Location": f"{other.url}/e-print/{A}"})
    with pytest.raises(UnreadablePaper, match="sends on to"):
        read()
    other.close()
    assert other.paths == []


def test_a_pdf_in_place_of_the_source(arxiv, read, pdf):
    arxiv.routes[f"/e-print/{A}"] = Reply(pdf)
    assert read().tables and f"/pdf/{A}" not in arxiv.paths


@pytest.mark.parametrize("source", [Reply(status=404), Reply(status=403), Reply(gzip.compress(b"%auto-ignore"))])
def test_the_pdf_is_read_where_there_is_no_readable_source(arxiv, read, pdf, source):
    arxiv.routes |= {f"/e-print/{A}": source, f"/pdf/{A}": Reply(pdf)}
    paper = read()
    assert paper.tables and "the PDF was read" in paper.warnings[-1]
    assert read() == paper and len(arxiv.paths) == 3


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Reply(status=404), "not found"),
        (Reply(DENIED, 403), "refused"),
        (Reply(DENIED), "refused"),
        (Reply(status=429, headers={"Retry-After": 0}), "too busy"),
        (Reply(status=500), "status 500"),
        (Reply(SOURCE[:-40], headers={"Content-Length": len(SOURCE)}), "cut off"),
        (Reply(SOURCE[:-40]), "cut off"),
        (Reply(b"%PDF-1.5 half of it"), "cut off"),
    ],
)
def test_a_failure_is_one_papers_alone_and_is_tried_again(arxiv, extract, reply, said):
    arxiv.routes[f"/e-print/{A}"] = reply
    run = extract(A, B)
    assert run.answers[A].status == "failed" and run.answers[B].answered
    assert run.answers[A].error.startswith(f"arxiv:{A}: ") and said in run.answers[A].error
    arxiv.routes[f"/e-print/{A}"] = Reply(SOURCE)
    assert "failed" not in statuses(extract(A, B))
    assert arxiv.paths.count(f"/e-print/{B}") == 1


def test_a_busy_server_is_asked_again(arxiv, read):
    arxiv.routes[f"/e-print/{A}"] = [Reply(status=503, headers={"Retry-After": 0}), Reply(SOURCE)]
    assert "91.25" in read().text


def test_an_absent_server(arxiv, extract):
    arxiv.close()
    assert "cannot be reached" in only(extract(A)).error


def test_one_request_brings_the_metadata_of_many_and_a_missing_paper_spoils_no_other(arxiv, extract):
    extract(A, B)
    assert arxiv.paths.count("/api/query") == 1
    arxiv.routes["/e-print/2401.00030"] = Reply(SOURCE)
    assert extract("2401.00030", "2401.00040").paper("2401.00030").date == "2024-01-15"


def test_without_metadata_the_paper_is_read_with_a_warning(arxiv, read):
    arxiv.routes["/api/query"] = Reply(b"not a feed")
    paper = read()
    assert paper.title == "Draft" and "gave no title, authors or date" in paper.warnings[0]


def test_a_run_resumes_without_its_cache_and_a_damaged_cache_is_filled_again(arxiv, extract, read):
    cached = extract(A).answers[A].source["path"]
    shutil.rmtree(cached)
    assert only(extract(A)).answered and len(arxiv.paths) == 2
    paper = read()
    with open(f"{cached}/source", "r+b") as file:
        file.truncate(50)
    assert read() == paper


def test_commands_at_once_keep_the_pause_between_them(arxiv):
    script = "from sotakit import cli; from sotakit.readers import limits; limits.ARXIV_PAUSE_SECONDS = 0.4; cli.main()"
    line = [sys.executable, "-c", script, "read", "--json", "--arxiv-url", arxiv.url]
    started = [subprocess.Popen([*line, f"https://arxiv.org/abs/{name}"], stdout=subprocess.PIPE) for name in (A, B)]
    assert [json.loads(process.communicate()[0])["id"] for process in started] == [A, B]
    assert len(arxiv.times) == 4
    assert all(later - earlier > 0.39 for earlier, later in itertools.pairwise(arxiv.times))


def test_every_function_that_takes_papers_takes_the_mirror(arxiv):
    given, mirror = f"arxiv:{A}", {"arxiv_url": arxiv.url}
    assert sotakit.references(given, **mirror)["entries"] == []
    assert "91.25" in next(sotakit.context(given, jobs=1, tokenizer="estimate", **mirror))["text"]
    assert "91.25" in next(sotakit.tag(given, jobs=1, **mirror)).text
    assert sotakit.stats(given, jobs=1, **mirror)["unreadable"] == 0
    assert not sotakit.dry_run(given, jobs=1, model="toy", tokenizer="estimate", window=8000, **mirror)["failed"]


def test_a_sweep_over_a_list(arxiv, tmp_path):
    grid = 'input = "ids.txt"\ngold = "gold"\n[[grid]]\nextractor = "embedded"\n'
    write(tmp_path, {"ids.txt": A, f"gold/{A}/annotations.txt": "unanswerable", "sweep.toml": grid})
    (row,) = sotakit.sweep(tmp_path / "sweep.toml", out=tmp_path / "out", jobs=1, arxiv_url=arxiv.url)["ranking"]
    assert not row["failed"] and f"/e-print/{A}" in arxiv.paths
