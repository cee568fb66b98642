from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import AliasFile, AsJson, Filter, ReviewedOnly, Runs, Threshold, print_json, say


def table(
    runs: Runs,
    dataset: Annotated[list[str], typer.Option(metavar="NAME", help="A benchmark. Repeat it, in the columns' order.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Ends in .tex, .md or .csv. Without it the table is printed.")
    ] = None,
    bib: Annotated[
        Path | None, typer.Option(metavar="FILE.bib", help="For the cited works; by default beside a .tex file.")
    ] = None,
    metric: Filter = None,
    subset: Filter = None,
    split: Filter = None,
    setting: Filter = None,
    system: Filter = None,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the first N systems.")] = None,
    aliases: AliasFile = None,
    min_confidence: Threshold = None,
    reviewed_only: ReviewedOnly = False,
    as_json: AsJson = False,
) -> None:
    """Make a survey's table of systems by benchmarks, with its citations."""
    from sotakit.output import terminal
    from sotakit.output.survey_table import plain_table

    records = api.table(
        runs, out, dataset=dataset, bib=bib, metric=metric, subset=subset, split=split, setting=setting, system=system,
        top=top, aliases=aliases, min_confidence=min_confidence, reviewed_only=reviewed_only, as_printed=not as_json,
    )  # fmt: skip
    if as_json:
        print_json(records)
    elif out is None:
        terminal.print_tables(terminal.console(), [plain_table(records)])
    cited = f" and {bib or out.with_suffix('.bib')}" if out and (bib or out.suffix.lower() == ".tex") else ""
    say(f"{len(records)} system(s)" + (f"; wrote {out}{cited}" if out else ""))
