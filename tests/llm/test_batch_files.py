"""--requests and --replies: no server, key or network."""

import json
import socket

import pytest
from support.fake_server import completion, error, paper_of, read_off
from support.papers import generated_papers
from support.paths import TAGGER_PAPER
from support.running import command, statuses

import sotakit
from sotakit import SotakitError


def requests_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def line(request, answer=None):
    answer = read_off(request["body"]) if answer is None else answer
    answer = completion(answer) if isinstance(answer, str) else answer
    response = {"status_code": answer.status, "request_id": "r", "body": answer.body}
    return {"id": "b", "custom_id": request["custom_id"], "response": response, "error": None}


class Job:
    def __init__(self, folder):
        self.papers, self.run = generated_papers(folder / "in", 4), folder / "run"
        self.requests, self.replies = folder / "requests.jsonl", folder / "replies.jsonl"

    def __call__(self, lines=None, **options):
        if lines is not None:
            self.replies.write_text("".join(f"{x if isinstance(x, str) else json.dumps(x)}\n" for x in lines))
            options = {"replies": self.replies} | options
        usual = {"model": "gpt-4o", "jobs": 1, "requests": self.requests}
        return sotakit.extract(self.papers, self.run, **usual | options)

    @property
    def asked(self):
        return sorted(requests_in(self.requests), key=lambda request: paper_of(request["body"]))


@pytest.fixture
def job(tmp_path, monkeypatch):
    looked_up = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: looked_up.append(address) or [])
    yield Job(tmp_path)
    assert looked_up == []


def test_requests_go_out_and_replies_come_back_in_any_order(job):
    assert statuses(job()) == ["pending"] * 4
    first = job.requests.read_bytes()
    assert {(r["method"], r["url"], r["body"]["model"]) for r in job.asked} == {
        ("POST", "/v1/chat/completions", "gpt-4o")
    }
    assert b"p000" not in first
    job()
    assert job.requests.read_bytes() == first
    lines = [line(request) for request in reversed(job.asked)]
    for _ in range(2):
        run = job(lines)
        assert [answer.results[0].score for answer in run.answers.values()] == ["0.25", "1.25", "2.25", "3.25"]
        assert (job.asked, run.info["usage"]["calls"]) == ([], 4)
        assert run.info["usage"]["cost"] == pytest.approx(4 * 0.00045 / 2)
        job.requests.write_bytes(first)


def test_bad_lines_are_reported_and_asked_for_again(job, caplog):
    job()
    good, failed, missing, retried = job.asked
    foreign = line(good) | {"custom_id": "someone-elses"}
    lines = [line(good), line(good, "[]"), line(failed, error(500, "no GPU")), foreign, '{"cut', ""]
    run = job([*lines, line(retried, error(500)), line(retried)])
    assert statuses(run) == ["results", "pending", "pending", "results"]
    assert job.asked == [failed, missing]
    said = caplog.text
    assert "1 line(s) hold failed requests (the first: the server answered 500: no GPU): line 3" in said
    assert "whose first good reply counts: line 2, 8" in said
    assert "foreign: this run made no request with their custom_id (someone-elses): line 4" in said
    assert "are skipped: line 5" in said
    assert f"1 request(s) are missing: {missing['custom_id']}" in said
    caplog.clear()
    assert statuses(job([line(good), line(failed), line(missing)])) == ["results"] * 4
    assert "foreign" not in caplog.text


def test_repairs_and_shorter_prompts_are_the_next_requests(job):
    job()
    garbled, long, *others = job.asked
    overflow = {"error": {"message": "This model's maximum context length is 2048 tokens.", "code": 400}}
    as_vllm_writes = {"custom_id": long["custom_id"], "response": {"status_code": 400, "body": None}, "error": overflow}
    run = job([line(garbled, "Lorem"), as_vllm_writes, *map(line, others)])
    assert statuses(run) == ["pending", "pending", "results", "results"]
    repair, shorter = job.asked
    assert repair["body"]["messages"][1] == {"role": "assistant", "content": "Lorem"}
    assert shorter["body"]["max_completion_tokens"] == 512
    assert statuses(job(map(line, job.asked), requests=None)) == ["results"] * 4


def test_an_objection_to_a_parameter_changes_the_next_requests(job):
    job()
    run = job([line(request, error(400, "`temperature` is deprecated for this model.")) for request in job.asked])
    assert statuses(run) == ["pending"] * 4
    job()
    assert ["temperature" in request["body"] for request in job.asked] == [False] * 4


def test_a_line_that_would_stop_a_direct_run_fails_only_its_paper(job):
    job()
    first, *others = job.asked
    assert statuses(job([line(first, error(404, "no such model")), *map(line, others)])) == ["failed"] + ["results"] * 3


def test_all_of_a_papers_requests_are_in_one_file(tmp_path):
    options = {"model": "org/toy", "samples": 3, "parts": 2, "context": "docfull", "context_tokens": 200}
    sotakit.extract(TAGGER_PAPER, tmp_path / "run", requests=tmp_path / "new" / "q.jsonl", **options)
    asked = requests_in(tmp_path / "new" / "q.jsonl")
    assert (len({r["custom_id"] for r in asked}), len({paper_of(r["body"]) for r in asked})) == (6, 2)


def test_a_reply_does_not_fit_a_paper_that_has_changed(job):
    job()
    lines = list(map(line, job.asked))
    paper = job.papers / "p000.tex"
    paper.write_text(paper.read_text().replace("0.25", "9.25"))
    assert statuses(job(lines)) == ["pending"] + ["results"] * 3


def test_max_cost_limits_the_requests(job):
    job(max_cost=0.05)
    job(max_cost=0.05)
    assert len(job.asked) == 2


def test_mixed_up_files_are_refused_and_kept(job):
    job()
    with pytest.raises(SotakitError, match="holds requests, not replies"):
        job(job.asked)
    with pytest.raises(SotakitError, match="has no line of JSON"):
        job(["Here you are!"])
    with pytest.raises(SotakitError, match=r"absent\.jsonl: cannot be read"):
        job(replies=job.run / "absent.jsonl")
    with pytest.raises(SotakitError, match="both --requests and --replies"):
        job(map(line, job.asked), requests=job.replies)
    with pytest.raises(SotakitError, match="is not a file of requests"):
        job(requests=job.replies)
    with pytest.raises(SotakitError, match="prompt was hints, now zero-shot"):
        job(prompt="zero-shot", replies=job.replies)
    assert statuses(job(replies=job.replies)) == ["results"] * 4


def test_the_command_finds_its_run_again_and_reads_what_windows_saves(tmp_path):
    usual = ("extract", generated_papers(tmp_path / "in", 1), "--model", "toy")
    assert "wrote 1 request(s) to q.jsonl" in command(*usual, "--requests", "q.jsonl", cwd=tmp_path).stderr
    (request,) = requests_in(tmp_path / "q.jsonl")
    (tmp_path / "a.jsonl").write_text(json.dumps(line(request)) + "\r\n\r\n", encoding="utf-16")
    done = command(*usual, "--replies", "a.jsonl", cwd=tmp_path)
    assert (done.returncode, "0.25" in done.stdout, len(list((tmp_path / "runs").iterdir()))) == (0, True, 1)
