"""One `sweep` command, and its folder."""

import json
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sotakit.errors import SotakitError
from sotakit.experiments.comparison import Record
from sotakit.experiments.sweep.forecast import forecast
from sotakit.experiments.sweep.ranking import rank
from sotakit.experiments.sweep.running import check_prices, run_cells
from sotakit.experiments.sweep.setup import set_up
from sotakit.files import is_occupied, replacing
from sotakit.output.comparison_page import comparison_page
from sotakit.output.sweep_tables import sweep_tables
from sotakit.runs.extraction import Progress

FORMAT_VERSION = 1
SUMMARY, PAGE = "sweep.json", "comparison.html"


def _write(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="replace")


def sweep(
    file: Path, overrides: dict[str, Any], jobs: int | None, progress: Progress | None, *, dry_run: bool
) -> Record:
    """The cells are all that a sweep remembers; its summary, page and zip are written anew each time."""
    setup = set_up(file, overrides)
    out = setup.out
    if is_occupied(out) and not (out / SUMMARY).is_file():
        raise SotakitError(f"{out}: exists and is not a sweep. Choose a new or empty folder for out.")
    check_prices(setup)
    if dry_run:
        return forecast(setup, jobs)
    out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / ".lock", timeout=0):
            summary: Record = {"format_version": FORMAT_VERSION, "out": str(out), "winner": None}
            if not (out / SUMMARY).exists():  # it marks the folder as a sweep's
                _write(out / SUMMARY, json.dumps(summary) + "\n")
            summary |= rank(run_cells(setup, jobs, progress), setup)
            _write(out / SUMMARY, json.dumps(summary, indent=1) + "\n")
            _write(out / PAGE, comparison_page(summary["comparison"], sweep_tables(summary)))
    except Timeout as error:
        raise SotakitError(f"{out}: another command is running this sweep. Wait for it.") from error
    return summary
