from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import AsPrinted, FillFailed, Raw, ScoredOnly, Threshold, say


def submit(
    run: Annotated[Path, typer.Argument(help="A folder made by `extract`.")],
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="The zip to write.")],
    fill_failed: FillFailed = None,
    scored_only: ScoredOnly = False,
    min_confidence: Threshold = None,
    raw: Raw = False,
    as_printed: AsPrinted = False,
) -> None:
    """Write a run as a Codalab submission for the SOTA? shared task."""
    api.submit(
        run,
        out,
        fill_failed=fill_failed,
        scored_only=scored_only,
        min_confidence=min_confidence,
        raw=raw,
        as_printed=as_printed,
    )
    say(f"wrote {out}")
