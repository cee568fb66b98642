"""Where the model runs and what it can take: the things that only a server can tell."""

import logging
from dataclasses import dataclass

from sotakit.errors import SotakitError
from sotakit.llm.endpoint import Endpoint, Served
from sotakit.llm.options import LLMOptions
from sotakit.llm.presets import Preset
from sotakit.llm.tokens import ESTIMATE, Tokenizer, choose_tokenizer, works_offline

log = logging.getLogger("sotakit")
_OLLAMA_WINDOW = 4096  # its default on small machines, for when it does not tell; it cuts what is longer
_CPU_SERVERS = ("ollama", "llama.cpp")


@dataclass(frozen=True, slots=True)
class ServedModel:
    name: str
    window: int | None
    tokenizer: Tokenizer
    concurrency: int

    @classmethod
    def of(cls, options: LLMOptions, preset: Preset, endpoint: Endpoint | None, served: Served | None) -> "ServedModel":
        """`served` is None when no server was asked."""
        served = served or Served(preset.name)
        window = min(filter(None, (options.window, served.window)), default=None)
        if window is None and served.kind == "ollama":
            window = min(_OLLAMA_WINDOW, preset.window or _OLLAMA_WINDOW)
            log.info("Ollama did not tell its window, so %d is assumed; give --window if it is another", window)
        window = window or preset.window
        if window and options.reply_tokens and options.reply_tokens > window - 64:
            raise SotakitError(
                f"--reply-tokens {options.reply_tokens} leaves no room in a window of {window}. Lower it."
            )
        candidates = [preset.tokenizer] if preset.tokenizer else []
        if options.uses_files:  # no network is needed, and the replies may be read on another machine
            candidates = [name if works_offline(name) else ESTIMATE for name in candidates] or [ESTIMATE]
        if served.kind in ("vllm", "llama.cpp"):
            candidates.append("server")
        if options.backend == "vllm":
            candidates.append(f"hf:{preset.name}")
        tokenizer = choose_tokenizer(options.tokenizer, candidates, served.name, endpoint)
        usual = (4 if served.kind in _CPU_SERVERS else 32) * (len(endpoint.replicas) if endpoint else 1)
        return cls(served.name, window, tokenizer, options.concurrency or usual)
