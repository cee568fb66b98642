"""Scoring, submitting and comparing runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sotakit.api.arguments import check_options, paths_of, tables_model
from sotakit.api.keywords import checks_keywords
from sotakit.api.records.experiments import Comparison, Sweep
from sotakit.api.records.scores import CorpusStats, Scores
from sotakit.files import AnyPath
from sotakit.options import joined

if TYPE_CHECKING:
    from sotakit.runs import Run


@checks_keywords
def score(
    run_or_submission: Run | AnyPath,
    gold: AnyPath,
    *,
    scored_only: bool = False,
    min_confidence: float | None = None,
    raw: bool = False,
    as_printed: bool = False,
) -> Scores:
    """The official measures and whole-tuple F1, in percent, of a run, a submission folder or a zip.

    If `gold` is a .jsonl file of table labels: the `own` and `whole` measures of a run or of its .jsonl export.
    """
    from sotakit.readers.table_labels import is_jsonl
    from sotakit.scoring.scorer import score_path
    from sotakit.scoring.selection import Selection
    from sotakit.scoring.table_scorer import score_against_labels

    check_options(min_confidence=min_confidence)
    scorer = score_against_labels if is_jsonl(Path(gold)) else score_path
    return Scores.of(
        scorer(Path(run_or_submission), Path(gold), Selection(min_confidence, scored_only, raw, as_printed))
    )


@checks_keywords
def submit(
    run: Run | AnyPath,
    out: AnyPath,
    *,
    fill_failed: str | None = None,
    scored_only: bool = False,
    min_confidence: float | None = None,
    raw: bool = False,
    as_printed: bool = False,
) -> Path:
    """Writes a Codalab zip. Failed papers block it, unless `fill_failed` is "unanswerable"."""
    from sotakit.output.codalab import write_submission
    from sotakit.runs import Run
    from sotakit.scoring.selection import Selection

    check_options(min_confidence=min_confidence, fill_failed=fill_failed)
    write_submission(Run(run), Path(out), Selection(min_confidence, scored_only, raw, as_printed), fill_failed)
    return Path(out)


@checks_keywords
def compare(
    runs: Iterable[Run | AnyPath],
    gold: AnyPath,
    *,
    baseline: Run | AnyPath | None = None,
    measure: str | None = None,
    resamples: int = 1000,
    seed: int = 0,
    rouge: bool = False,
    scored_only: bool = False,
    min_confidence: float | None = None,
    raw: bool = False,
    bundle: AnyPath | None = None,
    out: AnyPath | Iterable[AnyPath] = (),
) -> Comparison:
    """Compares runs and submissions on the papers they share. Each file of `out` gets the format of its ending.

    `measure` is by default OVERALL_EXACT_f1, or own_f1_by_paper if `gold` is a .jsonl file of table labels.
    """
    from sotakit.experiments.comparison import Statistics, compare_paths
    from sotakit.output.comparison_formats import format_of, write_comparison
    from sotakit.scoring.selection import Selection

    check_options(min_confidence=min_confidence)
    files = {path: format_of(path) for path in paths_of(out)}
    comparison = compare_paths(
        paths_of(runs),
        Path(gold),
        None if baseline is None else Path(baseline),
        Selection(min_confidence, scored_only, raw),
        tables_model(bundle).catalogue,
        Statistics.for_gold(Path(gold), measure, resamples, seed, rouge=rouge),
    )
    for path in files:
        write_comparison(comparison, path)
    return Comparison.of(comparison)


@checks_keywords
def sweep(
    file: AnyPath,
    *,
    input: AnyPath | None = None,
    gold: AnyPath | None = None,
    out: AnyPath | None = None,
    base_url: str | Sequence[str] | None = None,
    sample: int | None = None,
    fill_failed: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    arxiv_url: str | None = None,
    dry_run: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Sweep:
    """Runs what is left of a sweep and returns its ranking; with `dry_run`, the calls and cost that this would take."""
    from sotakit.cluster import workers_for
    from sotakit.experiments.sweep import job

    check_options(jobs=jobs, sample=sample, fill_failed=fill_failed)
    flags = {
        "input": input,
        "gold": gold,
        "out": out,
        "base_url": joined(base_url),
        "sample": sample,
        "arxiv_url": arxiv_url,
        "fill_failed": fill_failed,
    }
    overrides = {name: value for name, value in flags.items() if value is not None}
    if dry_run:
        return Sweep.of(job.dry_run(Path(file), overrides, jobs))
    with workers_for(scheduler, jobs) as workers:
        return Sweep.of(job.sweep(Path(file), overrides, workers, progress))


@checks_keywords
def ensemble(
    runs: Iterable[Run | AnyPath], out: AnyPath | None = None, *, min_votes: int | None = None, overwrite: bool = False
) -> Run:
    """Makes a new run by vote. Where names are tied, the earlier run's win."""
    from sotakit.experiments.ensemble import make_ensemble

    return make_ensemble(paths_of(runs), None if out is None else Path(out), min_votes, overwrite=overwrite)


@checks_keywords
def stats(folder: AnyPath, *, top: int = 10, jobs: int | None = None, arxiv_url: str | None = None) -> CorpusStats:
    """Counts of a corpus, its `top` most frequent labels, and the share of gold labels found in their papers."""
    from sotakit.scoring.corpus_stats import describe

    check_options(jobs=jobs)
    return CorpusStats.of(describe(Path(folder), top, jobs, arxiv_url))
