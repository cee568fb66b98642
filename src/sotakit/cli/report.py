from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import OneRun, Threshold, say


def report(
    run: OneRun,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")] = Path("report.html"),
    gold: Annotated[Path | None, typer.Option(metavar="DIR", help="Show hits, misses and extras against it.")] = None,
    min_confidence: Threshold = None,
) -> None:
    """Write the review as one page, to share or to use without a server."""
    say(f"wrote {api.report(run, out, gold=gold, min_confidence=min_confidence)}")
