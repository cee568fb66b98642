"""One `sweep` command, and its folder."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.executors import Workers
from sotakit.experiments.comparison import Record
from sotakit.experiments.sweep.forecast import forecast
from sotakit.experiments.sweep.ranking import rank
from sotakit.experiments.sweep.running import check_prices, run_cells
from sotakit.experiments.sweep.setup import Setup, set_up
from sotakit.files import is_occupied, locked, write_whole
from sotakit.output.comparison_page import comparison_page
from sotakit.output.sweep_tables import sweep_tables
from sotakit.runs.extraction import Progress
from sotakit.versions import StoredFormat

FORMAT = StoredFormat("sweep", version=1)
SUMMARY, PAGE = "sweep.json", "comparison.html"


def _checked_setup(file: Path, overrides: dict[str, Any]) -> Setup:
    setup = set_up(file, overrides)
    if is_occupied(setup.out) and not (setup.out / SUMMARY).is_file():
        raise SotakitError(f"{setup.out}: exists and is not a sweep. Choose a new or empty folder for out.")
    with suppress(OSError, ValueError, TypeError):  # a summary that is missing or damaged is written anew
        FORMAT.opened(json.loads((setup.out / SUMMARY).read_bytes()), setup.out / SUMMARY)
    check_prices(setup)
    return setup


def dry_run(file: Path, overrides: dict[str, Any], jobs: int | None) -> Record:
    return forecast(_checked_setup(file, overrides), jobs)


def sweep(file: Path, overrides: dict[str, Any], jobs: Workers, progress: Progress | None) -> Record:
    """The cells are all that a sweep remembers; its summary, page and zip are written anew each time."""
    setup = _checked_setup(file, overrides)
    out = setup.out
    with locked(out, "another command is running this sweep. Wait for it."):
        summary = FORMAT.stamped({"out": str(out), "winner": None})
        if not (out / SUMMARY).exists():  # it marks the folder as a sweep's
            write_whole(out / SUMMARY, json.dumps(summary) + "\n")
        summary |= rank(run_cells(setup, jobs, progress), setup)
        write_whole(out / SUMMARY, json.dumps(summary, indent=1) + "\n")
        write_whole(out / PAGE, comparison_page(summary["comparison"], sweep_tables(summary)))
    return summary
