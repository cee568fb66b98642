"""The backend for OpenAI's Batch API: one command submits, a later one collects."""

import json
import logging
import re
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from sotakit.errors import PaperFailure, SotakitError
from sotakit.llm.batch_format import MAX_BYTES, MAX_REQUESTS, Amended, BatchFormat, Line
from sotakit.llm.batch_state import BatchState, Costs
from sotakit.llm.calls import Queued, Reply, Request
from sotakit.llm.client import Tariff
from sotakit.llm.connection import Connection
from sotakit.llm.faults import NotFound, Transient
from sotakit.llm.presets import Preset

T = TypeVar("T")
log = logging.getLogger("sotakit")
_ENDED = ("completed", "expired", "cancelled", "failed")
_WAITING = "it waits for a batch; run the same command later to collect it"
_OVER_THE_CAP = re.compile(r"token_limit_exceeded|enqueued tokens?", re.I)
_STATED_CAP = re.compile(r"\blimit(?::| of| is) (\d[\d,]*)(?![\d,]*\w)", re.I)
_FILE_POLLS, _LONGEST_POLL = 30, 15  # about five minutes in all


def open_batches(path: Path) -> dict[str, Costs]:
    """For each batch's id, its uncollected requests, with the most that each can cost."""
    return BatchState.load(path).batches


class _OverTheCap(Exception):
    """The account may not have this many tokens in open batches."""


class BatchBackend:
    def __init__(self, connection: Connection, preset: Preset, path: Path) -> None:
        self.connection, self.preset, self.path = connection, preset, path
        self.state = BatchState.load(path)
        self._format = BatchFormat(preset, connection.endpoint, self.state)
        self._outcomes: dict[str, Line] = {}
        self._queued: dict[str, Request] = {}
        self._lock = threading.Lock()

    def identity(self) -> dict[str, Any]:
        return self.preset.identity(self.connection.endpoint.url)

    def _call(self, action: Callable[[], T], retries: int | None = None) -> T:
        try:
            return self.connection.call(action, retries)
        except (Transient, PaperFailure) as fault:
            if _OVER_THE_CAP.search(str(fault)):
                raise _OverTheCap(str(fault)) from None
            raise SotakitError(
                f"{self.connection.endpoint.url}: the Batch API failed ({fault}). Run the same command again."
            ) from None

    def _lines_of(self, file_id: str) -> Iterator[Line]:
        for line in self._call(lambda: self.connection.client.files.content(file_id).content).splitlines():
            try:
                outcome = json.loads(line)
            except ValueError:
                continue  # its request is then missing from the batch, and fails as such
            if isinstance(outcome, dict):
                yield outcome

    def _lower_the_cap(self, said: str, refused: int) -> None:
        """A stated cap that the refused tokens would have fitted is shared with other work, or counted otherwise."""
        found = _STATED_CAP.search(said)
        stated = int(found[1].replace(",", "")) if found else None
        cap = stated if stated and (stated < refused or not refused) else refused // 2
        self.state.token_cap = min(filter(None, (cap, self.state.token_cap)), default=None)
        log.warning("a batch was over the account's cap on enqueued tokens, so smaller ones are sent one after another")

    def _collect(self, name: str, enqueued: int) -> None:
        batch = self._call(lambda: self.connection.client.batches.retrieve(name))
        if batch.status not in _ENDED:
            log.info("batch %s is %s", name, str(batch.status).replace("_", " "))
            return
        errors = (batch.errors.data or []) if batch.errors else []
        reason = f"{errors[0].code}: {errors[0].message}" if errors else ""
        # A request that is refused even alone cannot be helped, and its paper fails with the reason.
        is_alone = len(self.state.batches[name]) == 1 and self.state.tokens.get(name, 0) == enqueued
        self.state.tokens.pop(name, None)
        if _OVER_THE_CAP.search(reason) and not is_alone:
            self._lower_the_cap(reason, enqueued)
            del self.state.batches[name]
            return
        for file_id in filter(None, (batch.error_file_id, batch.output_file_id)):
            self._outcomes |= {str(outcome.get("custom_id")): outcome for outcome in self._lines_of(file_id)}
        lost = {"error": {"message": f"the batch is {batch.status} and has no reply to it. {reason}"}}
        self._outcomes = dict.fromkeys(self.state.batches[name], lost) | self._outcomes

    def collect(self) -> None:
        enqueued = sum(self.state.tokens.values())
        for name in list(self.state.batches):
            try:
                self._collect(name, enqueued)
            except NotFound:
                log.warning(
                    "the server no longer has batch %s or its replies, which are deleted after 30 days; "
                    "its papers are sent again", name,
                )  # fmt: skip
                self.state.batches[name] = {k: v for k, v in self.state.batches[name].items() if k in self._outcomes}
                self.state.tokens.pop(name, None)

    def awaited(self) -> Costs:
        return {key: worst for batch in self.state.batches.values() for key, worst in batch.items()}

    def complete(self, request: Request) -> Reply:
        key = request.key(self.identity())
        self._format.check_length(key)
        with self._lock:
            batch = next((requests for requests in self.state.batches.values() if key in requests), None)
            if batch is None:
                self._queued[key] = request
            if batch is None or key not in self._outcomes:
                raise Queued(_WAITING)
            del batch[key]
        try:
            return self._format.reply(key, request, self._outcomes.pop(key))
        except Amended:
            return self.complete(request)
        except Transient as fault:
            raise PaperFailure(f"in the batch, {fault}") from None

    def _save(self) -> None:
        with self._lock:
            self.state.save(self.path)

    def _upload(self, data: bytes) -> str:
        """Azure takes no batch until it has processed the file."""
        files = self.connection.client.files
        file = self._call(lambda: files.create(file=("requests.jsonl", data), purpose="batch"))
        name = file.id
        for poll in range(_FILE_POLLS):
            if str(file.status) not in ("pending", "running"):
                break
            self.connection.closed.wait(min(0.1 * 2**poll, _LONGEST_POLL))
            file = self._call(lambda: files.retrieve(name))
        if str(file.status) in ("pending", "running", "error"):
            raise SotakitError(
                f"{self.connection.endpoint.url}: the uploaded file {name} is not ready "
                f"({file.status_details or file.status}). Run the same command again."
            )
        return name

    def _submit(self, lines: dict[str, bytes]) -> None:
        file_id, batches = self._upload(b"".join(lines.values())), self.connection.client.batches
        # Not retried: a batch that was created although its answer was lost would be paid for twice.
        batch = self._call(
            lambda: batches.create(input_file_id=file_id, endpoint="/v1/chat/completions", completion_window="24h"),
            retries=0,
        )
        tariff, requests = Tariff(self.preset.prices, batch=True), {key: self._queued.pop(key) for key in lines}
        self.state.batches[batch.id] = {key: tariff.worst(request) for key, request in requests.items()}
        self.state.tokens[batch.id] = sum(request.prompt_tokens for request in requests.values())
        self._save()
        log.info("submitted batch %s with %d request(s)", batch.id, len(lines))

    def _next_batch(self) -> tuple[dict[str, bytes], int]:
        """The queued requests that fit one batch and the cap, and how many tokens would then be enqueued."""
        lines: dict[str, bytes] = {}
        size, tokens, cap = 0, sum(self.state.tokens.values()), self.state.token_cap
        for key, request in self._queued.items():
            line = self._format.line(key, request)
            is_full = len(lines) == MAX_REQUESTS or (lines and size + len(line) > MAX_BYTES)
            if is_full or (cap and tokens and tokens + request.prompt_tokens > cap):
                break
            lines[key] = line
            size, tokens = size + len(line), tokens + request.prompt_tokens
        return lines, tokens

    def submit(self) -> None:
        while True:
            lines, tokens = self._next_batch()
            if not lines:
                break
            try:
                self._submit(lines)
            except _OverTheCap as refusal:  # Azure says so at once, and OpenAI by failing the batch
                if len(lines) == 1:
                    log.warning("no batch is taken now: %s", refusal)
                    break
                self._lower_the_cap(str(refusal), tokens)
        if self._queued:
            log.info("%d request(s) wait for room under the cap on enqueued tokens", len(self._queued))

    def close(self) -> None:
        self._save()
        self.connection.close()
