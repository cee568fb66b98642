"""The options of prompted extraction."""

import os
from dataclasses import dataclass

from sotakit.errors import SotakitError
from sotakit.options import Options, option

SMALLEST_CONTEXT = 50  # tokens
TAGGING_OPTIONS = (
    *("model", "base_url", "api_key_env", "backend", "temperature", "reply_tokens", "reply_format", "window"),
    *("tokenizer", "reasoning_effort", "max_cost", "concurrency", "retries", "timeout", "cache", "no_cache"),
)


@dataclass(frozen=True)
class LLMOptions(Options):
    """None leaves the choice to the model's preset, the prompt or the server."""

    model: str | None = option(None, "NAME", "Use this LLM: a preset, any served name, or a preset file.")
    base_url: str | None = option(
        None,
        "URL",
        "An OpenAI-compatible server, such as http://localhost:8000/v1. Repeat it for replicas.",
        repeats=True,
    )
    api_key_env: str | None = option(None, "VARIABLE", "The environment variable that holds the server's key.")
    backend: str = option("server", "server|vllm", "vllm runs the model in this process.", among="server vllm")
    batch: bool = option(False, None, "Use OpenAI's Batch API; the same command later collects.")
    requests: str | None = option(None, "FILE", "Ask no server, but write the requests as OpenAI's batch JSONL.")
    replies: str | None = option(None, "FILE", "Read the batch JSONL that answers --requests.")
    context: str = option("evidence", "C", "What of a paper is shown: a name or a TOML file.")
    context_tokens: int | None = option(None, "N", "The context's budget.", least=SMALLEST_CONTEXT)
    parts: int = option(1, "N", "Read a context that does not fit in up to N parts, and merge them.", least=1)
    prompt: str = option("hints", "P", "The prompt: a name or a jinja2 file.")
    ask_below: float | None = option(
        None, "P", "With --prompt tables, send only the tables that the embedded model is less sure of.", least=0
    )
    shots: int | None = option(None, "K", "How many worked examples the prompt shows.", least=0)
    examples: str | None = option(None, "DIR", "Take the examples nearest to each paper from this labelled folder.")
    prefilter: bool = option(False, None, "Make no call for a paper with no sign of results.")
    samples: int = option(1, "N", "Ask N times, and keep what at least half of the replies say.", least=1)
    repeat: int = option(1, "N", "Which repeat of a run this is; repeats share no cached reply.", least=1)
    temperature: float | None = option(None, "T", "By default 0, or 0.7 with --samples.", least=0)
    reply_tokens: int | None = option(None, "N", "The longest reply.", least=1)
    reasoning_effort: str | None = option(
        None,
        "EFFORT",
        "How long a reasoning model thinks: none, minimal, low, medium, high, xhigh or max.",
        among="none minimal low medium high xhigh max",
    )
    reply_format: str = option(
        "schema", "schema|json|text", "The strictest form to ask the server for.", among="schema json text"
    )
    window: int | None = option(None, "N", "The model's window in tokens, if the server does not tell.", least=128)
    tokenizer: str | None = option(None, "NAME", "tiktoken:NAME, mistral:VERSION, hf:NAME, server or estimate.")
    max_cost: float | None = option(None, "DOLLARS", "Stop before the run has cost more than this.", least=0)
    concurrency: int | None = option(None, "N", "Calls in flight; by default 32 a server, or 4 on a CPU.", least=1)
    retries: int = option(7, "N", "How often a call is tried again.", least=0)
    timeout: float = option(600.0, "SECONDS", "How long to wait for the whole of one reply.", least=0.01)
    cache: str | None = option(None, "FILE", "The reply cache; by default $SOTAKIT_CACHE, else under ~/.cache.")
    no_cache: bool = option(False, None, "Neither use nor add to the replies of other runs.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.backend == "vllm" and (self.base_url or self.batch):
            raise SotakitError("--backend vllm runs the model in this process. Leave out --base-url and --batch.")
        if self.batch and len((self.base_url or "").split()) > 1:
            raise SotakitError("--batch goes to one server. Give one --base-url.")
        if self.uses_files and (self.batch or self.backend == "vllm"):
            raise SotakitError("--requests and --replies replace --batch and --backend vllm. Leave those out.")
        if self.requests and self.replies and os.path.realpath(self.requests) == os.path.realpath(self.replies):
            raise SotakitError(f"{self.requests}: is both --requests and --replies. Give --requests another name.")
        if self.ask_below is not None and self.ask_below > 1:
            raise SotakitError(f"--ask-below is {self.ask_below:g}. Give a probability from 0 to 1.")
        if self.cache and self.no_cache:
            raise SotakitError("--cache and --no-cache contradict each other. Give one of them.")

    @property
    def uses_files(self) -> bool:
        return bool(self.requests or self.replies)

    @property
    def is_batched(self) -> bool:
        """Whether the requests are priced as a batch."""
        return self.batch or self.uses_files
