"""A real scheduler and two workers, each its own process, on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from distributed import Client
from support.fake_server import read_off
from support.papers import generated_papers, labelled_papers, write
from support.paths import EXAMPLES
from support.running import lines, statuses

import sotakit
from sotakit import SotakitError

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def started_cluster(folder, workers):
    processes = []

    def start(program, *arguments):
        line = [sys.executable, "-m", f"distributed.cli.{program}", *LOOPBACK, *map(str, arguments)]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
        processes.append(subprocess.Popen(line, cwd=folder, env=environment, stderr=subprocess.DEVNULL))

    try:
        start("dask_scheduler", "--port", 0, "--scheduler-file", file := folder / "scheduler.json")
        while not file.exists() or not file.read_text().endswith("}"):
            assert processes[0].poll() is None
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        for _ in range(workers):
            start("dask_worker", address, "--nthreads", 1, "--no-nanny")
        with Client(address, set_as_default=False) as client:
            if workers:
                client.wait_for_workers(workers, timeout=120)
        yield SimpleNamespace(address=address, scheduler=processes[0], workers=processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with started_cluster(tmp_path_factory.mktemp("cluster"), 2) as started:
        yield started


def test_the_cluster_gives_the_local_results_from_relative_paths(cluster, example_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "papers").symlink_to(EXAMPLES)
    run = sotakit.extract("papers", "run", scheduler=cluster.address)
    assert [answer.results for answer in run.answers.values()] == [a.results for a in example_run.answers.values()]
    assert run.paper("harbour-vlm") == example_run.paper("harbour-vlm")


def test_a_sweep_of_both_extractors_ranks_as_it_does_locally(cluster, server, tmp_path):
    server.reply = read_off
    labelled_papers(tmp_path / "in", 4)
    text = f'input = "in"\nbase_url = "{server.url}"\nshots = 1\n[grid]\nmodel = ["toy", "embedded"]\n'
    file = write(tmp_path, {"s.toml": text}) / "s.toml"
    sotakit.sweep(file, out=tmp_path / "far", scheduler=cluster.address)
    sotakit.sweep(file, out=tmp_path / "near", jobs=1)
    far, near = ([lines(cell) for cell in sorted(tmp_path.glob(f"{name}/cells/*"))] for name in ("far", "near"))
    assert far == near
    assert [line["status"] for line in far[1]] == ["results"] * 4


def test_a_worker_that_is_killed_midway_costs_no_paper(cluster, tmp_path):
    papers = generated_papers(tmp_path / "in", 30)
    run = sotakit.extract(
        papers,
        tmp_path / "far",
        scheduler=cluster.address,
        progress=lambda done, _: done == 5 and cluster.workers[0].kill(),
    )
    assert cluster.workers[0].poll() is not None
    assert lines(run) == lines(sotakit.extract(papers, tmp_path / "near", jobs=1))


def test_a_lost_scheduler_stops_the_run_and_it_resumes(tmp_path):
    papers = generated_papers(tmp_path / "in", 20)
    with started_cluster(tmp_path, 1) as doomed:
        address = doomed.address
        with pytest.raises(SotakitError, match="the scheduler is gone"):
            sotakit.extract(papers, tmp_path / "run", scheduler=address, progress=lambda *_: doomed.scheduler.kill())
    assert 0 < statuses(sotakit.Run(tmp_path / "run")).count("pending") < 20
    assert not {"pending", "failed"} & set(statuses(sotakit.extract(papers, tmp_path / "run")))


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"scheduler": " "}, "is empty"), ({"scheduler": "odd://127.0.0.1:1"}, "no scheduler answers")],
)
def test_a_mistyped_scheduler_is_refused_before_a_run_is_made(options, cause, tmp_path):
    with pytest.raises(SotakitError, match=cause):
        sotakit.extract(EXAMPLES, tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
