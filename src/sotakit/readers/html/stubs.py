"""Tells a page that stands in for a paper from the paper: a login, an error, a check for robots, an abstract."""

import re
from itertools import islice

from sotakit.errors import UnreadablePaper
from sotakit.paper import Table
from sotakit.paper.numbers import cell_values
from sotakit.readers.builder import Draft, Heading
from sotakit.readers.html.inline import plain_text
from sotakit.readers.html.tree import Element, with_class

_KINDS = {
    "a check for robots (a captcha)": r"captcha|just a moment|attention required|are you (?:a )?(?:robot|human)"
    r"|not a (?:ro)?bot|verif\w+ (?:that )?you are (?:a )?human|checking your browser|unusual traffic|security check",
    "a login page": r"\b(?:log|sign)[ -]?(?:in|on)\b|authentication required|session (?:has )?expired"
    r"|(?:purchase|buy) (?:this |the )?(?:article|access|pdf)|subscribe to (?:read|continue)|institutional access",
    "an error page": r"^\W*(?:http )?(?:error\W*)?[45]\d\d\b(?![.,]\d)|^error(?: page)?\W*$|not found|access denied"
    r"|forbidden|unauthori[sz]ed|bad (?:gateway|request)|(?:service|temporarily) unavailable|server error"
    r"|too many requests|rate (?:limit|exceeded)|gateway time-?out|no html for|html is not available|fatal error"
    r"|no content available|something went wrong|an error (?:has )?occurred|not recognized|under maintenance",
}
_PATTERNS = {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in _KINDS.items()}
_SECTION = re.compile(r"introduction|method|experiment|result|evaluation|discussion|conclusion|benchmark", re.I)
_SCORE = re.compile(r"\d\.\d|\d ?%")
_RESULT = re.compile(r"(?<![\w./])\d\d\.\d\d?(?![\w.])")
_LONGEST_STUB, _LONGEST_NOTICE = 1_500, 150  # words


def _holds_scores(table: Table) -> bool:
    return any(cell_values(cell.text) for cell in table.cells)


def _short_prose(draft: Draft) -> str | None:
    """None for what is surely no stub: it has scores in a table, a paper's sections or a long text."""
    for block in draft.blocks:
        if isinstance(block, Table) and (block.number or _holds_scores(block)):
            return None
        if isinstance(block, Heading) and _SECTION.match(block.title):
            return None
    prose = " ".join(block for block in draft.blocks if isinstance(block, str))
    return prose if len(prose.split(maxsplit=_LONGEST_STUB)) <= _LONGEST_STUB else None


def _notice(headings: list[str], prose: str) -> str | None:
    is_notice = len(prose.split()) < _LONGEST_NOTICE and not _RESULT.search(prose)
    texts = [*headings, prose] if is_notice else headings
    return next((kind for text in texts for kind, pattern in _PATTERNS.items() if pattern.search(text)), None)


def _kind(root: Element, draft: Draft, prose: str) -> str | None:
    words = len(prose.split())
    is_described = any(meta.get("name") == "citation_title" for meta in root.iter("meta"))
    has_abstract = draft.abstract or with_class(root, "abstract")
    if with_class(root, "abstract", "blockquote") or (has_abstract and (is_described or words < 20)):
        return "a page with only the paper's abstract"
    if kind := _notice([plain_text(element) for element in islice(root.iter("title", "h1", "h2"), 4)], prose):
        return kind
    if any(field.get("type", "").lower() == "password" for field in root.iter("input")):
        return "a login page"
    if words < 30 and not _SCORE.search(prose) and not any(isinstance(block, Table) for block in draft.blocks):
        return "a page with next to no text (scripts are never run)"
    return None


def _refusal(kind: str) -> UnreadablePaper:
    return UnreadablePaper(f"it is {kind}, not the paper. Save the full text from a browser, or give the PDF.")


def refuse_stub(root: Element, draft: Draft) -> None:
    if (prose := _short_prose(draft)) is not None and (kind := _kind(root, draft, prose)):
        raise _refusal(kind)


def refuse_notice(draft: Draft) -> None:
    """For such a page after its conversion to Markdown. A short card may say "log in", so its title decides."""
    prose = _short_prose(draft)
    if prose is not None and (kind := _notice([draft.title], "" if draft.title else prose)):
        raise _refusal(kind)
