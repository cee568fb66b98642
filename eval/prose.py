"""Fits and measures the probability of a score that stands only in a sentence.

Table labels say nothing of sentences, except of those that repeat a labelled number. So each paper's tables are hidden
from the listing model, and its claims on such sentences are judged by that number's label.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import arguments, print_table

import sotakit
from sotakit.extractors import prose
from sotakit.extractors.decisions import decide
from sotakit.extractors.model import TablesModel
from sotakit.listing.stages import rank
from sotakit.paper.numbers import first_value
from sotakit.readers.table_labels import ExportedRow, LabelledNumber, read_table_labels
from sotakit.scoring.label_match import is_named, is_stated

FEWEST_DIGITS = 3  # a shorter number may equal a table's by chance
FORMS = ("latex", "html", "markdown")
BINS = (0, 0.3, 0.5, 1)


def sentence_claims(model: TablesModel, path: Path) -> list[sotakit.Result]:
    paper, bundle = sotakit.read(path), model.bundle
    analysis = model.analysis(paper, [])
    analysis.mentions = [mention for mention in analysis.mentions if not mention.cell]
    if not analysis.mentions:
        return []
    ranking = rank(analysis, bundle.corpus, bundle.forests)
    claims = decide(ranking, bundle.forests, bundle.calibration)
    return [result for result in model.grounder(paper, ranking.probabilities()).ground(claims) if result.score]


def is_right(result: sotakit.Result, label: LabelledNumber) -> bool:
    row = ExportedRow(paper="", likely=True, score=result.score, own=True, dataset=result.dataset, metric=result.metric)
    is_own = label.kind != "other" and label.own != "no"
    has_subset = not label.subset or is_stated(label, "subset", row)
    return is_own and has_subset and is_named(label, "dataset", row) and is_named(label, "metric", row)


def judged(train: Path) -> Iterator[tuple[int, dict[str, float], bool]]:
    """The paper's place, a claim's features, and whether it is right."""
    model = TablesModel.of()
    papers = [(form, *item) for form in FORMS for item in read_table_labels(train / f"{form}.jsonl").items()]
    for place, (form, name, labels) in enumerate(papers):
        for result in sentence_claims(model, next((train / form).glob(f"{name}*"))):
            value = first_value(result.score).value
            same = [label for label in labels if (number := first_value(label.score)) and number.value == value]
            if same and sum(map(str.isdigit, result.score.lstrip("0."))) >= FEWEST_DIGITS:
                yield place, prose.features(result), any(is_right(result, label) for label in same)


def fitted(features: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A logistic regression with a slight ridge, by Newton's method."""
    weights, ridge = np.zeros(features.shape[1]), np.eye(features.shape[1])
    for _ in range(25):
        said = 1 / (1 + np.exp(-features @ weights))
        curvature = (features.T * said * (1 - said)) @ features + ridge
        weights += np.linalg.solve(curvature, features.T @ (right - said) - weights)
    return weights


def main() -> None:
    train = arguments(__doc__).parse_args().data / "recent/train"
    papers, found, verdicts = zip(*judged(train), strict=True)
    features, right = np.array([[*each.values(), 1] for each in found], float), np.array(verdicts, float)
    print_table(["feature", "weight"], zip([*found[0], "intercept"], fitted(features, right).round(2), strict=True))
    said, folds = np.zeros(len(right)), np.array(papers) % 5
    for fold in range(5):
        weights = fitted(features[folds != fold], right[folds != fold])
        said[folds == fold] = 1 / (1 + np.exp(-features[folds == fold] @ weights))
    bins = [(f"{low} to {high}", (said >= low) & (said < high)) for low, high in pairwise(BINS)]
    rows = [
        [name, held.sum(), f"{said[held].mean():.2f}", f"{right[held].mean():.2f}"] for name, held in bins if held.any()
    ]
    print_table(["held-out probability", "claims", "mean", "share right"], rows)


if __name__ == "__main__":
    main()
