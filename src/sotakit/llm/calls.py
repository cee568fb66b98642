"""A request, a reply, and the ways in which a call can go wrong: all that a backend must know."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar, runtime_checkable

from sotakit.errors import PaperFailure

T = TypeVar("T")
Message = dict[str, str]
BROKEN_OFF = ("error", "insufficient_system_resource", "abort")  # finish reasons that mean the provider failed


@dataclass(frozen=True, slots=True)
class Request:
    messages: list[Message]
    reply_tokens: int
    temperature: float | None = 0
    reply_format: str = "schema"
    schema: dict[str, Any] = field(default_factory=dict)
    sample: int = 0  # keeps the samples of one vote apart
    prompt_tokens: int = 0  # by our own count
    repeat: int = 1  # keeps the repeats of a whole run apart

    def key(self, backend: dict[str, Any]) -> str:
        """A hash of everything that changes the answer."""
        asked = [backend, self.messages, self.reply_tokens, self.temperature, self.reply_format, self.schema]
        draw = [self.sample] if self.repeat == 1 else [self.sample, self.repeat]
        return hashlib.sha256(json.dumps(asked + draw, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    finish_reason: str | None = None
    refusal: str | None = None
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    cached_tokens: int = 0
    reply_format: str = "text"  # the form that the server took
    seconds: float = 0
    attempts: int = 1
    cache_write_tokens: int = 0


class Overflow(PaperFailure):
    """The prompt did not fit the model's window. `paid_for` is the reply of a server that cut it silently."""

    def __init__(self, message: str, window: int | None = None, paid_for: Reply | None = None) -> None:
        super().__init__(message)
        self.window, self.paid_for = window, paid_for


class Pending(Exception):
    """There is no reply yet, and the same command will get one later."""


class Queued(Pending):
    """The request is in a batch, and its cost is committed."""


def all_or_pending(steps: Iterable[Callable[[], T]]) -> list[T]:
    """Takes every independent step before it gives up on a pending reply, so that one batch holds all of a paper."""
    outcomes, pending = [], None
    for step in steps:
        try:
            outcomes.append(step())
        except Pending as waiting:
            pending = waiting
    if pending:
        raise pending
    return outcomes


class Backend(Protocol):
    """Called from several threads. `PaperFailure` fails one paper; any other `SotakitError` stops the run."""

    def identity(self) -> dict[str, Any]:
        """What, beside the request, changes an answer."""

    def complete(self, request: Request) -> Reply: ...

    def close(self) -> None: ...


@runtime_checkable
class Deferred(Protocol):
    """A backend whose replies come with a later command. Until then `complete` raises `Queued`."""

    def collect(self) -> None:
        """Fetches the replies that have come, before any paper is asked about."""

    def awaited(self) -> dict[str, float]:
        """The keys of the requests that earlier commands sent, with the most that each can cost."""

    def submit(self) -> None:
        """Sends what was queued."""
