"""What lands on a benchmark's page, and what takes a rank there."""

import csv
import json

import pytest
from support.boarding import FIELD, labelled_run, listed, table
from support.labelling import paper_with
from support.labelling import table as latex_table
from support.papers import write
from support.paths import STORED
from support.publishing import decide, ner_paper, on, run_of
from support.running import command

import sotakit
from sotakit import SotakitError


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    return labelled_run(tmp_path_factory.mktemp("field"), FIELD)


@pytest.fixture
def boards_of(tmp_path):
    """The boards of some papers of one table each."""
    return lambda *tables: sotakit.boards(labelled_run(tmp_path, {f"p{n}": ("T", t) for n, t in enumerate(tables)}))


def test_a_benchmark_has_one_task_whatever_was_guessed_and_a_board_for_each_setting(field):
    five, zero = sotakit.boards(field, dataset="MMLU")
    assert five["task"] == zero["task"] == "Multi-task Language Understanding"
    assert [(board["setting"], board["papers"]) for board in (five, zero)] == [("5-shot", 2), ("0-shot", 1)]
    assert listed(zero) == [(1, "Ibis", "80.0"), (2, "Wren", "60.5")]


def test_spellings_of_a_system_merge_its_sizes_do_not_and_a_doubtful_number_has_no_rank(field):
    (board,) = sotakit.boards(field, dataset="MMLU", setting="5-shot")
    assert listed(board) == [
        (1, "Ibis", "72.4"), (2, "Heron", "70.1"), (3, "Llama 2 13B", "54.8"), (4, "LLaMA2-7B", "45.3"),
        (None, "Stork", "99.0"),
    ]  # fmt: skip
    assert [row["papers"] for row in board["rows"]] == [1, 1, 1, 2, 1]
    assert "probability of only 20%" in board["rows"][-1]["doubt"]


def test_a_baseline_is_dated_by_the_work_that_it_cites_or_else_by_the_paper_that_quotes_it(field):
    rows = [row for board in sotakit.boards(field, dataset="MMLU") for row in board["rows"]]
    assert {row["system"]: (row["date"], row["date_from"]) for row in rows} == {
        "Ibis": ("2024-06", "paper"), "Heron": ("2024-01", "paper"), "LLaMA2-7B": ("2023-07", "cited"),
        "Wren": ("2019", "cited"), "Llama 2 13B": ("2024-01", "quoted"), "Stork": ("2024-06", "quoted"),
    }  # fmt: skip


def test_versions_of_a_benchmark_and_of_a_system_stay_apart(boards_of):
    first = table("Model & SQuAD 1.1 & SQuAD 2.0", "OpenAI o1-mini & 80.5 & 70.5", "OpenAI o1-1217 & 90.5 & 85.5")
    found = boards_of(first, table("Model & SQuAD v1.1", "o1-mini & 80.5"))
    assert [(board["dataset"], listed(board)) for board in found] == [
        ("SQuAD 1.1", [(1, "OpenAI o1-1217", "90.5"), (2, "o1-mini", "80.5")]),
        ("SQuAD 2.0", [(1, "OpenAI o1-1217", "85.5"), (2, "OpenAI o1-mini", "70.5")]),
    ]


def test_ours_and_a_row_without_a_name_are_named_after_their_papers(tmp_path):
    papers = {
        "a": ("Heron: tall", table("Model & Toy", "Ours & 70.5")),
        "b": ("Ibis: wading", table("Model & Toy", "Ours & 70.5")),
        "c": ("Kite: high", table("Model & Toy", "x & 60.5", system=None)),
    }
    (board,) = sotakit.boards(labelled_run(tmp_path, papers))
    assert [row["system"] for row in board["rows"]] == ["Ours (Heron)", "Ours (Ibis)", "Unnamed system of Kite"]


@pytest.mark.parametrize(("metric", "is_impossible"), [("Accuracy", True), ("Score", False)])
def test_a_training_sets_size_takes_no_rank_and_rescales_nothing(boards_of, metric, is_impossible):
    (board,) = boards_of(table("Model & QNLI", "Size & 108k", "Old & 87.4", "Mid & 90.5", "New & 92.7", metric=metric))
    assert [(row["rank"], row["value"]) for row in board["rows"]] == [(1, 92.7), (2, 90.5), (3, 87.4), (None, 108_000)]
    assert board["rows"][-1]["impossible"] == is_impossible


def test_a_bare_count_is_read_in_the_unit_of_the_others(boards_of):
    tables = table("Model & Toy", "Old & 60M", metric="Params"), table("Model & Toy", "New & 25.6", metric="Params")
    assert [(row["rank"], row["value"]) for row in boards_of(*tables)[0]["rows"]] == [(1, 25.6e6), (2, 60e6)]


@pytest.mark.parametrize(
    ("lines", "value"),
    [
        (("Model & GSM8K", "Small & 0.9"), 0.9),
        (("Model & GSM8K & PIQA & ARC", "Small & 0.85 & 70.15 & 40.25"), 0.85),
        (("Model & GSM8K & PIQA & ARC", "Small & 0.85 & 0.75 & 0.45"), 85),
    ],
)
def test_a_low_percentage_is_no_fraction(boards_of, lines, value):
    board = boards_of(table("Model & GSM8K", "Large & 80.5"), table(*lines))[0]
    assert {row["system"]: row["value"] for row in board["rows"]} == {"Large": 80.5, "Small": value}


@pytest.mark.parametrize("header", ["top-1 err.", r"Top-1 $\downarrow$"])
def test_an_error_rate_is_not_ranked_as_an_accuracy(boards_of, header):
    names = {"dataset": "ImageNet", "metric": "Top-1 Accuracy"}
    (board,) = boards_of(
        table("Model & Top-1", "New & 80.5", **names), table(f"Model & {header}", "Old & 24.5", **names)
    )
    assert (board["direction"], listed(board)) == ("higher", [(1, "New", "80.5"), (None, "Old", "24.5")])


@pytest.mark.parametrize(("metric", "leader"), [("Link & Rel F1", "High"), ("Abs Rel", "Low"), ("EM Drop", "Low")])
def test_a_word_of_a_metrics_name_does_not_turn_it_round(boards_of, metric, leader):
    (board,) = boards_of(table("Model & Toy", "Low & 40.5", "High & 50.5", metric=metric))
    assert listed(board)[0][:2] == (1, leader)


def test_accuracy_joins_top_1_accuracy_unless_a_table_has_both(boards_of):
    def paper(*lines):
        return table(*lines, dataset="ImageNet", metric="{r0}")

    found = boards_of(paper("Model & Acc.", "Old & 76.5"), paper("Model & Top-1 & Top-5", "New & 80.5 & 95.5"))
    assert [(board["metric"], len(board["rows"])) for board in found] == [("Top-1", 2), ("Top-5", 1)]
    assert len(boards_of(paper("Model & Acc. & Top-1", "New & 70.5 & 80.5"))) == 2


def test_training_accuracy_neither_ranks_against_the_test_sets_nor_leads_the_page(boards_of):
    found = boards_of(table("Model & Train Acc. & Test Acc.", "Old & 95.2 & 88.0", "New & 94.0 & 90.1", dataset="SNLI"))
    assert [(board["split"], listed(board)[0]) for board in found] == [
        (None, (1, "New", "90.1")), ("train", (1, "Old", "95.2")),
    ]  # fmt: skip


def test_a_review_ends_a_doubt_and_wins_over_an_unreviewed_copy(field, tmp_path):
    reviewed = labelled_run(tmp_path, FIELD)
    decide(reviewed, on(reviewed, "99.0", "accept"), on(reviewed, "54.8", "reject"))
    for runs in ([reviewed, field], [field, reviewed]):
        (board,) = sotakit.boards(runs, dataset="MMLU", setting="5-shot")
        assert [row["score"] for row in board["rows"] if row["rank"]] == ["99.0", "72.4", "70.1", "45.3"]
        assert board["rows"][0]["review"] == "accepted"


def test_filters_repeat_in_boards_and_in_export(field, tmp_path):
    wanted = {"AIME24", "AIME 2025", "CIFAR-10"}
    printed = command("boards", field.path, "--dataset", "AIME", "--dataset", "cifar10", "--json").stdout
    assert {board["dataset"] for board in json.loads(printed)} == wanted
    assert sotakit.boards(field, dataset=["AIME", "cifar10"]) == json.loads(printed)
    command("export", field.path, "--dataset", "AIME", "--dataset", "cifar10", "--out", tmp_path / "a.csv")
    assert {
        row["dataset"] for row in csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    } == wanted
    text = sotakit.export(field, tmp_path / "a.md", task="NER", split=["dev"]).read_text("utf-8")
    assert "96.5" in text and "93.5" not in text
    with pytest.raises(SotakitError, match="Leave out the filters"):
        sotakit.export(field, tmp_path / "gold", format="gold", dataset="AIME")


def test_aliases_may_be_a_dict_and_cover_systems_and_one_datasets_task(field, tmp_path, caplog):
    aliases = {"system": {"llama-2-7b": "Llama 2 (7B)", "Hern": "x"}, "dataset_task": {"aime 2024": "Contests"}}
    found = sotakit.boards(field, aliases=aliases)
    assert {board["dataset"] for board in found if board["task"] == "Contests"} == {"AIME24"}
    assert "Llama 2 (7B)" in [row["system"] for row in found[0]["rows"]]
    assert "[system] Hern (did you mean Heron?)" in caplog.text
    lines = sotakit.export(field, tmp_path / "a.jsonl", aliases=aliases, task="Contests").read_text().splitlines()
    assert [json.loads(line)["score"] for line in lines] == ["10.0", "30.0"]
    with pytest.raises(SotakitError, match="did you mean system"):
        sotakit.boards(field, aliases={"systems": {}})


def test_the_name_task_and_direction_of_the_users_benchmarks_reach_the_boards(tmp_path):
    mine = "name,spellings,task,metrics,direction\nNewswire,CoNLL 2003,Tagging,F1,lower\n"
    papers = {"a": ner_paper("AlphaNet", "93.4"), "b": ner_paper("BetaNet", "91.2")}
    run = run_of(tmp_path, papers, benchmarks=write(tmp_path, {"mine.csv": mine}) / "mine.csv")
    (board,) = sotakit.boards(run)
    assert [board[key] for key in ("dataset", "task", "direction")] == ["Newswire", "Tagging", "lower"]
    assert (board["direction_from"], [row["score"] for row in board["rows"]]) == ("benchmarks", ["91.2", "93.4"])


def test_boards_keep_every_key_of_the_release():
    board = sotakit.boards(STORED / "all-rows-run-1")[0]
    keys = [
        (board, "task dataset metric direction direction_from papers rows"),
        (board["rows"][0], "model score value own cites date url review doubtful conflicts sources rank outlier"),
        (board["rows"][0]["sources"][0], "paper title url date run id score own confidence grounding review"),
    ]
    assert [set(then.split()) - part.keys() for part, then in keys] == [set()] * 3


PRINTED = {
    "entailment": (
        "Accuracy (\\%) on the SNLI dataset, a benchmark of natural language inference.",
        r"Model & Params & Train Acc. & Test Acc. \\ \hline Tern & 4.3M & 92.6 & 88.0 \\ Wren & 6.7M & 93.1 & 88.9 \\"
        r"Wren (ensemble) & 53M & 95.2 & 90.1 \\ \hline Heron (ours) & 2.8M & 94.0 & 89.3",
    ),
    "reading-1": (
        "SQuAD 1.1 results.", r"System & EM & F1 \\ \hline Tern & 81.2 & 87.9 \\ \hline Heron (ours) & 84.1 & 90.9",
    ),
    "reading-2": (
        "SQuAD 2.0 results.", r"System & EM & F1 \\ \hline Tern & 71.4 & 74.9 \\ \hline Heron (ours) & 78.7 & 81.9",
    ),
    "sizes": (
        "Accuracy on GLUE. The number below each task is the size of its training set.",
        r"System & QNLI & SST-2 \\ & 108k & 67k \\ \hline Tern & 82.3 & 93.2 \\ \hline Heron (ours) & 92.7 & 94.9",
    ),
    "stacked": (
        "Comparison between Heron and other models.",
        r"Benchmark (Metric) & OpenAI & OpenAI & Heron \\ & o1-mini & o1-1217 & 70B \\ \hline "
        r"MMLU (Pass@1) & 85.2 & 91.8 & 90.8 \\ MATH-500 (Pass@1) & 90.0 & 96.4 & 97.3",
    ),
}  # fmt: skip


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    for name, (caption, body) in PRINTED.items():
        paper_with(folder / "papers", latex_table(body, caption), name=name)
    return sotakit.extract(folder / "papers", folder / "run", jobs=1, all_rows=True)


@pytest.mark.parametrize(
    ("dataset", "scores"),
    [
        ("SNLI", ["90.1", "89.3", "88.9", "88.0"]),
        ("SQuAD 1.1", ["84.1", "81.2"]),
        ("SST-2", ["94.9", "93.2"]),
        ("QNLI", ["92.7", "82.3"]),
    ],
)
def test_the_embedded_extractor_puts_a_tables_scores_and_nothing_else_on_their_board(embedded, dataset, scores):
    assert scores in [[row["score"] for row in board["rows"]] for board in sotakit.boards(embedded, dataset=dataset)]


def test_the_embedded_extractor_tells_systems_under_one_makers_name_apart(embedded):
    (board,) = sotakit.boards(embedded, dataset="MMLU")
    names = {row["score"]: row["system"] for row in board["rows"]}
    assert "o1-mini" in names["85.2"] and "o1-1217" in names["91.8"]
