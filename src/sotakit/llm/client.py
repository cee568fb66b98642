"""A backend behind the cache, the cost limit and the log of calls."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from sotakit.errors import SotakitError
from sotakit.llm.cache import Cache
from sotakit.llm.calls import BROKEN_OFF, Backend, Overflow, Queued, Reply, Request
from sotakit.llm.presets import Prices
from sotakit.llm.spending import Allowance

_COUNT_MARGIN = 1.1  # the server adds its chat template and the schema to what we counted
_ADDED_TOKENS = 300


@dataclass(frozen=True, slots=True)
class Tariff:
    prices: Prices | None
    batch: bool = False

    def worst(self, request: Request) -> float:
        prompt = int(request.prompt_tokens * _COUNT_MARGIN) + _ADDED_TOKENS
        if self.prices is None:
            return 0
        return self.prices.for_prompt_of(prompt).cost(prompt, request.reply_tokens, batch=self.batch)

    def cost(self, request: Request, reply: Reply) -> float | None:
        """None if the prices are unknown. A server that reports no usage is taken to have charged the most."""
        if self.prices is None:
            return None
        if reply.prompt_tokens is None or reply.reply_tokens is None:
            return self.worst(request)
        counts = reply.prompt_tokens, reply.reply_tokens, reply.cached_tokens, reply.cache_write_tokens
        return self.prices.for_prompt_of(reply.prompt_tokens).cost(*counts, batch=self.batch)


@dataclass
class Client:
    backend: Backend
    cache: Cache
    tariff: Tariff
    allowance: Allowance
    record: Callable[[dict[str, Any]], None]
    committed: dict[str, float]  # requests in earlier batches, whose worst cost `allowance` has counted already
    _turns: WeakValueDictionary[str, threading.Semaphore] = field(default_factory=WeakValueDictionary)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def _log(self, about: dict[str, Any], request: Request, reply: Reply | None, **outcome: Any) -> None:
        asked = {"sample": request.sample, "messages": request.messages, "temperature": request.temperature}
        asked |= {"max_reply_tokens": request.reply_tokens, "counted_tokens": request.prompt_tokens}
        defaults = {
            "reply": asdict(reply) if reply else None,
            "cached": False,
            "cost": 0.0,
            "saved": 0.0,
            "error": None,
        }
        self.record(about | asked | defaults | outcome)

    def _send(self, key: str, request: Request, about: dict[str, Any]) -> Reply:
        earlier = self.committed.pop(key, None)
        worst = self.tariff.worst(request) if earlier is None else earlier
        self.allowance.hold(worst, was_counted=earlier is not None)
        cost: float | None = 0.0
        try:
            reply = self.backend.complete(request)
            cost = self.tariff.cost(request, reply)
            self._log(about, request, reply, cost=cost)
            return reply
        except Queued:
            cost = self.committed[key] = worst
            raise
        except SotakitError as error:
            paid_for = error.paid_for if isinstance(error, Overflow) else None
            cost = self.tariff.cost(request, paid_for) if paid_for else 0.0
            self._log(about, request, paid_for, cost=cost, error=str(error))
            raise
        finally:
            self.allowance.settle(worst, cost or 0)

    def ask(self, request: Request, **about: Any) -> Reply:
        """`about` says in the log what the call was for. Equal requests take turns, so only the first is sent."""
        key = request.key(self.backend.identity())
        with self._lock:
            turn = self._turns.setdefault(key, threading.Semaphore())
        with turn:
            reply = self.cache.get(key)
            if reply and reply.finish_reason not in BROKEN_OFF:  # a cache of version 0.1 may hold such failures
                self._log(about, request, reply, cached=True, saved=self.tariff.cost(request, reply))
                return reply
            reply = self._send(key, request, about)
            self.cache.put(key, reply)
            return reply

    def forget(self, requests: Iterable[Request]) -> None:
        """For replies that were no use: a failure must be asked for again."""
        self.cache.forget(request.key(self.backend.identity()) for request in requests)
