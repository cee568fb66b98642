"""Options and output that several commands share."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from sotakit.output.text import harmless

SOME_FAILED, NOTHING_DONE = 1, 2

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Processes to use; by default, every core.")]
ScoredOnly = Annotated[bool, typer.Option("--scored-only", help="Leave out results whose score was not found.")]
Raw = Annotated[bool, typer.Option("--raw", help="Take what the LLM claimed, without naming or grounding.")]
Inputs = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Papers, or folders of papers.")]
Bundle = Annotated[Path | None, typer.Option(metavar="DIR", help="A model made by `train tables`.")]
Threshold = Annotated[
    float | None,
    typer.Option(metavar="P", help="Take the results of at least this confidence, instead of the tuned selection."),
]


def say(message: str) -> None:
    print(harmless(message), file=sys.stderr)


def print_json(data: Any) -> None:
    print(json.dumps(data))


def show(text: str) -> None:
    print(harmless(text))
