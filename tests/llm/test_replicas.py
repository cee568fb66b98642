import json

import pytest
from support.fake_server import DROP, FakeServer, Raw, error, read_off
from support.papers import generated_papers, labelled_papers, write
from support.running import command, statuses

import sotakit
from sotakit import SotakitError


@pytest.fixture
def pair(server):
    second = FakeServer()
    server.reply = second.reply = read_off
    yield server, second
    second.close()


def urls(servers):
    return [server.url for server in servers]


def test_repeated_flags_share_the_calls_and_the_cache(pair, prompted, tmp_path):
    papers = generated_papers(tmp_path / "in", 10)
    flags = [part for url in urls(pair) for part in ("--base-url", url)]
    done = command("extract", papers, "--model", "toy", *flags, "--out", tmp_path / "both", "--jobs", 1)
    assert done.returncode == 0, done.stderr
    assert all(server.calls for server in pair)
    assert prompted(papers).answers == sotakit.Run(tmp_path / "both").answers
    assert sum(len(server.calls) for server in pair) == 10


@pytest.mark.parametrize("fault", [DROP, error(500), error(401)])
def test_a_replica_that_fails_midway_costs_no_paper(pair, prompted, tmp_path, fault):
    pair[0].reply = lambda body: read_off(body) if len(pair[0].calls) < 2 else fault
    run = prompted(generated_papers(tmp_path / "in", 10), base_url=urls(pair), retries=0, concurrency=2)
    assert statuses(run) == ["results"] * 10
    assert len(pair[0].calls) > 1


def test_a_replica_that_is_down_at_the_start_is_left_out(pair, prompted, caplog):
    pair[0].close()
    pair[1].routes["/tokenize"] = lambda body: Raw(200, {"tokens": body["prompt"].split()})
    pair[1].script('{"results": []}')
    run = prompted(base_url=urls(pair), retries=0, tokenizer="server")
    assert statuses(run) == ["unanswerable"]
    assert f"{pair[0].url}: the server cannot be reached" in caplog.text


def test_the_run_stops_when_every_replica_refuses(pair, prompted):
    for server in pair:
        server.script(error(401))
    with pytest.raises(SotakitError, match="--api-key-env"):
        prompted(base_url=urls(pair))


def test_replicas_of_different_models_are_refused(pair, prompted):
    for server, name in zip(pair, ("mistral-7b", "mistralai/Mistral-7B-Instruct-v0.3"), strict=True):
        server.routes["/v1/models"] = lambda _, name=name: Raw(200, {"data": [{"id": name}]})
    with pytest.raises(SotakitError, match="different models"):
        prompted(model="mistral-7b", base_url=urls(pair))


def test_a_sweep_file_lists_replicas(pair, tmp_path):
    labelled_papers(tmp_path / "in", 6)
    text = f'input = "in"\nout = "out"\nbase_url = {json.dumps(urls(pair))}\n[grid]\nmodel = ["toy"]\n'
    assert len(sotakit.sweep(write(tmp_path, {"s.toml": text}) / "s.toml", jobs=1)["ranking"]) == 1
    assert all(server.calls for server in pair)
