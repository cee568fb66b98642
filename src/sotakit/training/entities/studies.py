"""Studies that train many taggers: cross-validation and the learning curve. Both resume, one training at a time."""

import json
import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sotakit.bundles import MANIFEST, json_bytes
from sotakit.errors import SotakitError
from sotakit.files import write_whole
from sotakit.output.curve_plot import learning_curve_svg
from sotakit.paper.entity import TaggedText
from sotakit.scoring import spans
from sotakit.taggers.entities.bundle import EntityModel
from sotakit.training.entities.job import settings_of, train
from sotakit.training.entities.options import EntityOptions
from sotakit.training.folder import CHECKPOINT, check_free, opening_record, training_in, write_record

PREDICTIONS, SUMMARY, PLOT = "predictions.jsonl", "summary.json", "learning-curve.svg"
_USUAL_SHARES = (0.1, 0.25, 0.5, 0.75, 1)


@contextmanager
def _study(out: Path, command: str, settings: spans.Record) -> Iterator[None]:
    check_free(out, command)
    with training_in(out):
        write_record(out, opening_record(out, {"study": command} | settings))
        yield


def _predictions(
    texts: list[TaggedText], test: list[TaggedText], out: Path, options: EntityOptions, jobs: int | None
) -> list[spans.Pair]:
    if not (out / MANIFEST).is_file():
        train(texts, [], out, options, jobs)
        (out / CHECKPOINT).unlink()  # ten times the bundle's size
    tagger = EntityModel.of(out).tagger
    return [(TaggedText(text.id, text.text, tagger(text.text)), text) for text in test]


def cross_validate(
    texts: list[TaggedText], count: int, out: Path, options: EntityOptions, jobs: int | None
) -> spans.Record:
    folds, pairs = spans.folds_of(texts, count), []
    with _study(out, "entities cross-validate", settings_of(options, texts) | {"folds": count}):
        for number, fold in enumerate(folds, 1):
            rest, test = [t for t in texts if t.paper not in fold], [t for t in texts if t.paper in fold]
            pairs += _predictions(rest, test, out / f"fold-{number}", options, jobs)
        write_whole(out / PREDICTIONS, "".join(json.dumps(ours.to_dict()) + "\n" for ours, _ in pairs))
        by_fold = spans.by_fold(pairs, count)
        summary = {"pooled": spans.scores(pairs), "folds": by_fold} | spans.spread(by_fold)
        write_whole(out / SUMMARY, json_bytes(summary))
    return summary


def learning_curve(
    texts: list[TaggedText],
    test: list[TaggedText],
    sizes: list[int],
    out: Path,
    options: EntityOptions,
    jobs: int | None,
) -> spans.Record:
    """Each set of training papers holds the smaller ones."""
    papers = sorted({text.paper for text in texts} - {text.paper for text in test})
    random.Random(options.seed).shuffle(papers)
    sizes = sorted(set(sizes or (max(round(share * len(papers)), 1) for share in _USUAL_SHARES)))
    if sizes[0] < 1 or sizes[-1] > len(papers):
        raise SotakitError(f"there are {len(papers)} paper(s) outside --test. Give each --papers from 1 to that many.")
    points = []
    with _study(out, "entities learning-curve", settings_of(options, texts) | {"order": papers}):
        for size in sizes:
            part = [text for text in texts if text.paper in papers[:size]]
            pairs = _predictions(part, test, out / f"papers-{size}", options, jobs)
            points.append({"papers": size} | spans.scores(pairs))
        write_whole(out / PLOT, learning_curve_svg(points))
        summary = {"points": points, "plot": str(out / PLOT)}
        write_whole(out / SUMMARY, json_bytes(summary))
    return summary
