"""Parses HTML within the limits. Nothing is run, and nothing that a page links to is opened."""

from lxml import etree

from sotakit.errors import UnreadablePaper
from sotakit.readers import limits
from sotakit.readers.limits import too_large

Element = etree._Element

_TOO_DEEP = etree.XPath(f"boolean({'/*' * (limits.MARKUP_NESTING + 1)})")


def words(names: str) -> frozenset[str]:
    return frozenset(names.split())


def check_size(text: str) -> None:
    if len(text) > limits.TEXT_BYTES:
        raise too_large("its text", limits.TEXT_BYTES)
    if text.count("<") > limits.MARKUP_TAGS:
        raise UnreadablePaper(f"it has over {limits.MARKUP_TAGS:,} tags. Take its plots or listings out of the file.")


def too_deep(limit: int = limits.MARKUP_NESTING) -> UnreadablePaper:
    return UnreadablePaper(f"its markup is nested over {limit} levels deep. Flatten that part, or give the PDF.")


def check_depth(root: Element) -> None:
    if _TOO_DEEP(root):
        raise too_deep()


def parse(text: str) -> Element:
    check_size(text)
    # Without huge_tree, libxml2 stops silently at a large embedded image.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True)
    root: Element | None = etree.fromstring(text.replace("\0", "").encode(errors="replace"), parser)
    if root is None:
        return etree.Element("html")
    check_depth(root)
    return root


def has_class(element: Element, name: str) -> bool:
    names = element.get("class")
    return names is not None and name in names and name in names.split()


def with_class(root: Element, name: str, *tags: str) -> list[Element]:
    return [element for element in root.iter(*tags or ("*",)) if has_class(element, name)]
