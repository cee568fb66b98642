"""Opens what a prompted run needs, in the order that finds a mistake soonest, and closes it again."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.executors import Workers
from sotakit.extractors.prompted.briefing import Briefer
from sotakit.extractors.prompted.hosting import Hosting
from sotakit.extractors.prompted.method import Method
from sotakit.extractors.prompted.pool import Pool
from sotakit.llm.backends import open_backend
from sotakit.llm.batch import BatchBackend, open_batches
from sotakit.llm.cache import Cache, default_path
from sotakit.llm.client import Client, Tariff
from sotakit.llm.spending import Allowance
from sotakit.runs.calls import CallLog
from sotakit.runs.store import BATCHES, OWN_CACHE
from sotakit.runs.writer import RunWriter

log = logging.getLogger("sotakit")


def _note_hosting(writer: RunWriter, hosting: Hosting, has_open_batches: bool) -> None:
    now = {"model": hosting.name, "window": hosting.window, "tokenizer": hosting.tokenizer.name}
    before = writer.info.get("served", now)
    if before != now:
        change = f"{writer.folder}: the run began with {before}, and now has {now}"
        if has_open_batches:
            raise SotakitError(f"{change}, so its batch cannot be matched to its papers. Restore that, then collect.")
        log.warning("%s; the remaining papers may be shown more or less text", change)
    writer.note(served=now)


@contextmanager
def session(method: Method, writer: RunWriter, jobs: Workers) -> Iterator[tuple[Briefer, Client]]:
    options, folder = method.options, writer.folder
    committed = {key: worst for batch in open_batches(folder / BATCHES).values() for key, worst in batch.items()}
    if committed and not options.batch:
        raise SotakitError(f"{folder}: has a batch to collect, which would be paid for twice. Add --batch.")
    with ExitStack() as stack:
        batches = folder / BATCHES if options.batch else None
        backend, served = open_backend(options, method.preset, method.endpoint, stack, batches)
        hosting = Hosting.of(options, method.preset, method.endpoint, served)
        _note_hosting(writer, hosting, bool(committed))
        path = folder / OWN_CACHE if options.no_cache else Path(options.cache or default_path()).expanduser()
        cache = stack.enter_context(closing(Cache(path)))
        calls = stack.enter_context(closing(CallLog(folder)))
        stack.callback(lambda: writer.info["usage"].update(calls.usage))
        stack.callback(backend.close)
        pool = None
        if options.examples and method.examples:
            pool = Pool.of(method.examples, str(method.examples_fingerprint), cache, jobs)
        allowance = Allowance(options.max_cost, (calls.usage["cost"] or 0) + sum(committed.values()))
        tariff = Tariff(method.preset.prices, options.batch)
        if isinstance(backend, BatchBackend):
            backend.collect()
        yield Briefer(method, hosting, pool), Client(backend, cache, tariff, allowance, calls.record, committed)
        if isinstance(backend, BatchBackend):
            backend.submit()
