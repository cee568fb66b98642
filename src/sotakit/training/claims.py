"""Fits the trees that weigh an LLM's results, on its claims about training papers."""

import lzma
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from sotakit.errors import SotakitError
from sotakit.extractors.claim import Claim
from sotakit.extractors.grounding import Grounder
from sotakit.extractors.prompted.aggregate import grounded_claims
from sotakit.extractors.weighing import weighed_claims
from sotakit.files import decode
from sotakit.listing.bundle import CLAIM_MODELS, SubmissionRule
from sotakit.listing.claim_features import spellings
from sotakit.listing.features import matrix_of
from sotakit.listing.forest import Forest
from sotakit.listing.term_index import Floats
from sotakit.names.catalogue import Triple
from sotakit.paper import Result
from sotakit.paper.numbers import first_value
from sotakit.runs.store import RESULTS
from sotakit.training.alignment import Gold
from sotakit.training.boosting import Recipe, fit
from sotakit.training.cross_fitting import CrossFitting, TrainingPaper
from sotakit.training.labels import paper_weight, right_names
from sotakit.training.submission_rule import Outcome, fit_rule

Claims = Mapping[str, list[Claim]]  # by paper

FEWEST_PAPERS = 10
_FOLDS = 5
_RECIPE = Recipe(trees=250, leaves=7, rate=0.05, min_leaf=80, features=0.3, random_splits=True)


class _Claimed(BaseModel, coerce_numbers_to_str=True):
    task: str
    dataset: str
    metric: str
    score: str | None
    model: str | None = None


class _Line(BaseModel):
    paper: str
    claims: list[_Claimed] | None


def _lines_of(path: Path) -> list[str]:
    try:
        data = path.read_bytes()
        return decode(lzma.decompress(data) if path.suffix == ".xz" else data).split("\n")
    except (OSError, lzma.LZMAError) as error:
        raise SotakitError(
            f"{path}: cannot be read ({error}). Give --claims a prompted run, or a JSONL file."
        ) from error


def read_claims(paths: Sequence[Path], papers: Container[str]) -> Claims:
    """Those about `papers`, from prompted runs or from files whose lines have a run's `paper` and `claims`.

    A later line about a paper replaces an earlier one, as in a run.
    """
    found: dict[str, list[Claim]] = {}
    for path in (path / RESULTS if path.is_dir() else path for path in paths):
        for number, text in enumerate(_lines_of(path), 1):
            try:
                line = _Line.model_validate_json(text) if text.strip() else None
            except ValidationError as error:
                fault = error.errors()[0]
                cause = ": ".join([*map(str, fault["loc"][-1:]), fault["msg"]])
                raise SotakitError(
                    f"{path}: line {number} is no JSON with a paper and its claims ({cause}). "
                    f"Write it as in a prompted run's {RESULTS}, or remove it."
                ) from error
            if line and line.claims and line.paper in papers:
                found[line.paper] = [Claim(**claim.model_dump(), from_outside=True) for claim in line.claims]
    if paths and len(found) < FEWEST_PAPERS:
        raise SotakitError(
            f"{', '.join(map(str, paths))}: only {len(found)} of the training papers have claims there. "
            f"Give --claims a run that an LLM made of {FEWEST_PAPERS} or more of them."
        )
    return found


def _targets(result: Result, triple: Triple, gold: Gold) -> list[float]:
    """In the order of CLAIM_MODELS."""
    number = first_value(result.score or "")
    with_number = gold.benchmarks_of(number.value) if number else []
    of_number, of_any = (
        max((right_names(triple, t) for t in found), default=0) for found in (with_number, gold.triples)
    )
    return [of_number == 1, bool(with_number), of_any == 1, of_number if with_number else of_any]


@dataclass(slots=True)
class _Case:
    paper: TrainingPaper
    grounder: Grounder
    results: list[Result]
    features: list[str]
    matrix: Floats
    targets: Floats


def _case(fitting: CrossFitting, claims: list[Claim], paper: TrainingPaper) -> _Case:
    grounder = fitting.grounder(paper)
    results = grounded_claims(claims, grounder)
    found = spellings(results, paper.ranking, *fitting.models_for(paper))
    rows = zip(found.result, map(grounder.namer.spelled, found.triples), strict=True)
    targets = np.array([_targets(results[place], triple, paper.gold) for place, triple in rows], np.float32)
    return _Case(paper, grounder, results, list(found.columns), matrix_of(found.columns, list(found.columns)), targets)


def _forests(cases: Sequence[_Case]) -> dict[str, Forest]:
    matrix, targets = np.concatenate([case.matrix for case in cases]), np.concatenate([case.targets for case in cases])
    weights = np.concatenate([np.full(len(case.targets), paper_weight(case.paper.gold)) for case in cases])
    fitted = partial(fit, cases[0].features, matrix)
    return {model: fitted(targets[:, place].copy(), weights, _RECIPE, 1) for place, model in enumerate(CLAIM_MODELS)}


@dataclass(frozen=True, slots=True)
class FittedClaims:
    forests: dict[str, Forest]
    rule: SubmissionRule


def fit_claims(fitting: CrossFitting, claims: Claims) -> FittedClaims:
    papers = (paper for paper in fitting.papers() if paper.example.source.id in claims and not paper.example.is_repeat)
    cases = [_case(fitting, claims[paper.example.source.id], paper) for paper in papers]
    if len(cases) < _FOLDS:
        raise SotakitError(f"only {len(cases)} of the papers in --claims could be read. Add papers.")
    outcomes = []  # of each paper, weighed by trees that have not seen it
    for fold in range(_FOLDS):
        held_out = _forests([case for place, case in enumerate(cases) if place % _FOLDS != fold])
        for case in cases[fold::_FOLDS]:
            corpus, forests = fitting.models_for(case.paper)
            results = weighed_claims(case.results, case.paper.ranking, corpus, {**forests, **held_out}, case.grounder)
            outcomes.append(Outcome(results, case.paper.example.entries, fitting.is_new(case.paper)))
    return FittedClaims(_forests(cases), fit_rule(outcomes))
