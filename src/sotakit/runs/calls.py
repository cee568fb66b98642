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


def _count(usage: dict[str, Any], call: Call) -> None:
    usage["cached_calls" if call["cached"] else "calls"] += 1
    if call["reply"] and not call["cached"]:
        for name in ("prompt_tokens", "reply_tokens"):
            usage[name] += call["reply"][name] or 0
    usage["cost"] = None if None in (usage["cost"], call["cost"]) else round(usage["cost"] + call["cost"], 9)


def stored_usage(folder: Path) -> dict[str, Any]:
    """From the log, since `run.json` lags behind while a command runs, and after one was killed."""
    usage = dict.fromkeys(("calls", "cached_calls", "prompt_tokens", "reply_tokens", "cost"), 0)
    for call in stored_calls(folder):
        _count(usage, call)
    return usage


class CallLog:
    def __init__(self, folder: Path) -> None:
        self.usage = stored_usage(folder)
        self._lock = threading.Lock()
        self._file = (folder / CALLS).open("a+b")
        if self._file.tell():
            self._file.seek(-1, 2)
            self._file.write(b"" if self._file.read(1) == b"\n" else b"\n")

    def record(self, call: Call) -> None:
        line = json.dumps(call).encode() + b"\n"
        with self._lock:
            self._file.write(line)
            self._file.flush()
            _count(self.usage, call)

    def close(self) -> None:
        with self._lock:
            self._file.close()
