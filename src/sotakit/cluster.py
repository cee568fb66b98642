"""An executor that sends the work to a Dask cluster whose workers see the same files."""

import logging
import pickle
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sotakit.errors import SotakitError
from sotakit.executors import Item, Outcome, Workers, surviving
from sotakit.resources import VERSION

log = logging.getLogger("sotakit")
_CONNECT_SECONDS = 10
_LOOK_SECONDS = 2  # between two counts of the workers, which may come and go
_ITEMS_PER_THREAD = 3
_KEPT = "Finished papers are kept; the same command does the rest."
_one_at_a_time = threading.Lock()  # the work is Python, so a worker's threads would gain nothing


@lru_cache(maxsize=2)
def _unpacked(work: bytes) -> Callable[[Any], Any]:
    function: Callable[[Any], Any] = pickle.loads(work)  # as is all that Dask sends; never a file
    return function


def _on_worker(version: str, work: bytes, item: Any) -> Any:
    if version != VERSION:
        raise SotakitError(f"a worker has sotakit {VERSION}, and this command {version}. Install the same on both.")
    with _one_at_a_time:
        return _unpacked(work)(item)


@dataclass(frozen=True, slots=True)
class Cluster:
    client: Any
    address: str

    def _lost(self) -> SotakitError:
        return SotakitError(f"{self.address}: the scheduler is gone. Start it again. {_KEPT}")

    def _threads(self) -> int:
        try:
            threads = sum(self.client.nthreads().values())
        except (OSError, RuntimeError, AttributeError, CancelledError) as error:
            raise self._lost() from error
        if not threads:
            log.warning("%s: the cluster has no worker; waiting for one", self.address)
        return int(threads)

    def _outcome(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            return future.result()
        except CancelledError as error:
            raise self._lost() from error
        except (SotakitError, OSError, KilledWorker):
            raise
        except Exception as error:
            raise SotakitError(
                f"{self.address}: a worker cannot run sotakit ({error!r:.200}). "
                f"Start the workers in this command's Python environment. {_KEPT}"
            ) from error

    def _attempt(self, work: Any, waiting: deque[Item], suspects: list[Item]) -> Iterator[Any]:
        """Dask sends a dead worker's items to another. Those that it gives up on go to `suspects`."""
        from distributed import KilledWorker, wait

        running: dict[Any, Item] = {}
        room = _ITEMS_PER_THREAD * max(self._threads(), 1)
        try:
            while waiting or running:
                while waiting and len(running) < room:
                    item = waiting.popleft()
                    running[self.client.submit(_on_worker, VERSION, work, item, pure=False)] = item
                try:
                    done = wait(list(running), _LOOK_SECONDS, "FIRST_COMPLETED").done  # type: ignore[no-untyped-call]
                except TimeoutError:
                    done = ()
                if not done or len(waiting) % room == 0:
                    room = _ITEMS_PER_THREAD * max(self._threads(), 1)
                for future in done:
                    item = running.pop(future)
                    try:
                        yield self._outcome(future)
                    except KilledWorker:
                        suspects.append(item)
        except CancelledError as error:
            raise self._lost() from error
        finally:
            with suppress(Exception):  # the scheduler may be gone
                self.client.cancel(list(running))

    def each(
        self, work: Callable[[Item], Outcome], items: Sequence[Item], on_death: Callable[[Item], Outcome]
    ) -> Generator[Outcome, None, None]:
        # A task and not scattered data, since Dask can make a task's result again after its worker has died.
        shared = self.client.submit(bytes, pickle.dumps(work), pure=False)
        return surviving(lambda waiting, suspects: self._attempt(shared, waiting, suspects), items, on_death)


@contextmanager
def workers_for(scheduler: str | None, jobs: int | None) -> Iterator[Workers]:
    """The cluster at `scheduler`, or else this machine's `jobs`."""
    if scheduler is None:
        yield jobs
        return
    if jobs is not None:
        raise SotakitError("--jobs is for this machine, and --scheduler uses the cluster's workers. Give one of them.")
    try:
        from distributed import Client
    except ImportError as error:
        raise SotakitError("--scheduler needs Dask. In a checkout, run: pip install '.[dask]'") from error
    example = "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
    if not scheduler.strip():  # Dask would start a cluster of its own
        raise SotakitError(f"--scheduler is empty. {example}")
    try:
        client = Client(scheduler.strip(), timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise SotakitError(f"{scheduler}: no scheduler answers there ({str(error)[:200]}). {example}") from error
    with client, client.as_current():
        yield Cluster(client, scheduler)
