import json
import lzma
import random

import pytest
from support.labelling import from_tables, paper_with, said, table
from support.papers import document, write
from support.paths import EXAMPLES, TABLE_LABELS
from support.running import command

import sotakit
from sotakit import SotakitError
from sotakit.readers.annotations import without_version
from sotakit.readers.table_labels import read_table_labels
from sotakit.tables import bundle, lexicon
from sotakit.tables.examples import Examples
from sotakit.tables.layout import Layout
from sotakit.tables.phrases import phrases_of

OPENING = r"We propose Heron, a language model. Our Heron outperforms all baselines."


def headers_of(latex, body):
    values = Layout(latex(table(body)).tables[0]).values
    return {value.number.text: [header.name for header in value.headers] for value in values}


def test_a_number_has_the_headers_above_it_its_group_and_its_labels(latex):
    body = (
        r"Model & \multicolumn{2}{c}{RopeBank} \\ & EM & F1 \\ \hline"
        r"\multicolumn{3}{c}{Small models} \\ Old~\cite{a} & 70.1 & 75.2 \\ Heron & 72.3 & 77.4"
    )
    assert headers_of(latex, body)["75.2"] == ["RopeBank", "F1", "Small models", "Old"]


def test_each_value_of_a_cell_has_its_part_of_the_header(latex):
    found = headers_of(latex, r"Model & ROUGE-1/2/L \\ \hline Old & 41.1/19.2/38.3 \\ Heron & 42.4/20.5/39.6")
    assert [found[score][0] for score in ("42.4", "20.5", "39.6")] == ["ROUGE-1", "ROUGE-2", "ROUGE-L"]


def test_a_blank_label_repeats_the_one_above_and_a_bare_number_takes_its_title(latex):
    body = r"Model & Shots & EM \\ \hline Old & 0 & 61.5 \\ & 5 & 64.5 \\ \hline Heron & 0 & 66.5 \\ & 5 & 69.5"
    assert headers_of(latex, body)["69.5"] == ["EM", "Heron", "5-shot"]


def test_a_caption_offers_its_phrases_and_none_that_crosses_a_mark():
    offered = {phrase.text for phrase in phrases_of("Share of tests passed on RopeBank [3], by size.", "caption")}
    assert {"Share of tests passed", "RopeBank"} <= offered
    assert not any("," in text or "[" in text or text.startswith(("of ", "on ")) for text in offered)


def test_a_matrix_adds_up_the_parts_of_each_example_and_has_zeros_for_what_is_absent():
    shared, examples = {"size": 3, "unused": 9.0}, Examples()
    examples.add("first", shared, {"is_bold": True, "share": 0.5})
    examples.add("second", {}, {"share": 0.25, "size": 1})
    examples.add("third", shared, {"size": 2})
    assert examples.matrix(["share", "size", "is_bold", "absent"]).tolist() == [
        [0.5, 3, 1, 0],
        [0.25, 1, 0, 0],
        [0, 5, 0, 0],
    ]


def test_the_lexicon_keeps_few_judged_names_and_judges_a_forgotten_one_alike(monkeypatch):
    monkeypatch.setattr(lexicon, "_MOST_KEPT", 10)
    known = bundle.load(bundle.default_folder()).lexicon
    first = known.name_features(["RopeBank", "Accuracy"])
    for size in range(50):
        known.name_features([f"Heron-{size}B"])
    assert len(known._judged) <= 11
    assert known.name_features(["RopeBank", "Accuracy"]) == first


def extracted(tmp_path, *tables, text=OPENING, **options):
    paper = paper_with(tmp_path / "in", *tables, text=text, title="Heron: A Language Model")
    return sotakit.extract(paper, tmp_path / "run", all_rows=True, **options).answers["p"]


def test_a_table_with_systems_in_its_columns_is_read_whole(tmp_path):
    body = (
        r"Benchmark (Metric) & \# Shots & GPT-4o & Qwen2.5-72B & Heron \\ \hline"
        r"MMLU (EM) & 5 & 87.2 & 85.3 & \textbf{88.9} \\ MMLU-Pro (EM) & 5 & 72.6 & 71.6 & \textbf{75.4} \\"
        r"AIME 2024 (Pass@1) & 0 & 9.3 & 23.3 & \textbf{39.7} \\ HumanEval+ (Pass@1) & 0 & 80.5 & 77.3 & \textbf{82.1}"
    )
    found = said(extracted(tmp_path, table(body, "Comparison of Heron with other models.")), "dataset", "model", "own")
    assert len(found) == 12
    assert found["75.4"] == ("MMLU-Pro", "Heron", True)
    assert found["23.3"] == ("AIME 2024", "Qwen2.5-72B", False)
    assert found["82.1"] == ("HumanEval+", "Heron", True)


def test_a_new_benchmark_is_named_by_the_caption_and_sizes_are_no_scores(tmp_path):
    body = (
        r"Method & Params (M) & FLOPs (G) & mIoU \\ \hline OldSeg~\cite{a} & 41.2 & 176.4 & 70.15 \\"
        r"MidSeg~\cite{b} & 28.9 & 92.7 & 71.82 \\ Heron (ours) & 24.6 & 61.3 & \textbf{74.36}"
    )
    text = f"{OPENING} We evaluate on the RegattaPix dataset."
    answer = extracted(tmp_path, table(body, "Comparison with previous methods on the RegattaPix test set."), text=text)
    assert said(answer, "dataset", "metric", "split", "model", "own") == {
        "70.15": ("RegattaPix", "mIoU", "test", "OldSeg", False),
        "71.82": ("RegattaPix", "mIoU", "test", "MidSeg", False),
        "74.36": ("RegattaPix", "mIoU", "test", "Heron", True),
    }


def test_scores_whose_dataset_the_paper_never_names_are_doubtful(tmp_path):
    body = r"Method & Accuracy \\ \hline Old~\cite{a} & 70.15 \\ Mid~\cite{b} & 71.82 \\ Heron (ours) & \textbf{74.36}"
    results = from_tables(extracted(tmp_path, table(body, "Main results.")))
    assert len(results) == 3
    assert all(result.is_doubtful and result.dataset == "?" for result in results)


def test_a_split_that_the_header_and_the_caption_both_state_is_named_once(example_run):
    results = example_run.answers["gated-span-tagger"].results
    assert {result.split for result in results if result.table_kind == "analysis"} == {"Dev"}


def test_a_headers_shots_and_split_are_not_joined_by_those_that_the_caption_mentions(tmp_path):
    body = (
        r"Model & \multicolumn{2}{c}{MMLU (5-shot)} \\ & Dev & Test \\ \hline GPT-4o & 85.1 & 87.2 \\"
        r"Qwen2.5-72B & 84.4 & 85.3 \\ Heron (ours) & 88.1 & 88.9"
    )
    caption = "Zero-shot and few-shot accuracy on the dev and test sets."
    found = said(extracted(tmp_path, table(body, caption)), "split", "setting")
    assert (found["88.1"], found["88.9"]) == (("Dev", "5-shot"), ("Test", "5-shot"))


def test_a_table_of_settings_gives_no_scores(tmp_path):
    body = r"Hyperparameter & Value \\ \hline Learning rate & 0.001 \\ Batch size & 64 \\ Dropout & 0.1 \\ Epochs & 30"
    answer = extracted(tmp_path, table(body, "Hyperparameters for training."))
    assert [found.kind for found in answer.tables] == ["other"]


def test_the_committed_labels_are_those_that_the_shipped_labeller_counts():
    files = [read_table_labels(TABLE_LABELS / f"{name}.jsonl.xz") for name in ("older", "recent")]
    manifest = json.loads((bundle.default_folder() / "manifest.json").read_bytes())
    assert len({paper for found in files for paper in found}) == manifest["training"]["papers"]
    assert {without_version(paper) for found in files for paper in found} == set(manifest["training"]["ids"])


def made_up(seed):
    """A paper, and its labels. The labels call the size a score and the accuracy none, as no shipped model would."""
    dice, cells, rows = random.Random(seed), [], ["Model & Size & Accuracy"]
    dataset, split = f"Set{seed}Q", ("test", "val")[seed % 2]
    for row, (system, own) in enumerate(((f"Old{seed % 7}", "no"), ("Mid", "no"), (f"Net{seed}X", "main")), 2):
        size, accuracy = f"{dice.uniform(1, 9):.2f}", f"{dice.uniform(40, 90):.1f}"
        rows.append(rf"{system}{' (ours)' * (own == 'main')} & {size} & {accuracy}")
        names = {"task": ["Model Compression"], "dataset": [dataset], "metric": ["Size"], "split": [split]}
        cells.append({"table": 1, "row": row, "score": size, "kind": "main", "own": own, "system": [system], **names})
        cells.append({"table": 1, "row": row, "score": accuracy, "kind": "other"})
    scores = table(r" \\ ".join(rows), f"Results on the {dataset} {split} set.")
    text = rf"\section{{Experiments}} We propose Net{seed}X for model compression, and evaluate on {dataset}. {scores}"
    return document(text, rf"\title{{Net{seed}X for Model Compression}}"), cells


def labelled_corpus(folder, seeds, opener=open, suffix=".jsonl"):
    with opener(file := folder.with_suffix(suffix), "wt") as out:
        for seed in seeds:
            source, cells = made_up(seed)
            write(folder, {f"p{seed}.tex": source})
            print(json.dumps({"paper": f"p{seed}", "cells": cells}), file=out)
    return file


@pytest.fixture
def training():
    try:
        import sotakit.training.boosting  # noqa: F401
    except SotakitError as error:  # LightGBM needs the system's OpenMP library, which a bare machine may lack
        pytest.skip(str(error))


def test_a_trained_labeller_follows_its_labels_on_papers_it_has_not_seen(tmp_path, training):
    files = (
        labelled_corpus(tmp_path / "a", range(30)),
        labelled_corpus(tmp_path / "b", range(30, 50), lzma.open, ".jsonl.xz"),
    )
    trained = sotakit.train_tables([tmp_path / "a", tmp_path / "b"], tmp_path / "model", labels=files, jobs=1)
    gold = labelled_corpus(tmp_path / "held-out", range(100, 106))
    run = sotakit.extract(tmp_path / "held-out", tmp_path / "run", bundle=trained, all_rows=True, jobs=1)
    scores = sotakit.score(run, gold)
    assert (scores["own"]["recall"], scores["whole"]["recall"]) == (100, 100)


def test_too_few_labelled_papers_are_refused(tmp_path, training):
    file = labelled_corpus(tmp_path / "few", range(3))
    done = command("train", "tables", tmp_path / "few", EXAMPLES, "--labels", file, cwd=tmp_path)
    assert done.returncode == 2
    assert "only 3 of the papers found have labelled scores" in " ".join(done.stderr.split())
