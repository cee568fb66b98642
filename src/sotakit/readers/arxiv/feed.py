"""Titles, authors and dates from the Atom feed of arXiv's API."""

from lxml import etree
from pydantic import BaseModel

from sotakit.errors import UnreadablePaper
from sotakit.readers.arxiv.ids import id_in, without_version
from sotakit.readers.builder import printable, squeeze

_ATOM = "{http://www.w3.org/2005/Atom}"


class Metadata(BaseModel):
    title: str
    authors: list[str]
    date: str | None  # of the first version


def _text(element: etree._Element, tag: str) -> str:
    return squeeze(printable(element.findtext(_ATOM + tag) or ""))


def entries_of(feed: bytes) -> dict[str, Metadata]:
    """By id, with and without its version. An error is an entry too, but has no paper's id."""
    try:
        root = etree.fromstring(feed, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise UnreadablePaper("the answer was no Atom feed.") from error
    entries = {}
    for entry in root.iterfind(_ATOM + "entry"):
        _, _, name = _text(entry, "id").partition("/abs/")
        if (arxiv_id := id_in(f"arxiv:{name}")) and (title := _text(entry, "title")):
            authors = [_text(author, "name") for author in entry.iterfind(_ATOM + "author")]
            found = Metadata(title=title, authors=authors, date=_text(entry, "published")[:10] or None)
            entries[arxiv_id] = entries[without_version(arxiv_id)] = found
    return entries
