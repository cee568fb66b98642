import json
import shutil

import pytest
from support.fake_server import read_off
from support.papers import generated_papers, write
from support.paths import EXAMPLES
from support.running import command, lines, statuses

import sotakit
from sotakit import SotakitError


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    for number in (1, 2, 3):
        sotakit.extract(EXAMPLES, folder / str(number), shard=f"{number}/3", jobs=1)
    return folder


@pytest.fixture
def shards(made, tmp_path):
    return sorted(shutil.copytree(made, tmp_path / "shards").iterdir())


def test_merged_shards_equal_one_run_and_resume_as_one(shards, example_run, tmp_path):
    assert sum(len(lines(shard)) for shard in shards) == len(lines(example_run))
    assert command("merge", *shards, "--out", tmp_path / "all").returncode == 0
    shutil.rmtree(shards[0].parent)
    merged = sotakit.Run(tmp_path / "all")
    assert lines(merged) == lines(example_run)
    assert [merged.paper(paper) for paper in merged.answers] == [example_run.paper(p) for p in example_run.answers]
    sotakit.extract(EXAMPLES, merged, progress=lambda *_: pytest.fail("a paper was done again"))


def test_shards_may_count_from_0(shards, tmp_path):
    assert lines(sotakit.extract(EXAMPLES, tmp_path / "zero", shard="0/3")) == lines(shards[2])


def test_a_shard_may_be_empty(tmp_path):
    papers = generated_papers(tmp_path / "in", 1)
    done = [command("extract", papers, "--shard", f"{n}/2", "--out", tmp_path / str(n)) for n in (1, 2)]
    assert [outcome.returncode for outcome in done] == [0, 0]
    assert list(sotakit.merge([tmp_path / "1", tmp_path / "2"], tmp_path / "all").answers) == ["p000"]


@pytest.mark.parametrize("shard", ["", "3", "4/3", "1/0", "0/0", "-1/3", "a/b", "1/2/3", "1.5/3"])
def test_a_mistyped_shard_is_refused(shard, tmp_path):
    with pytest.raises(SotakitError, match="Give I/N"):
        sotakit.extract(EXAMPLES, tmp_path / "run", shard=shard)


def test_another_shard_cannot_write_into_a_shards_folder(shards):
    filled = next(shard for shard in shards if lines(shard))
    with pytest.raises(SotakitError, match="shard was"):
        sotakit.extract(EXAMPLES, filled, shard="1/2")


def test_a_missing_shard_is_named_and_can_be_added_later(shards, example_run, tmp_path):
    with pytest.raises(SotakitError, match="not among the runs: 2/3"):
        sotakit.merge(shards[::2], tmp_path / "all")
    sotakit.merge(shards[::2], tmp_path / "all", partial=True)
    assert lines(sotakit.merge(shards, tmp_path / "all")) == lines(example_run)


def test_what_a_shard_has_not_reached_stays_pending(shards, tmp_path):
    cut = max(shards, key=lambda shard: len(lines(shard)))
    write(cut, {"results.jsonl": json.dumps(lines(cut)[0]) + "\n"})
    assert command("merge", *shards, "--out", tmp_path / "all").returncode == 1
    assert "pending" in statuses(sotakit.Run(tmp_path / "all"))
    with pytest.raises(SotakitError, match="--fill-failed"):
        sotakit.submit(tmp_path / "all", tmp_path / "s.zip")


def test_other_settings_and_other_files_under_one_id_are_refused(tmp_path):
    first = sotakit.extract(generated_papers(tmp_path / "a", 1), tmp_path / "first")
    strict = sotakit.extract(tmp_path / "a", tmp_path / "strict", min_confidence=0.5)
    with pytest.raises(SotakitError, match="min_confidence was"):
        sotakit.merge([first, strict], tmp_path / "all")
    other = write(tmp_path / "b", {"p000.tex": (tmp_path / "a/p000.tex").read_text().replace("0.25", "7.25")})
    with pytest.raises(SotakitError, match="different files as the paper 'p000'"):
        sotakit.merge([first, sotakit.extract(other, tmp_path / "other")], tmp_path / "all")
    with pytest.raises(SotakitError, match="one of the runs"):
        sotakit.merge([first], first, overwrite=True)
    assert not (tmp_path / "all").exists()


def test_reviews_are_merged(shards, tmp_path):
    shard, line = next((shard, line) for shard in shards for line in lines(shard) if line["results"])
    decision = {"paper": line["paper"], "result": line["results"][0]["id"], "action": "accept"}
    write(tmp_path, {"review.json": json.dumps({"format_version": 1, "decisions": [decision]})})
    sotakit.review(shard, tmp_path / "review.json")
    reviewed = [record["id"] for record in sotakit.merge(shards, tmp_path / "all").records() if record["review"]]
    assert reviewed == [decision["result"]]


def test_calls_are_merged_once(prompted, server, tmp_path):
    server.reply, papers = read_off, generated_papers(tmp_path / "in", 6)
    runs = [prompted(papers, shard=f"{number}/2") for number in (1, 2)]
    for _ in range(2):
        merged = sotakit.merge(runs, tmp_path / "all")
    assert sorted(call["paper"] for call in merged.calls()) == list(merged.answers)
    assert merged.info["usage"]["calls"] == 6
