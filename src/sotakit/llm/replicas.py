"""Shares the calls among servers that run the same model, and carries on without one that fails."""

import logging
import threading
import time
from dataclasses import dataclass
from typing import Any

from sotakit.errors import PaperFailure, SotakitError
from sotakit.llm.calls import Backend, Overflow, Reply, Request
from sotakit.llm.faults import Rejected

log = logging.getLogger("sotakit")
_REST_SECONDS = 60  # before a replica that failed is tried again


@dataclass(slots=True, eq=False)
class _Replica:
    backend: Backend
    busy: int = 0
    calls: int = 0
    resting_until: float = 0


class Replicas:
    def __init__(self, backends: list[Backend], identity: dict[str, Any]) -> None:
        self._replicas = [_Replica(backend) for backend in backends]
        self._identity = identity
        self._lock = threading.Lock()

    def identity(self) -> dict[str, Any]:
        return self._identity

    def _least_busy(self, untried: list[_Replica]) -> _Replica:
        with self._lock:
            now = time.monotonic()
            chosen = min(untried, key=lambda replica: (replica.resting_until > now, replica.busy, replica.calls))
            chosen.busy += 1
            chosen.calls += 1
        return chosen

    def complete(self, request: Request) -> Reply:
        """The run stops only if every replica fails in a way that would have stopped it."""
        untried, paper_failure = list(self._replicas), None
        while True:
            replica = self._least_busy(untried)
            untried.remove(replica)
            try:
                return replica.backend.complete(request)
            except (Overflow, Rejected):
                raise  # the request's fault, and so the same everywhere
            except PaperFailure as failure:
                paper_failure = failure
                if not untried:
                    raise
            except SotakitError as error:
                replica.resting_until = time.monotonic() + _REST_SECONDS
                if not untried:
                    raise paper_failure or error from None
                log.warning("%s The other replicas take its calls.", error)
            finally:
                with self._lock:
                    replica.busy -= 1

    def close(self) -> None:
        for replica in self._replicas:
            replica.backend.close()
