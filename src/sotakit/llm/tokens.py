"""Counts tokens with the model's own tokenizer, or cautiously without one."""

import logging
import os
import re
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

from sotakit.errors import PaperFailure, SotakitError
from sotakit.llm.endpoint import Endpoint

Count = Callable[[str], int]

log = logging.getLogger("sotakit")
ESTIMATE = "estimate"
_DOWNLOAD_SECONDS = 20
# Mistral's is the least thrifty tokenizer in use: each digit, mark, and space before a digit is a token.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|\S| (?![A-Za-z(\[|])|\n")


def estimate(text: str) -> int:
    extra_bytes = 0 if text.isascii() else len(text.encode()) - len(text)
    return len(_PIECE.findall(text)) + extra_bytes


def _tiktoken(name: str) -> Count:
    import tiktoken

    outcome: list[Any] = []

    def load() -> None:
        try:
            outcome.append(tiktoken.get_encoding(name))
        except Exception as error:
            outcome.append(error)

    # The first use downloads the vocabulary, with no timeout of its own.
    loading = threading.Thread(target=load, daemon=True)
    loading.start()
    loading.join(_DOWNLOAD_SECONDS)
    if not outcome or isinstance(outcome[0], Exception):
        raise LookupError("its vocabulary is neither in TIKTOKEN_CACHE_DIR nor to be downloaded")
    return lambda text: len(outcome[0].encode_ordinary(text))


def _mistral(version: str) -> Count:
    try:
        from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

        loaders: dict[str, Any] = {"v1": MistralTokenizer.v1, "v2": MistralTokenizer.v2, "v3": MistralTokenizer.v3}
        tokenizer = loaders[version]().instruct_tokenizer.tokenizer
    except ImportError as error:
        raise LookupError("it needs the mistral extra: pip install '.[mistral]'") from error
    except KeyError as error:
        raise LookupError("the versions are v1, v2 and v3") from error
    return lambda text: len(tokenizer.encode(text, bos=False, eos=False))


def _hugging_face(name: str) -> Count:
    try:
        from tokenizers import Tokenizer as Loaded

        file = os.path.join(name, "tokenizer.json") if os.path.isdir(name) else name
        tokenizer = Loaded.from_file(file) if os.path.exists(name) else Loaded.from_pretrained(name)
    except Exception as error:  # the library raises bare exceptions
        raise LookupError(str(error).partition("\n")[0][:200]) from error
    tokenizer.no_truncation()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))


def _server(model: str, endpoint: Endpoint | None) -> Count:
    from sotakit.llm.connection import Connection
    from sotakit.llm.faults import Transient, Unreachable, unreachable

    if endpoint is None or endpoint.is_openai:
        raise LookupError("it needs a vLLM or llama.cpp server at --base-url")
    connection, url = Connection(endpoint), f"{endpoint.root}/tokenize"

    def count(text: str) -> int:
        # vLLM reads `prompt` and llama.cpp `content`; sent the other's body, llama.cpp counts zero tokens.
        body = {"model": model, field: text}
        try:
            return len(connection.post(url, body)["tokens"])
        except Unreachable as fault:
            raise unreachable(endpoint, fault) from None
        except (Transient, LookupError, TypeError) as fault:
            raise PaperFailure(f"{url} did not count its tokens ({fault}). Try --tokenizer estimate.") from None

    for field in ("prompt", "content"):  # noqa: B007 (`count` reads it)
        try:
            if count("F1 of 93.2"):
                return count
        except SotakitError:
            continue
    raise LookupError(f"{url} does not count tokens")


def _any_replica(model: str, endpoint: Endpoint) -> Count:
    """Stays with one replica for as long as that answers."""
    replicas = deque(endpoint.replicas)
    counter = cache(partial(_server, model))

    def count(text: str) -> int:
        for replica in list(replicas)[:-1]:
            try:
                return counter(replica)(text)
            except (SotakitError, LookupError):
                replicas.rotate(-1)
        try:
            return counter(replicas[0])(text)
        except LookupError as error:
            raise PaperFailure(f"no replica counts tokens ({error}). Try --tokenizer estimate.") from None

    return count


@lru_cache(maxsize=8)
def _loaded(name: str, model: str, endpoint: Endpoint | None, _process: int) -> Count:
    kind, _, argument = name.partition(":")
    loaders: dict[str, Callable[[], Count]] = {
        ESTIMATE: lambda: estimate,
        "tiktoken": lambda: _tiktoken(argument),
        "mistral": lambda: _mistral(argument or "v3"),
        "hf": lambda: _hugging_face(argument),
        "server": lambda: _any_replica(model, endpoint) if endpoint and endpoint.spares else _server(model, endpoint),
    }
    if kind not in loaders:
        raise LookupError("the kinds are tiktoken:NAME, mistral:VERSION, hf:NAME, server and estimate")
    return loaders[kind]()


@dataclass(frozen=True, slots=True)
class Tokenizer:
    """Only a name, so that it can be sent to worker processes."""

    name: str = ESTIMATE
    model: str = ""
    endpoint: Endpoint | None = None

    def __call__(self, text: str) -> int:
        # A forked worker inherits a vocabulary, but must not share a connection.
        return _loaded(self.name, self.model, self.endpoint, os.getpid() if self.name == "server" else 0)(text)


def works_offline(name: str) -> bool:
    kind, _, argument = name.partition(":")
    return kind in (ESTIMATE, "mistral") or (kind == "hf" and os.path.exists(argument))


def choose_tokenizer(asked: str | None, candidates: list[str], model: str, endpoint: Endpoint | None) -> Tokenizer:
    """The one that was asked for, or else the first of `candidates` that is in reach."""
    reasons = []
    for name in [asked] if asked else candidates:
        tokenizer = Tokenizer(name, model, endpoint if name == "server" else None)
        try:
            tokenizer("test")
            return tokenizer
        except (LookupError, PaperFailure) as error:
            reasons.append(f"{name}: {error}")
    if asked:
        raise SotakitError(f"--tokenizer {reasons[0]}. Mend that, or give --tokenizer estimate.")
    log.warning("token counts are a cautious estimate (%s)", "; ".join(reasons) or "the model's tokenizer is not known")
    return Tokenizer()
