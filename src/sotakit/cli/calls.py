from pathlib import Path
from typing import Annotated

import typer

from sotakit.cli.common import AsJson, print_json, say, show
from sotakit.runs import Run
from sotakit.runs.calls import stored_usage


def calls(
    run: Annotated[Path, typer.Argument(help="A folder made by `extract --model`.")],
    paper: Annotated[str | None, typer.Option(metavar="ID", help="Show this paper's prompts and replies.")] = None,
    as_json: AsJson = False,
) -> None:
    """List a run's calls to its LLM, with their tokens, cost and time."""
    from sotakit.output.llm_text import call_text, usage_text

    opened = Run(run)
    for call in opened.calls(paper):
        if as_json:
            print_json(call)
        else:
            show(call_text(call, in_full=paper is not None))
    say(usage_text(stored_usage(run)) or "the run has made no call")
