from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import AliasFile, Filter, ReviewedOnly, Runs, Threshold, say


def export(
    runs: Runs,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Ends in .csv, .jsonl, .md, .tex or .json; for gold, a folder.")
    ],
    form: Annotated[
        str | None,
        typer.Option("--format", metavar="csv|jsonl|markdown|latex|pwc|gold", help="By default, by the ending."),
    ] = None,
    task: Filter = None,
    dataset: Filter = None,
    metric: Filter = None,
    subset: Filter = None,
    split: Filter = None,
    setting: Filter = None,
    aliases: AliasFile = None,
    min_confidence: Threshold = None,
    reviewed_only: ReviewedOnly = False,
) -> None:
    """Write results for spreadsheets, documents and Papers with Code's form, or reviewed ones as gold."""
    written = api.export(
        runs, out, format=form, task=task, dataset=dataset, metric=metric, subset=subset, split=split, setting=setting,
        aliases=aliases, min_confidence=min_confidence, reviewed_only=reviewed_only,
    )  # fmt: skip
    say(f"wrote {written}")
