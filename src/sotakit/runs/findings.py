"""A run's results as its review leaves them, each with its paper. Boards and exports are made of these."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sotakit.extractors.showing import shown
from sotakit.paper import Answer, Paper, Result
from sotakit.paper.numbers import first_value
from sotakit.readers.annotations import without_version
from sotakit.runs.corrections import CorrectedPaper, ExtractedPaper
from sotakit.runs.decisions import Decision, in_force
from sotakit.runs.fitting import Fitter
from sotakit.runs.result_record import ResultRecord
from sotakit.runs.reviewing import warn_of_misfits
from sotakit.runs.reviews import ReviewFile
from sotakit.runs.store import StoredRun

log = logging.getLogger("sotakit")

_ARXIV_ID = re.compile(r"(?:arxiv[-_:. ]?)?((\d\d)(0[1-9]|1[0-2])\.\d{4,5}(?:v\d{1,2})?)", re.IGNORECASE)
COLUMNS = tuple(ResultRecord.__annotations__)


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
    run: StoredRun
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


def decisions_by_paper(run: StoredRun) -> dict[str, list[Decision]]:
    """Those that are in force and fit, the oldest first."""
    review, found = ReviewFile(run.path).read(), {}
    by_work = {work: in_force(decisions) for work, decisions in review.by_work().items()}
    for answer in run.answers.values():
        if answer.answered and (decisions := by_work.get(without_version(answer.paper))):
            fit = Fitter(ExtractedPaper(run.paper(answer.paper), answer), review.tables).take(decisions)
            if fit.decisions:
                found[answer.paper] = fit.decisions
    fitting = {decision.id for decisions in found.values() for decision in decisions}
    warn_of_misfits(run.path, sum(map(len, by_work.values())) - len(fitting))
    return found


def reviewed(
    run: StoredRun, paper: Paper, answer: Answer, decisions: list[Decision], floor: float | None = None
) -> list[Finding]:
    """One paper's findings. `decisions` are as `decisions_by_paper` gives them."""
    all_rows = bool(run.info["settings"].get("all_rows"))
    marked = CorrectedPaper(ExtractedPaper(paper, answer), decisions, all_rows=all_rows).results()
    likely = {result.id for result in shown([result for result, _ in marked], floor)}
    return [
        Finding(run, paper, result, mark, result.id in likely or bool(mark and result.likely))
        for result, mark in marked
    ]


def findings(run: StoredRun, min_confidence: float | None = None) -> Iterator[Finding]:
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


def records(run: StoredRun, min_confidence: float | None = None) -> list[dict[str, Any]]:
    return [found.record() for found in findings(run, min_confidence) if found.is_likely or min_confidence is None]
