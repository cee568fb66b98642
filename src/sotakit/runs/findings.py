"""A run's results as its review leaves them, each with its paper. Boards and exports are made of these."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sotakit.extractors.showing import shown
from sotakit.extractors.submitting import as_listed
from sotakit.paper import Answer, Evidence, Paper, Reference, Result
from sotakit.paper.numbers import first_value
from sotakit.paper.result_table import Kind
from sotakit.runs.reviews import Decision, stored_decisions
from sotakit.runs.store import Run
from sotakit.tables.results import results_of

log = logging.getLogger("sotakit")

_ARXIV_ID = re.compile(r"(?:arxiv[-_:. ]?)?((\d\d)(0[1-9]|1[0-2])\.\d{4,5}(?:v\d{1,2})?)", re.IGNORECASE)
_MARKS = {"accept": "accepted", "edit": "edited", "add": "added"}
COLUMNS = (
    *("paper", "title", "task", "dataset", "metric", "score", "value", "model", "own", "cites", "confidence", "likely"),
    *("grounding", "review", "evidence", "table", "row", "col", "page", "start", "end", "date", "url", "id", "run"),
    *("table_number", "subset", "split", "setting", "role", "table_kind", "spread", "probability", "listed_as"),
)
_OF_A_CELL = ("cites", "subset", "split", "setting", "table_kind", "spread")
_OF_A_PLACE = ("confidence", "mentions", "wording", "claimed", "cites", "subset", "split", "setting", "table_kind")
_OF_A_TUPLE = ("usual_form", "probability", "catalogue_names", "listed_as")


def arxiv_facts(name: str | None) -> tuple[str | None, str | None]:
    """The month and the address that an arXiv id gives."""
    match = _ARXIV_ID.fullmatch(name or "")
    return (f"20{match[2]}-{match[3]}", f"https://arxiv.org/abs/{match[1]}") if match else (None, None)


def date_and_link(paper: Paper) -> tuple[str | None, str | None]:
    """As the paper states them. An arXiv id stands in for what it leaves out, and adds the month to a bare year."""
    month, address = arxiv_facts(paper.id)
    month = month or arxiv_facts((paper.link or "").partition("arxiv.org/abs/")[2])[0]
    return month if month and month.startswith(paper.date or "") else paper.date, paper.link or address


@dataclass(frozen=True, slots=True)
class Finding:
    run: Run
    paper: Paper
    result: Result
    review: str | None  # accepted, edited or added
    is_likely: bool

    def record(self) -> dict[str, Any]:
        result, evidence, number = self.result, self.result.evidence, first_value(self.result.score or "")
        date, url = date_and_link(self.paper)
        found = {"paper": self.paper.id, "title": self.paper.title, "date": date, "url": url, "run": str(self.run.path)}
        values: dict[str, Any] = (evidence.to_dict() if evidence else {}) | result.to_dict() | found
        values |= {"value": number.full_value if number else None, "evidence": evidence.text if evidence else None}
        values |= {"cites": "; ".join(work.text for work in result.cites) or None}
        if evidence and evidence.table is not None:
            values["table_number"] = self.paper.tables[evidence.table].number
        values |= {"review": self.review, "likely": self.is_likely}
        return {name: values.get(name) for name in COLUMNS}


def _on_cells(decisions: list[Decision], answer: Answer) -> list[Decision]:
    """A decision from before results had their cells' ids names its result by the tuple's."""
    ids = {as_listed(answer.paper, result).id: result.id for result in answer.results if result.catalogue_names}
    moved = (
        decision.model_copy(update={"result": ids.get(decision.result, decision.result)}) for decision in decisions
    )
    return list({decision.result: decision for decision in moved}.values())


def decisions_by_paper(run: Run) -> dict[str, list[Decision]]:
    found, stale = defaultdict(list), set()
    for decision in stored_decisions(run.path):
        if decision.paper in run.answers and run.answers[decision.paper].source.get("sha256") == decision.sha256:
            found[decision.paper].append(decision)
        else:
            stale.add(decision.paper)
    if stale:
        log.warning(
            "%s: %d paper(s) changed after their review, which is ignored: %s", run.path, len(stale), min(stale)
        )
    return {paper: _on_cells(decisions, run.answers[paper]) for paper, decisions in found.items()}


def _cited_in_row(paper: Paper, evidence: Evidence | None) -> list[Reference]:
    cells = paper.tables[evidence.table].cells if evidence and evidence.table is not None else []
    keys = {key for cell in cells if evidence and cell.row == evidence.row for key in cell.citations}
    return [work for work in paper.references if work.key in keys]


def _labelled_at(paper: Paper, answer: Answer, evidence: Evidence | None, score: str | None) -> Result | None:
    """What the labels say of the cell that a reviewer pointed to, though the run may keep no result for it."""
    tables = [table for table in answer.tables if evidence and table.table == evidence.table]
    cells = (cell for table in tables for cell in results_of(paper, table) if cell.score == score)
    return next((cell for cell in cells if cell.evidence and evidence and cell.evidence.start == evidence.start), None)


def _decided(decision: Decision, result: Result | None, paper: Paper, answer: Answer) -> Result:
    evidence = Evidence(**decision.evidence.model_dump()) if decision.evidence else None
    names = str(decision.task), str(decision.dataset), str(decision.metric)
    grounding = "exact" if evidence else "missing"
    made = Result(decision.result, *names, decision.score, decision.model, bool(decision.own), 1.0, grounding, evidence)  # type: ignore[arg-type]
    made.likely, made.role = True, "main" if made.own else "baseline"
    if result is None or (result.evidence and replace(result.evidence, part=None)) != evidence:
        if cell := _labelled_at(paper, answer, evidence, decision.score):
            return replace(made, **{name: getattr(cell, name) for name in _OF_A_CELL})
        kind: Kind | None = "main" if evidence and evidence.table is not None else None
        return replace(made, cites=_cited_in_row(paper, evidence), table_kind=kind)
    kept = list(_OF_A_PLACE)
    if decision.score == result.score:
        kept += ["evidence", "spread"]
        if names == (result.task, result.dataset, result.metric):
            kept += _OF_A_TUPLE
    if made.own == result.own:
        kept.append("role")
    return replace(made, **{name: getattr(result, name) for name in kept})


def reviewed(
    run: Run, paper: Paper, answer: Answer, decisions: list[Decision], floor: float | None
) -> Iterator[Finding]:
    """The rows beside a result follow its fate and its names, unless they have a decision of their own."""
    decided = {decision.result: decision for decision in decisions if decision.action != "undo"}
    results = {result.id: result for result in answer.results}
    likely = {result.id for result in shown(answer.results, floor)}
    for decision in decided.values():
        if decision.action in _MARKS:
            yield Finding(
                run,
                paper,
                _decided(decision, results.get(decision.result), paper, answer),
                _MARKS[decision.action],
                True,
            )
    for result in (result for result in answer.results if result.id not in decided and "" not in decided):
        lead = decided.get(result.beside or result.id)
        if lead is None:
            yield Finding(run, paper, result, None, result.id in likely)
        elif lead.action != "reject":
            named = replace(result, task=str(lead.task), dataset=str(lead.dataset), metric=str(lead.metric))
            yield Finding(run, paper, named, None, True)


def findings(run: Run, min_confidence: float | None = None) -> Iterator[Finding]:
    decisions = decisions_by_paper(run)
    if unanswered := [answer.paper for answer in run.answers.values() if not answer.answered]:
        log.warning(
            "%s: %d paper(s) failed or are pending, and are missing here: %s",
            run.path,
            len(unanswered),
            ", ".join(unanswered[:5]),
        )
    for answer in run.answers.values():
        if answer.results or decisions.get(answer.paper):
            yield from reviewed(run, run.paper(answer.paper), answer, decisions.get(answer.paper, []), min_confidence)


def records(run: Run, min_confidence: float | None = None) -> list[dict[str, Any]]:
    return [found.record() for found in findings(run, min_confidence) if found.is_likely or min_confidence is None]
