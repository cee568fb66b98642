"""Runs one function over many items, in this process or on several cores."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_ITEMS_PER_WORKER = 4  # with fewer, starting a process costs more than it saves


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _prepare_worker(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _pool(workers: int) -> ProcessPoolExecutor:
    # Forking spares a user's script the `if __name__ == "__main__"` guard, but is safe only on Linux.
    context = get_context("fork" if sys.platform == "linux" else "spawn")
    return ProcessPoolExecutor(workers, context, _prepare_worker, (os.getpid(),))


def _until_broken(
    work: Callable[[Item], Outcome], waiting: deque[Item], workers: int, suspects: list[Item]
) -> Iterator[Outcome]:
    """Works through `waiting`. If a worker dies, the items in flight go to `suspects`."""
    running: dict[Future[Outcome], Item] = {}
    pool = _pool(workers)
    try:
        while waiting or running:
            while waiting and len(running) < 2 * workers:
                future = pool.submit(work, waiting[0])
                running[future] = waiting.popleft()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                outcome = future.result()
                del running[future]
                yield outcome
    except BrokenProcessPool:
        suspects += running.values()
    finally:
        pool.shutdown(cancel_futures=True)


def run_each(
    work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int | None, on_death: Callable[[Item], Outcome]
) -> Iterator[Outcome]:
    """Outcomes in the order they finish. An item that kills its worker, even when tried alone, gets `on_death`."""
    workers = min(jobs, len(items)) if jobs else min(available_cores(), len(items) // _ITEMS_PER_WORKER)
    if workers <= 1:
        yield from map(work, items)
        return
    waiting = deque(items)
    while waiting:
        suspects: list[Item] = []
        yield from _until_broken(work, waiting, workers, suspects)
        for suspect in suspects:
            guilty: list[Item] = []
            yield from _until_broken(work, deque([suspect]), 1, guilty)
            yield from map(on_death, guilty)
