"""The calls, tokens and cost that a sweep still needs. It asks no server and writes nothing to the sweep's folder."""

import tempfile
from pathlib import Path

from sotakit.experiments.comparison import Record
from sotakit.experiments.sweep.setup import Setup
from sotakit.runs import Run, previews
from sotakit.runs.store import is_run

_SUMS = ("calls", "prompt_tokens", "usual_reply_tokens", "max_reply_tokens", "cost", "max_cost")


def forecast(setup: Setup, jobs: int | None) -> Record:
    cells: list[Record] = []
    sent: set[str] = set()
    failed: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as parse_cache:
        papers = setup.cached(Path(parse_cache))
        for configuration in setup.configurations:
            for repeat, cell in enumerate(configuration.cells, 1):
                stored = Run(setup.folder(cell)).answers if is_run(setup.folder(cell)) else {}
                to_do = [paper for paper in papers if paper.id not in stored or not stored[paper.id].answered]
                found = previews.dry_run(to_do, cell.config, jobs, sent) if cell.config and to_do else {}
                failed |= found.get("failed", {})
                about = {"name": configuration.name, "repeat": repeat, "papers": len(to_do)}
                cells.append(about | {name: found.get(name, 0) for name in _SUMS})
    totals = {name: round(sum(cell[name] or 0 for cell in cells), 6) for name in _SUMS}
    unpriced = sum(cell["cost"] is None for cell in cells)
    if unpriced and not totals["max_cost"]:
        totals |= {"cost": None, "max_cost": None}
    return {"papers": len(papers), **totals, "unpriced_cells": unpriced, "failed": failed, "cells": cells}
