"""The Python API. Each function mirrors a command, and imports what it needs when called."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sotakit.errors import SotakitError
from sotakit.llm.options import LLMOptions

if TYPE_CHECKING:
    from sotakit.extractors.model import TablesModel
    from sotakit.paper import Paper
    from sotakit.runs import Run

AnyPath = str | os.PathLike[str]


def _paths(given: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [Path(path) for path in given]


def _check_options(
    *,
    jobs: int | None = None,
    min_confidence: float | None = None,
    sample: int | None = None,
    fill_failed: str | None = None,
) -> None:
    if jobs is not None and jobs < 1:
        raise SotakitError(f"--jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise SotakitError(f"--min-confidence is {min_confidence}. Give a chance from 0 to 1, such as 0.3.")
    if sample is not None and sample < 1:
        raise SotakitError(f"--sample is {sample}. Give 1 or more, or leave it out to take every paper.")
    if fill_failed not in (None, "unanswerable"):
        raise SotakitError(f"--fill-failed takes only 'unanswerable', not {fill_failed!r}.")


def read(paper: AnyPath) -> Paper:
    """Parses one paper: a LaTeX or TEI file, a source folder, or an archive."""
    from sotakit.readers import discover, read_paper

    found = discover([paper])
    if len(found) > 1:
        raise SotakitError(f"{paper}: holds {len(found)} papers. Give one of them, such as {found[0].path}.")
    return read_paper(found[0])


def _tables_model(bundle: AnyPath | None) -> TablesModel:
    from sotakit.extractors.model import TablesModel

    return TablesModel.of(None if bundle is None else Path(bundle))


def extract(
    inputs: AnyPath | Iterable[AnyPath],
    out: AnyPath | None = None,
    *,
    jobs: int | None = None,
    min_confidence: float | None = None,
    bundle: AnyPath | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
    **llm: Any,
) -> Run:
    """Extracts every paper's results into the run folder `out`, resuming it if it exists.

    With `model=` an LLM does the work, and the command's other flags are keywords: `base_url=`, `context=`, `shots=`.
    A paper that fails is stored as failed and raises nothing. `progress` gets the papers done and to do.
    """
    from sotakit.readers import discover
    from sotakit.runs.extraction import answerer_for, default_folder, extract_into

    _check_options(jobs=jobs, min_confidence=min_confidence)
    paths = _paths(inputs)
    papers = discover(paths)
    answerer = answerer_for(LLMOptions(**llm), _tables_model(bundle), float(min_confidence or 0))
    folder = default_folder(paths, answerer) if out is None else Path(out)
    return extract_into(folder, papers, answerer, jobs=jobs, overwrite=overwrite, progress=progress)


def dry_run(
    inputs: AnyPath | Iterable[AnyPath], *, jobs: int | None = None, bundle: AnyPath | None = None, **llm: Any
) -> dict[str, Any]:
    """The first prompt, and the calls, tokens and cost that `extract` would need. No server is asked."""
    from sotakit.extractors.prompted.method import Method
    from sotakit.readers import discover
    from sotakit.runs import previews

    _check_options(jobs=jobs)
    options = LLMOptions(**llm)
    if options.model is None:
        raise SotakitError("--dry-run is for extraction with an LLM. Add --model, or leave it out.")
    return previews.dry_run(discover(_paths(inputs)), Method.of(options, _tables_model(bundle)), jobs)


def context(
    inputs: AnyPath | Iterable[AnyPath],
    context: AnyPath = "evidence",
    *,
    jobs: int | None = None,
    bundle: AnyPath | None = None,
    **llm: Any,
) -> Iterator[dict[str, Any]]:
    """For each paper, what an LLM would be shown of it. Takes `context_tokens=`, `model=` and `tokenizer=`."""
    from sotakit.readers import discover
    from sotakit.runs.previews import contexts_of

    _check_options(jobs=jobs)
    options = LLMOptions(context=os.fspath(context), **llm)
    return contexts_of(discover(_paths(inputs)), options, _tables_model(bundle), jobs)


def score(
    run_or_submission: Run | AnyPath,
    gold: AnyPath,
    *,
    scored_only: bool = False,
    min_confidence: float | None = None,
    raw: bool = False,
) -> dict[str, float]:
    """The official measures and whole-tuple F1, in percent, of a run, a submission folder or a zip."""
    from sotakit.scoring.scorer import score_path
    from sotakit.scoring.selection import Selection

    _check_options(min_confidence=min_confidence)
    return score_path(Path(run_or_submission), Path(gold), Selection(min_confidence, scored_only, raw))


def submit(
    run: Run | AnyPath,
    out: AnyPath,
    *,
    fill_failed: str | None = None,
    scored_only: bool = False,
    min_confidence: float | None = None,
    raw: bool = False,
) -> Path:
    """Writes a Codalab zip. Failed papers block it, unless `fill_failed` is "unanswerable"."""
    from sotakit.output.codalab import write_submission
    from sotakit.runs import Run
    from sotakit.scoring.selection import Selection

    _check_options(min_confidence=min_confidence, fill_failed=fill_failed)
    write_submission(Run(run), Path(out), Selection(min_confidence, scored_only, raw), fill_failed)
    return Path(out)


def compare(
    runs: Iterable[Run | AnyPath],
    gold: AnyPath,
    *,
    baseline: Run | AnyPath | None = None,
    measure: str = "OVERALL_EXACT_f1",
    resamples: int = 1000,
    seed: int = 0,
    rouge: bool = False,
    scored_only: bool = False,
    min_confidence: float | None = None,
    raw: bool = False,
    bundle: AnyPath | None = None,
    out: AnyPath | Iterable[AnyPath] = (),
) -> dict[str, Any]:
    """Compares runs and submissions on the papers they share. Each file of `out` gets the format of its ending."""
    from sotakit.experiments.comparison import Statistics, compare_paths
    from sotakit.output.comparison_formats import format_of, write_comparison
    from sotakit.scoring.selection import Selection

    _check_options(min_confidence=min_confidence)
    files = {path: format_of(path) for path in _paths(out)}
    comparison = compare_paths(
        _paths(runs),
        Path(gold),
        None if baseline is None else Path(baseline),
        Selection(min_confidence, scored_only, raw),
        _tables_model(bundle).catalogue,
        Statistics(measure, resamples, seed, rouge),
    )
    for path in files:
        write_comparison(comparison, path)
    return comparison


def sweep(
    file: AnyPath,
    *,
    input: AnyPath | None = None,
    gold: AnyPath | None = None,
    out: AnyPath | None = None,
    base_url: str | None = None,
    sample: int | None = None,
    fill_failed: str | None = None,
    jobs: int | None = None,
    dry_run: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Runs what is left of a sweep and returns its ranking; with `dry_run`, the calls and cost that this would take."""
    from sotakit.experiments.sweep import job

    _check_options(jobs=jobs, sample=sample, fill_failed=fill_failed)
    flags = {
        "input": input,
        "gold": gold,
        "out": out,
        "base_url": base_url,
        "sample": sample,
        "fill_failed": fill_failed,
    }
    overrides = {name: value for name, value in flags.items() if value is not None}
    return job.sweep(Path(file), overrides, jobs, progress, dry_run=dry_run)


def ensemble(
    runs: Iterable[Run | AnyPath], out: AnyPath | None = None, *, min_votes: int | None = None, overwrite: bool = False
) -> Run:
    """Makes a new run by vote. Where names are tied, the earlier run's win."""
    from sotakit.experiments.ensemble import make_ensemble

    return make_ensemble(_paths(runs), None if out is None else Path(out), min_votes, overwrite=overwrite)


def stats(folder: AnyPath, *, top: int = 10, jobs: int | None = None) -> dict[str, Any]:
    """Counts of a corpus, its `top` most frequent labels, and the share of gold labels found in their papers."""
    from sotakit.scoring.corpus_stats import describe

    _check_options(jobs=jobs)
    return describe(Path(folder), top, jobs)


def train_tables(folders: AnyPath | Iterable[AnyPath], out: AnyPath, *, jobs: int | None = None) -> Path:
    """Trains the embedded extractor on labelled folders and writes a bundle for `extract(bundle=...)`."""
    from sotakit.training.tables import train

    _check_options(jobs=jobs)
    train(_paths(folders), Path(out), jobs)
    return Path(out)


def train_llm(
    folders: AnyPath | Iterable[AnyPath],
    out: AnyPath | None = None,
    *,
    jsonl: AnyPath | None = None,
    bundle: AnyPath | None = None,
    jobs: int | None = None,
    **tuning: Any,
) -> Path:
    """Fine-tunes an LLM into the folder `out`, or with `jsonl` only writes the instruction set. Returns that path.

    The command's other flags are keywords: `model=`, `context=`, `prompt=`, `only_shown_scores=`, `merge=`.
    """
    from sotakit.training.llm import job
    from sotakit.training.llm.options import TuningOptions

    _check_options(jobs=jobs)
    if jsonl is not None and out is not None:
        raise SotakitError("--jsonl writes the examples and trains nothing, so --out has no use. Give one of them.")
    work, path = (job.tune, Path(out or "runs/llm-model")) if jsonl is None else (job.write_jsonl, Path(jsonl))
    work(_paths(folders), path, TuningOptions(**tuning), _tables_model(bundle), jobs)
    return path
