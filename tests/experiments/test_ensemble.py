import shutil

import pytest
from support.fake_server import error, results, row
from support.papers import write
from support.paths import EXAMPLES, STORED, TAGGER_PAPER
from support.running import command, only

import sotakit
from sotakit import SotakitError
from sotakit.experiments.voting import elect_results

CONLL, ONTO, DEV = row("93.62"), row("90.74", "OntoNotes 5.0"), row("96.18", "CoNLL dev")


@pytest.fixture
def voters(prompted, server):
    def make(*replies, paper=TAGGER_PAPER, **options):
        runs = []
        for reply in replies:
            server.script(results(*reply) if isinstance(reply, list) else reply)
            runs.append(prompted(paper, no_cache=True, **options))
        return runs

    return make


def elected(run):
    return {(result.score, result.votes) for result in only(run).results}


def test_a_result_needs_half_of_the_runs(voters, tmp_path):
    runs = voters([CONLL, ONTO], [CONLL, ONTO, DEV], [CONLL])
    assert elected(sotakit.ensemble(runs, tmp_path / "half")) == {("93.62", 3), ("90.74", 2)}
    assert elected(sotakit.ensemble(runs, tmp_path / "all", min_votes=3)) == {("93.62", 3)}
    assert elected(sotakit.ensemble(runs[1:], tmp_path / "two")) == {("93.62", 2), ("90.74", 1), ("96.18", 1)}


def test_a_quarrel_over_names_loses_no_number(voters, tmp_path):
    runs = voters(
        *([row("93.62", task=task)] for task in ("Tagging", "Span Finding", "Chunk Spotting", "Span Finding")),
        bundle=STORED / "tables-1",  # which leaves an LLM's names as they are
    )
    assert [(r.task, r.votes) for r in only(sotakit.ensemble(runs[:3], tmp_path / "tie")).results] == [("Tagging", 3)]
    assert [r.task for r in only(sotakit.ensemble(runs, tmp_path / "most")).results] == ["Span Finding"]


def test_an_invention_gets_no_score_however_many_vote_for_it(voters, tmp_path):
    assert elected(sotakit.ensemble(voters([row("99.91")], [row("99.91")]), tmp_path / "out")) == {(None, 2)}


def test_runs_that_agree_on_no_number_give_a_benchmark_without_one(voters, tmp_path):
    run = sotakit.ensemble(voters([CONLL], [ONTO], []), tmp_path / "out")
    assert (only(run).status, elected(run)) == ("results", {(None, 1)})


def test_a_failure_is_no_vote_for_unanswerable(voters, tmp_path):
    good, empty, failed, failed_too = voters([CONLL], [], error(400), error(400))
    run = sotakit.ensemble([good, empty, failed], tmp_path / "one")
    assert (elected(run), only(run).warnings[0][:19]) == ({("93.62", 1)}, "no vote from run-2:")
    done = command("ensemble", empty.path, failed.path, failed_too.path, "--out", tmp_path / "two")
    assert (done.returncode, only(sotakit.Run(tmp_path / "two")).status) == (1, "failed")


def test_embedded_plus_prompted_is_an_ordinary_run_without_its_members(example_run, prompted, server, tmp_path):
    server.script(results(DEV))
    member = prompted(EXAMPLES, model="gpt-4o")
    run = sotakit.ensemble([example_run, member], tmp_path / "out")
    assert sotakit.ensemble([example_run, member], run).answers == run.answers
    shutil.rmtree(member.path)
    answer = run.answers["gated-span-tagger"]
    assert {result.score for result in answer.results} >= {"93.62", "90.74", "96.18"}
    for result in (result for result in answer.results if result.evidence):
        assert run.paper(answer.paper).text[result.evidence.start : result.evidence.end] == result.evidence.text
    zipped = sotakit.submit(run, tmp_path / "s.zip")
    assert sotakit.score(zipped, EXAMPLES)["SCORE_EXACT_recall"] == 100
    assert sotakit.compare([run], EXAMPLES)["runs"][0]["usage"]["cost"] == member.info["usage"]["cost"] > 0


def test_a_run_of_another_file_of_the_paper_is_grounded_again(voters, tmp_path):
    longer = (
        (TAGGER_PAPER / "paper.tex").read_text().replace(r"\begin{abstract}", r"\begin{abstract} One more sentence.")
    )
    other = write(tmp_path, {"v2/gated-span-tagger.tex": longer}) / "v2"
    run = sotakit.ensemble(voters([CONLL]) + voters([CONLL, ONTO], paper=other), tmp_path / "out")
    assert elected(run) == {("93.62", 2), ("90.74", 1)}
    text = run.paper("gated-span-tagger").text
    assert all(text[r.evidence.start : r.evidence.end] == r.evidence.text for r in only(run).results)


def test_an_ensemble_overwrites_no_other_run(voters, tmp_path):
    first, second, third = voters([CONLL], [ONTO], [DEV])
    for runs, out, message in [
        ([first, first], tmp_path / "out", "two or more different runs"),
        ([first, second], first, "is one of the runs"),
        ([first, second], third, "other settings"),
    ]:
        with pytest.raises(SotakitError, match=message):
            sotakit.ensemble(runs, out)
    assert only(sotakit.Run(third)).results[0].score == "96.18"


def test_votes_go_by_the_identity_of_names():
    def ballot(dataset, metric):
        return [sotakit.Result("id", "Code Generation", dataset, metric, "80.5", "Net", True, 0.5, "exact", None)]

    ballots = [ballot("HumanEval", "F1"), ballot("HumanEval+", "F-measure"), ballot("HumanEval Plus", "F1 (%)")]
    assert [result.dataset for result in elect_results("paper", ballots, 2, [])] == ["HumanEval+"]
