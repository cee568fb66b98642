from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import Jobs, say

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Rebuild a model from labelled papers.")


@app.command()
def tables(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders of <id>/ folders with gold.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the bundle.")] = Path("runs/tables-model"),
    jobs: Jobs = None,
) -> None:
    """Train the embedded extractor and build its catalogue of benchmarks."""
    say(f"wrote the bundle; use it with: sotakit extract INPUT --bundle {api.train_tables(folders, out, jobs=jobs)}")
