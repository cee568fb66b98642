from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import Overwrite, Runs, conclude


def merge(
    runs: Runs,
    out: Annotated[Path, typer.Option(metavar="RUN", help="The joined run's folder.")],
    partial: Annotated[bool, typer.Option("--partial", help="Merge although some shards are missing.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Join the runs of `extract --shard` into one. The same command again adds what they have finished since."""
    conclude(api.merge(runs, out, partial=partial, overwrite=overwrite), all_shown=True)
