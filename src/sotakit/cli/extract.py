from typing import Annotated, Any

import typer

from sotakit import api
from sotakit.cli.common import (
    SOME_FAILED,
    AsJson,
    Bundle,
    Everything,
    Inputs,
    Jobs,
    Overwrite,
    RunFolder,
    present,
    print_json,
    say,
    show,
)
from sotakit.cli.flags import with_flags
from sotakit.llm.options import LLMOptions


def _dry_run(forecast: dict[str, Any], as_json: bool) -> None:
    from sotakit.output.llm_text import forecast_text

    if as_json:
        print_json(forecast)
    else:
        show(forecast_text(forecast))
    for error in forecast["failed"].values():
        say(f"failed: {error}")
    if forecast["failed"]:
        raise typer.Exit(SOME_FAILED)


@with_flags(LLMOptions)
def extract(
    inputs: Inputs,
    out: RunFolder = None,
    jobs: Jobs = None,
    min_confidence: Annotated[
        float | None, typer.Option(metavar="P", help="Keep only results of at least this confidence.")
    ] = None,
    bundle: Bundle = None,
    overwrite: Overwrite = False,
    everything: Everything = False,
    as_json: AsJson = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show an LLM run's prompt and cost; call nothing.")
    ] = False,
    **llm: Any,
) -> None:
    """Extract (Task, Dataset, Metric, Score) results from papers. The same command again resumes."""
    from sotakit.output.progress import progress_bar

    if dry_run:
        _dry_run(api.dry_run(inputs, jobs=jobs, bundle=bundle, **llm), as_json)
        return
    with progress_bar() as progress:
        llm |= {"jobs": jobs, "min_confidence": min_confidence, "bundle": bundle, "overwrite": overwrite}
        run = api.extract(inputs, out, progress=progress, **llm)
    present(run, everything=everything, as_json=as_json, is_filtered=min_confidence is not None)
