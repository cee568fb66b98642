"""Which quotes count where several runs hold one paper, or several versions of it."""

import re
from dataclasses import dataclass

from sotakit.leaderboards.quotes import Quote

_VERSIONED = re.compile(r"(?:arxiv[-_:. ]?)?(\d{4}\.\d{4,5})(?:v(\d{1,2}))?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Copy:
    paper: str
    is_reviewed: bool
    quotes: list[Quote]


def work_of(paper: str) -> str:
    """The same for every version of an arXiv paper."""
    match = _VERSIONED.fullmatch(paper)
    return match[1] if match else paper


def _version(paper: str) -> tuple[int, str]:
    match = _VERSIONED.fullmatch(paper)
    return int(match[2] or 0) if match else 0, paper


def _place(quote: Quote) -> object:
    """The same for one printed number, whatever a run calls it."""
    at = quote.result.evidence
    return at and (at.text if at.table is None else (at.table, at.row, at.col), quote.number.text)


def counted(copies: list[Copy]) -> list[Quote]:
    """Reviewed copies win over the others, and then the latest version. Each number counts once."""
    reviewed = [copy for copy in copies if copy.is_reviewed]
    candidates = reviewed or [copy for copy in copies if copy.quotes] or copies
    latest = max((copy.paper for copy in candidates), key=_version)
    chosen = [copy.quotes for copy in candidates if copy.paper == latest]
    if len(chosen) == 1:
        return chosen[0]
    # What one reviewed copy lacks, its reviewer may have rejected.
    in_all = set.intersection(*(set(map(_place, quotes)) for quotes in chosen))
    found: list[Quote] = []
    for quotes in [[quote for quote in quotes if quote.review] for quotes in chosen] + chosen:
        taken = set(map(_place, found))
        found += [q for q in quotes if _place(q) not in taken and (q.review or not reviewed or _place(q) in in_all)]
    return found
