"""The backend for --requests and --replies: the user carries OpenAI's batch JSONL to the model and back."""

import json
import logging
import threading
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sotakit.errors import PaperFailure, SotakitError
from sotakit.files import decode, replacing
from sotakit.llm.batch_format import MAX_BYTES, MAX_REQUESTS, Amended, BatchFormat, Line, reply_in
from sotakit.llm.batch_state import BatchState, Costs
from sotakit.llm.calls import Overflow, Queued, Reply, Request
from sotakit.llm.client import Tariff
from sotakit.llm.endpoint import Endpoint
from sotakit.llm.faults import Transient
from sotakit.llm.presets import Preset

log = logging.getLogger("sotakit")
_SHOWN = 5  # line numbers or ids in one warning


def _some(items: Iterable[object]) -> str:
    texts = [str(item) for item in items]
    return ", ".join(texts[:_SHOWN]) + (", …" if len(texts) > _SHOWN else "")


def _parsed(text: str | bytes) -> Line:
    """Empty unless it is a line of a batch."""
    try:
        line = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return line if isinstance(line, dict) and isinstance(line.get("custom_id"), str) else {}


def _is_request(line: Line) -> bool:
    return "body" in line and not line.keys() & {"response", "error"}


class RepliesFile:
    """Its lines by `custom_id`. Where an id is repeated, the first line that did not fail counts."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: dict[str, Line] = {}
        self.numbers: dict[str, list[int]] = defaultdict(list)
        self.unreadable: list[int] = []
        self._failures: dict[str, str] = {}
        try:
            texts = decode(path.read_bytes()).split("\n")
        except OSError as error:
            raise SotakitError(f"{path}: cannot be read ({error.strerror}). Check --replies.") from error
        for number, text in enumerate(texts, 1):
            if text.strip():
                self._add(number, _parsed(text))
        if self.unreadable and not self.lines:
            is_mixed_up = _is_request(_parsed(texts[self.unreadable[0] - 1]))
            cause = "holds requests, not replies" if is_mixed_up else "has no line of JSON with a custom_id"
            raise SotakitError(f"{path}: {cause}. Give --replies the JSONL that the batch job wrote.")

    def _add(self, number: int, line: Line) -> None:
        if not line or _is_request(line):
            self.unreadable.append(number)
            return
        key = line["custom_id"]
        self.numbers[key].append(number)
        if key in self.lines and key not in self._failures:
            return
        self.lines[key] = line
        try:
            reply_in(line, "text", Endpoint(f"line {number}", None))
            self._failures.pop(key, None)
        except (Transient, SotakitError) as fault:
            self._failures[key] = str(fault).rstrip(".")

    def report(self, known: set[str], needed: set[str], missing: list[str]) -> None:
        """Of the run's requests, `known` are all, and `needed` those that this command had no reply to."""
        failed = [key for key in self._failures if key in needed]
        first_cause = f" (the first: {self._failures[failed[0]]})" if failed else ""
        foreign = [key for key in self.lines if key not in known]
        kinds = {
            "are not replies in JSON with a custom_id, and are skipped": self.unreadable,
            f"hold failed requests{first_cause}": [self.numbers[key][-1] for key in failed],
            "are duplicates of a custom_id, whose first good reply counts": [
                number for numbers in self.numbers.values() for number in numbers[1:]
            ],
            f"are foreign: this run made no request with their custom_id ({_some(key[:64] for key in foreign)})": [
                self.numbers[key][0] for key in foreign
            ],
        }
        for kind, numbers in kinds.items():
            if numbers:
                log.warning("%s: %d line(s) %s: line %s", self.path, len(numbers), kind, _some(sorted(numbers)))
        if missing:
            log.warning("%s: the replies to %d request(s) are missing: %s", self.path, len(missing), _some(missing))
        if foreign and len(foreign) == len(self.lines):
            log.warning("%s: no line fits. Give the same papers, options and --out as with --requests", self.path)
        if unused := self.lines.keys() & known - needed:
            log.info("%s: %d line(s) were read before, or are not needed now", self.path, len(unused))


def _check_replaceable(path: Path) -> None:
    """With the two flags mixed up, replies that were paid for would be overwritten."""
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            first = file.readline()
        if not first or _is_request(_parsed(first)):
            return
    raise SotakitError(f"{path}: exists and is not a file of requests. Give --requests another name.")


class FileBackend:
    """A request's `custom_id` is its hash, so that it tells nothing of the paper, and no reply fits another prompt."""

    def __init__(self, preset: Preset, requests: Path | None, replies: Path | None, path: Path) -> None:
        self.preset, self.requests, self.replies, self.path = preset, requests, replies, path
        self.state = BatchState.load(path)
        self._format = BatchFormat(preset, Endpoint(str(replies), None), self.state)
        self._file: RepliesFile | None = None
        self._needed: set[str] = set()
        self._queued: dict[str, Request] = {}
        self._lock = threading.Lock()

    def identity(self) -> dict[str, Any]:
        return self.preset.identity("files")

    def collect(self) -> None:
        if self.requests:
            _check_replaceable(self.requests)
        if self.replies:
            self._file = RepliesFile(self.replies)

    def awaited(self) -> Costs:
        return dict(self.state.awaited)

    def _queue(self, key: str, request: Request, cause: str) -> Queued:
        with self._lock:
            self._queued[key] = request
        if self.requests:
            return Queued(f"{cause}; have {self.requests} answered, then run the same command with --replies FILE")
        return Queued(f"{cause}; add --requests FILE to write what is left to ask")

    def complete(self, request: Request) -> Reply:
        key = request.key(self.identity())
        self._format.check_length(key)
        self._needed.add(key)
        if self._file is None or key not in self._file.lines:
            raise self._queue(key, request, "a request has no reply yet")
        with self._lock:
            self.state.awaited.pop(key, None)
        try:
            return self._format.reply(key, request, self._file.lines[key])
        except (Amended, Transient) as fault:
            raise self._queue(key, request, f"a request failed ({str(fault)[:200]})") from None
        except Overflow:
            raise
        except PaperFailure:
            self._queue(key, request, "a request failed")
            raise

    def _write(self, path: Path) -> None:
        """Even an empty file, since that of an earlier round would otherwise be run and paid for again."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as temporary, temporary.open("wb") as file:
                file.writelines(self._format.line(key, self._queued[key]) for key in sorted(self._queued))
        except OSError as error:
            raise SotakitError(f"{path}: cannot be written ({error.strerror}). Choose another --requests.") from error
        tariff = Tariff(self.preset.prices, batch=True)
        self.state.awaited = {key: tariff.worst(request) for key, request in self._queued.items()}
        self.state.written = sorted({*self.state.written, *self._queued})
        log.info("wrote %d request(s) to %s", len(self._queued), path)
        if len(self._queued) > MAX_REQUESTS or path.stat().st_size > MAX_BYTES:
            log.warning("%s: OpenAI takes 50,000 requests and 200 MB a batch; for it, split the file by lines", path)

    def submit(self) -> None:
        if self._file:
            missing = sorted(self._queued.keys() & self.state.awaited.keys() - self._file.lines.keys())
            self._file.report({*self.state.written, *self.state.too_long, *self._needed}, self._needed, missing)
        if self.requests:
            self._write(self.requests)

    def close(self) -> None:
        with self._lock:
            if self.state.written or self.state.too_long:
                self.state.save(self.path)
