from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import AsJson, Everything, Overwrite, RunFolder, present


def ensemble(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Runs over the same papers, most trusted first.")
    ],
    out: RunFolder = None,
    min_votes: Annotated[
        int | None, typer.Option(metavar="N", help="The votes that a result needs; by default, half of the runs.")
    ] = None,
    overwrite: Overwrite = False,
    everything: Everything = False,
    as_json: AsJson = False,
) -> None:
    """Make a new run by the vote of several, such as an embedded and a prompted one."""
    present(api.ensemble(runs, out, min_votes=min_votes, overwrite=overwrite), everything=everything, as_json=as_json)
