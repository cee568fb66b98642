"""OpenAI's batch JSONL, which the Batch API and files of requests share: a request as a line, a line as a reply."""

import json
import logging
import threading
from dataclasses import asdict, replace
from typing import Any

from sotakit.errors import PaperFailure, SotakitError
from sotakit.llm.batch_state import BatchState
from sotakit.llm.calls import Overflow, Reply, Request
from sotakit.llm.chat import Dialect, chat_body, reply_of
from sotakit.llm.endpoint import Endpoint
from sotakit.llm.faults import Rejected, fault_of
from sotakit.llm.presets import Preset

Line = dict[str, Any]

log = logging.getLogger("sotakit")
MAX_REQUESTS, MAX_BYTES = 50_000, 190_000_000  # of one batch at OpenAI


class Amended(Exception):
    """The server objected to a parameter, and the request is worth sending again without it."""


def reply_in(line: Line, reply_format: str, endpoint: Endpoint) -> Reply:
    """Raises what a direct call would. OpenAI puts an error into `response` or `error`, and vLLM into both."""
    response = line["response"] if isinstance(line.get("response"), dict) else {}
    status = response.get("status_code")
    status = status if isinstance(status, int) else 200
    if line.get("error") or status != 200:
        raise fault_of(None if status == 200 else status, line.get("error") or response.get("body"), {}, endpoint)
    return reply_of(response.get("body"), reply_format, endpoint)


class BatchFormat:
    """Writes and reads the lines. What the errors teach goes into `state`, so that no failed body is sent twice."""

    def __init__(self, preset: Preset, endpoint: Endpoint, state: BatchState) -> None:
        self.preset, self.endpoint, self.state = preset, endpoint, state
        state.dialect = self._sent_in = state.dialect or Dialect.of(preset, at_openai=preset.hosted)
        self._lock = threading.Lock()

    def check_length(self, key: str) -> None:
        """Lets a conversation take the same turn as when it first heard that this request is too long."""
        if key in self.state.too_long:
            raise Overflow("the prompt is too long for the server", self.state.too_long[key])

    def line(self, key: str, request: Request) -> bytes:
        body = chat_body(request, self.preset, self.state.dialect or self._sent_in)
        line = {"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": body}
        return json.dumps(line).encode() + b"\n"

    def _give_way(self, request: Request, objection: Rejected) -> bool:
        conceded = self._sent_in.conceded(request, str(objection))
        if conceded is None:
            return False
        changes = dict(asdict(conceded).items() - asdict(self._sent_in).items())
        with self._lock:
            self.state.dialect = replace(self.state.dialect or conceded, **changes)
            log.info("the server objected to a parameter; now sending %s", self.state.dialect.described(request))
        return True

    def reply(self, key: str, request: Request, line: Line) -> Reply:
        """Raises `Amended`, `Transient` or a `PaperFailure`. No line stops the run, since the others are paid for."""
        try:
            return reply_in(line, self._sent_in.format_for(request), self.endpoint)
        except Overflow as overflow:
            self.state.too_long[key] = overflow.window
            raise
        except Rejected as objection:
            if self._give_way(request, objection):
                raise Amended(str(objection)) from None
            raise
        except SotakitError as error:
            raise PaperFailure(str(error)) from None
