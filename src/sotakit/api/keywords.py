"""The keywords that several public functions share, typed for editors, and the check that names a mistyped one."""

import difflib
import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar

from sotakit.api.components import Backend, Extractor, Reader
from sotakit.files import AnyPath
from sotakit.options import Options

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
BackendName = Literal["server", "vllm"]


class ModelKeywords(TypedDict, total=False):
    """Which LLM is asked, and how. These and the next two are the fields of `LLMOptions`."""

    model: AnyPath | None
    base_url: str | Sequence[str] | None
    api_key_env: str | None
    temperature: float | None
    reply_tokens: int | None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None
    reply_format: Literal["schema", "json", "text"]
    window: int | None
    tokenizer: str | None
    max_cost: float | None
    concurrency: int | None
    retries: int
    timeout: float
    cache: AnyPath | None
    no_cache: bool


class PromptKeywords(ModelKeywords, total=False):
    batch: bool
    requests: AnyPath | None
    replies: AnyPath | None
    context_tokens: int | None
    parts: int
    prompt: AnyPath
    ask_below: float | None
    shots: int | None
    examples: AnyPath | None
    prefilter: bool
    samples: int
    repeat: int


class LLMKeywords(PromptKeywords, total=False):
    context: AnyPath


class ExtractKeywords(LLMKeywords, total=False):
    """All that `extract` takes, for its overloads."""

    jobs: int | None
    scheduler: str | None
    shard: str | None
    min_confidence: float | None
    bundle: AnyPath | Iterable[AnyPath] | None
    benchmarks: AnyPath | None
    entities: bool
    tagger: AnyPath | None
    grobid: str | None
    arxiv_url: str | None
    all_rows: bool
    overwrite: bool
    progress: Callable[[int, int], None] | None
    reader: Reader | None
    extractor: Extractor | None
    backend: BackendName | Backend


class TuningKeywords(TypedDict, total=False):
    """The fields of `TuningOptions`."""

    model: AnyPath
    context: AnyPath | Sequence[AnyPath] | None
    context_tokens: int | None
    prompt: AnyPath | Sequence[AnyPath] | None
    frames: int
    window: int
    reply_tokens: int | None
    tokenizer: str | None
    only_shown_scores: bool
    sample: int | None
    seed: int
    epochs: int
    max_steps: int | None
    batch_size: int
    learning_rate: float
    rank: int
    quantize: Literal["auto", "4bit", "none"]
    checkpoint_steps: int
    merge: bool


class EntityKeywords(TypedDict, total=False):
    """The fields of `EntityOptions`."""

    encoder: AnyPath
    epochs: int
    learning_rate: float
    batch_tokens: int
    window: int
    swap_names: float
    dev_share: float
    seed: int
    device: Literal["auto", "cpu", "cuda"]
    checkpoint_steps: int


def with_keywords(keywords: type, defaults: type[Options]) -> Callable[[F], F]:
    """Spells out a function's `**` parameter in its signature, which is what `help` and a notebook show."""

    def spell_out(function: F) -> F:
        signature = inspect.signature(function)
        parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=getattr(defaults, name), annotation=hint)
            for name, hint in keywords.__annotations__.items()
        ]
        function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        return function

    return spell_out


def checks_keywords(function: Callable[P, T]) -> Callable[P, T]:
    """A keyword that the function does not take raises a `TypeError` that names the nearest one that it does."""
    known = list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        for name in keywords:
            if name not in known:
                nearest = difflib.get_close_matches(name, known, n=1)
                advice = f"Did you mean {nearest[0]!r}?" if nearest else f"It takes {', '.join(known)}."
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}. {advice}")
        return function(*arguments, **keywords)

    return checked
