"""Rebuilding the models."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from sotakit.api.arguments import check_options, paths_of, tables_model
from sotakit.api.keywords import EntityKeywords, TuningKeywords, checks_keywords, with_keywords
from sotakit.errors import SotakitError
from sotakit.files import AnyPath
from sotakit.training.entities.options import EntityOptions
from sotakit.training.llm.options import TuningOptions


@checks_keywords
def train_tables(
    folders: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    labels: AnyPath | Iterable[AnyPath] = (),
    claims: AnyPath | Iterable[AnyPath] = (),
    jobs: int | None = None,
) -> Path:
    """Writes a bundle for `extract(bundle=...)`: with table `labels` a labeller, and otherwise a listing model.

    With `claims`, prompted runs over some of the papers, the listing model also learns to weigh an LLM's results.
    """
    from sotakit.training import tables
    from sotakit.training.labeller import job

    check_options(jobs=jobs)
    if labels and claims:
        raise SotakitError("--labels trains the labeller, and --claims the listing model. Give one of them.")
    if labels:
        job.train(paths_of(folders), paths_of(labels), Path(out), jobs)
    else:
        tables.train(paths_of(folders), Path(out), jobs, paths_of(claims))
    return Path(out)


@checks_keywords
@with_keywords(TuningKeywords, TuningOptions)
def train_llm(
    folders: AnyPath | Iterable[AnyPath],
    out: AnyPath | None = None,
    *,
    jsonl: AnyPath | None = None,
    bundle: AnyPath | None = None,
    jobs: int | None = None,
    **tuning: Unpack[TuningKeywords],
) -> Path:
    """Fine-tunes an LLM into the folder `out`, or with `jsonl` only writes the instruction set. Returns that path.

    The command's other flags are keywords: `model=`, `context=`, `prompt=`, `only_shown_scores=`, `merge=`.
    """
    from sotakit.training.llm import job

    check_options(jobs=jobs)
    if jsonl is not None and out is not None:
        raise SotakitError("--jsonl writes the examples and trains nothing, so --out has no use. Give one of them.")
    work, path = (job.tune, Path(out or "runs/llm-model")) if jsonl is None else (job.write_jsonl, Path(jsonl))
    work(paths_of(folders), path, TuningOptions.of(tuning), tables_model(bundle), jobs)
    return path


@checks_keywords
@with_keywords(EntityKeywords, EntityOptions)
def train_entities(
    texts: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    test: AnyPath | None = None,
    jobs: int | None = None,
    **training: Unpack[EntityKeywords],
) -> Path:
    """Fine-tunes an entity tagger and writes a bundle for `tag(tagger=...)`. Takes `encoder=`, `epochs=`, `seed=`."""
    from sotakit.readers.tagged import read_tagged
    from sotakit.training.entities.job import train

    check_options(jobs=jobs)
    options = EntityOptions.of(training)
    train(read_tagged(paths_of(texts)), read_tagged(paths_of(test or ())), Path(out), options, jobs)
    return Path(out)


@checks_keywords
def train_references(
    folders: AnyPath | Iterable[AnyPath], out: AnyPath, *, epochs: int = 8, seed: int = 0, jobs: int | None = None
) -> Path:
    """Trains the reference tagger on `<id>/lines.jsonl` and writes a bundle for `references(tagger=...)`."""
    from sotakit.training.references.job import train

    check_options(jobs=jobs)
    train(paths_of(folders), Path(out), epochs, seed, jobs)
    return Path(out)
