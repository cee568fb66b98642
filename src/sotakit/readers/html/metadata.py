"""The authors, date and link that a page states: in its `<meta>` tags, in arXiv's stamp, or under its title."""

import re

from sotakit.readers import byline
from sotakit.readers.builder import Draft, printable, squeeze
from sotakit.readers.html.inline import Inline, plain_text, text_of
from sotakit.readers.html.tree import Element, has_class, with_class

_DATES = ("citation_publication_date", "citation_date", "citation_online_date", "dc.date", "article:published_time")
_LINKS = ("citation_arxiv_id", "citation_doi", "canonical", "og:url")
_OWN_ADDRESS = re.compile(r"(?:https://arxiv\.org)?/html/(\d{4}\.\d{4,5}(?:v\d+)?)/")
_WIDE_SPACE = re.compile(r"[\u2001-\u2003]|[\xa0\u2004-\u200a]{2,}")


class _AuthorWriter(Inline):
    """Writes an author block with a sign for each new person, new line and raised mark."""

    def add(self, text: str) -> None:
        super().add(_WIDE_SPACE.sub(",", text).replace("&", byline.PERSON))

    def dispatch(self, element: Element) -> None:
        if element.tag == "br" or has_class(element, "ltx_tr"):
            self.parts.append(byline.LINE)
        if element.tag in ("sup", "math") or has_class(element, "ltx_note"):
            self.parts.append(byline.RAISED)
        elif has_class(element, "ltx_ERROR"):
            self.parts.append(byline.PERSON if plain_text(element).lower() == "\\and" else ",")
        else:
            super().dispatch(element)


def _printed_authors(block: Element) -> list[str]:
    authors: list[str] = []
    for person in with_class(block, "ltx_personname", "span"):
        writer = _AuthorWriter()
        writer.contents(person)
        authors += byline.names_in(writer.text())
    return authors


def _tags(root: Element) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for tag in root.iter("meta", "link"):
        name = tag.get("name") or tag.get("property") or tag.get("rel") or ""
        if value := squeeze(printable(tag.get("content") or tag.get("href") or "")):
            found.setdefault(name.lower(), []).append(value)
    return found


def _given_name_first(name: str) -> str:
    return " ".join(reversed(name.split(", "))) if name.count(",") == 1 else name


def _own_address(root: Element) -> str | None:
    """arXiv and ar5iv keep a paper's images under its id."""
    addresses = (element.get("href") or element.get("src") or "" for element in root.iter("base", "img"))
    address = next(filter(None, map(_OWN_ADDRESS.match, addresses)), None)
    return byline.link_in(address[1]) if address else None


def describe(root: Element, draft: Draft) -> None:
    tags, front = _tags(root), {name: element for element in root.iter("div") if (name := element.get("class"))}
    if (stamp := root.find(".//div[@id='watermark-tr']")) is not None:
        byline.read_stamp(plain_text(stamp), draft)
    dates = [value.partition("T")[0] for name in _DATES for value in tags.get(name, ())]
    draft.date = draft.date or next(filter(None, map(byline.date_in, dates)), None)
    if not draft.date and "ltx_dates" in front:
        draft.date = byline.date_among([text_of(front["ltx_dates"])])
    links = (byline.link_in(value) for name in _LINKS for value in tags.get(name, ()))
    draft.link = draft.link or next(filter(None, links), None) or _own_address(root)
    if listed := tags.get("citation_author") or tags.get("dc.creator"):
        draft.authors = list(map(_given_name_first, listed))
    elif "ltx_authors" in front:
        draft.authors = _printed_authors(front["ltx_authors"])
    elif not draft.authors:
        draft.authors = [name for value in tags.get("author", ()) for name in byline.names_in(value)]
    draft.title = draft.title or next(iter(tags.get("citation_title", ())), "")
    if not draft.title and (title := root.find("head/title")) is not None:
        draft.title = plain_text(title)
