"""The command line: one thin file a command."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

from sotakit.cli import calls, context, extract, read, score, stats, submit, train
from sotakit.cli.common import NOTHING_DONE, say
from sotakit.errors import SotakitError
from sotakit.resources import VERSION

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (extract.extract, read.read, context.context, calls.calls, score.score, submit.submit, stats.stats):
    app.command()(command)
app.add_typer(train.app, name="train")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"sotakit {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Leaderboard results from AI papers, each tied to the cell or sentence it came from."""


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # papers run in parallel, not matrices
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    log = logging.getLogger("sotakit")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [_ToStderr()], False
    try:
        app(prog_name="sotakit")
    except (SotakitError, OSError) as error:
        say(f"error: {error}")
        sys.exit(NOTHING_DONE)
