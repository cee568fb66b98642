from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import SOME_FAILED, ArxivUrl, AsJson, Jobs, print_json, say


def stats(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of papers, with or without gold.")],
    top: Annotated[int, typer.Option(metavar="N", min=0, help="How many of the most frequent labels to list.")] = 10,
    jobs: Jobs = None,
    arxiv_url: ArxivUrl = None,
    as_json: AsJson = False,
) -> None:
    """Describe a corpus: counts, frequent labels, and how much of the gold stands in its papers."""
    from sotakit.output import terminal

    described = api.stats(folder, top=top, jobs=jobs, arxiv_url=arxiv_url)
    if as_json:
        print_json(described)
    else:
        terminal.print_stats(terminal.console(), described)
    for error in described["errors"]:
        say(f"failed: {error}")
    if described["errors"]:
        raise typer.Exit(SOME_FAILED)
