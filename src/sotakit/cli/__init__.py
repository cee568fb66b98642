"""The command line: one thin file a command."""

import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from sotakit.cli import (
    boards,
    calls,
    compare,
    context,
    ensemble,
    entities,
    export,
    extract,
    merge,
    read,
    references,
    report,
    review,
    score,
    serve,
    stats,
    submit,
    sweep,
    table,
    tag,
    train,
)
from sotakit.cli.common import NOTHING_DONE, say
from sotakit.errors import SotakitError
from sotakit.resources import VERSION

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    *(extract.extract, merge.merge, read.read, context.context, calls.calls, score.score, submit.submit),
    *(serve.serve, report.report, review.review, boards.boards, table.table, export.export),
    *(sweep.sweep, compare.compare, ensemble.ensemble, stats.stats, tag.tag, references.references),
):
    app.command()(command)
app.add_typer(entities.app, name="entities")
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
    """Says each thing once, since every cell of a sweep would repeat it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            say(("warning: " if record.levelno >= logging.WARNING else "") + message)


def _described(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: cannot be used ({error.strerror}). Check the path, its permissions and free space."
    return str(error)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # papers run in parallel, not matrices
    gc.set_threshold(50_000)  # a paper is many small objects; with a higher threshold their few cycles pile up
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would write pipes and files in its code page, which has no Greek.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    log = logging.getLogger("sotakit")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [_ToStderr()], False
    try:
        app(prog_name="sotakit")
    except (SotakitError, OSError) as error:
        say(f"error: {_described(error)}")
        sys.exit(NOTHING_DONE)
    finally:
        gc.freeze()  # or Python searches the loaded models for cycles before it exits
