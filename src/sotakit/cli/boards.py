from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import AliasFile, AsJson, Filter, ReviewedOnly, Runs, Threshold, print_json, say


def boards(
    runs: Runs,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write a static site instead of tables.")] = None,
    task: Filter = None,
    dataset: Filter = None,
    metric: Filter = None,
    subset: Filter = None,
    split: Filter = None,
    setting: Filter = None,
    aliases: AliasFile = None,
    min_confidence: Threshold = None,
    reviewed_only: ReviewedOnly = False,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="The rows to print of each board.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Rank the results of many papers, benchmark by benchmark."""
    from sotakit.output import terminal
    from sotakit.output.board_tables import board_table

    made = api.boards(
        runs, out, task=task, dataset=dataset, metric=metric, subset=subset, split=split, setting=setting,
        aliases=aliases, min_confidence=min_confidence, reviewed_only=reviewed_only,
    )  # fmt: skip
    if as_json:
        print_json(made)
    elif out is None:
        terminal.print_tables(terminal.console(), (board_table(board, top) for board in made))
    benchmarks = len({board["dataset"] for board in made})
    say(f"{len(made)} board(s) of {benchmarks} benchmark(s)" + (f"; open {out / 'index.html'}" if out else ""))
