"""Needs the finetune extra. The encoders are made here, with random weights, so that nothing is downloaded."""

import json
import random
from xml.etree import ElementTree

import pytest
from support.papers import write

import sotakit
from sotakit import Entity, SotakitError, TaggedText

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

NAMES = ["Alpha", "Bravo", "Cobra", "Delta", "Ember", "Fjord"]


def sentence(name, model, dataset):
    text = f"We train the {model} model on {dataset} today."
    spans = {"MLModel": model, "MLModelGeneric": f"the {model} model", "Dataset": dataset}
    return TaggedText(name, text, [Entity(k, text.index(v), text.index(v) + len(v), v) for k, v in spans.items()])


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    dice, folder = random.Random(0), tmp_path_factory.mktemp("corpus")
    for paper in range(4):
        rows = (sentence(f"p{paper}|{n}", *dice.sample(NAMES, 2)).to_dict() for n in range(20))
        write(folder, {f"p{paper}.jsonl": "\n".join(map(json.dumps, rows))})
    return folder


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    import tokenizers

    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    folders = {}
    for kind, pieces in {
        "Bert": tokenizers.BertWordPieceTokenizer(),
        "Roberta": tokenizers.ByteLevelBPETokenizer(),
    }.items():
        folder = folders[kind] = tmp_path_factory.mktemp(kind)
        pieces.train_from_iterator([sentence("", a, b).text for a in NAMES for b in NAMES], 300, show_progress=False)
        pieces.save(str(folder / "pieces.json"))
        transformers.PreTrainedTokenizerFast(tokenizer_file=str(folder / "pieces.json")).save_pretrained(folder)
        torch.manual_seed(0)
        config = getattr(transformers, f"{kind}Config")(vocab_size=300, **sizes)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folders


@pytest.fixture
def options(encoders):
    return {"encoder": encoders["Bert"], "epochs": 6, "batch_tokens": 100, "learning_rate": 0.003, "jobs": 1}


@pytest.mark.parametrize("kind", ["Bert", "Roberta"])
def test_a_trained_bundle_tags_nested_spans_and_never_saw_the_test_paper(corpus, encoders, options, tmp_path, kind):
    options |= {"encoder": encoders[kind], "dev_share": 0.3, "epochs": 15}
    out = sotakit.train_entities(corpus, tmp_path / "out", test=corpus / "p3.jsonl", **options)
    training = json.loads((out / "manifest.json").read_text())["training"]
    assert (training["papers"], training["dev_papers"]) == (2, 1)
    assert training["measured"]["test"]["int8"]["exact_f1"] > 90 and "Exact F1" in (out / "README.md").read_text()
    gold = sentence("", "Fjord", "Alpha")
    found = sotakit.tag_text(gold.text, tagger=out)
    assert {(e.label, e.start, e.end) for e in found} == {(e.label, e.start, e.end) for e in gold.entities}


def test_a_resumed_training_equals_an_undisturbed_one(corpus, options, tmp_path, monkeypatch):
    from sotakit.training.entities import fitting

    options |= {"epochs": 1, "checkpoint_steps": 4}
    whole, loss, steps = sotakit.train_entities(corpus, tmp_path / "whole", **options), fitting._loss, []

    def interrupted(*arguments):
        steps.append(1)
        if len(steps) == 7:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(fitting, "_loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        sotakit.train_entities(corpus, tmp_path / "out", **options)
    out = sotakit.train_entities(corpus, tmp_path / "out", **options)
    assert (out / "tagger.onnx").read_bytes() == (whole / "tagger.onnx").read_bytes()
    with pytest.raises(SotakitError, match=r"other settings \(seed\)"):
        sotakit.train_entities(corpus, out, seed=1, **options)


def test_cross_validation_predicts_each_paper_once(corpus, options, tmp_path):
    found = sotakit.cross_validate_entities(corpus, tmp_path / "out", folds=2, **options)
    assert [fold["texts"] for fold in found["folds"]] == [40, 40] and found["exact_f1"]["mean"] > 80
    assert sotakit.score_entities(tmp_path / "out" / "predictions.jsonl", corpus) == found["pooled"]


def test_the_learning_curve_and_its_plot(corpus, options, tmp_path):
    curve = sotakit.entity_learning_curve(
        corpus, corpus / "p0.jsonl", tmp_path / "out", papers=[3, 1], **options | {"epochs": 3}
    )
    few, many = curve["points"]
    assert (few["papers"], many["papers"]) == (1, 3) and few["exact_f1"] < many["exact_f1"]
    assert len(ElementTree.parse(curve["plot"]).findall("{*}circle")) == 4


def test_swapping_a_name_keeps_every_span_on_its_words():
    from sotakit.training.entities.swapping import Swapper

    swapped = Swapper([sentence("", "Verylongname", "Z")], [], 1)(sentence("", "Alpha", "Bravo"), random.Random(0))
    assert swapped == sentence("", "Verylongname", "Z")
