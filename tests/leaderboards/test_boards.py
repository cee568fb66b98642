import json
import shutil

import pytest
from support.fake_server import prompt_of, results, row
from support.papers import write
from support.publishing import ITEMS, NER_PAPERS, OLD, decide, ner_paper, on, run_of, scored
from support.running import command

import sotakit
from sotakit import SotakitError
from sotakit.leaderboards.scale import outliers


@pytest.fixture
def run(ner_run, tmp_path):
    return sotakit.Run(shutil.copytree(ner_run.path, tmp_path / "run"))


def listed(board):
    return [(row["rank"], row["model"], row["score"]) for row in board["rows"]]


def test_one_scale_one_row_for_a_repeated_number_and_a_flag_for_two_numbers(run):
    (board,) = json.loads(command("boards", run.path, "--json").stdout)
    assert listed(board) == [
        (1, "BetaNet", "0.941"), (2, "AlphaNet", "93.4"), (3, "MidNet", "92.2"), (4, "MidNet", "0.917"),
        (5, "OldNet", "90.94"),
    ]  # fmt: skip
    beta, _, mid, _, old = board["rows"]
    assert (beta["own"], beta["date"], beta["value"], beta["conflicts"]) == (True, "2021-06", 94.1, [])
    assert (old["own"], old["date"], len(old["sources"]), old["conflicts"]) == (False, "2016-03", 2, [])
    assert "Ada Brook" in old["cites"] and mid["conflicts"] == [{"score": "0.917", "papers": ["2106.00002v2"]}]
    assert "2106.00002v2 gives 0.917" in command("boards", run.path).stdout


def test_the_same_papers_in_two_runs_count_once(run, ner_run):
    assert listed(sotakit.boards([run, ner_run])[0]) == listed(sotakit.boards(run)[0])


def test_all_rows_leaves_the_submission_as_it_was(run, tmp_path):
    plain = run_of(tmp_path / "plain", NER_PAPERS)
    assert (
        sotakit.submit(run, tmp_path / "a.zip").read_bytes() == sotakit.submit(plain, tmp_path / "b.zip").read_bytes()
    )


def test_a_row_that_adds_to_another_belongs_to_the_same_work(tmp_path):
    paper = ner_paper("Net", r"93.4} \\ w/o gates & {92.8", [(OLD, "90.9"), ("+ chars", "91.3")], items=ITEMS)
    owners = {record["score"]: record["own"] for record in scored(run_of(tmp_path, {"a": paper}, all_rows=True))}
    assert owners == {"93.4": True, "92.8": True, "90.9": False, "91.3": False}


@pytest.fixture
def claimed(server, tmp_path):
    """A run in which each paper's own score is claimed under `metric`."""

    def make(papers, metric="Wobble"):
        server.reply = lambda body: results(
            *(row(s, metric=metric) for s in ("3.5", "0.45", "7.5") if s in prompt_of(body))
        )
        return run_of(tmp_path, papers, model="toy", base_url=server.url, tokenizer="estimate", prompt="zero-shot")

    return make


@pytest.mark.parametrize(
    ("header", "baselines", "expected"),
    [
        ("Wobble ↓", [], ("lower", "arrows", ["3.5", "7.5"])),
        ("Wobble", [("Other", "9.25")], ("lower", "bold", ["3.5", "7.5"])),
        ("Wobble", [("Other", "1.25")], ("higher", "bold", ["7.5", "3.5"])),
        ("Wobble", [], (None, None, ["7.5", "3.5"])),
    ],
)
def test_the_direction_of_an_unknown_metric(claimed, header, baselines, expected):
    run = claimed(
        {
            score: ner_paper(name, score, baselines, header=header)
            for name, score in (("AaNet", "3.5"), ("BbNet", "7.5"))
        }
    )
    (board,) = sotakit.boards(run)
    assert (board["direction"], board["direction_from"], [row["score"] for row in board["rows"]]) == expected
    assert (
        ("not known" in command("boards", run.path).stdout) == (board["rows"][0]["rank"] is None) == (not expected[0])
    )


@pytest.mark.parametrize(("metric", "baselines"), [("RMSE", []), ("Error", [("Other", "1.25")])])
def test_a_small_number_is_not_taken_for_a_fraction(claimed, metric, baselines):
    papers = {"a": ner_paper("AaNet", "7.5", header=metric), "b": ner_paper("BbNet", "0.45", baselines, header=metric)}
    assert [row["value"] for row in sotakit.boards(claimed(papers, metric))[0]["rows"]] == [0.45, 7.5]


def test_a_dev_column_beside_a_test_column_gets_its_own_board(claimed):
    paper = ner_paper("AaNet", "3.5} & {7.5", header="Dev F1 & Test F1")
    found = {board["rows"][0]["score"]: board["split"] for board in sotakit.boards(claimed({"a": paper}, "F1"))}
    assert found["3.5"] == "dev" != found["7.5"]


def test_outliers():
    assert outliers([93.4, 92.2, 9.1, 90.9, 71.0]) == [False, False, True, False, False]


def test_filters_and_an_alias_file(run, tmp_path):
    aliases = '[dataset]\n"conll-2003" = "CoNLL03"\n[direction]\nF1-score = "Lower"\n'
    aliases += '[papers."2001.00001v1"]\ndate = 2019-12-24'
    file = write(tmp_path, {"a.toml": aliases.encode("utf-16")}) / "a.toml"
    (board,) = sotakit.boards(run, aliases=file, task="NER", dataset="CoNLL03", metric="f-measure")
    assert (board["dataset"], board["rows"][0]["model"], board["rows"][-2]["date"]) == (
        "CoNLL03",
        "OldNet",
        "2019-12-24",
    )
    assert sotakit.boards(run, dataset="CoNLL") and not sotakit.boards(run, dataset="CoNLL 200")
    with pytest.raises(SotakitError, match="did you mean dataset"):
        sotakit.boards(run, aliases=write(tmp_path, {"a.toml": "[datasets]\na = 'b'"}) / "a.toml")


def test_the_site_replaces_only_its_own_pages(run, tmp_path):
    site = tmp_path / "site"
    sotakit.boards(run, site)
    (page,) = site.glob("board-*.html")
    sotakit.boards(run, write(site, {"about.html": "mine"}), dataset="none")
    assert not page.exists() and (site / "about.html").exists()
    with pytest.raises(SotakitError, match="is not a site"):
        sotakit.boards(run, run.path)


def test_baselines_follow_the_decision_on_their_result(run):
    decide(run, on(run, "93.4", "edit", dataset="WNUT"), on(run, "0.941", "reject"), on(run, "0.917", "accept"))
    found = {
        board["dataset"]: [(row["score"], row["review"]) for row in board["rows"]] for board in sotakit.boards(run)
    }
    assert found.pop("WNUT") == [("93.4", "edited"), ("92.2", None), ("90.94", None)]
    assert list(found.values()) == [[("0.917", "accepted")]]
    assert sum(len(board["rows"]) for board in sotakit.boards(run, reviewed_only=True)) == 2
