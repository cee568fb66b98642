"""Runs a sweep's cells, round by round, under one cache and one cost limit."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.executors import Workers
from sotakit.experiments.comparison import counts_for
from sotakit.experiments.sweep.grid import Cell, Configuration
from sotakit.experiments.sweep.halving import clear_losers, rounds
from sotakit.experiments.sweep.setup import CELLS, PARSE_CACHE, Setup
from sotakit.experiments.systems import System, repeat_at
from sotakit.llm.batch import open_batches
from sotakit.paper import Answer
from sotakit.runs.calls import stored_usage
from sotakit.runs.extraction import Progress, extract_into
from sotakit.runs.store import BATCHES, OWN_CACHE, is_run, read_info

log = logging.getLogger("sotakit")


@dataclass(slots=True)
class Standing:
    configuration: Configuration
    papers: int = 0  # how many of the sweep's papers it has been given
    is_dropped: bool = False
    pending: int = 0
    first_error: str | None = None

    def note(self, answers: list[Answer]) -> None:
        self.pending += sum(answer.status == "pending" for answer in answers)
        self.first_error = self.first_error or next((a.error for a in answers if a.status == "failed"), None)


def system_of(standing: Standing, setup: Setup) -> System:
    cells = standing.configuration.cells
    repeats = [repeat_at(setup.folder(cell), setup.gold, setup.selection) for cell in cells]
    return System(standing.configuration.name, repeats)


def check_prices(setup: Setup) -> None:
    """A model on the user's own server is taken to be free, but a limit that limits nothing is a mistake."""
    configs = [cell.config for configuration in setup.configurations for cell in configuration.cells if cell.config]
    unpriced = [config for config in configs if config.preset.prices is None]
    if setup.definition.max_cost is None or not unpriced:
        return
    hosted = [config for config in unpriced if config.endpoint and config.endpoint.is_openai]
    if hosted or len(unpriced) == len(configs):
        raise SotakitError(
            f"max_cost needs the prices of {(hosted or unpriced)[0].options.model}, which are not known. "
            "Write them in a preset file, like those in models/llm/, and give its path as the model."
        )
    log.warning("max_cost does not count %s, whose prices are not known", unpriced[0].options.model)


def _cost(folder: Path) -> float:
    """A run that was killed has not added up its calls."""
    info = read_info(folder)
    return float((info["usage"] if info.get("finished") else stored_usage(folder)).get("cost") or 0)


def _spent_by_others(cell: Cell, setup: Setup) -> Iterator[float]:
    """With the most that their open batches can cost. Cells that have since left the grid count too."""
    for folder in (setup.out / CELLS).glob("*"):
        if folder.name != cell.name and is_run(folder):
            yield _cost(folder)
            yield from (worst for batch in open_batches(folder / BATCHES).values() for worst in batch.values())


def _shared(cell: Cell, setup: Setup) -> Cell:
    if cell.config is None:
        return cell
    if cell.config.options.no_cache:  # of other sweeps and runs; its own cells still share their replies
        cell = cell.with_options(no_cache=False, cache=str(setup.out / OWN_CACHE))
    if (limit := setup.definition.max_cost) is not None and cell.config and cell.config.preset.prices:
        cell = cell.with_options(max_cost=max(limit - sum(_spent_by_others(cell, setup)), 0))
    return cell


def run_cells(setup: Setup, jobs: Workers, progress: Progress | None) -> list[Standing]:
    standings = [Standing(configuration) for configuration in setup.configurations]
    papers, halving = setup.cached(setup.out / PARSE_CACHE), setup.definition.halving
    for size in rounds(len(papers), halving.first if halving else None):
        alive = [standing for standing in standings if not standing.is_dropped]
        for number, standing in enumerate(alive, 1):
            log.info("%d of %d, %d papers: %s", number, len(alive), size, standing.configuration.name)
            new, standing.papers = papers[standing.papers : size], size
            for cell in standing.configuration.cells:
                runner = _shared(cell, setup).runner
                run = extract_into(setup.folder(cell), new, runner, jobs=jobs, progress=progress, is_instalment=True)
                standing.note([run.answers[paper.id] for paper in new])
        if size == len(papers) or any(standing.pending for standing in alive):
            break
        scored, rouge = setup.scored(size), setup.statistics.rouge
        counts = [counts_for(system_of(standing, setup), setup.gold, scored, rouge=rouge) for standing in alive]
        for place in clear_losers(counts, setup.statistics):
            alive[place].is_dropped = True
            log.info("dropped after %d papers: %s", size, alive[place].configuration.name)
    return standings
