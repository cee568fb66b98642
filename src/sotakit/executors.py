"""Runs one function over many items: in this process, on several cores, on a cluster or in threads."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_all_start_methods, get_context, parent_process
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar, runtime_checkable

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_ITEMS_PER_WORKER = 4  # with fewer, starting a process costs more than it saves
_MOST_WINDOWS_WORKERS = 61
# Forking spares a user's script the `if __name__ == "__main__"` guard, but is safe for any work only on Linux.
_USUAL_START = "fork" if sys.platform == "linux" else "spawn"


@runtime_checkable
class Executor(Protocol):
    def each(
        self, work: Callable[[Item], Outcome], items: Sequence[Item], on_death: Callable[[Item], Outcome]
    ) -> Generator[Outcome, None, None]:
        """Outcomes in the order they finish. An item that kills its worker, even when tried alone, gets `on_death`."""


Workers = Executor | int | None  # a number is this machine's processes, and None all its cores


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_worker: dict[str, Callable[[Any], Any]] = {}  # the work is given to a worker once, not with every item


def collect_seldom() -> None:
    """For a process of our own. A paper is many small objects; with a higher threshold their few cycles pile up."""
    gc.set_threshold(50_000)


def _work_on(item: Any) -> Any:
    return _worker["work"](item)


def _prepare_worker(work: Callable[[Any], Any]) -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that was killed."""
    _worker["work"] = work
    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _pool(workers: int, start: str, work: Callable[[Any], Any]) -> ProcessPoolExecutor:
    if sys.platform == "win32":
        workers = min(workers, _MOST_WINDOWS_WORKERS)
    return ProcessPoolExecutor(workers, get_context(start), _prepare_worker, (work,))


def _until_broken(
    work: Callable[[Item], Outcome], workers: int, start: str, waiting: deque[Item], suspects: list[Item]
) -> Iterator[Outcome]:
    """Works through `waiting`. If a worker dies, the items in flight go to `suspects`."""
    running: dict[Future[Outcome], Item] = {}
    pool = _pool(min(workers, len(waiting)), start, work)
    try:
        while waiting or running:
            while waiting and len(running) < 2 * workers:
                future = pool.submit(_work_on, waiting[0])
                running[future] = waiting.popleft()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                outcome = future.result()
                del running[future]
                yield outcome
    except BrokenProcessPool:
        suspects += running.values()
    finally:
        pool.shutdown(cancel_futures=True)


def surviving(
    attempt: Callable[[deque[Item], list[Item]], Iterator[Outcome]],
    items: Sequence[Item],
    on_death: Callable[[Item], Outcome],
) -> Generator[Outcome, None, None]:
    """`attempt` takes items from a queue, and lists those whose worker died. Each of these is tried again alone."""
    waiting = deque(items)
    while waiting:
        suspects: list[Item] = []
        yield from attempt(waiting, suspects)
        for suspect in suspects:
            guilty: list[Item] = []
            yield from attempt(deque([suspect]), guilty)
            yield from map(on_death, guilty)


@dataclass(frozen=True, slots=True)
class LocalPool:
    jobs: int | None
    start: str = _USUAL_START

    def each(
        self, work: Callable[[Item], Outcome], items: Sequence[Item], on_death: Callable[[Item], Outcome]
    ) -> Generator[Outcome, None, None]:
        count = len(items)
        workers = min(self.jobs, count) if self.jobs else min(available_cores(), count // _ITEMS_PER_WORKER)
        attempt = partial(_until_broken, work, workers, self.start)
        yield from surviving(attempt, items, on_death) if workers > 1 else map(work, items)


def run_each(
    work: Callable[[Item], Outcome], items: Sequence[Item], jobs: Workers, on_death: Callable[[Item], Outcome]
) -> Generator[Outcome, None, None]:
    return (jobs if isinstance(jobs, Executor) else LocalPool(jobs)).each(work, items, on_death)


def run_forked(
    work: Callable[[int], Outcome], count: int, jobs: int, on_death: Callable[[int], Outcome]
) -> Iterator[Outcome]:
    """`work(0)`, `work(1)` and so on, in order, for work whose state is too large to send to another process."""
    pool = LocalPool(jobs, "fork") if "fork" in get_all_start_methods() else LocalPool(1)
    return in_order(pool.each(lambda n: (n, work(n)), range(count), lambda n: (n, on_death(n))))


def overlapped(work: Callable[[Item], Outcome], items: Iterable[Item], at_once: int) -> Iterator[Outcome]:
    """Outcomes in the order they finish, for work that mostly waits. The first error is raised as soon as it is seen.

    The threads are daemons, unlike a ThreadPoolExecutor's, so that Ctrl-C does not wait minutes for a reply.
    """
    ended: SimpleQueue[Future[Outcome]] = SimpleQueue()

    def run(item: Item) -> None:
        future: Future[Outcome] = Future()
        try:
            future.set_result(work(item))
        except BaseException as error:
            future.set_exception(error)
        ended.put(future)

    running = 0
    for item in items:
        while running == at_once or not ended.empty():
            running -= 1
            yield ended.get().result()
        threading.Thread(target=run, args=(item,), daemon=True).start()
        running += 1
    for _ in range(running):
        yield ended.get().result()


def in_order(numbered: Iterable[tuple[int, Outcome]]) -> Iterator[Outcome]:
    """Outcomes that are numbered from 0, each as soon as those before it have come."""
    early: dict[int, Outcome] = {}
    due = 0
    for number, outcome in numbered:
        early[number] = outcome
        while due in early:
            yield early.pop(due)
            due += 1
