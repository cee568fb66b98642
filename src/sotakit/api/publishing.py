"""Reviewing runs, and making boards and exports of them."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sotakit.api.arguments import check_options, paths_of
from sotakit.api.keywords import checks_keywords
from sotakit.api.records.boards import Board, SurveyRow
from sotakit.errors import SotakitError
from sotakit.files import AnyPath, write_whole, writing_to
from sotakit.paper.record import Records
from sotakit.runs import Run

if TYPE_CHECKING:
    from sotakit.output.serving import Server

Names = str | Iterable[str] | None
AliasesGiven = AnyPath | Mapping[str, Any] | None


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


@checks_keywords
def report(run: AnyPath, out: AnyPath, *, gold: AnyPath | None = None, min_confidence: float | None = None) -> Path:
    """Writes one self-contained page on which a run's tables can be checked, corrected and accepted."""
    from sotakit.output.report import report_page

    check_options(min_confidence=min_confidence)
    opened = Run(run)
    return _write(Path(out), report_page(opened, None if gold is None else Path(gold), min_confidence), [opened])


@checks_keywords
def review(run: AnyPath, file: AnyPath) -> dict[str, int]:
    """Stores the decisions that a report downloaded, or those of another run. Returns their number by action.

    Those that do not fit this run's papers are stored too, and counted as `misfit`.
    """
    from sotakit.runs import reviewing

    return reviewing.review(Run(run).path, Path(file))


@checks_keywords
def misfits(run: AnyPath) -> list[str]:
    """A line for each stored decision that does not fit the run's papers as they are now."""
    from sotakit.runs import reviewing

    return reviewing.misfits(Run(run).path)


@checks_keywords
def serve(runs: AnyPath | Iterable[AnyPath], *, port: int = 0, aliases: AliasesGiven = None) -> "Server":
    """Serves the review and the boards on loopback, in the background, until the server is closed."""
    from sotakit.leaderboards.aliases import Aliases
    from sotakit.output.serving import Server

    return Server(_runs(runs), Aliases.load(aliases), port)


@checks_keywords
def boards(
    runs: AnyPath | Iterable[AnyPath],
    out: AnyPath | None = None,
    *,
    task: Names = None,
    dataset: Names = None,
    metric: Names = None,
    subset: Names = None,
    split: Names = None,
    setting: Names = None,
    aliases: AliasesGiven = None,
    min_confidence: float | None = None,
    reviewed_only: bool = False,
) -> Records[Board]:
    """One ranked board for each benchmark, metric, subset, split and setting. With `out`, also a static site there."""
    from sotakit.leaderboards.aliases import Aliases
    from sotakit.leaderboards.collection import Leaderboards

    check_options(min_confidence=min_confidence)
    opened = _runs(runs)
    wanted = {"task": task, "dataset": dataset, "metric": metric, "subset": subset, "split": split, "setting": setting}
    ranked = Leaderboards(opened, Aliases.load(aliases, opened), wanted, reviewed_only=reviewed_only)
    made = ranked.load(min_confidence).boards()
    if out is not None:
        from sotakit.output.site import write_site

        write_site(ranked, made, Path(out))
    return Records.of(Board, made)


@checks_keywords
def table(
    runs: AnyPath | Iterable[AnyPath],
    out: AnyPath | None = None,
    *,
    dataset: str | Iterable[str],
    bib: AnyPath | None = None,
    metric: Names = None,
    subset: Names = None,
    split: Names = None,
    setting: Names = None,
    system: Names = None,
    top: int | None = None,
    aliases: AliasesGiven = None,
    min_confidence: float | None = None,
    reviewed_only: bool = False,
    as_printed: bool = False,
) -> Records[SurveyRow]:
    """A survey's table of systems by benchmarks, as a record for each system. `out` ends in .tex, .md or .csv.

    A record's score is a number on its column's scale, or with `as_printed` the paper's own text.
    """
    from sotakit.leaderboards.aliases import Aliases
    from sotakit.leaderboards.collection import Leaderboards
    from sotakit.leaderboards.filters import Filters, listed
    from sotakit.leaderboards.survey import survey_of
    from sotakit.output.survey_formats import check_paths, survey_text
    from sotakit.output.survey_table import SurveyTable

    check_options(min_confidence=min_confidence)
    if not (datasets := listed(dataset)):
        raise SotakitError("no benchmark was given. Name each with --dataset.")
    if top is not None and top < 1:
        raise SotakitError(f"--top is {top}. Give 1 or more, or leave it out to take every system.")
    path = None if out is None else Path(out)
    opened, bib_path = _runs(runs), check_paths(path, None if bib is None else Path(bib))
    wanted = {"metric": metric, "subset": subset, "split": split, "setting": setting}
    ranked = Leaderboards(opened, Aliases.load(aliases, opened), wanted, reviewed_only=reviewed_only)
    systems = Filters.of({"system": system}, ranked.aliases, ranked.filters.known)
    made = SurveyTable(survey_of(ranked.load(min_confidence), datasets, systems, top), ranked.papers)
    if path:
        _write(path, survey_text(made, path), opened, "utf-8-sig" if path.suffix.lower() == ".csv" else "utf-8")
    if bib_path:
        _write(bib_path, made.bibliography.bibtex(), opened)
    return Records.of(SurveyRow, made.records(as_printed=as_printed))


@checks_keywords
def export(
    runs: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    format: str | None = None,
    task: Names = None,
    dataset: Names = None,
    metric: Names = None,
    subset: Names = None,
    split: Names = None,
    setting: Names = None,
    aliases: AliasesGiven = None,
    min_confidence: float | None = None,
    reviewed_only: bool = False,
) -> Path:
    """Writes results as csv, jsonl, markdown, latex, pwc or gold; by default in the format that `out` ends in."""
    from sotakit.leaderboards.aliases import Aliases
    from sotakit.leaderboards.collection import Leaderboards
    from sotakit.output import exports
    from sotakit.output.gold import write_gold

    check_options(min_confidence=min_confidence)
    opened, path, form = _runs(runs), Path(out), exports.format_for(Path(out), format)
    wanted = {"task": task, "dataset": dataset, "metric": metric, "subset": subset, "split": split, "setting": setting}
    names = Aliases.load(aliases, opened)
    ranked = Leaderboards(opened, names, wanted, reviewed_only=reviewed_only)
    if ranked.filters.wanted and form not in exports.ENDINGS.values():
        raise SotakitError(f"{form} holds whole papers, or it would call true results wrong. Leave out the filters.")
    if form == "gold":
        write_gold(opened, path, names)
        return path
    if form == "pwc":
        made = ranked.load(min_confidence).boards()
        return _write(path, json.dumps(exports.evaluation_tables(made), indent=1) + "\n", opened)
    found = (
        names.renamed(r) for run in opened for r in run.records(min_confidence) if r["review"] or not reviewed_only
    )
    records = list(filter(ranked.filters.passes_record, found))
    if form in ("csv", "jsonl"):
        # Excel reads UTF-8 only after a byte-order mark.
        return _write(path, exports.flat_text(records, form), opened, "utf-8-sig" if form == "csv" else "utf-8")
    return _write(path, exports.document_text(ranked.load(min_confidence).boards(), records, form), opened)
