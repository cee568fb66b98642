"""The server behind `sotakit serve`: its guards, and what it saves. `test_report_page.py` drives its pages."""

import json
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from urllib.parse import urlsplit

import httpx
import pytest
from support.labelling import labels
from support.reviewing import CRANE, HERON, labelled_run, on_table, papers_in, shown, store
from support.running import command

import sotakit
from sotakit import SotakitError


@pytest.fixture
def run(tmp_path):
    return labelled_run(papers_in(tmp_path / "papers") / f"{HERON}.tex", tmp_path / "run")


def client_of(url):
    return httpx.Client(base_url=url.replace("?token=", ""), trust_env=False, timeout=60)


@pytest.fixture
def served(run):
    with sotakit.serve(run) as server:
        yield server


@pytest.fixture
def client(served):
    with client_of(served.url) as opened:
        yield opened


def post(client, decision, name="a", run=1, **options):
    decisions = [{"id": name, "at": datetime.now(UTC).isoformat()} | decision]
    return client.post(f"api/{run}/decisions", json={"format_version": 2, "decisions": decisions}, **options)


def renaming(run, name="RopeBank", **where):
    return on_table(run, {"cols": [2], "dataset": name}, **where)


def test_the_printed_address_is_on_loopback_and_leads_to_the_review(served, client):
    assert urlsplit(served.url).hostname == "127.0.0.1"
    assert "<title>Review of run</title>" in client.get(served.url, follow_redirects=True).text


@pytest.mark.parametrize("path", ["", "?token=wrong", "index.html", "wrong/evidence-1.html", "api/1/papers", "%C3%A9/"])
def test_nothing_is_served_without_the_token(served, client, path):
    answer = client.get(served.url.partition("?")[0] + path)
    assert answer.status_code == 403 and "whole address" in answer.text


@pytest.mark.parametrize("headers", [{"Host": "example.org"}, {"Origin": "http://example.org"}, {"Origin": "null"}])
def test_another_host_or_origin_is_refused(run, client, headers):
    assert client.get("api/1/papers", headers=headers).status_code == 403
    assert post(client, renaming(run), headers=headers).status_code == 403
    assert not (run.path / "review.json").exists()


def test_no_file_is_served_by_its_name(run, client):
    (run.path.parent / "notes.txt").write_text("private")
    for path in ("run.json", "%2e%2e/notes.txt", "..%2fnotes.txt", "api/1/paper?id=../notes.txt", "api/2/papers"):
        answer = client.get(path)
        assert answer.status_code in (404, 409) and "private" not in answer.text


@pytest.mark.parametrize("body", ["{", "[]", "null", '{"format_version": 2, "decisions": [{"action": "label"}]}'])
def test_a_bad_request_stores_nothing(run, client, body):
    answer = client.post("api/1/decisions", content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code == 400 and not (run.path / "review.json").exists()


def test_the_boards_follow_a_decision_its_undoing_and_another_command(run, client):
    def benchmarks():
        return set(re.findall(r'href="board-([a-z]+)-', client.get("index.html").text))

    assert benchmarks() == {"toy", "small", "large", "layers"}
    assert post(client, renaming(run)).json() == {"misfits": []}
    assert "ropebank" in benchmarks()
    post(client, {"paper": HERON, "action": "undo", "undoes": ["a"]}, "b")
    assert "ropebank" not in benchmarks()
    store(run, {"paper": HERON, "action": "no-results"})
    assert benchmarks() == set()


def test_a_decision_goes_to_its_own_run_and_wins_on_the_boards(run, tmp_path):
    other = labelled_run(tmp_path / "papers", tmp_path / "other")
    with sotakit.serve([run, other]) as server, client_of(server.url) as client:
        post(client, renaming(other), run=2)
        board = re.search(r"board-ropebank-\w+\.html", client.get("index.html").text)[0]
        assert f"evidence-2.html#paper={HERON}" in client.get(board).text
    assert (shown(run, "dataset")["72.3"], shown(other, "dataset")["72.3"]) == ("Toy", "RopeBank")


def test_two_servers_on_one_run_lose_no_decision_and_a_repeated_request_adds_none(run, client):
    decision = renaming(run)
    with sotakit.serve(run) as second, client_of(second.url) as other, ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda n: post((client, other)[n % 2], decision, f"d{n % 21}"), range(30)))
    assert {answer.status_code for answer in answers} == {200}
    assert len(json.loads((run.path / "review.json").read_text())["decisions"]) == 21


def test_a_decision_is_saved_during_an_extraction_and_new_papers_appear(run, client, tmp_path):
    class Meanwhile(dict):
        def __getitem__(self, title):
            answers.append(post(client, decision))
            return [labels(metric="F1"), labels(2)] if title == "Heron" else [labels()]

    answers, decision = [], renaming(run)
    client.get("index.html")
    papers = [tmp_path / "papers" / f"{name}.tex" for name in (HERON, CRANE)]
    labelled_run(papers, run.path, Meanwhile(Heron=None, Crane=None))
    assert {answer.status_code for answer in answers} == {200}
    assert shown(run, "dataset", "metric")["72.3"] == ("RopeBank", "F1")
    assert [paper["title"] for paper in client.get("api/1/papers").json()] == ["Heron", "Crane"]
    assert client.get("api/1/misfits").json() == [] and "Crane" in client.get("papers.html").text


def test_a_killed_server_has_saved_what_it_confirmed_and_leaves_no_lock(run):
    line = [sys.executable, "-m", "sotakit", "serve", str(run.path)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            with client_of(process.stdout.readline().strip()) as client:
                assert post(client, renaming(run)).status_code == 200
        finally:
            process.kill()
    store(run, renaming(run, "Knots", index=1))
    assert {score: shown(run, "dataset")[score] for score in ("72.3", "43.8")} == {"72.3": "RopeBank", "43.8": "Knots"}


def test_a_taken_port_and_a_damaged_review_are_told_at_the_start(run):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SotakitError, match="another --port"):
        sotakit.serve(run, port=taken.getsockname()[1])
    (run.path / "review.json").write_text("{")
    assert "not a review file" in command("serve", run.path).stderr
