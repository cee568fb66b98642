"""Finds JSON, or Python that looks like it, among a model's prose.

A repair library would close a cut-off string and so turn 93.25 into 93.2. Here a value that did not end is dropped.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from sotakit.files import clean

MAX_DEPTH = 20
_OPENER = re.compile(r"[\[{]")
_SKIPPED = re.compile(r"(?:\s|//[^\n]*)*")
_STRING = {quote: re.compile(rf"{quote}((?>(?:[^{quote}\\]++|\\.)*)){quote}", re.DOTALL) for quote in "\"'"}
_BARE = re.compile(r"[\w.+\-−%]+")
_NUMBER = re.compile(r"[+\-−]?\.?\d")
_ESCAPE = re.compile(r"""\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])|\\(')|["\\]""")
_WORDS = {"null": None, "None": None, "true": True, "True": True, "false": False, "False": False}


@dataclass(frozen=True, slots=True)
class Found:
    value: Any  # numbers stay the strings that were written, so that 93.10 keeps its last zero
    start: int
    end: int
    state: Literal["whole", "cut off", "broken"]


class Unfinished(dict[str, Any]):
    """An object whose closing brace never came."""


class _Stop(Exception):
    partial: Any = None


def _unescaped(body: str) -> str:
    # An unknown escape, such as LaTeX's \pm, keeps its backslash.
    as_json = _ESCAPE.sub(lambda match: match[1] or (match[0] if len(match[0]) > 1 else "\\" + match[0]), body)
    return clean(json.loads(f'"{as_json}"', strict=False))


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.unclosed: set[str] = set()  # quotes that are known to have no partner further on

    def _peek(self) -> str:
        skipped = _SKIPPED.match(self.text, self.at)
        self.at = skipped.end() if skipped else self.at
        return self.text[self.at : self.at + 1]

    def _scalar(self, *, is_key: bool = False) -> Any:
        first = self._peek()
        if first in _STRING:
            match = None if first in self.unclosed else _STRING[first].match(self.text, self.at)
            if not match:
                self.unclosed.add(first)
                raise _Stop
            self.at = match.end()
            return _unescaped(match[1])
        match = _BARE.match(self.text, self.at)
        if match and (is_key or match[0] in _WORDS or _NUMBER.match(match[0]) or match.end() == len(self.text)):
            self.at = match.end()
            if self.at < len(self.text):
                return match[0] if is_key else _WORDS.get(match[0], match[0])
        raise _Stop

    def _goes_on(self, closer: str, *, is_first: bool) -> bool:
        if not is_first and self._peek() != closer:
            self._expect(",")
        if self._peek() != closer:
            return True
        self.at += 1
        return False

    def _expect(self, mark: str) -> None:
        if self._peek() != mark:
            raise _Stop
        self.at += 1

    def _list(self, depth: int) -> list[Any]:
        items: list[Any] = []
        try:
            while self._goes_on("]", is_first=not items):
                items.append(self.value(depth))
        except _Stop as stop:
            stop.partial = items if stop.partial is None else [*items, stop.partial]
            raise
        return items

    def _object(self, depth: int) -> dict[str, Any]:
        members: dict[str, Any] = {}
        key = ""
        try:
            while self._goes_on("}", is_first=not members):
                key = self._scalar(is_key=True)
                self._expect(":")
                members[key] = self.value(depth)
        except _Stop as stop:
            stop.partial = Unfinished(members | ({} if stop.partial is None else {key: stop.partial}))
            raise
        return members

    def value(self, depth: int) -> Any:
        first = self._peek()
        if first not in ("[", "{"):
            return self._scalar()
        if depth >= MAX_DEPTH:
            raise _Stop
        self.at += 1
        return self._list(depth + 1) if first == "[" else self._object(depth + 1)

    def has_run_out(self) -> bool:
        return self._peek() in ("", *self.unclosed)


def values_in(text: str) -> Iterator[Found]:
    """Every outermost list or object, in order. One that breaks off holds what came before the break."""
    parser = _Parser(text)
    while opener := _OPENER.search(text, parser.at):
        parser.at = opener.start()
        try:
            value = parser.value(0)
        except _Stop as stop:
            state: Literal["cut off", "broken"] = "cut off" if parser.has_run_out() else "broken"
            yield Found(stop.partial, opener.start(), parser.at, state)
        else:
            yield Found(value, opener.start(), parser.at, "whole")
