from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import OneRun, say


def review(
    run: OneRun, file: Annotated[Path, typer.Argument(help="The decisions that the report downloaded.")]
) -> None:
    """Store a report's decisions beside the run. The extractor's answers stay as they are."""
    counts = api.review(run, file)
    outdated = counts.pop("outdated", 0)
    say(
        f"stored {sum(counts.values())} decision(s): {', '.join(f'{n} {name}' for name, n in counts.items()) or 'none'}"
    )
    if outdated:
        say(f"{outdated} more were older than the decisions stored on the same results, which stay")
