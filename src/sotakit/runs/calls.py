"""A run's log of calls to its model: every prompt and raw reply, with tokens, cost and time."""

import json
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CALLS = "calls.jsonl"
Call = dict[str, Any]


def stored_calls(folder: Path) -> Iterator[Call]:
    """A line that a crash cut short is skipped."""
    if (folder / CALLS).exists():
        with (folder / CALLS).open("rb") as file:
            for line in file:
                try:
                    call = json.loads(line)
                except ValueError:
                    continue
                if isinstance(call, dict) and {"paper", "cached", "cost", "reply"} <= call.keys():
                    yield call


class CallLog:
    def __init__(self, folder: Path) -> None:
        self.usage: dict[str, Any] = dict.fromkeys(
            ("calls", "cached_calls", "prompt_tokens", "reply_tokens", "cost"), 0
        )
        for call in stored_calls(folder):
            self._count(call)
        self._lock = threading.Lock()
        self._file = (folder / CALLS).open("a+b")
        if self._file.tell():
            self._file.seek(-1, 2)
            self._file.write(b"" if self._file.read(1) == b"\n" else b"\n")

    def _count(self, call: Call) -> None:
        usage = self.usage
        usage["cached_calls" if call["cached"] else "calls"] += 1
        if call["reply"] and not call["cached"]:
            for name in ("prompt_tokens", "reply_tokens"):
                usage[name] += call["reply"][name] or 0
        usage["cost"] = None if None in (usage["cost"], call["cost"]) else round(usage["cost"] + call["cost"], 9)

    def record(self, call: Call) -> None:
        line = json.dumps(call).encode() + b"\n"
        with self._lock:
            self._file.write(line)
            self._file.flush()
            self._count(call)

    def close(self) -> None:
        with self._lock:
            self._file.close()
