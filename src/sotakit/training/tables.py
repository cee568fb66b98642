"""Trains the embedded extractor from labelled folders."""

import logging
from pathlib import Path

from sotakit.bundles import MANIFEST
from sotakit.errors import SotakitError
from sotakit.executors import available_cores
from sotakit.listing import bundle as bundles
from sotakit.listing.stages import MODELS, STAGES
from sotakit.training.calibration import calibrate
from sotakit.training.corpus import load_examples
from sotakit.training.cross_fitting import CrossFitting

log = logging.getLogger("sotakit")


def check_destination(out: Path) -> None:
    """Before the training, not after it."""
    if out.exists() and (out.is_file() or (any(out.iterdir()) and not (out / MANIFEST).is_file())):
        raise SotakitError(f"{out}: exists and is not a model bundle. Choose a new or empty folder for --out.")
    out.mkdir(parents=True, exist_ok=True)


def train(folders: list[Path], out: Path, jobs: int | None) -> None:
    examples = load_examples(folders)
    check_destination(out)
    fitting = CrossFitting(jobs or available_cores(), log.info)
    corpus = fitting.read(examples)
    for error in fitting.unreadable:
        log.warning("left out: %s", error)
    for stage in range(len(STAGES)):
        fitting.run_stage(stage)
    if lacking := [model for model in MODELS if model not in fitting.forests]:
        raise SotakitError(f"too few gold scores stand in their papers to fit the {lacking[0]} model. Add papers.")
    bundle = bundles.Bundle(corpus, fitting.forests, calibrate(fitting.papers(), fitting.half_forests))
    summary = {"documents": len(examples) - len(fitting.unreadable), "benchmarks": len(corpus.catalogue.benchmarks)}
    bundles.save(bundle, out, summary)
