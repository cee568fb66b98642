"""Reviewing runs, and making boards and exports of them."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sotakit.api.arguments import check_options, paths_of
from sotakit.errors import SotakitError
from sotakit.files import AnyPath, write_whole, writing_to
from sotakit.runs import Run


def _runs(given: AnyPath | Iterable[AnyPath]) -> list[Run]:
    if not (paths := {path.resolve(): path for path in paths_of(given)}):
        raise SotakitError("no run was given. Give a folder made by `sotakit extract`.")
    return list(map(Run, paths.values()))


def _write(out: Path, text: str, runs: list[Run], encoding: str = "utf-8") -> Path:
    if any(run.rests_on(out) for run in runs):
        raise SotakitError(f"{out}: is one of the run's own files or papers. Choose another --out.")
    with writing_to(out):
        write_whole(out, text, encoding)
    return out


def report(run: AnyPath, out: AnyPath, *, gold: AnyPath | None = None, min_confidence: float | None = None) -> Path:
    """Writes one self-contained page on which a run's results can be checked, accepted, rejected and corrected."""
    from sotakit.output.report import report_page

    check_options(min_confidence=min_confidence)
    opened = Run(run)
    return _write(Path(out), report_page(opened, None if gold is None else Path(gold), min_confidence), [opened])


def review(run: AnyPath, file: AnyPath) -> dict[str, int]:
    """Stores the decisions that the report downloaded beside the run's answers. Returns their number by action."""
    from sotakit.runs import reviewing

    return reviewing.review(Run(run), Path(file))


def boards(
    runs: AnyPath | Iterable[AnyPath],
    out: AnyPath | None = None,
    *,
    task: str | None = None,
    dataset: str | None = None,
    metric: str | None = None,
    aliases: AnyPath | None = None,
    min_confidence: float | None = None,
    reviewed_only: bool = False,
) -> list[dict[str, Any]]:
    """One ranked board for each task, dataset and metric. With `out`, also a static site in that folder."""
    from sotakit.leaderboards.aliases import Aliases
    from sotakit.leaderboards.quotes import quotes_of
    from sotakit.leaderboards.ranking import boards_of
    from sotakit.names import Benchmarks
    from sotakit.runs.findings import findings

    check_options(min_confidence=min_confidence)
    opened = _runs(runs)
    names = Aliases.load(None if aliases is None else Path(aliases), opened)
    found = (f for run in opened for f in findings(run, min_confidence) if f.review or not reviewed_only)
    known = Benchmarks.load().with_user(dict.fromkeys(entry for run in opened for entry in run.user_benchmarks))
    made = boards_of(quotes_of(found, names), names, {"task": task, "dataset": dataset, "metric": metric}, known)
    if out is not None:
        from sotakit.output.site import write_site

        write_site(made, opened, Path(out))
    return made


def export(
    runs: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    format: str | None = None,
    aliases: AnyPath | None = None,
    min_confidence: float | None = None,
    reviewed_only: bool = False,
) -> Path:
    """Writes results as csv, jsonl, markdown, latex, pwc or gold; by default in the format that `out` ends in."""
    from sotakit.leaderboards.aliases import Aliases
    from sotakit.output import exports
    from sotakit.output.gold import write_gold

    check_options(min_confidence=min_confidence)
    opened, path, form = _runs(runs), Path(out), exports.format_for(Path(out), format)
    names = Aliases.load(None if aliases is None else Path(aliases), opened)
    if form == "gold":
        write_gold(opened, path, names)
        return path
    records = [
        names.renamed(r) for run in opened for r in run.records(min_confidence) if r["review"] or not reviewed_only
    ]
    if form in ("csv", "jsonl"):
        # Excel reads UTF-8 only after a byte-order mark.
        return _write(path, exports.flat_text(records, form), opened, "utf-8-sig" if form == "csv" else "utf-8")
    made = boards(opened, aliases=aliases, min_confidence=min_confidence, reviewed_only=reviewed_only)
    if form == "pwc":
        return _write(path, json.dumps(exports.evaluation_tables(made), indent=1) + "\n", opened)
    return _write(path, exports.document_text(made, records, form), opened)
