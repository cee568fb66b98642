import json
from collections import Counter

import pytest
from support.fake_server import prompt_of
from support.made_up import corpus
from support.papers import write
from support.paths import EXAMPLES, TAGGER_PAPER
from support.running import command

import sotakit
from sotakit import SotakitError
from sotakit.llm.replies import read_reply
from sotakit.readers.annotations import Entry, write_annotation


@pytest.fixture
def examples(tmp_path):
    def build(folder=EXAMPLES, **options):
        file = sotakit.train_llm(folder, jsonl=tmp_path / "set.jsonl", **{"model": "toy", "jobs": 1} | options)
        lines = [json.loads(line) for line in file.read_text().splitlines()]
        assert {(*line, *(turn["role"] for turn in line["messages"])) for line in lines} == {
            ("messages", "user", "assistant")
        }
        return [(line["messages"][0]["content"], read_reply(line["messages"][1]["content"])) for line in lines]

    return build


@pytest.mark.parametrize(("context", "prompt"), [("evidence", "hints"), ("doctaet", "squad-3")])
def test_training_sees_the_very_prompts_of_extraction(examples, prompted, server, context, prompt):
    options = {"context": context, "prompt": prompt, "context_tokens": 250, "window": 2048}
    prompted(EXAMPLES, **options)
    assert sorted(prompt for prompt, _ in examples(**options)) == sorted(map(prompt_of, server.calls))


def test_every_context_meets_every_frame_and_the_reply_is_the_gold(examples):
    found = examples(TAGGER_PAPER, context=["evidence", "docrec"], prompt="frames", frames=15)
    assert len({prompt for prompt, _ in found}) == 30
    assert {(reading.problem, *(row.score for row in reading.rows)) for _, reading in found} == {
        (None, "93.62", "90.74")
    }
    prompt, reading = found[0]
    assert f"[{reading.rows[0].source}] GateSpan (ours)" in prompt


def test_a_paper_without_results_is_taught_an_empty_list(examples):
    assert Counter(bool(reading.rows) for _, reading in examples()) == {True: 8, False: 2}


@pytest.mark.parametrize(("only_shown_scores", "scores"), [(False, ["93.62", "12.34"]), (True, ["93.62", None])])
def test_a_gold_score_that_is_not_in_the_context(examples, papers, only_shown_scores, scores):
    gold = write_annotation([Entry("NER", "Elsewhere", "F1", "12.34"), Entry("NER", "CoNLL 2003", "F1", "93.62%")])
    paper = write(papers / "gated-span-tagger", {"annotations.json": gold})
    ((_, reading),) = examples(paper, prompt="zero-shot", only_shown_scores=only_shown_scores)
    assert [row.score for row in reading.rows] == scores


def test_a_reply_that_is_too_long_loses_whole_rows(examples):
    ((_, reading),) = examples(TAGGER_PAPER, prompt="zero-shot", reply_tokens=100)
    assert (reading.problem, [row.score for row in reading.rows]) == (None, ["93.62"])


@pytest.mark.parametrize("given", [45, 12])
def test_no_hint_comes_from_the_paper_itself_in_any_version(examples, tmp_path, given):
    try:
        import sotakit.training.boosting as _  # noqa: F401
    except SotakitError as error:
        pytest.skip(str(error))

    def with_a_lone_benchmark(folder, seeds):
        corpus(corpus(folder, seeds), [1], "v2")
        gold = write_annotation([Entry("Lone Task", "HarbourSet", "Lone Metric", "1.5")])
        return write(folder, {f"2401.00001v{version}/annotations.json": gold for version in (1, 2)})

    bundle = sotakit.train_tables(with_a_lone_benchmark(tmp_path / "all", range(45)), tmp_path / "bundle", jobs=1)
    folder = with_a_lone_benchmark(tmp_path / "given", range(given))
    assert "Lone Metric" in sotakit.dry_run(folder / "2401.00001v1", model="toy", bundle=bundle)["prompt"]
    prompts = [prompt for prompt, _ in examples(folder, prompt="hints", bundle=bundle)]
    own = [prompt for prompt in prompts if "Net1X" in prompt]
    assert (len(own), any("Lone" in prompt for prompt in own)) == (2, False)
    assert any("Knot Untangling | RopeBank" in prompt for prompt in prompts)
    sweep = write(tmp_path, {"s.toml": 'input = "given"\nout = "out"\nbundle = "bundle"\n[grid]'}) / "s.toml"
    assert "trained on these papers" in sotakit.sweep(sweep, sample=5)["comparison"]["notes"][0]


def test_an_unreadable_paper_is_left_out_and_named(papers, tmp_path):
    write(papers, {"bad/p.tex": "", "bad/annotations.json": "unanswerable"})
    done = command("train", "llm", papers, "--model", "toy", "--prompt", "drop-1", "--jsonl", tmp_path / "set.jsonl")
    assert (done.returncode, len((tmp_path / "set.jsonl").read_text().splitlines())) == (0, 5)
    assert "p.tex: it is empty" in done.stderr


def test_someone_elses_file_is_not_overwritten(tmp_path):
    with pytest.raises(SotakitError, match="not an instruction set"):
        sotakit.train_llm(EXAMPLES, jsonl=write(tmp_path, {"notes.jsonl": "keep"}) / "notes.jsonl")


def test_a_hosted_model_is_pointed_to_jsonl(tmp_path):
    with pytest.raises(SotakitError, match="Give --jsonl"):
        sotakit.train_llm(EXAMPLES, tmp_path, model="gpt-4o-mini")
