from pathlib import Path
from typing import Annotated, Literal

import typer

from sotakit import api
from sotakit.cli.common import AsJson, Bundle, Gold, Raw, ScoredOnly, Threshold, say

Format = Literal["terminal", "markdown", "latex", "csv", "json", "html"]


def compare(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Runs, submission folders or Codalab zips.")],
    gold: Gold,
    baseline: Annotated[
        Path | None, typer.Option(metavar="RUN", help="The run to test the others against; by default the first.")
    ] = None,
    measure: Annotated[
        str | None, typer.Option(metavar="NAME", help="To lead with; by default OVERALL_EXACT_f1, or own_f1_by_paper.")
    ] = None,
    resamples: Annotated[int, typer.Option(metavar="N", help="For the intervals and tests.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="N", help="For the resamples.")] = 0,
    rouge: Annotated[bool, typer.Option("--rouge", help="Also compute ROUGE, which is slow.")] = False,
    scored_only: ScoredOnly = False,
    min_confidence: Threshold = None,
    raw: Raw = False,
    bundle: Bundle = None,
    out: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Also write .md, .tex, .csv, .json or .html; repeatable.")
    ] = None,
    form: Annotated[Format, typer.Option("--format", help="What to print.")] = "terminal",
    as_json: AsJson = False,
) -> None:
    """Compare runs on the papers they share, with intervals, paired tests, cost and kinds of error."""
    from sotakit.output import terminal
    from sotakit.output.comparison_formats import comparison_text
    from sotakit.output.comparison_tables import comparison_tables

    comparison = api.compare(
        runs, gold, baseline=baseline, measure=measure, resamples=resamples, seed=seed, rouge=rouge,
        scored_only=scored_only, min_confidence=min_confidence, raw=raw, bundle=bundle, out=out or (),
    )  # fmt: skip
    if as_json or form != "terminal":
        print(comparison_text(comparison, "json" if as_json else form), end="")
    else:
        terminal.print_tables(terminal.console(), comparison_tables(comparison))
    for note in [*comparison["notes"], *(f"wrote {path}" for path in out or ())]:
        say(note)
