"""Checks and converts the arguments that several functions take."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sotakit.errors import SotakitError
from sotakit.files import AnyPath

if TYPE_CHECKING:
    from sotakit.extractors.model import TablesModel


def paths_of(given: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [Path(path) for path in given]


def check_options(
    *,
    jobs: int | None = None,
    min_confidence: float | None = None,
    sample: int | None = None,
    fill_failed: str | None = None,
) -> None:
    if jobs is not None and jobs < 1:
        raise SotakitError(f"--jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise SotakitError(f"--min-confidence is {min_confidence}. Give a probability from 0 to 1, such as 0.3.")
    if sample is not None and sample < 1:
        raise SotakitError(f"--sample is {sample}. Give 1 or more, or leave it out to take every paper.")
    if fill_failed not in (None, "unanswerable"):
        raise SotakitError(f"--fill-failed takes only 'unanswerable', not {fill_failed!r}.")


def tables_model(
    bundle: AnyPath | Iterable[AnyPath] | None,
    entities: bool = False,
    tagger: AnyPath | None = None,
    benchmarks: AnyPath | None = None,
) -> TablesModel:
    from sotakit.extractors.model import TablesModel

    return TablesModel.chosen(bundle, entities, tagger, benchmarks)
