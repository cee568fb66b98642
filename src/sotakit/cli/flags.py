"""Gives a command the fields of an `Options` class as flags, so that the API and the command cannot drift apart."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, Any

import typer

from sotakit.options import Options, flag

Command = Callable[..., None]


def with_flags(options: type[Options], *only: str) -> Callable[[Command], Command]:
    """The command takes them as keywords."""

    def add(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        for option in fields(options):
            if option.name in only or not only:
                described = typer.Option(
                    flag(option.name), metavar=option.metadata["metavar"], help=option.metadata["help"]
                )
                taken: Any = list[str] | None if option.metadata["repeats"] else option.type
                kind, annotation = inspect.Parameter.KEYWORD_ONLY, Annotated[taken, described]
                own.append(inspect.Parameter(option.name, kind, default=option.default, annotation=annotation))
        command.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
        return command

    return add
