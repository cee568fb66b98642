"""The backend for any OpenAI-compatible server: OpenAI, Azure, vLLM, llama.cpp, Ollama."""

import logging
import re
import threading
import time
from dataclasses import replace
from typing import Any

from sotakit.errors import PaperFailure, SotakitError
from sotakit.llm.calls import Overflow, Reply, Request
from sotakit.llm.chat import Dialect, chat_body, reply_of
from sotakit.llm.connection import Connection
from sotakit.llm.faults import Rejected, Transient, Unreachable, unreachable
from sotakit.llm.presets import Preset

log = logging.getLogger("sotakit")
_FAILURES_IN_A_ROW = 12
_HEAD_START = 2  # seconds
_SMALLEST_WINDOW = 256
_KEPT_TOKENS = 8
_HALVED = 1.7  # a halved prompt had twice the tokens that were read, and our count may be a little low
_WORD = re.compile(r"(?<!\S)\S*?\w")


def _window_cut_to(request: Request, read: int, window: int | None) -> int | None:
    """Ollama answers 200 to a prompt that it has cut, and only the count of tokens that it read gives it away.

    It cuts to its window or, since 0.30.11, to half of that and a few tokens. None if the prompt was read whole.
    """
    if window is not None and read >= window:
        return read
    half = read - read % _SMALLEST_WINDOW if window is None else window // 2
    if half >= _SMALLEST_WINDOW and 0 < read - half <= _KEPT_TOKENS and request.prompt_tokens > _HALVED * read:
        return 2 * half
    if window is not None or read < _SMALLEST_WINDOW:
        return None
    is_window_sized = read % _SMALLEST_WINDOW == 0 and read < request.prompt_tokens
    words = sum(len(_WORD.findall(message["content"])) for message in request.messages)
    return read if is_window_sized or read < 0.8 * words else None  # no tokenizer has fewer tokens than words


class ServerBackend:
    def __init__(self, connection: Connection, preset: Preset, reported_window: int | None) -> None:
        self.connection, self.preset = connection, preset
        self.window = preset.window if connection.endpoint.is_openai else reported_window
        self.dialect = Dialect.of(preset, at_openai=connection.endpoint.is_openai)
        self._failures = 0
        self._first_turn, self._has_answered = threading.Lock(), threading.Event()

    def identity(self) -> dict[str, Any]:
        return self.preset.identity(self.connection.endpoint.url)

    def _post(self, request: Request, dialect: Dialect) -> Reply:
        attempts = 0

        def attempt() -> Reply:
            nonlocal attempts
            attempts, started = attempts + 1, time.monotonic()
            body = chat_body(request, self.preset, dialect)
            answer = self.connection.chat(body)
            reply = reply_of(answer, dialect.format_for(request), self.connection.endpoint)
            return replace(reply, seconds=round(time.monotonic() - started, 3), attempts=attempts)

        try:
            return self.connection.call(attempt)
        except Unreachable as fault:
            raise unreachable(self.connection.endpoint, fault) from None
        except Transient as fault:
            raise PaperFailure(f"{fault}, at the last of {attempts} attempt(s)") from None

    def _negotiate(self, request: Request) -> Reply:
        dialect, tried = self.dialect, set()
        while True:
            tried.add(dialect)
            try:
                reply = self._post(request, dialect)
                break
            except Rejected as objection:
                conceded = dialect.conceded(request, str(objection))
                if conceded is None or conceded in tried:
                    raise
                dialect = conceded
        if len(tried) > 1 and dialect != self.dialect:
            self.dialect = dialect
            log.info("the server objected to a parameter; now sending %s", dialect.described(request))
        return reply

    def complete(self, request: Request) -> Reply:
        # The first call goes ahead alone, so that a wrong key or parameter costs one call and not dozens.
        if not self._first_turn.acquire(blocking=False):
            self._has_answered.wait(_HEAD_START)
        try:
            reply = self._negotiate(request)
        except Overflow:
            self._has_answered.set()
            raise
        except PaperFailure as failure:
            self._has_answered.set()
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                raise SotakitError(
                    f"{self.connection.endpoint.url}: {_FAILURES_IN_A_ROW} calls in a row have failed; the last: "
                    f"{failure}. Check the server, then run the same command."
                ) from None
            raise
        self._has_answered.set()
        self._failures = 0
        read = reply.prompt_tokens
        if read and (window := _window_cut_to(request, read, self.window)):
            raise Overflow(f"the server silently cut the prompt to {read} tokens", window, reply)
        return reply

    def close(self) -> None:
        self.connection.close()
        self._has_answered.set()
