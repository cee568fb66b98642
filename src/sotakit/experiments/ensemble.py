"""Makes a new run from several, by vote. It reads only the stored runs."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.experiments.systems import distinct_names
from sotakit.experiments.table_voting import elect_tables, have_tables
from sotakit.experiments.voting import elect_results
from sotakit.extractors.assembly import as_chosen
from sotakit.extractors.claim import Claim
from sotakit.extractors.model import TablesModel
from sotakit.extractors.submitting import is_answerable
from sotakit.extractors.voting import votes_needed
from sotakit.paper import Answer, Paper, Result
from sotakit.runs import Run
from sotakit.runs.calls import CallLog
from sotakit.runs.store import RESULTS, is_run, read_info, store_paper
from sotakit.runs.writer import writing
from sotakit.scoring.selection import Selection

log = logging.getLogger("sotakit")


def _grounded_in(paper: Paper, results: list[Result]) -> list[Result]:
    """For a run that read another file of the paper, whose offsets mean nothing in this one."""
    tables = TablesModel.of()
    grounder = tables.grounder(paper, tables.probabilities(paper))
    claims = (Claim(r.task, r.dataset, r.metric, r.score, r.model, r.confidence, r.score_confidence) for r in results)
    return [replace(grounder.ground([c])[0], claimed=r.claimed) for c, r in zip(claims, results, strict=True)]


def _answer(paper_id: str, members: dict[str, Run], min_votes: int | None, out: Path) -> Answer:
    """A run that failed on the paper has no vote, and least of all one for "unanswerable"."""
    answers = {name: run.answers[paper_id] for name, run in members.items()}
    voters = [name for name, answer in answers.items() if answer.answered]
    absent = [f"{name}: {answer.error or answer.status}" for name, answer in answers.items() if not answer.answered]
    if len(voters) < votes_needed(len(members), min_votes):
        error = f"{paper_id}: too few runs have an answer ({'; '.join(absent)}). Finish them, then vote again."
        return Answer(paper_id, "failed", error)
    papers = [members[name].paper(paper_id) for name in voters]
    source, warnings = answers[voters[0]].source, [f"no vote from {reason}" for reason in absent]
    store_paper(out, papers[0], source["sha256"])
    needed = votes_needed(len(voters), min_votes)
    if sum(answers[name].status == "results" for name in voters) < needed:
        return Answer(paper_id, "unanswerable", None, warnings, [], source)
    cast = [answers[name] for name in voters]
    has_tuples = sum(map(is_answerable, cast)) >= needed
    ballots = [Selection().results(answer) if has_tuples else [] for answer in cast]
    for place, paper in enumerate(papers):
        if ballots[place] and (paper.text, paper.tables) != (papers[0].text, papers[0].tables):
            ballots[place] = _grounded_in(papers[0], ballots[place])
            warnings.append(f"{voters[place]} read another file, so its results were grounded again in {voters[0]}'s")
    results = elect_results(paper_id, ballots, needed, warnings)
    if not have_tables(cast):
        return Answer(paper_id, "results" if has_tuples else "unanswerable", None, warnings, as_chosen(results), source)
    all_rows = any(run.info["settings"].get("all_rows") for run in members.values())
    tables, results = elect_tables(papers[0], cast, results, needed, warnings, all_rows=all_rows)
    return Answer(paper_id, "results" if results else "unanswerable", None, warnings, results, source, None, tables)


def _checked_members(paths: Sequence[Path], out: Path | None, min_votes: int | None) -> dict[str, Run]:
    places = [path.resolve() for path in paths]
    if len(set(places)) < max(len(places), 2):
        raise SotakitError("an ensemble needs two or more different runs. Give each of them once.")
    if min_votes is not None and not 1 <= min_votes <= len(paths):
        raise SotakitError(f"--min-votes is {min_votes}, and there are {len(paths)} runs. Give 1 to {len(paths)}.")
    if out is not None and out.resolve() in places:
        raise SotakitError(f"{out}: is one of the runs that vote. Choose another --out.")
    return dict(zip(distinct_names(paths), map(Run, paths), strict=True))


def _identity(members: dict[str, Run], min_votes: int | None) -> dict[str, Any]:
    settings: dict[str, Any] = {"extractor": "ensemble", "members": list(members), "min_votes": min_votes}
    if benchmarks := dict.fromkeys(entry for run in members.values() for entry in run.user_benchmarks):
        settings["benchmarks"] = [entry.to_dict() for entry in benchmarks]
    hashes = [hashlib.sha256((run.path / RESULTS).read_bytes()).hexdigest() for run in members.values()]
    return {"settings": settings, "models": {"members": hashes}}


def make_ensemble(paths: Sequence[Path], out: Path | None, min_votes: int | None, *, overwrite: bool) -> Run:
    members = _checked_members(paths, out, min_votes)
    held = [set(run.answers) for run in members.values()]
    if not (shared := set.intersection(*held)):
        raise SotakitError(f"{', '.join(members)}: share no paper. Give runs over the same papers.")
    if left_out := set.union(*held) - shared:
        log.warning("%d paper(s) are not in every run and are left out, such as %s", len(left_out), min(left_out))
    identity = _identity(members, min_votes)
    tag = hashlib.sha256(ascii(([path.resolve() for path in paths], min_votes)).encode()).hexdigest()[:8]
    out = out or Path("runs", f"ensemble-{tag}")
    # The same vote is held anew, since its members may have been finished since.
    is_same_vote = is_run(out) and read_info(out)["settings"] == identity["settings"]
    with writing(out, identity, overwrite=overwrite or is_same_vote) as writer, closing(CallLog(out)) as calls:
        writer.begin(sorted(shared), [])
        for paper in sorted(shared):
            writer.append(_answer(paper, members, min_votes, out))
        for run in members.values():
            writer.info["usage"]["seconds"] += run.info["usage"]["seconds"] * len(shared) / len(run.answers)
            for call in (call for call in run.calls() if call["paper"] in shared):
                calls.record(call)
        writer.info["usage"].update(calls.usage)
    return Run(out)
