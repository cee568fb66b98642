"""Bundles that have not seen a paper, for whatever is computed about a paper that the usual bundle was trained on."""

import hashlib
import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

from sotakit.bundles import MANIFEST
from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.executors import available_cores, run_each
from sotakit.extractors.model import TablesModel
from sotakit.listing import bundle as bundles
from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.familiarity import is_training_paper
from sotakit.listing.stages import STAGES
from sotakit.llm.cache import default_path
from sotakit.readers import digest, read_paper
from sotakit.readers.annotations import without_version
from sotakit.resources import VERSION
from sotakit.training.corpus import FEWEST_PAPERS, FOLDS, Example

log = logging.getLogger("sotakit")
_FEWEST_FITTED = 1500  # documents that the trees are fitted on, however small the sample; the catalogue reads them all


def _if_known(tables: TablesModel, example: Example) -> str | None:
    try:
        analysis = ListingAnalysis(read_paper(example.source))
    except UnreadablePaper:
        return None
    is_known = is_training_paper(analysis, (entry[:3] for entry in example.entries), tables.bundle.corpus)
    return without_version(example.source.id) if is_known else None


def corpus_hash(examples: list[Example]) -> str:
    total = hashlib.sha256(VERSION.encode())
    for example in examples:
        try:
            content = digest(example.source.path, ())
        except (OSError, UnreadablePaper):
            content = None
        total.update(ascii((example.source.id, content, example.cells or example.entries)).encode())
    return total.hexdigest()


def _fit_folds(corpus: list[Example], fitted: int, tables: TablesModel, folders: list[Path], jobs: int | None) -> None:
    from sotakit.training.calibration import calibrate
    from sotakit.training.cross_fitting import CrossFitting
    from sotakit.training.submission_rule import START

    with_results = sum(bool(example.entries) and not example.is_repeat for example in corpus)
    if with_results < 2:
        raise SotakitError(
            f"{corpus[0].source.path}: the bundle was trained on this paper, and there are no others to rank it by. "
            "Add labelled papers, or give a --context and --prompt that need no ranking, such as docrec and frames."
        )
    fitting = CrossFitting(jobs or available_cores(), log.info)
    fitting.read(corpus, fitted)
    halves = [tables.bundle] * 2
    if with_results < FEWEST_PAPERS:
        log.warning("too few papers to fit trees, so the bundle's are used; they hold no names or scores")
    else:
        for stage in range(len(STAGES)):
            fitting.run_stage(stage, halves_only=True)
        calibration = calibrate(fitting.papers(), fitting.half_forests)
        halves = [
            bundles.Bundle(tables.bundle.corpus, trees, calibration, {"trees": START}) for trees in fitting.half_forests
        ]
    for fold, folder in enumerate(folders):
        bundles.save(replace(halves[fold % 2], corpus=fitting.fold_indexes[fold]), folder, {"held_out_fold": fold})


def held_out_models(
    wanted: list[Example], corpus: list[Example], tables: TablesModel, jobs: int | None
) -> list[TablesModel]:
    """For each wanted paper, a bundle that knows no version of it: `tables`, or one fitted on the rest of `corpus`."""
    with_results = [example for example in wanted if example.entries]
    known = set(run_each(partial(_if_known, tables), with_results, jobs, lambda _: None)) - {None}
    if not known:
        return [tables] * len(wanted)
    # Papers without results cannot be recognised, and must not be told apart by the bundle that ranks them.
    are_all_known = 2 * len(known) >= len({without_version(example.source.id) for example in with_results})
    fitted = min(len(corpus), max(len(wanted), _FEWEST_FITTED))
    name = hashlib.sha256(f"{corpus_hash(corpus)} {fitted} {tables.fingerprint}".encode()).hexdigest()[:16]
    folders = [default_path().parent / "held-out" / name / f"fold-{fold}" for fold in range(FOLDS)]
    log.info(
        "the bundle was trained on %d of these papers, so they are ranked by bundles fitted without them, kept in %s",
        len(known), folders[0].parent,
    )  # fmt: skip
    if not all((folder / MANIFEST).is_file() for folder in folders):
        _fit_folds(corpus, fitted, tables, folders, jobs)
    folds = [TablesModel.of(folder) for folder in folders]
    if len(corpus) < _FEWEST_FITTED:
        log.warning("a catalogue of %d papers gives poorer hints than extraction will; add papers", len(corpus))
    return [folds[e.fold] if are_all_known or without_version(e.source.id) in known else tables for e in wanted]
