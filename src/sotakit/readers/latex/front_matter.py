"""The authors, date and link that a source states."""

import datetime
import re
from contextlib import suppress
from itertools import pairwise

from sotakit.readers.builder import MARK
from sotakit.readers.latex.inline import Inline, finish
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import Environment, Node

_PERSON, _LINE, _RAISED = "¶", "§", "^"
_BETWEEN_NAMES = re.compile(r"[,;&^·•*∗⋆†‡|]|\band\b")
_PARTICLE_WORDS = """van von de der den del della di da do dos du la le el al bin ben ter y"""
_PARTICLES = frozenset(_PARTICLE_WORDS.split())
_NOT_A_PERSON = re.compile(
    r"\b(?:univ\w*|institut\w*|department|dept|school|college|academy|lab|labs|laborato\w+|research|cent(?:er|re)"
    r"|faculty|inc|ltd|corp\w*|group|sciences?|engineering|tech|technolog\w+|inria|google|microsoft|meta"
    r"|deepmind|ai|member|ieee|fellow|authors?|anonymous|anonymized|submission|paper|affiliation|address|name"
    r"|contribution|equal)\b|[@\d:/]",
    re.IGNORECASE,
)
_DATE_FORMS = {
    **dict.fromkeys(("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%Y-%m-%d", "%Y/%m/%d"), 10),
    **dict.fromkeys(("%B %Y", "%b %Y"), 7),
    "%Y": 4,
}
_DATE_FILLER = re.compile(r"(?<=\d)\^?(?:st|nd|rd|th)\b|[,.()]|\bof\b|^[A-Za-z ]{1,30}:")
_DOI = re.compile(r"10\.\d{4,9}/[\w./()-]+")
_TEMPLATE_DOI = re.compile(r"x{3}|n{4}|0{6}|1122445|123_4|DOI", re.IGNORECASE)


class _AuthorWriter(Inline):
    """Writes an author block with a sign for each new person, new line and raised mark."""

    def __init__(self) -> None:
        super().__init__()
        self.handlers = _HANDLERS

    def person(self, _: str, stream: Stream) -> None:
        self.parts.append(_PERSON)

    def gap(self, command: str, stream: Stream) -> None:
        self.space(command, stream)
        self.parts.append(",")

    def line(self, command: str, stream: Stream) -> None:
        self.line_break(command, stream)
        self.parts.append(_LINE)

    def raised(self, _: str, stream: Stream) -> None:
        stream.arguments("om")
        self.parts.append(_RAISED)

    def environment(self, environment: Environment) -> None:
        self.parts.append(_PERSON)
        super().environment(environment)


_HANDLERS = Inline().handlers | {
    **dict.fromkeys(("\\and", "\\And", "\\AND", "\\name", "\\IEEEauthorblockN", "\\alignauthor"), _AuthorWriter.person),
    **dict.fromkeys(("\\quad", "\\qquad", "\\hspace", "\\hskip", "\\hfill", "\\enspace", "\\;"), _AuthorWriter.gap),
    **dict.fromkeys(("\\\\", "\\newline", "\\par", "\\addr"), _AuthorWriter.line),
    **dict.fromkeys(
        ("^", "\\textsuperscript", "\\inst", "\\thanks", "\\authorrefmark", "\\IEEEauthorrefmark", "\\affmark",
         "\\corref", "\\fnref", "\\thanksref", "\\authormark", "\\IEEEcompsocitemizethanks"),
        _AuthorWriter.raised,
    ),
    "&": _AuthorWriter.gap,
}  # fmt: skip


def _is_name(text: str) -> bool:
    words = [word for word in text.split() if word not in _PARTICLES]
    return 2 <= len(words) <= 5 and all(w.lstrip("(")[:1].isupper() for w in words) and not _NOT_A_PERSON.search(text)


def authors_in(nodes: list[Node]) -> list[str]:
    """A line of several names may be followed by more names; a line of one is followed by its affiliation."""
    writer = _AuthorWriter()
    writer.write(nodes)
    authors: list[str] = []
    for person in MARK.sub("", finish(writer.parts)).split(_PERSON):
        lines = [line.strip(" ,") for line in person.split(_LINE) if line.strip(" ,")]
        for line, following in pairwise([*lines, ""]):
            pieces = [piece.strip() for piece in _BETWEEN_NAMES.split(line) if len(piece.strip()) > 1]
            names = list(filter(_is_name, pieces))
            if line.startswith(_RAISED) and len(names) < len(pieces):
                break
            authors += names
            if len(names) < 2 or following.startswith(_RAISED) != line.startswith(_RAISED):
                break
            if _NOT_A_PERSON.search(following) or (_RAISED in line and _RAISED not in following):
                break
    return authors


def doi_link(text: str) -> str | None:
    """None for the made-up DOI that a venue's template comes with."""
    doi = _DOI.search(text)
    return f"https://doi.org/{doi[0]}" if doi and not _TEMPLATE_DOI.search(doi[0]) else None


def date_in(text: str) -> str | None:
    """As YYYY-MM-DD, YYYY-MM or YYYY. None for 03/04/2024, which can be read in two ways."""
    text = " ".join(_DATE_FILLER.sub(" ", text).split())
    for form, length in _DATE_FORMS.items() if text else ():
        with suppress(ValueError):
            return datetime.datetime.strptime(text, form).date().isoformat()[:length]
    return None
