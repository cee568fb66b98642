"""One `train tables --labels` command: finds the labelled papers, fits the labeller, and writes its bundle."""

import gc
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.executors import available_cores
from sotakit.names.benchmarks import Benchmarks
from sotakit.readers import discover, read_paper
from sotakit.readers.annotations import without_version
from sotakit.readers.table_labels import read_table_labels
from sotakit.tables import bundle
from sotakit.tables.labeller import Labeller
from sotakit.training.labeller.fitting import Fitting
from sotakit.training.labeller.papers import TrainingPaper
from sotakit.training.tables import check_destination

FEWEST_PAPERS = 24
_MOST_WEIGHT = 3

log = logging.getLogger("sotakit")


def labelled_papers(folders: Sequence[Path], files: Sequence[Path]) -> Iterator[TrainingPaper]:
    """A later file's labels of a paper replace an earlier one's, and an earlier folder's paper goes first.

    The papers of a small file count for more, so that a large one does not drown them.
    """
    by_file = [read_table_labels(file) for file in files]
    labels = {paper: cells for found in by_file for paper, cells in found.items()}
    largest = max(map(len, by_file))
    weights = {paper: min(largest / len(found), _MOST_WEIGHT) for found in by_file for paper in found}
    sources = {source.id: source for folder in reversed(folders) for source in discover([folder])}
    if missing := sorted(labels.keys() - sources.keys()):
        log.warning("%d labelled paper(s) are in none of the folders, such as %s", len(missing), missing[0])
    for name in sorted(labels.keys() & sources.keys()):
        try:
            records = [cell.model_dump() for cell in labels.pop(name)]
            yield TrainingPaper.of(read_paper(sources[name]), records, weights[name])
        except UnreadablePaper as error:
            log.warning("left out: %s", error)


def save(labeller: Labeller, papers: Sequence[TrainingPaper], out: Path) -> None:
    tables = sum(kind != "other" for paper in papers for kind in paper.kinds.values())
    ids = sorted({without_version(paper.paper.id) for paper in papers})
    bundle.save(labeller, out, {"papers": len(papers), "result_tables": tables, "ids": ids})


def train(folders: Sequence[Path], files: Sequence[Path], out: Path, jobs: int | None) -> None:
    papers = list(labelled_papers(folders, files))
    if (count := sum(bool(paper.scores) for paper in papers)) < FEWEST_PAPERS:
        raise SotakitError(
            f"{', '.join(map(str, files))}: only {count} of the papers found have labelled scores. "
            f"Training needs at least {FEWEST_PAPERS}; add further labels with their papers."
        )
    check_destination(out)
    gc.freeze()  # the papers stay to the end, and looking them over again and again would double the time
    try:
        labeller = Fitting(papers, Benchmarks.load(), jobs or available_cores(), log.info).labeller()
    finally:
        gc.unfreeze()
    save(labeller, papers, out)
