"""Trains the listing model from labelled folders."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from sotakit.bundles import MANIFEST
from sotakit.errors import SotakitError
from sotakit.executors import available_cores
from sotakit.extractors.decisions import decide
from sotakit.listing import bundle as bundles
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.stages import MODELS, STAGES
from sotakit.training.calibration import calibrate
from sotakit.training.claims import Claims, fit_claims, read_claims
from sotakit.training.corpus import load_examples
from sotakit.training.cross_fitting import CrossFitting, TrainingPaper
from sotakit.training.submission_rule import Outcome, fit_rule

log = logging.getLogger("sotakit")


def check_destination(out: Path) -> None:
    """Before the training, not after it."""
    if out.exists() and (out.is_file() or (any(out.iterdir()) and not (out / MANIFEST).is_file())):
        raise SotakitError(f"{out}: exists and is not a model bundle. Choose a new or empty folder for --out.")
    out.mkdir(parents=True, exist_ok=True)


def outcome_of(fitting: CrossFitting, calibration: Mapping[str, bundles.Calibration], paper: TrainingPaper) -> Outcome:
    claims = decide(paper.ranking, fitting.half_forests[paper.half], calibration)
    results = fitting.grounder(paper).ground(claims) if claims else []
    return Outcome(results, paper.example.entries, fitting.is_new(paper))


def bundle_of(fitting: CrossFitting, corpus: CorpusIndex, claims: Claims) -> bundles.Bundle:
    """What follows the stages: calibration, the rule for submitting, and with `claims` the weighing of an LLM's."""
    calibration = calibrate(fitting.papers(), fitting.half_forests)
    rules = {"trees": fit_rule(fitting.of_each(partial(outcome_of, fitting, calibration)))}
    forests = dict(fitting.forests)
    if claims:
        fitted = fit_claims(fitting, claims)
        rules["claims"], forests = fitted.rule, forests | fitted.forests
    return bundles.Bundle(corpus, forests, calibration, rules)


def train(folders: list[Path], out: Path, jobs: int | None, claims_files: Sequence[Path] = ()) -> None:
    examples = load_examples(folders)
    claims = read_claims(claims_files, {example.source.id for example in examples})
    check_destination(out)
    fitting = CrossFitting(jobs or available_cores(), log.info)
    corpus = fitting.read(examples)
    for error in fitting.unreadable:
        log.warning("left out: %s", error)
    for stage in range(len(STAGES)):
        fitting.run_stage(stage)
    if lacking := [model for model in MODELS if model not in fitting.forests]:
        raise SotakitError(f"too few gold scores stand in their papers to fit the {lacking[0]} model. Add papers.")
    summary = {"documents": len(examples) - len(fitting.unreadable), "benchmarks": len(corpus.catalogue.benchmarks)}
    bundles.save(bundle_of(fitting, corpus, claims), out, summary | {"papers_with_claims": len(claims)})
