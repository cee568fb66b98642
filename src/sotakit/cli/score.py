from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import AsJson, AsPrinted, Gold, Raw, ScoredOnly, Threshold, print_json


def score(
    source: Annotated[Path, typer.Argument(metavar="RUN_OR_SUBMISSION", help="A run, a submission folder or a zip.")],
    gold: Gold,
    scored_only: ScoredOnly = False,
    min_confidence: Threshold = None,
    raw: Raw = False,
    as_printed: AsPrinted = False,
    as_json: AsJson = False,
) -> None:
    """Score against gold: the shared task's measures, and whole-tuple F1, or those of table labels."""
    from sotakit.output import terminal
    from sotakit.output.label_tables import label_tables

    scores = api.score(
        source, gold, scored_only=scored_only, min_confidence=min_confidence, raw=raw, as_printed=as_printed
    )
    if as_json:
        print_json(scores)
    elif "own" in scores:
        terminal.print_tables(terminal.console(), label_tables(scores))
    else:
        terminal.print_scores(terminal.console(), scores)
