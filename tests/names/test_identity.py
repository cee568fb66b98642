import pytest

from sotakit.names.directions import by_name
from sotakit.names.identity import KEYS, with_acronyms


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
