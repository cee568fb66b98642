"""The options of prompted extraction. The command line's flags and the API's keywords are both made from these."""

import math
import os
from dataclasses import dataclass, field, fields
from typing import Any

from sotakit.errors import SotakitError

SMALLEST_CONTEXT = 50  # tokens


def _option(default: Any, metavar: str | None, text: str, *, least: float | None = None, among: str = "") -> Any:
    return field(default=default, metadata={"metavar": metavar, "help": text, "least": least, "among": among.split()})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class LLMOptions:
    """None leaves the choice to the model's preset, the prompt or the server."""

    model: str | None = _option(None, "NAME", "Extract with this LLM: a preset, any served name, or a preset file.")
    base_url: str | None = _option(None, "URL", "An OpenAI-compatible server, such as http://localhost:8000/v1.")
    api_key_env: str | None = _option(None, "VARIABLE", "The environment variable that holds the server's key.")
    backend: str = _option("server", "server|vllm", "vllm runs the model in this process.", among="server vllm")
    batch: bool = _option(False, None, "Use OpenAI's Batch API; the same command later collects.")
    context: str = _option("evidence", "C", "What of a paper is shown: a name or a TOML file.")
    context_tokens: int | None = _option(None, "N", "The context's budget.", least=SMALLEST_CONTEXT)
    parts: int = _option(1, "N", "Read a context that does not fit in up to N parts, and merge them.", least=1)
    prompt: str = _option("hints", "P", "The prompt: a name or a jinja2 file.")
    shots: int | None = _option(None, "K", "How many worked examples the prompt shows.", least=0)
    examples: str | None = _option(None, "DIR", "Take the examples nearest to each paper from this labelled folder.")
    prefilter: bool = _option(False, None, "Make no call for a paper with no sign of results.")
    samples: int = _option(1, "N", "Ask N times, and keep what at least half of the replies say.", least=1)
    temperature: float | None = _option(None, "T", "By default 0, or 0.7 with --samples.", least=0)
    reply_tokens: int | None = _option(None, "N", "The longest reply.", least=1)
    reply_format: str = _option(
        "schema", "schema|json|text", "The strictest form to ask the server for.", among="schema json text"
    )
    window: int | None = _option(None, "N", "The model's window in tokens, if the server does not tell.", least=128)
    tokenizer: str | None = _option(None, "NAME", "tiktoken:NAME, mistral:VERSION, hf:NAME, server or estimate.")
    max_cost: float | None = _option(None, "DOLLARS", "Stop before the run has cost more than this.", least=0)
    concurrency: int | None = _option(None, "N", "Calls in flight; by default 32, or 4 for a CPU server.", least=1)
    retries: int = _option(7, "N", "How often a call is tried again.", least=0)
    timeout: float = _option(600.0, "SECONDS", "How long to wait for one reply.", least=0.01)
    cache: str | None = _option(None, "FILE", "The reply cache; by default $SOTAKIT_CACHE, else under ~/.cache.")
    no_cache: bool = _option(False, None, "Neither use nor add to the replies of other runs.")

    def __post_init__(self) -> None:
        for option in fields(self):
            value, least, among = getattr(self, option.name), option.metadata["least"], option.metadata["among"]
            if isinstance(value, os.PathLike):
                object.__setattr__(self, option.name, os.fspath(value))
            elif value == "":
                raise SotakitError(f"{flag(option.name)} is empty. Give it a value, or leave it out.")
            elif among and value not in among:
                raise SotakitError(f"{flag(option.name)} is {value!r}. Give one of {', '.join(among)}.")
            elif least is not None and value is not None and not (least <= value < math.inf):
                raise SotakitError(f"{flag(option.name)} is {value}. Give {least} or more.")
        if self.backend == "vllm" and (self.base_url or self.batch):
            raise SotakitError("--backend vllm runs the model in this process. Leave out --base-url and --batch.")
        if self.cache and self.no_cache:
            raise SotakitError("--cache and --no-cache contradict each other. Give one of them.")

    @property
    def changed(self) -> list[str]:
        return [flag(option.name) for option in fields(self) if getattr(self, option.name) != option.default]
