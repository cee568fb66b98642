from pathlib import Path
from typing import Annotated, Any

import typer

from sotakit import api
from sotakit.cli.common import SOME_FAILED, AsJson, Bundle, Inputs, Jobs, print_json, say, show
from sotakit.cli.llm_flags import with_llm_flags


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


@with_llm_flags()
def extract(
    inputs: Inputs,
    out: Annotated[Path | None, typer.Option(metavar="RUN", help="The run's folder; by default, under runs/.")] = None,
    jobs: Jobs = None,
    min_confidence: Annotated[
        float | None, typer.Option(metavar="P", help="Keep only results of at least this confidence.")
    ] = None,
    bundle: Bundle = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Discard the run at --out and start afresh.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Print every paper and every stored result.")] = False,
    as_json: AsJson = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show an LLM run's prompt and cost; call nothing.")
    ] = False,
    **llm: Any,
) -> None:
    """Extract (Task, Dataset, Metric, Score) results from papers. The same command again resumes."""
    from sotakit.output import terminal
    from sotakit.output.progress import progress_bar
    from sotakit.output.run_notes import PAPERS_SHOWN, closing_notes

    if dry_run:
        _dry_run(api.dry_run(inputs, jobs=jobs, bundle=bundle, **llm), as_json)
        return
    with progress_bar() as progress:
        llm |= {"jobs": jobs, "min_confidence": min_confidence, "bundle": bundle, "overwrite": overwrite}
        run = api.extract(inputs, out, progress=progress, **llm)
    answers, console = list(run.answers.values()), terminal.console()
    for answer in answers if everything or as_json else answers[:PAPERS_SHOWN]:
        if as_json:
            print_json(answer.to_dict())
        else:
            terminal.print_answer(console, answer, everything=everything or min_confidence is not None)
    for note in closing_notes(run, all_shown=everything or as_json):
        say(note)
    if not all(answer.answered for answer in answers):
        raise typer.Exit(SOME_FAILED)
