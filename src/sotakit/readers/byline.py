"""Authors, dates and links in the words that papers print them in."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise, takewhile

from sotakit.readers.arxiv.ids import bare_id, id_in, link_to
from sotakit.readers.builder import MARK, Draft

PERSON, LINE, RAISED = "¶", "§", "^"
_BETWEEN_NAMES = re.compile(r"[,;&^·•*∗⋆†‡|]|\b(?:and|AND)\b")
_PARTICLE_WORDS = """van von de der den del della di da do dos du la le el al bin ben ter y"""
_PARTICLES = frozenset(_PARTICLE_WORDS.split())
_NOT_A_PERSON = re.compile(
    r"\b(?:univ\w*|institut\w*|department|dept|school|college|academy|lab|labs|laborato\w+|research|cent(?:er|re)"
    r"|faculty|inc|ltd|corp\w*|group|sciences?|engineering|tech|technolog\w+|inria|google|microsoft|meta"
    r"|deepmind|ai|member|ieee|fellow|authors?|anonymous|anonymized|submission|paper|affiliation|address|name"
    r"|contribution|equal|report|usa|uk|china)\b|[@\d:/]",
    re.IGNORECASE,
)
_DATE_FORMS = {
    **dict.fromkeys(("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%Y-%m-%d", "%Y/%m/%d"), 10),
    **dict.fromkeys(("%B %Y", "%b %Y", "%Y-%m", "%Y/%m"), 7),
    "%Y": 4,
}
_DATE_FILLER = re.compile(
    r"(?<=\d)\^?(?:st|nd|rd|th)\b|(?<=\bSep)t\b|[,.()]|\bof\b|^\(?(?:[a-z ]{1,30}:|preprint|published(?: online)?)",
    re.IGNORECASE,
)
# The other dates of a first page are those of its review, or of a download.
_DATE_LINE = re.compile(r"(?!.*(?:receiv|revis|accept|access|download)ed)(?=.*(?:19|20)\d\d).{8,40}", re.IGNORECASE)
_DOI = re.compile(r"10\.\d{4,9}/[\w./()-]+")
_TEMPLATE_DOI = re.compile(r"x{3}|n{4}|0{6}|1122445|123_4|DOI", re.IGNORECASE)
_STAMP = re.compile(r"arXiv: ?(\S{9,30}) +(?:\[[\w.-]+\] +)?(\d{1,2} \w{3} \d{4})")
_NOTE_MARKS = re.compile(r"\[[\d -]+\]|\^\S+|[\d¹²³⁰-⁹*∗⋆†‡§¶✉♠♣♡♢]+")


def pieces_of(line: str) -> list[str]:
    """What stands between the commas, marks and "and"s of a byline."""
    return [piece.strip() for piece in _BETWEEN_NAMES.split(line) if len(piece.strip()) > 1]


def is_name(text: str) -> bool:
    words = [word for word in text.split() if word not in _PARTICLES]
    return 2 <= len(words) <= 5 and all(w.lstrip("(")[:1].isupper() for w in words) and not _NOT_A_PERSON.search(text)


def names_in(byline: str) -> list[str]:
    """The byline has a sign for each new person, new line and raised mark.

    A line of several names may be followed by more names; a line of one is followed by its affiliation.
    """
    authors: list[str] = []
    for person in MARK.sub("", byline).split(PERSON):
        lines = [line.strip(" ,") for line in person.split(LINE) if line.strip(" ,")]
        for line, following in pairwise([*lines, ""]):
            pieces = pieces_of(line)
            names = list(filter(is_name, pieces))
            if line.startswith(RAISED) and len(names) < len(pieces):
                break
            authors += names
            if len(names) < 2 or following.startswith(RAISED) != line.startswith(RAISED):
                break
            if _NOT_A_PERSON.search(following) or (RAISED in line and RAISED not in following):
                break
    return authors


def names_under_title(paragraphs: list[str]) -> list[str]:
    """In a converter's output, an affiliation may follow the names in their paragraph, or look like a name."""
    authors: list[str] = []
    for paragraph in paragraphs:
        marked = _NOTE_MARKS.sub(RAISED, MARK.sub("", paragraph[:5000])).removesuffix(".")
        pieces = pieces_of(marked)
        names = [] if marked.startswith(RAISED) else list(takewhile(is_name, pieces))
        is_marked = bool(names) and marked.removeprefix(names[0]).lstrip().startswith(RAISED)
        if is_marked or len(names) > 2 or (not authors and len(names) == len(pieces)):
            authors += names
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


def date_among(lines: Iterable[str]) -> str | None:
    """The first date that has a line of its own. A year alone is none, since it is often a template's."""
    dates = (date_in(line) for line in lines if _DATE_LINE.fullmatch(line))
    return next((date for date in dates if date and "-" in date), None)


def link_in(address: str) -> str | None:
    """An arXiv id, a DOI or a web address as a link."""
    if arxiv_id := id_in(address) or bare_id(address):
        return link_to(arxiv_id)
    if re.fullmatch(r"https?://[^\s<>\"]{1,500}", address):
        return address
    return doi_link(address)


def read_stamp(line: str, draft: Draft) -> None:
    """Takes the date and link from the line that arXiv prints on a first page, if this is that line."""
    if (stamp := _STAMP.fullmatch(line)) and (link := link_in(stamp[1])):
        draft.date, draft.link = date_in(stamp[2]), link
