import csv
import json
import shutil

import pytest
from conftest import command, write
from fake_server import prompt_of, results, row
from publishing import NASTY, NASTY_TEX, decide, ner_paper, on, run_of

import sotakit
from sotakit import SotakitError
from sotakit.leaderboards.scale import outliers
from sotakit.names.directions import by_name
from sotakit.names.identity import KEYS, with_acronyms

ITEMS = r"\bibitem{old} Ada Brook. 2016. OldNet. arXiv:1603.01234. \bibitem{mid} Mia Noor. 2018. MidNet."
OLD, MID = r"OldNet~\cite{old}", r"MidNet~\cite{mid}"
PAPERS = {
    "2001.00001v1": ner_paper("AlphaNet", "93.4", [(OLD, "90.94"), (MID, "92.2")], items=ITEMS),
    "2106.00002v2": ner_paper("BetaNet", "0.941", [(OLD, "0.909"), (MID, "0.917")], header="F-measure", items=ITEMS),
}


def scored(run):
    return [record for record in run.records() if record["score"]]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return run_of(tmp_path_factory.mktemp("boards"), PAPERS, all_rows=True)


@pytest.fixture
def run(stored, tmp_path):
    return sotakit.Run(shutil.copytree(stored.path, tmp_path / "run"))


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


def test_the_same_papers_in_two_runs_count_once(run, stored):
    assert listed(sotakit.boards([run, stored])[0]) == listed(sotakit.boards(run)[0])


def test_all_rows_leaves_the_submission_as_it_was(run, tmp_path):
    plain = run_of(tmp_path / "plain", PAPERS)
    assert (
        sotakit.submit(run, tmp_path / "a.zip").read_bytes() == sotakit.submit(plain, tmp_path / "b.zip").read_bytes()
    )


def test_a_row_that_adds_to_another_belongs_to_the_same_work(tmp_path):
    paper = ner_paper("Net", r"93.4} \\ w/o gates & {92.8", [(OLD, "90.9"), ("+ chars", "91.3")], items=ITEMS)
    owners = {record["score"]: record["own"] for record in scored(run_of(tmp_path, {"a": paper}, all_rows=True))}
    assert owners == {"93.4": True, "92.8": True, "90.9": False, "91.3": False}


@pytest.mark.parametrize(
    ("field", "names"),
    [
        ("metric", ["F1", "F1-score", "F-measure", "F1 score (%)", "f1 ↑", "F-Score"]),
        ("metric", ["Top-1 Accuracy", "Top 1 Acc.", "top-1", "Acc@1", "Accuracy (Top-1)"]),
        ("metric", ["Micro-F1", "F1 (micro)"]),
        ("metric", ["Word Error Rate (WER)", "WER"]),
        ("metric", ["Recall@1", "R@1"]),
        ("dataset", ["CIFAR-10", "Cifar10", "the CIFAR 10 dataset"]),
        ("dataset", ["MS COCO val", "COCO (validation set)"]),
        ("task", ["Named Entity Recognition (NER)", "named-entity recognition", "NER"]),
    ],
)
def test_spellings_merge(field, names):
    assert len(set(map(with_acronyms(KEYS[field], names), names))) == 1


@pytest.mark.parametrize(
    ("field", "names"),
    [
        (
            "metric",
            [
                "Top-1 Accuracy",
                "Top-5 Accuracy",
                "Top-1 Error",
                "Accuracy",
                "Dev F1",
                "Test F1",
                "F1",
                "Macro F1",
                "F0.5",
            ],
        ),
        (
            "metric",
            [
                "mAP@0.5",
                "mAP@0.25",
                "mAP@0.5:0.95",
                "text-to-video R@1",
                "video-to-text R@1",
                "R@1",
                "R@10",
                "ROUGE-1",
                "ROUGE-L",
            ],
        ),
        (
            "dataset",
            [
                "CIFAR-10",
                "CIFAR-100",
                "RefCOCO",
                "RefCOCO+",
                "SQuAD 1.1",
                "SQuAD 2.0",
                "SQuAD 11",
                "COCO dev",
                "COCO test",
            ],
        ),
        ("dataset", ["Set5", "Set14", "5", "CoNLL 2003 (German)", "CoNLL 2003 (English)"]),
    ],
)
def test_variants_stay_apart(field, names):
    assert len(set(map(with_acronyms(KEYS[field], names), names))) == len(names)


def test_directions_by_name():
    names = ["Top-1 Error", "Top-1", "Mean Rank", "Mean Reciprocal Rank", "Rank-1", "PA-MPJPE", "Wobble"]
    assert list(map(by_name, names)) == ["lower", "higher", "lower", "higher", "higher", "lower", None]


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


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"score": "93.5"}, "93.5 does not stand in the paper"),
        ({"score": "92.2", "evidence": {"table": 0, "row": 1, "col": 1}}, "does not stand at its evidence"),
        ({"action": "approve"}, "action Input should be"),
        ({"dataset": " "}, "dataset String should have"),
        ({"task": None}, "leaves the task"),
    ],
)
def test_a_bad_decision_is_named_and_nothing_is_stored(run, change, said):
    with pytest.raises(SotakitError, match=f"decision 2.*{said}"):
        decide(run, on(run, "0.941", "accept"), on(run, "93.4", "edit") | change)
    assert not (run.path / "review.json").exists()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"paper": "other"}, "has no answer for this paper"),
        ({"result": "abc"}, "has no result abc"),
        ({"action": "no-results", "sha256": "0"}, "another version of the paper"),
    ],
)
def test_a_decision_that_does_not_fit_is_kept_and_named_unless_none_fits(run, change, said):
    with pytest.raises(SotakitError, match=f"decision 1.*{said}"):
        decide(run, on(run, "93.4", "edit") | change)
    assert not (run.path / "review.json").exists()
    assert decide(run, on(run, "0.941", "accept"), on(run, "93.4", "edit") | change) == {"accept": 1, "misfit": 1}
    (misfit,) = sotakit.misfits(run)
    assert said in misfit


def test_reviews_add_up_and_an_older_file_does_not_undo_a_newer_one(run):
    decide(run, on(run, "93.4", "reject", at="2030-01-02T00:00:00Z"))
    counts = decide(run, on(run, "93.4", "accept", at="2030-01-01T00:00:00Z"), on(run, "0.941", "accept"))
    assert counts == {"outdated": 1, "accept": 1}
    assert {record["score"]: record["review"] for record in scored(run) if record["own"]} == {"0.941": "accepted"}


def test_a_review_outlives_a_new_extraction_and_a_comment_in_the_source(tmp_path):
    run = run_of(tmp_path, PAPERS)
    decide(run, on(run, "93.4", "accept"), on(run, "0.941", "accept"))
    run = run_of(tmp_path, PAPERS | {"2001.00001v1": PAPERS["2001.00001v1"] + "%"}, overwrite=True)
    assert {record["score"]: record["review"] for record in scored(run)} == {"93.4": "accepted", "0.941": "accepted"}


def test_reviewed_results_become_gold_and_examples_without_the_inputs(tmp_path, server, prompted):
    run = run_of(tmp_path, PAPERS | {"none": ner_paper("GammaNet", "80.1"), "unseen": ner_paper("DeltaNet", "70.1")})
    shutil.rmtree(tmp_path / "papers")
    with pytest.raises(SotakitError, match="nothing is confirmed"):
        sotakit.export(run, tmp_path / "gold", format="gold")
    decide(
        run,
        on(run, "93.4", "edit", dataset="WNUT"),
        on(run, "0.941", "accept"),
        {"paper": "none", "action": "no-results"},
    )
    gold = sotakit.export(run, tmp_path / "gold", format="gold")
    assert (gold / "none" / "annotations.json").read_text() == "unanswerable" and not (gold / "unseen").exists()
    assert sotakit.score(run, gold)["TUPLE_recall"] == 50
    prompted(prompt="few-shot", examples=gold, shots=3)
    assert '"dataset": "WNUT"' in prompt_of(server.calls[0]) and "AlphaNet" in prompt_of(server.calls[0])


def test_csv_and_jsonl_hold_the_records(run, tmp_path):
    decide(run, on(run, "93.4", "edit", model="=cmd|' /C calc'!A0", dataset="-é"))
    sotakit.export(run, tmp_path / "a.jsonl")
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())) == run.records()
    assert command("export", run.path, "--out", tmp_path / "a.CSV").returncode == 0
    assert (tmp_path / "a.CSV").read_bytes().startswith(b"\xef\xbb\xbfpaper,")
    with (tmp_path / "a.CSV").open(encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["model"], first["dataset"], first["score"], first["review"]) == (
        "'=cmd|' /C calc'!A0",
        "'-é",
        "93.4",
        "edited",
    )


def test_a_signed_number_stays_a_number_in_csv():
    from sotakit.output.tables import csv_text

    assert csv_text([["-0.5", "+1e3", "-1+1", "@a", "\t=1"]]) == "-0.5,+1e3,'-1+1,'@a,'=1\n"


def test_the_papers_with_code_form(run, tmp_path):
    (task,) = json.loads(sotakit.export(run, tmp_path / "a.json").read_text())
    (dataset,) = task["datasets"]
    (metric,) = dataset["sota"]["metrics"]
    first, *_, last = dataset["sota"]["rows"]
    assert first == {
        "model_name": "BetaNet", "paper_title": "BetaNet: a tagger for named entity recognition",
        "paper_url": "https://arxiv.org/abs/2106.00002v2", "metrics": {metric: "0.941"}, "code_links": [],
    }  # fmt: skip
    assert (task["subtasks"], dataset["subdatasets"]) == ([], [])
    assert (last["model_name"], last["paper_url"]) == ("OldNet", "https://arxiv.org/abs/1603.01234")


def test_markup_stays_text_in_documents_notebooks_and_the_terminal(tmp_path):
    run = run_of(tmp_path, {"a": ner_paper("Net", "93.1", title=NASTY_TEX)})
    decide(run, on(run, "93.1", "edit", model=NASTY + r" \input{x} α [red]", dataset=NASTY))
    line = next(line for line in sotakit.export(run, tmp_path / "a.md").read_text().splitlines() if "93.1" in line)
    assert line.replace(r"\|", "").count("|") == 6 and "<script>" not in line
    tex = sotakit.export(run, tmp_path / "out.tex").read_text()
    assert r"\& \% \$x\$ \# \_ \textbackslash{}input\{x\} \ensuremath{\alpha}" in tex and r"\toprule" in tex
    assert "&lt;/script&gt;" in run._repr_html_() and "<script" not in run._repr_html_()
    assert "93.1" in run.answers["a"]._repr_html_() and "[red]" in command("boards", run.path).stdout


def test_an_export_never_replaces_the_runs_own_files_or_papers(tmp_path):
    run = run_of(tmp_path, {"a": ner_paper("Net", "93.1")})
    for out in (run.path / "results.jsonl", tmp_path / "papers" / "a.tex"):
        with pytest.raises(SotakitError, match="own files or papers"):
            sotakit.export(run, out)
    with pytest.raises(SotakitError, match="in which format"):
        sotakit.export(run, tmp_path / "a.xlsx")


def test_a_reviewed_score_adds_no_key_that_papers_with_code_would_refuse():
    from sotakit.output.exports import evaluation_tables

    source = {"paper": "p", "title": "T", "url": None}
    reviewed = {"model": "M", "sources": [source], "cites": None, "score": "1", "review": "confirmed"}
    (task,) = evaluation_tables([{"task": "T", "dataset": "D", "metric": "F1", "rows": [reviewed]}])
    (exported,) = task["datasets"][0]["sota"]["rows"]
    assert exported.keys() == {"model_name", "paper_title", "paper_url", "metrics", "code_links"}
