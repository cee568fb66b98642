"""Which extractor the keywords of `extract` ask for."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from sotakit.api.components import Backend, CheckedBackend, CheckedExtractor, Extractor
from sotakit.api.keywords import BackendName
from sotakit.errors import SotakitError
from sotakit.llm.options import LLMOptions

if TYPE_CHECKING:
    from sotakit.extractors.model import TablesModel
    from sotakit.runs.runner import Runner

_FOR_SERVERS = ("--base-url", "--api-key-env", "--batch", "--requests", "--replies", "--retries", "--timeout")


def llm_of(keywords: Mapping[str, object], backend: BackendName | Backend) -> tuple[LLMOptions, CheckedBackend | None]:
    """The options, and the backend if it is the user's own."""
    if isinstance(backend, str):
        return LLMOptions.of(keywords, backend=backend), None
    options = LLMOptions.of(keywords)
    if unused := [flag for flag in options.changed if flag in _FOR_SERVERS]:
        raise SotakitError(f"{unused[0]} is for a server, and your backend takes the place of one. Leave it out.")
    own = CheckedBackend(backend, options.model)
    return replace(options, model=own.model, concurrency=options.concurrency or 1), own


def chosen_runner(
    options: LLMOptions,
    backend: CheckedBackend | None,
    extractor: Extractor | None,
    tables: TablesModel,
    min_confidence: float,
    all_rows: bool,
) -> Runner:
    from sotakit.runs.extraction import runner_for
    from sotakit.runs.runner import ParallelRunner

    if extractor is None:
        return runner_for(options, tables, min_confidence, all_rows, backend)
    if options.changed:
        unused = "backend=" if backend else options.changed[0]
        raise SotakitError(f"extractor= takes the place of an LLM, so {unused} has no use. Leave one of them out.")
    from sotakit.extractors.custom import CustomExtractor

    own = CheckedExtractor(extractor)
    return ParallelRunner(CustomExtractor(own, own.identity, tables, min_confidence, all_rows))
