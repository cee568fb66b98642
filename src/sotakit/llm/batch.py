"""The backend for OpenAI's Batch API: one command submits, a later one collects."""

import json
import logging
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from sotakit.errors import PaperFailure, SotakitError
from sotakit.files import replacing
from sotakit.llm.calls import Overflow, Queued, Reply, Request
from sotakit.llm.chat import Dialect, chat_body, reply_of
from sotakit.llm.client import Tariff
from sotakit.llm.connection import Connection
from sotakit.llm.faults import Transient, fault_of
from sotakit.llm.presets import Preset
from sotakit.versions import StoredFormat

T = TypeVar("T")
log = logging.getLogger("sotakit")
FORMAT = StoredFormat("list of batches", version=1)
MAX_REQUESTS, MAX_BYTES = 50_000, 190_000_000
_ENDED = ("completed", "expired", "cancelled", "failed")
_PATH = "/v1/chat/completions"
_WAITING = "it is in a batch; run the same command later to collect it"


def _state(path: Path) -> tuple[dict[str, dict[str, float]], dict[str, int | None]]:
    if not path.exists():
        return {}, {}
    try:
        state = FORMAT.opened(json.loads(path.read_bytes()), path)
        return {name: dict(requests) for name, requests in state["batches"].items()}, dict(state["too_long"])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SotakitError(f"{path}: damaged ({error}). Restore it, or delete it to submit anew.") from error


def open_batches(path: Path) -> dict[str, dict[str, float]]:
    """For each batch's id, its uncollected requests, with the most that each can cost."""
    return _state(path)[0]


class BatchBackend:
    def __init__(self, connection: Connection, preset: Preset, path: Path) -> None:
        self.connection, self.preset, self.path = connection, preset, path
        self.dialect = Dialect.of(preset)
        # Unless it is remembered, a request that was too long is submitted again in place of its shorter successor.
        self.batches, self.too_long = _state(path)
        self._outcomes: dict[str, dict[str, Any]] = {}
        self._queued: dict[str, tuple[bytes, float]] = {}
        self._lock = threading.Lock()

    def identity(self) -> dict[str, Any]:
        return self.preset.identity(self.connection.endpoint.url)

    def _call(self, action: Callable[[], T], retries: int | None = None) -> T:
        try:
            return self.connection.call(action, retries)
        except (Transient, PaperFailure) as fault:
            raise SotakitError(
                f"{self.connection.endpoint.url}: the Batch API failed ({fault}). Run the same command again."
            ) from None

    def _lines_of(self, file_id: str) -> Iterator[dict[str, Any]]:
        for line in self._call(lambda: self.connection.client.files.content(file_id).content).splitlines():
            try:
                outcome = json.loads(line)
            except ValueError:
                continue  # its request is then missing from the batch, and fails as such
            if isinstance(outcome, dict):
                yield outcome

    def _collect(self, name: str) -> None:
        batch = self._call(lambda: self.connection.client.batches.retrieve(name))
        if batch.status not in _ENDED:
            log.info("batch %s is %s", name, str(batch.status).replace("_", " "))
            return
        reasons = [error.message or "" for error in batch.errors.data or ()] if batch.errors else []
        lost = {"error": {"message": f"the batch is {batch.status} and has no reply to it. {' '.join(reasons[:1])}"}}
        self._outcomes |= dict.fromkeys(self.batches[name], lost)
        for file_id in filter(None, (batch.error_file_id, batch.output_file_id)):
            self._outcomes |= {str(outcome.get("custom_id")): outcome for outcome in self._lines_of(file_id)}

    def collect(self) -> None:
        for name in self.batches:
            self._collect(name)

    def _reply(self, outcome: dict[str, Any], request: Request) -> Reply:
        response, endpoint = outcome.get("response"), self.connection.endpoint
        if not response:
            error = outcome.get("error") or {}
            raise PaperFailure(endpoint.without_key(f"{error.get('code') or 'batch'}: {error.get('message')}".strip()))
        try:
            if response.get("status_code") != 200:
                raise fault_of(response.get("status_code") or 500, response.get("body"), {}, endpoint)
            return reply_of(response.get("body"), self.dialect.format_for(request))
        except Transient as fault:
            raise PaperFailure(f"in the batch, {fault}") from None

    def complete(self, request: Request) -> Reply:
        key = request.key(self.identity())
        if key in self.too_long:
            raise Overflow("the prompt is too long for the server", self.too_long[key])
        with self._lock:
            batch = next((requests for requests in self.batches.values() if key in requests), None)
            if batch is None:
                line = {"custom_id": key, "method": "POST", "url": _PATH}
                data = json.dumps(line | {"body": chat_body(request, self.preset, self.dialect)}).encode() + b"\n"
                self._queued[key] = data, Tariff(self.preset.prices, batch=True).worst(request)
            if batch is None or key not in self._outcomes:
                raise Queued(_WAITING)
            del batch[key]
        try:
            return self._reply(self._outcomes.pop(key), request)
        except Overflow as overflow:
            self.too_long[key] = overflow.window
            raise

    def _save(self) -> None:
        with self._lock, replacing(self.path) as temporary:
            batches = {name: requests for name, requests in self.batches.items() if requests}
            state = FORMAT.stamped({"batches": batches, "too_long": dict(self.too_long)})
            temporary.write_text(json.dumps(state), encoding="utf-8")

    def _submit(self, keys: list[str]) -> None:
        client, data = self.connection.client, b"".join(self._queued[key][0] for key in keys)
        file = self._call(lambda: client.files.create(file=("requests.jsonl", data), purpose="batch"))
        # Not retried: a batch that was created although its answer was lost would be paid for twice.
        batch = self._call(
            lambda: client.batches.create(
                input_file_id=file.id, endpoint="/v1/chat/completions", completion_window="24h"
            ),
            retries=0,
        )
        self.batches[batch.id] = {key: self._queued[key][1] for key in keys}
        self._save()
        log.info("submitted batch %s with %d request(s)", batch.id, len(keys))

    def submit(self) -> None:
        keys: list[str] = []
        size = 0
        for key, (data, _) in self._queued.items():
            if len(keys) == MAX_REQUESTS or (keys and size + len(data) > MAX_BYTES):
                self._submit(keys)
                keys, size = [], 0
            keys.append(key)
            size += len(data)
        if keys:
            self._submit(keys)

    def close(self) -> None:
        self._save()
        self.connection.close()
