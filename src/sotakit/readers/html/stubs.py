"""Tells a page that stands in for a paper from the paper: a login, an error, a check for robots, an abstract."""

import re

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
_LONGEST_STUB, _LONGEST_NOTICE = 1_500, 150  # words


def _holds_scores(table: Table) -> bool:
    return any(cell_values(cell.text) for cell in table.cells)


def _kind(root: Element, draft: Draft, prose: str) -> str | None:
    is_described = any(meta.get("name") == "citation_title" for meta in root.iter("meta"))
    if is_described or with_class(root, "abstract", "blockquote"):
        return "a page with only the paper's abstract"
    words = len(prose.split())
    if draft.abstract and words < 20:
        return "a page with only the paper's abstract"
    texts = [plain_text(element) for element in root.iter("title", "h1", "h2")][:4]
    if words < _LONGEST_NOTICE:
        texts.append(prose)
    for text in texts:
        if kind := next((kind for kind, pattern in _PATTERNS.items() if pattern.search(text)), None):
            return kind
    if any(field.get("type", "").lower() == "password" for field in root.iter("input")):
        return "a login page"
    if words < 30 and not _SCORE.search(prose):
        return "a page with next to no text (scripts are never run)"
    return None


def refuse_stub(root: Element, draft: Draft) -> None:
    """A page with scores in a table, a paper's sections or a long text is read, whatever else it shows."""
    prose = " ".join(block for block in draft.blocks if isinstance(block, str))
    if len(prose.split(maxsplit=_LONGEST_STUB)) > _LONGEST_STUB:
        return
    for block in draft.blocks:
        if isinstance(block, Table) and (block.number or _holds_scores(block)):
            return
        if isinstance(block, Heading) and _SECTION.match(block.title):
            return
    if kind := _kind(root, draft, prose):
        raise UnreadablePaper(f"it is {kind}, not the paper. Save the full text from a browser, or give the PDF.")
