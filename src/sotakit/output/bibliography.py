"""The works that a survey's table cites, with their keys and their BibTeX entries."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass

from sotakit.leaderboards.copies import work_of
from sotakit.leaderboards.quotes import Source, date_and_link_of
from sotakit.output.portable_latex import portable_latex
from sotakit.paper import Reference

MARK = "% Written by sotakit table, which replaces this file."
_MOST_AUTHORS = 10
_LONGEST_FIELD = 1000


@dataclass(frozen=True, slots=True)
class Work:
    """A paper of the runs has a `title`. Of a work that they cite only the `text` of the reference is known."""

    key: str
    year: str | None
    url: str | None
    title: str | None = None
    authors: tuple[str, ...] = ()
    text: str | None = None

    def __str__(self) -> str:
        authors = f"{self.authors[0]} et al" if len(self.authors) > 2 else " and ".join(self.authors)
        parts = (self.text,) if self.text else (authors, self.year, self.title)
        return ". ".join(part.rstrip(". ") for part in (*parts, self.url) if part)

    def bibtex(self) -> str:
        def text(value: str) -> str:
            return portable_latex(value[:_LONGEST_FIELD])

        # Braces keep BibTeX from splitting a name at its commas or its "and".
        names = [
            text(name) if re.fullmatch(r"\w[\w.'’ -]*\w\.?", name) else f"{{{text(name)}}}" for name in self.authors
        ]
        names = [f"{{{name}}}" if " and " in name.lower() else name for name in names]
        fields = {
            "author": " and ".join(names if len(names) <= _MOST_AUTHORS else [*names[:_MOST_AUTHORS], "others"]),
            "key": None if names else self.key,
            "title": self.title and f"{{{text(self.title)}}}",
            "howpublished": self.text and text(self.text),
            "year": None if self.text and str(self.year) in self.text else self.year,
            "note": self.url and rf"\texttt{{{text(self.url)}}}",
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@misc{{{self.key},\n{lines}}}\n"


def _key(name: str, year: str | None, identity: str) -> str:
    """It depends on the work alone, so that a survey's own `\\cite`s still hold when the table is made again."""
    words = re.findall(r"[a-z]{3,20}", unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower())
    digest = hashlib.sha256(ascii(identity).encode()).hexdigest()[:6]
    return f"{words[0] if words else 'work'}{year or ''}-{digest}"


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


class Bibliography:
    """A reference to one of `papers`, by its arXiv id or its whole title, is that paper."""

    def __init__(self, papers: list[Source]) -> None:
        self._by_id = {work_of(paper.id): paper for paper in papers}
        self._by_title = {title: paper for paper in papers if len(title := _letters(paper.title)) >= 25}
        self._works: dict[str, Work] = {}

    def paper(self, source: Source) -> Work:
        identity, year = work_of(source.id), source.date and source.date[:4]
        name = source.authors[0].rpartition(" ")[2] if source.authors else source.name
        work = Work(_key(name, year, identity), year, source.url, source.name, source.authors)
        return self._works.setdefault(identity, work)

    def cited(self, reference: Reference) -> Work:
        letters = _letters(reference.text)
        named = (paper for title, paper in self._by_title.items() if title in letters)
        if paper := self._by_id.get(work_of(reference.arxiv or "")) or next(named, None):
            return self.paper(paper)
        identity = work_of(reference.arxiv or "") or reference.doi or letters
        date, url = date_and_link_of(reference)
        year = date and date[:4]
        return self._works.setdefault(
            identity, Work(_key(reference.text, year, identity), year, url, text=reference.text)
        )

    @property
    def works(self) -> list[Work]:
        """In the order in which they were first cited."""
        return list(self._works.values())

    def bibtex(self) -> str:
        return "\n".join([f"{MARK}\n", *(work.bibtex() for work in self.works)])
