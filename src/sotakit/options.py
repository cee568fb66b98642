"""Dataclasses of options, from which the command line's flags and the API's keywords are both made."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from sotakit.errors import SotakitError


def option(
    default: Any, metavar: str | None, text: str, *, least: float | None = None, among: str = "", repeats: bool = False
) -> Any:
    """An option that `repeats` may be given as a list, and holds its values as one string; see `joined`."""
    metadata = {"metavar": metavar, "help": text, "least": least, "among": among.split(), "repeats": repeats}
    return field(default=default, metadata=metadata)


def joined(values: Any) -> Any:
    """A list of words as one string, with spaces. Anything else stays as it is."""
    is_list = isinstance(values, list | tuple) and all(isinstance(value, str) for value in values)
    return " ".join(values) if is_list else values


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Options:
    def __post_init__(self) -> None:
        for item in fields(self):
            value, least, among = getattr(self, item.name), item.metadata["least"], item.metadata["among"]
            if item.metadata["repeats"]:
                object.__setattr__(self, item.name, value := joined(value))
            if isinstance(value, os.PathLike):
                object.__setattr__(self, item.name, os.fspath(value))
            elif value == "":
                raise SotakitError(f"{flag(item.name)} is empty. Give it a value, or leave it out.")
            elif among and value not in (*among, item.default):
                raise SotakitError(f"{flag(item.name)} is {value!r}. Give one of {', '.join(among)}.")
            elif least is not None and value is not None and not (least <= value < math.inf):
                raise SotakitError(f"{flag(item.name)} is {value}. Give {least} or more.")

    @classmethod
    def of(cls, keywords: Mapping[str, object], **more: object) -> Self:
        """From a function's keywords, which may be paths or lists where a field is a string."""
        return cls(**keywords, **more)

    @property
    def changed(self) -> list[str]:
        return [flag(item.name) for item in fields(self) if getattr(self, item.name) != item.default]
