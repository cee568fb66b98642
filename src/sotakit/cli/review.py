from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import OneRun, say, show


def review(
    run: OneRun,
    file: Annotated[Path | None, typer.Argument(help="The decisions that a report downloaded, or another run.")] = None,
) -> None:
    """Store decisions beside the run's answers. Without a file, list those that no longer fit."""
    if file is None:
        show("\n".join(api.misfits(run)) or "every stored decision fits")
        return
    counts = api.review(run, file)
    outdated, misfits = counts.pop("outdated", 0), counts.pop("misfit", 0)
    say(
        f"stored {sum(counts.values())} decision(s): {', '.join(f'{n} {name}' for name, n in counts.items()) or 'none'}"
    )
    if outdated:
        say(f"{outdated} more were older than the decisions stored on the same results, which stay")
    if misfits:
        say(f"{misfits} more do not fit this run. They are kept, and `sotakit review {run}` lists them")
