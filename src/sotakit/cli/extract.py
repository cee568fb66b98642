from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import SOME_FAILED, AsJson, Jobs, print_json, say

_PAPERS_SHOWN = 50


def extract(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Papers, or folders of papers.")],
    out: Annotated[Path | None, typer.Option(metavar="RUN", help="The run's folder; by default, under runs/.")] = None,
    jobs: Jobs = None,
    min_confidence: Annotated[
        float | None, typer.Option(metavar="P", help="Keep only results of at least this confidence.")
    ] = None,
    bundle: Annotated[Path | None, typer.Option(metavar="DIR", help="A model made by `train tables`.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Discard the run at --out and start afresh.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Print every paper and every stored result.")] = False,
    as_json: AsJson = False,
) -> None:
    """Extract (Task, Dataset, Metric, Score) results from papers. The same command again resumes."""
    from sotakit.output import terminal
    from sotakit.output.progress import progress_bar

    with progress_bar() as progress:
        run = api.extract(
            inputs, out, jobs=jobs, min_confidence=min_confidence, bundle=bundle, overwrite=overwrite, progress=progress
        )
    answers = list(run.answers.values())
    if as_json:
        for answer in answers:
            print_json(answer.to_dict())
    else:
        console = terminal.console()
        for answer in answers if everything else answers[:_PAPERS_SHOWN]:
            terminal.print_answer(console, answer, everything=everything or min_confidence is not None)
        if len(answers) > _PAPERS_SHOWN and not everything:
            say(f"shown: the first {_PAPERS_SHOWN} papers; --all shows every one")
    for answer in answers:
        if answer.error:
            say(f"failed: {answer.error}")
        for warning in answer.warnings[:3] if len(answers) <= _PAPERS_SHOWN else ():
            say(f"warning: {answer.paper}: {warning}")
    say(f"{terminal.summary_line(answers)}. The run is in {run.path}")
    if not all(answer.answered for answer in answers):
        raise typer.Exit(SOME_FAILED)
