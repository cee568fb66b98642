"""Opens what a prompted run needs, in the order that finds a mistake soonest, and closes it again."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.executors import Workers
from sotakit.extractors.prompted.config import PromptConfig
from sotakit.extractors.prompted.pool import Pool
from sotakit.extractors.prompted.prompt_builder import PromptBuilder
from sotakit.extractors.prompted.served_model import ServedModel
from sotakit.llm.backends import open_backend
from sotakit.llm.batch import open_batches
from sotakit.llm.cache import Cache, default_path
from sotakit.llm.calls import Deferred
from sotakit.llm.client import Client, Tariff
from sotakit.llm.options import LLMOptions
from sotakit.llm.spending import Allowance
from sotakit.runs.calls import CallLog
from sotakit.runs.store import BATCHES, OWN_CACHE
from sotakit.runs.writer import RunWriter

log = logging.getLogger("sotakit")


def _note_served_model(writer: RunWriter, served_model: ServedModel, has_open_batches: bool) -> None:
    now = {"model": served_model.name, "window": served_model.window, "tokenizer": served_model.tokenizer.name}
    before = writer.info.get("served", now)
    if before != now:
        change = f"{writer.folder}: the run began with {before}, and now has {now}"
        if has_open_batches:
            raise SotakitError(f"{change}, so its batch cannot be matched to its papers. Restore that, then collect.")
        log.warning("%s; the remaining papers may be shown more or less text", change)
    writer.note(served=now)


def _cache_path(options: LLMOptions, folder: Path) -> Path:
    """Nothing tells what wrote a file of replies, so they stay in their run unless a cache is named."""
    if options.no_cache or (options.uses_files and not options.cache):
        return folder / OWN_CACHE
    return Path(options.cache or default_path()).expanduser()


@contextmanager
def session(config: PromptConfig, writer: RunWriter, jobs: Workers) -> Iterator[tuple[PromptBuilder, Client]]:
    options, folder = config.options, writer.folder
    has_open_batches = any(open_batches(folder / BATCHES).values())
    if has_open_batches and not options.batch:
        raise SotakitError(f"{folder}: has a batch to collect, which would be paid for twice. Add --batch.")
    with ExitStack() as stack:
        backend, served = config.backend, None
        if backend is None:
            backend, served = open_backend(options, config.preset, config.endpoint, stack, folder / BATCHES)
        deferred = backend if isinstance(backend, Deferred) else None
        served_model = ServedModel.of(options, config.preset, config.endpoint, served)
        _note_served_model(writer, served_model, bool(deferred and deferred.awaited()))
        cache = stack.enter_context(closing(Cache(_cache_path(options, folder))))
        calls = stack.enter_context(closing(CallLog(folder)))
        stack.callback(lambda: writer.info["usage"].update(calls.usage))
        stack.callback(backend.close)
        if deferred:
            deferred.collect()
        pool = None
        if options.examples and config.examples:
            pool = Pool.of(config.examples, str(config.examples_fingerprint), cache, jobs)
        committed = deferred.awaited() if deferred else {}
        allowance = Allowance(options.max_cost, (calls.usage["cost"] or 0) + sum(committed.values()))
        tariff = Tariff(config.preset.prices, options.is_batched)
        yield (
            PromptBuilder(config, served_model, pool),
            Client(backend, cache, tariff, allowance, calls.record, committed),
        )
        if deferred:
            deferred.submit()
