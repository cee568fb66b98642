"""What is known about a model before any call: its window, tokenizer, quirks and prices."""

import hashlib
import re
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from sotakit.definitions import Definition, load_definition
from sotakit.resources import shipped

_SNAPSHOT = re.compile(r"-\d{4}(?:-\d\d-\d\d)?$")
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Prices(Definition):
    """In dollars for a million tokens."""

    input: Dollars
    output: Dollars
    cached_input: Dollars | None = None
    cache_write: Dollars | None = None  # of input that is written to the provider's cache
    long_prompt: int | None = Field(default=None, ge=1)  # the tokens beyond which a prompt costs twice as much
    batch_share: float = Field(default=0.5, ge=0, le=1)

    def cost(
        self, prompt: int, reply: int, cached: int = 0, written: int | None = None, *, batch: bool = False
    ) -> float:
        """`cached` and `written` are parts of `prompt`. Where `written` is not known, the dearer case is taken."""
        cached = min(cached, prompt)
        read_price = self.input if self.cached_input is None else self.cached_input
        write_price = self.input if self.cache_write is None else self.cache_write
        if written is None:
            written = prompt if write_price > self.input else 0
        written = min(written, prompt - cached)
        of_prompt = (prompt - cached - written) * self.input + cached * read_price + written * write_price
        return (of_prompt + reply * self.output) * (self.batch_share if batch else 1) / 1e6

    def for_prompt_of(self, tokens: int) -> "Prices":
        if self.long_prompt is None or tokens <= self.long_prompt:
            return self
        of_input = {name: getattr(self, name) for name in ("input", "cached_input", "cache_write")}
        return self.model_copy(update={name: 2 * price for name, price in of_input.items() if price is not None})


class Preset(Definition):
    name: str = Field(min_length=1)  # as the server knows it
    aliases: tuple[str, ...] = ()
    hosted: bool = False  # whether OpenAI serves it
    shutdown: date | None = None  # when OpenAI stops serving it
    successor: str | None = None
    window: int | None = Field(default=None, ge=128)
    tokenizer: str | None = None
    reply_tokens: int = Field(default=4096, ge=1)
    reply_tokens_parameter: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    takes_temperature: bool = True
    reply_format: Literal["schema", "json", "text"] = "schema"  # the strictest that it takes
    prices: Prices | None = None
    parameters: dict[str, Any] = Field(default_factory=dict)  # added to every request
    vllm: dict[str, Any] = Field(default_factory=dict)  # arguments of `vllm.LLM`

    @property
    def fingerprint(self) -> str:
        described = self.model_dump_json(exclude={"prices", "shutdown", "successor"}, exclude_defaults=True)
        return hashlib.sha256(described.encode()).hexdigest()

    def identity(self, server: object) -> dict[str, Any]:
        return {"server": server, "model": self.name, "parameters": self.parameters, "format": self.reply_format}


@cache
def shipped_presets() -> dict[str, Preset]:
    return {file.stem: load_definition(file, Preset) for file in sorted(shipped("models", "llm").glob("*.toml"))}


def preset_for(model: str) -> Preset:
    if model.lower().endswith(".toml"):
        return load_definition(Path(model), Preset)
    presets = shipped_presets()
    if model in presets:
        return presets[model]
    for preset in presets.values():
        if model.lower() in (name.lower() for name in (preset.name, *preset.aliases)):
            return preset.model_copy(update={"name": model})
    # A snapshot or a fine-tune has its base's quirks, but may not have its prices.
    base = _SNAPSHOT.sub("", model.split(":")[1] if model.startswith("ft:") else model)
    if base in presets and presets[base].hosted:
        return presets[base].model_copy(update={"name": model, "prices": None, "aliases": ()})
    return Preset(name=model, hosted="/" not in model)
