"""Stores decisions in a run, tied to its papers' cells, and lists those that do not fit."""

import logging
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from sotakit.errors import SotakitError
from sotakit.readers.annotations import without_version
from sotakit.runs.corrections import ExtractedPaper
from sotakit.runs.decisions import NAMES, ON_RESULTS, Decision, in_force
from sotakit.runs.fitting import Fitter
from sotakit.runs.index import RunIndex
from sotakit.runs.locating import Misfit, NotPrinted
from sotakit.runs.reviews import DamagedReview, Review, ReviewFile, read_review
from sotakit.runs.store import REVIEW, is_run

log = logging.getLogger("sotakit")


class Fitted(NamedTuple):
    review: Review  # with each decision that fits in its fitted form
    misfits: dict[str, Misfit]  # by id


def _lines(name: str, numbers: list[int] | None) -> list[str]:
    return [f"{name} {', '.join(str(number + 1) for number in numbers[:8])}"] if numbers else []


def described(decision: Decision, review: Review) -> str:
    """Enough for a person to make it again. Rows and columns count from 1."""
    table = review.tables.get(decision.table or "")
    said = [decision.action, table.name] if table else [decision.action]
    if decision.action in ON_RESULTS:
        names = [getattr(decision, name) for name in NAMES if name != "own"]
        return ", ".join([*said, *filter(None, names), decision.score or f"result {decision.result}"])
    for label in (stored.label for stored in decision.labels[:3]):
        said += _lines("row", label.rows) + _lines("column", label.cols)
        said += [f"{facet} = {name or 'none'}" for facet, name in label.facets.items()]
        if label.skip is not None:
            said.append("no score" if label.skip else "scores")
    return ", ".join([*said, f"kind = {decision.kind}"] if decision.kind else said)


def fitted(
    review: Review, works: Iterable[str], papers: Iterable[str], read: Callable[[str], ExtractedPaper]
) -> Fitted:
    """Fits the decisions on these works to the `papers` of a run. One that fits no version there is a misfit."""
    by_work, copies = review.by_work(), defaultdict(list)
    for paper in papers:
        copies[without_version(paper)].append(paper)
    found = Fitted(Review(dict(review.decisions), dict(review.tables)), {})
    for work in works:
        decisions = in_force(by_work.get(work, ()))
        causes = {decision.id: Misfit("the run has no answer for this paper") for decision in decisions}
        for paper in copies[work] if decisions else ():
            with suppress(SotakitError):
                fitter = Fitter(read(paper), review.tables)
                fit = fitter.take(decisions)
                causes |= {decision.id: cause for decision, cause in fit.misfits if decision.id in causes}
                for decision in fit.decisions:
                    causes.pop(decision.id, None)
                    stored = review.decisions[decision.id]
                    if (stored.paper == paper or stored.paper not in copies[work]) and stored != decision:
                        found.review.decisions[decision.id] = decision
                found.review.tables.update(fitter.tables())
        found.misfits.update(causes)
    return found


def fitted_to_run(folder: Path, review: Review) -> Fitted:
    index = RunIndex(folder)
    return fitted(review, review.by_work(), index.outlines(), index.extracted)


def misfit_entries(found: Fitted) -> list[dict[str, str]]:
    decisions = map(found.review.decisions.__getitem__, found.misfits)
    return [
        {"id": d.id, "paper": d.paper, "text": f"{described(d, found.review)}: {found.misfits[d.id]}"}
        for d in decisions
    ]


def misfits(folder: Path) -> list[str]:
    """A line for each stored decision that does not fit the run as it is now."""
    entries = misfit_entries(fitted_to_run(folder, ReviewFile(folder).read()))
    return [f"{entry['paper']}: {entry['text']}" for entry in entries]


def warn_of_misfits(folder: Path, count: int) -> None:
    if count:
        log.warning(
            "%s: %d decision(s) no longer fit their papers. They are kept, and `sotakit review %s` lists them",
            *(folder, count, folder),
        )


def tie_to_cells(folder: Path) -> int:
    """Done around each extraction, since a result's id says nothing once its answer is gone. Counts the misfits."""
    file = ReviewFile(folder)
    if is_run(folder) and file.path.exists():
        with suppress(DamagedReview), file.locked():
            found = fitted_to_run(folder, stored := file.read())
            if found.review != stored:
                file.write(found.review)
            return len(found.misfits)
    return 0


def _timed(incoming: Review, stored: Review) -> Review:
    """A decision without a time is new, unless the run has this very one, and comes after all that it has."""
    times = [decision.time for review in (stored, incoming) for decision in review.decisions.values()]
    now, decisions = max([datetime.now(UTC), *times]), []
    undone = {name for decision in incoming.decisions.values() for name in decision.undoes}
    for number, decision in enumerate(incoming.decisions.values(), 1):
        is_known = decision.cell and decision.id in stored.decisions
        if decision.at is None and not is_known and decision.id not in undone:
            decision = decision.changed(id=secrets.token_hex(8), at=now + timedelta(milliseconds=number))
        decisions.append(decision)
    return Review({decision.id: decision for decision in decisions}, incoming.tables)


def _under_own_ids(incoming: Review, index: RunIndex) -> Review:
    """The same file may have another name in this run."""
    outlines = index.outlines()
    works = set(map(without_version, outlines))
    by_hash = {outline.sha256: paper for paper, outline in outlines.items() if outline.sha256}
    decisions = {
        name: d.changed(paper=by_hash[d.sha256]) if d.sha256 in by_hash and without_version(d.paper) not in works else d
        for name, d in incoming.decisions.items()
    }
    return Review(decisions, incoming.tables)


def _read(source: Path) -> Review:
    """Another run still knows the cells behind the ids in its own review."""
    folder = source.parent if source.name == REVIEW and is_run(source.parent) else source
    if not is_run(folder):
        return read_review(source)
    if not (folder / REVIEW).exists():
        raise SotakitError(f"{folder}: has no review. Give a run that was reviewed, or the file that its report saved.")
    return fitted_to_run(folder, ReviewFile(folder).read()).review


def _check(source: Path, incoming: Review, found: Fitted) -> None:
    """A mistyped score, or a file of which nothing fits, is a mistake in the command and no change in a paper."""
    counted = [decision for decision in incoming.decisions.values() if decision.action != "undo"]
    is_foreign = all(decision.id in found.misfits for decision in counted)
    for number, decision in enumerate(incoming.decisions.values(), 1):
        cause = found.misfits.get(decision.id)
        if cause and (is_foreign or (isinstance(cause, NotPrinted) and not decision.sha256)):
            raise SotakitError(
                f"{source}: decision {number}, on {decision.paper}, cannot be used: {cause}. Nothing was stored. "
                "Check that the file is of this run's papers, or remove that decision."
            )


def _counts(incoming: Review, stored: Review, found: Fitted) -> dict[str, int]:
    latest = {(d.paper, d.result): d.time for d in in_force(stored.decisions.values()) if d.result}
    counts = Counter[str]()
    for decision in map(found.review.decisions.__getitem__, incoming.decisions):
        if decision.id in found.misfits:
            counts["misfit"] += 1
        elif decision.time < latest.get((decision.paper, decision.result), decision.time):
            counts["outdated"] += 1
        else:
            counts[decision.action] += 1
    return dict(counts)


def review(folder: Path, source: Path) -> dict[str, int]:
    """Adds the decisions of a file or of another run. Those that do not fit are stored too, and named."""
    file, index = ReviewFile(folder), RunIndex(folder)
    incoming = _under_own_ids(_read(source), index)
    with file.locked():
        try:
            stored, is_damaged = file.read(), False
        except DamagedReview:
            stored, is_damaged = Review(), True
        incoming = _timed(incoming, stored)
        found = fitted(stored.joined(incoming), incoming.by_work(), index.outlines(), index.extracted)
        _check(source, incoming, found)
        if is_damaged:
            log.warning("the run's earlier review is damaged and no longer counts; it is kept as %s", file.set_aside())
        file.write(found.review)
    for entry in misfit_entries(found):
        if entry["id"] in incoming.decisions:
            log.warning("kept, but does not fit: %s: %s", entry["paper"], entry["text"])
    return _counts(incoming, stored, found)
