"""After any interruption, a resumed run equals an undisturbed one."""

import multiprocessing
import os
import random
import select
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from support.fake_server import read_off
from support.papers import generated_papers
from support.running import lines

import sotakit
from sotakit import SotakitError
from sotakit.executors import run_each

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the runs are forked, and get Unix signals")
PAPERS = 70


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return generated_papers(tmp_path_factory.mktemp("corpus"), PAPERS)


@pytest.fixture(scope="module")
def undisturbed(corpus, tmp_path_factory):
    return sotakit.extract(corpus, tmp_path_factory.mktemp("undisturbed") / "run", jobs=1)


def forked(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    return process


def stored(run):
    return (run / "results.jsonl").read_bytes().count(b"\n") if (run / "results.jsonl").exists() else 0


def wait_for(count, run, is_alive):
    while stored(run) < count and is_alive():
        time.sleep(0.002)


def assert_same(run, other):
    assert lines(run) == lines(other)
    assert [run.paper(paper) for paper in run.answers] == [other.paper(paper) for paper in other.answers]
    assert run.info["finished"]
    assert not list(run.path.rglob("*.tmp"))


def killed_at_random(extract, run, times):
    """Each kill comes a random time after the start, or after the next answer."""
    dice, hits = random.Random(0), 0
    for _ in range(times):
        process = forked(extract)
        wait_for(stored(run) + dice.randrange(2), run, process.is_alive)
        time.sleep(dice.uniform(0, 0.02))
        process.kill()
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL)
        hits += process.exitcode != 0
    return hits


def test_sigkill_at_20_random_moments(corpus, undisturbed, tmp_path):
    def extract():
        return sotakit.extract(corpus, tmp_path / "run", jobs=2)

    assert killed_at_random(extract, tmp_path / "run", 20) >= 10
    assert_same(extract(), undisturbed)


def test_sigkill_in_a_prompted_run(corpus, prompted, server, tmp_path):
    server.reply = read_off
    whole = prompted(corpus, no_cache=True)
    assert killed_at_random(lambda: prompted(corpus, "run", concurrency=2), tmp_path / "run", 8) >= 4
    assert_same(prompted(corpus, "run"), whole)


def test_ctrl_c_and_a_second_command_on_the_same_folder(corpus, undisturbed, tmp_path):
    run = tmp_path / "run"
    line = [sys.executable, "-m", "sotakit", "extract", corpus, "--out", run, "--jobs", "2"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, process_group=0, preexec_fn=heed_ctrl_c, **streams) as first:
        wait_for(1, run, lambda: first.poll() is None)
        os.killpg(first.pid, signal.SIGSTOP)
        try:
            with pytest.raises(SotakitError, match="another command is writing"):
                sotakit.extract(corpus, run, overwrite=True)
        finally:
            os.killpg(first.pid, signal.SIGINT)
            os.killpg(first.pid, signal.SIGCONT)
        said = first.stderr.read().decode()
    assert (first.returncode, "Traceback" in said) == (130, False)
    assert 0 < stored(run) < PAPERS
    assert "Run the same command again to resume" in said
    assert_same(sotakit.extract(corpus, run), undisturbed)


@pytest.mark.parametrize("room", [100, 3000, 9000])
def test_a_disk_that_fills_up(corpus, undisturbed, tmp_path, room):
    def extract_with_little_room():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))  # a write is cut short and then fails, as when full
        with pytest.raises(SotakitError, match="cannot be written"):
            sotakit.extract(corpus, tmp_path / "run", jobs=2)

    process = forked(extract_with_little_room)
    process.join()
    assert process.exitcode == 0
    assert_same(sotakit.extract(corpus, tmp_path / "run"), undisturbed)


def test_workers_that_are_killed_from_outside(corpus, undisturbed, tmp_path):
    def kill_a_worker(done, _):
        if done in (3, 30):
            multiprocessing.active_children()[0].kill()

    assert_same(sotakit.extract(corpus, tmp_path / "run", jobs=2, progress=kill_a_worker), undisturbed)


def test_workers_end_with_a_parent_that_was_killed(tmp_path):
    def work(item):
        (tmp_path / str(item)).touch()
        time.sleep(60)

    heard, held = os.pipe()  # the reading end gets its end of file once no process holds the other
    parent = forked(lambda: list(run_each(work, [0, 1], 2, str)))
    os.close(held)
    while len(list(tmp_path.iterdir())) < 2 and parent.is_alive():
        time.sleep(0.01)
    parent.kill()
    assert select.select([heard], [], [], 30)[0]
    os.close(heard)
    parent.join()
