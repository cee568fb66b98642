"""A progress bar on stderr; plain lines where stderr is a log file."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from sotakit.output.terminal import console

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    errors = console(stderr=True)
    columns = ("papers", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    # No refresh thread, since worker processes are forked while the bar is up.
    bar = Progress(*columns, console=errors, transient=True, auto_refresh=False)
    task = bar.add_task("")
    last = time.monotonic()

    def advance(done: int, total: int) -> None:
        nonlocal last
        is_due = time.monotonic() - last > (0.1 if errors.is_terminal else _SECONDS_BETWEEN_LINES)
        if errors.is_terminal:
            bar.update(task, completed=done, total=total, refresh=is_due)
            bar.start()
        elif is_due:
            errors.print(f"{done}/{total} papers")
        last = time.monotonic() if is_due else last

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
