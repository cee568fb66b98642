"""Learning what to submit: the rule, and the weighing of an LLM's claims."""

import json
import lzma

import pytest
from support.fake_server import results, row
from support.made_up import corpus, made_up_paper
from support.papers import write
from support.paths import STORED
from support.running import command, only

import sotakit
from sotakit import Result, SotakitError
from sotakit.listing import bundle
from sotakit.readers.annotations import Entry
from sotakit.scoring.selection import Selection
from sotakit.training.submission_rule import START, Outcome, fit_rule

try:
    from sotakit.training.claims import read_claims
except SotakitError as error:  # LightGBM needs the system's OpenMP library, which a bare machine may lack
    pytest.skip(str(error), allow_module_level=True)


def sloppy_rows(seed):
    """The right score under a task of its own making, and the number of layers as a second result."""
    _, dataset, metric, score = made_up_paper(seed)[1][0]
    return [row(score, dataset, metric, "Some Study"), row("9", dataset, "Layers", "Some Study")]


def claims_text(seeds):
    lines = ({"paper": f"2401.{seed:05}v1", "claims": sloppy_rows(seed)} for seed in seeds if seed % 5)
    return "".join(json.dumps(line) + "\n" for line in lines)


def test_a_bundle_learns_an_llms_faults(prompted, server, tmp_path):
    folder, claims = corpus(tmp_path / "train", range(90)), write(tmp_path, {"claims.jsonl": claims_text(range(90))})
    trained = sotakit.train_tables(folder, tmp_path / "model", claims=claims / "claims.jsonl", jobs=1)
    assert bundle.load(trained).weighs_claims
    server.script(results(*sloppy_rows(201)))
    run = prompted(corpus(tmp_path / "held-out", [201]), bundle=trained)
    assert Selection().annotation(only(run)).entries == made_up_paper(201)[1]


def test_claims_are_read_from_a_run_or_a_packed_file(tmp_path):
    text, papers = claims_text(range(20)), {f"2401.{seed:05}v1" for seed in range(15)}
    failed = json.dumps({"paper": "2401.00000v1", "status": "failed", "claims": None})
    write(tmp_path, {"run/results.jsonl": f"\ufeff{text}\r\n{failed}", "c.jsonl.xz": lzma.compress(text.encode())})
    found = read_claims([tmp_path / "run"], papers)
    assert found == read_claims([tmp_path / "c.jsonl.xz"], papers)
    assert len(found) == 12
    assert [claim.metric for claim in found["2401.00001v1"]] == ["RMSE", "Layers"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        ('{"paper": "a", "claims": []}\n{"paper": "b"', "line 2 is no JSON with a paper and its claims"),
        ('{"paper": "a", "claims": [{"task": "T"}]}', "line 1 is no JSON with a paper and its claims (dataset: Field"),
        (claims_text(range(5)), "only 4 of the training papers have claims"),
    ],
)
def test_claims_that_cannot_be_used_are_refused_before_training(tmp_path, content, cause):
    write(tmp_path, {"claims.jsonl": content} if content else {})
    done = command("train", "tables", corpus(tmp_path / "train", range(40)), "--claims", "claims.jsonl", cwd=tmp_path)
    assert done.returncode == 2
    assert f"claims.jsonl: {cause}" in done.stderr
    assert not (tmp_path / "runs").exists()


def test_claims_do_not_go_with_labels(tmp_path):
    with pytest.raises(SotakitError, match="Give one of them"):
        sotakit.train_tables(tmp_path, tmp_path / "model", labels="a.jsonl", claims=STORED / "prompted-run-1")


def outcome(listed):
    """Two scores. The second falls just short of the first rule's bar."""
    found = []
    for metric, confidence in (("F1", 0.6), ("EM", 0.11)):
        names = {"task": "Parsing", "dataset": "Toy", "metric": metric}
        found.append(
            Result(metric, *names.values(), "7.5", None, True, confidence, "exact", None, catalogue_names=names)
        )
    return Outcome(found, [Entry("Parsing", "Toy", metric, "7.5") for metric in listed], is_new=False)


def test_the_rule_follows_what_curators_list():
    both, one = ([outcome(listed) for _ in range(200)] for listed in (["F1", "EM"], ["F1"]))
    signs = [{"tuple": 0.6, "names": 0.6, "number": 0.6}, {"tuple": 0.11, "names": 0.11, "number": 0.11}]
    assert fit_rule(one).passes(signs) == START.passes(signs) == [True, False]
    assert fit_rule(both).passes(signs) == [True, True]
    assert fit_rule(both[:20]) == START
