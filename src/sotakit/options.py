"""Dataclasses of options, from which the command line's flags and the API's keywords are both made."""

import math
import os
from dataclasses import dataclass, field, fields
from typing import Any

from sotakit.errors import SotakitError


def option(default: Any, metavar: str | None, text: str, *, least: float | None = None, among: str = "") -> Any:
    return field(default=default, metadata={"metavar": metavar, "help": text, "least": least, "among": among.split()})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Options:
    def __post_init__(self) -> None:
        for item in fields(self):
            value, least, among = getattr(self, item.name), item.metadata["least"], item.metadata["among"]
            if isinstance(value, os.PathLike):
                object.__setattr__(self, item.name, os.fspath(value))
            elif value == "":
                raise SotakitError(f"{flag(item.name)} is empty. Give it a value, or leave it out.")
            elif among and value not in among:
                raise SotakitError(f"{flag(item.name)} is {value!r}. Give one of {', '.join(among)}.")
            elif least is not None and value is not None and not (least <= value < math.inf):
                raise SotakitError(f"{flag(item.name)} is {value}. Give {least} or more.")

    @property
    def changed(self) -> list[str]:
        return [flag(item.name) for item in fields(self) if getattr(self, item.name) != item.default]
