"""What a bibliography entry says of its work, and which entry a citation in a table means."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from sotakit.paper import Paper, Reference, Span

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]{1,200}[^\s\"<>.,;)\]]")
_ARXIV = re.compile(r"(?i:arxiv|corr|abs/)\D{0,30}?(\d{2}[01]\d\.\d{4,5})(?!\d)|\b([a-z-]{2,9}(?:\.[A-Z]{2})?/\d{7})\b")
_ARXIV_DIGITS = re.compile(r"[./]\d{4}")  # far quicker to look for than the whole id
_NOT_A_DATE = re.compile(
    rf"(?=[\dhaArR])(?:https?://\S+|{_DOI.pattern}|\d+ ?[-–]+ ?\d+|\d{{4}}\.\d{{4,5}}|(?i:accessed|retrieved).*)"
)
_YEAR = r"(?<![\d.:])((?:1[89]|20)\d\d)([a-z]?)(?!\d)"
_YEARS = (re.compile(rf"\({_YEAR}\)|\. {_YEAR}\."), re.compile(rf".*{_YEAR}"))
_LABEL = re.compile(r"\[([^\[\]]{1,20})\]|(\d{1,3})[.)]? ")
_BRACKETED = re.compile(r"\[([^\[\]]{1,60})\]")
_AUTHOR_YEAR = re.compile(
    rf"([A-ZÀ-Ž][\w'’-]{{1,30}})(?: et\.? al\.?| (?:and|&) ([A-ZÀ-Ž][\w'’-]{{1,30}}))?,? ?[(\[]?{_YEAR}"
)
_PRINTED_LABELS = ("html", "markdown", "docling")  # as in a PDF, an entry may begin with its [12]
_FIRST_AUTHOR = 45  # characters


def _dated(text: str) -> tuple[int, str] | None:
    """The year, with the letter that parts an author's works of one year."""
    plain = _NOT_A_DATE.sub(" ", text[:1000])
    match = _YEARS[0].search(plain) or _YEARS[1].match(plain)
    year, letter = [group for group in match.groups() if group is not None] if match else (None, "")
    return (int(year), letter) if year else None


def describe(reference: Reference) -> None:
    """Only what is printed."""
    text, dated = reference.text, _dated(reference.text)
    doi = _DOI.search(text) if "10." in text else None
    arxiv = _ARXIV.search(text) if _ARXIV_DIGITS.search(text) else None
    reference.year = reference.year or (dated[0] if dated else None)
    reference.doi = reference.doi or (doi[0] if doi else None)
    reference.arxiv = reference.arxiv or (arxiv[1] or arxiv[2] if arxiv else None)


def _folded(text: str) -> list[str]:
    return re.findall("[a-z]+", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower())


class _Resolver:
    def __init__(self, paper: Paper) -> None:
        self.paper = paper

    @cached_property
    def labels(self) -> dict[str, str]:
        """A PDF prints each entry's label. In TEI, the prose shows which entry a number means."""
        cited = (span for span in self.paper.spans if span.label == "citation" and span.target)
        labels = {span.text.strip("[], "): str(span.target) for span in cited if self.paper.reference_method == "tei"}
        for reference in self.paper.references:
            if (reference.page or self.paper.reference_method in _PRINTED_LABELS) and (
                label := _LABEL.match(reference.text)
            ):
                labels.setdefault((label[1] or label[2]).replace("^", "").replace(" ", ""), reference.key)
        return labels

    @cached_property
    def by_year(self) -> dict[int | None, list[Reference]]:
        found: dict[int | None, list[Reference]] = {}
        for reference in self.paper.references:
            found.setdefault(reference.year, []).append(reference)
        return found

    def _by_author(self, match: re.Match[str]) -> str | None:
        """Only if one entry fits best: a guess would credit a result to the wrong work."""
        surname, second, ranks = _folded(match[1])[-1:], _folded(match[2] or "")[-1:], []
        for entry in self.by_year.get(int(match[3]), ()):
            first = _folded(re.split(r",|\band\b|&|;", entry.text[:_FIRST_AUTHOR])[0])
            if surname and surname[0] in first and set(second) <= set(_folded(entry.text[:150])):
                ranks.append(((_dated(entry.text) or (0, ""))[1] != match[4], entry.key))
        ranks.sort()
        return ranks[0][1] if ranks and (len(ranks) == 1 or ranks[0][0] < ranks[1][0]) else None

    def citations(self, text: str) -> Iterator[tuple[int, int, str]]:
        for bracket in _BRACKETED.finditer(text):
            for label in re.split("[,;]", bracket[1].replace("^", "").replace(" ", "")):
                if label in self.labels:
                    yield *bracket.span(), self.labels[label]
        for match in _AUTHOR_YEAR.finditer(text[:300]):
            if key := self._by_author(match):
                yield *match.span(), key


def link_citations(paper: Paper) -> None:
    """For the cells whose citations are only printed, as all are in a PDF and most in TEI."""
    for reference in paper.references:
        describe(reference)
    resolver, keys = _Resolver(paper), {reference.key for reference in paper.references}
    for cell in (cell for table in paper.tables for cell in table.cells) if keys else ():
        is_unlinked = len(cell.text) > 2 and not cell.text[0].isdigit() and keys.isdisjoint(cell.citations)
        if is_unlinked and (found := list(resolver.citations(cell.text))):
            cell.citations = list(dict.fromkeys(key for _, _, key in found))
            paper.spans += [Span("citation", cell.start + a, cell.start + b, cell.text[a:b], k) for a, b, k in found]
