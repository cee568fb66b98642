import json

import pyarrow
import pytest
from support.papers import write
from support.running import command

import sotakit
from sotakit import SotakitError

TEXT = "the BERT model on GLUE"
GOLD = [("MLModelGeneric", 0, 14), ("MLModel", 4, 8), ("Dataset", 18, 22), ("Task", 18, 22)]


def lines(*texts):
    rows = (
        {"id": name, "text": TEXT, "entities": [dict(zip(("label", "start", "end"), s, strict=True)) for s in spans]}
        for name, spans in texts
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def save(tmp_path):
    return lambda name, *texts: write(tmp_path, {f"{name}.jsonl": lines(*texts)}) / f"{name}.jsonl"


def test_exact_and_partial_by_label(save):
    ours = [("MLModelGeneric", 4, 14), ("MLModel", 4, 8), ("Method", 18, 22)]
    scores = json.loads(
        command("entities", "score", save("a", ("x", ours)), "--gold", save("g", ("x", GOLD)), "--json").stdout
    )
    assert [scores[f"exact_{name}"] for name in ("precision", "recall", "f1")] == [33.33, 25, 28.57]
    assert [scores[f"partial_{name}"] for name in ("precision", "recall", "f1")] == [66.67, 50, 57.14]
    assert [scores["labels"]["MLModelGeneric"][f"{kind}_f1"] for kind in ("exact", "partial")] == [0, 100]


def test_a_text_that_was_not_tagged_counts_against_the_tagger(save):
    scores = sotakit.score_entities(save("a", ("x", GOLD)), save("g", ("x", GOLD), ("y", GOLD)))
    assert (scores["exact_recall"], scores["failed_texts"]) == (50, 1)


def test_the_t_test_is_paired_over_folds_of_papers(save):
    gold = save("g", *((f"paper{n}|{part}", GOLD) for n in range(3) for part in "ab"))
    first = save("a", *((f"paper{n}|{part}", GOLD[: n + 1]) for n in range(3) for part in "ab"))
    test = sotakit.compare_entities(first, gold, gold, folds=3)["exact_f1"]
    # The gaps are 60, 33.33 and 14.29; with two degrees of freedom, p = 1 - t / sqrt(2 + t²).
    assert (test["gain"], test["t"], test["p"]) == (35.87, 2.706, pytest.approx(0.1137, abs=1e-4))
    assert sotakit.compare_entities(gold, gold, gold, folds=3)["exact_f1"]["p"] is None
    assert "2.71" in command("entities", "compare", first, gold, "--gold", gold, "--folds", 3).stdout
    with pytest.raises(SotakitError, match="there are 3 paper"):
        sotakit.compare_entities(first, gold, gold)


def test_agreement_is_the_mean_over_pairs_on_their_shared_texts(save):
    files = [save("a", ("x", GOLD), ("only", GOLD)), save("b", ("x", GOLD)), save("c", ("x", GOLD[:1]))]
    assert sotakit.entity_agreement(files)["exact_f1"] == (100 + 40 + 40) / 3
    assert "60.0" in command("entities", "agreement", *files).stdout


def test_the_published_arrow_form_with_its_repeats(save, tmp_path):
    names = ["Task", "Dataset", "MLModel", "MLModelGeneric"]
    labels, starts, ends = zip(*GOLD, ("Task", 3, 3), strict=True)  # it has empty spans too
    row = {"id": "x", "text": TEXT, "stacked_start": starts, "stacked_end": ends}
    table = pyarrow.Table.from_pylist([row | {"stacked_label": [names.index(label) for label in labels]}])
    for part in ("0/train", "1/test"):
        info = json.dumps({"features": {"stacked_label": {"feature": {"names": names}}}})
        folder = write(tmp_path / "arrow" / part, {"dataset_info.json": info})
        with pyarrow.ipc.new_stream(folder / "dataset.arrow", table.schema) as file:
            file.write_table(table)
    scores = sotakit.score_entities(save("a", ("x", GOLD)), tmp_path / "arrow")
    assert (scores["texts"], scores["exact_f1"]) == (1, 100)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (lines(("x", [("Task", 18, 99)])), "row 1 cannot be used: the span from 18 to 99"),
        (lines(("x", [(3, 0, 3)])), "no dataset_info.json"),
        ('{"id": "x", "text": "a"}', "it has no 'entities'"),
        (lines(("x", GOLD), ("x", [])), "two different texts have the id 'x'"),
        (lines(("x", [])).replace("BERT", "ELMo"), "is not the gold's"),
        (lines(("other", [])), "shares no id"),
        ("", "holds no tagged text"),
    ],
)
def test_bad_files_are_named(save, tmp_path, content, said):
    with pytest.raises(SotakitError, match=rf"bad\.jsonl.*{said}"):
        sotakit.score_entities(write(tmp_path, {"bad.jsonl": content}) / "bad.jsonl", save("g", ("x", GOLD)))
