from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import SOME_FAILED, ArxivUrl, AsJson, FillFailed, Jobs, Scheduler, print_json, say


def sweep(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="The papers, the gold and the grid.")],
    papers: Annotated[Path | None, typer.Option("--input", metavar="DIR", help="Instead of the file's input.")] = None,
    gold: Annotated[Path | None, typer.Option(metavar="PATH", help="Instead of the file's gold.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Instead of the file's out.")] = None,
    base_url: Annotated[list[str] | None, typer.Option(metavar="URL", help="Instead of the file's base_url.")] = None,
    sample: Annotated[int | None, typer.Option(metavar="N", help="Instead of the file's sample.")] = None,
    fill_failed: FillFailed = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count calls, tokens and cost; call nothing.")] = False,
    arxiv_url: ArxivUrl = None,
    as_json: AsJson = False,
) -> None:
    """Run a grid of settings and rank them. The same command again does only what is new or left."""
    from sotakit.output import terminal
    from sotakit.output.progress import progress_bar
    from sotakit.output.sweep_tables import forecast_table, sweep_notes, sweep_tables

    with progress_bar() as progress:
        found = api.sweep(
            file, input=papers, gold=gold, out=out, base_url=base_url, sample=sample, fill_failed=fill_failed,
            jobs=jobs, scheduler=scheduler, arxiv_url=arxiv_url, dry_run=dry_run, progress=progress,
        )  # fmt: skip
    if as_json:
        print_json(found)
    else:
        terminal.print_tables(terminal.console(), [forecast_table(found)] if dry_run else sweep_tables(found))
    for note in (f"failed: {error}" for error in found["failed"].values()) if dry_run else sweep_notes(found):
        say(note)
    if found["failed"] if dry_run else any(row["failed"] for row in found["ranking"]):
        raise typer.Exit(SOME_FAILED)
