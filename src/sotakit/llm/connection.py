"""Calls to a server, tried again for as long as that is worth it."""

import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import tenacity

from sotakit.errors import SotakitError
from sotakit.llm.endpoint import Endpoint
from sotakit.llm.faults import RateLimited, Transient, Unreachable, broken, late, translated

T = TypeVar("T")
_LONGEST_WAIT = 120
_CONNECTION_RETRIES = 2  # nothing listens there, and that seldom mends itself
_BACKOFF = tenacity.wait_random_exponential(multiplier=0.5, max=30)


def _fault_of(state: tenacity.RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


class _Patience:
    def __init__(self, retries: int, successes: Callable[[], int]) -> None:
        self.retries, self.successes = retries, successes
        self.seen = successes()
        self.failures = self.unreachable = 0

    def is_spent(self, state: tenacity.RetryCallState) -> bool:
        fault = _fault_of(state)
        # While other calls get through, a rate limit is only a queue.
        is_queueing = isinstance(fault, RateLimited) and self.retries and self.successes() != self.seen
        self.seen = self.successes()
        self.failures += not is_queueing
        self.unreachable = self.unreachable + 1 if isinstance(fault, Unreachable) else 0
        return self.failures > self.retries or self.unreachable > _CONNECTION_RETRIES

    @staticmethod
    def seconds(state: tenacity.RetryCallState) -> float:
        asked: float | None = getattr(_fault_of(state), "retry_after", None)
        return _BACKOFF(state) if asked is None else min(asked, _LONGEST_WAIT)


def _within(seconds: float, action: Callable[[], T]) -> T:
    """The HTTP client's timeout bounds each silence, so it would wait for ever for a server that drips."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(action())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([outcome], min(seconds, threading.TIMEOUT_MAX)).done:
        raise late(seconds)
    return outcome.result()


class Connection:
    """One client, shared by threads, that tries again whatever is worth it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.client = endpoint.client()
        self.successes = 0
        self.closed = threading.Event()

    def _pause(self, seconds: float) -> None:
        if self.closed.wait(seconds):
            raise SotakitError("the run has stopped")

    def call(self, action: Callable[[], T], retries: int | None = None) -> T:
        """Raises `Transient` when the retries are spent, and `Rejected` for what no retry would mend."""
        patience = _Patience(self.endpoint.retries if retries is None else retries, lambda: self.successes)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Transient),
            stop=patience.is_spent,
            wait=patience.seconds,
            sleep=self._pause,
            reraise=True,
        )
        self._pause(0)
        outcome: T = retrying(translated, action, self.endpoint)
        self.successes += 1
        return outcome

    def get(self, path: str, seconds: float, retries: int) -> Any:
        seconds = min(seconds, self.endpoint.timeout)
        return self.call(lambda: _within(seconds, lambda: self.client.get(path, cast_to=object)), retries)

    def post(self, path: str, body: dict[str, Any], retries: int | None = None) -> Any:
        seconds = self.endpoint.timeout
        return self.call(lambda: _within(seconds, lambda: self.client.post(path, cast_to=object, body=body)), retries)

    def chat(self, body: dict[str, Any]) -> Any:
        """One attempt, for `call`. It hangs up on a reply that is late, so that the server stops working on it."""
        seconds, create = self.endpoint.timeout, self.client.chat.completions.with_streaming_response.create
        deadline = time.monotonic() + seconds

        def read() -> Any:
            data = bytearray()
            with create(model=body["model"], messages=[], extra_body=body) as response:
                try:
                    for chunk in response.iter_bytes():
                        data += chunk
                        if time.monotonic() > deadline:
                            break
                except Exception as error:  # the SDK passes on those of its HTTP library, which varies by version
                    raise broken(error, self.endpoint) from None
            if time.monotonic() > deadline:
                raise late(seconds)
            return json.loads(data)

        return _within(seconds, read)

    def close(self) -> None:
        self.closed.set()
        self.client.close()
