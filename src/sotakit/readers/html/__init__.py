"""The HTML reader, for LaTeXML's pages (arXiv and ar5iv) and for ordinary ones."""

from sotakit.errors import UnreadablePaper
from sotakit.readers import floats
from sotakit.readers.builder import Draft, Heading
from sotakit.readers.html.document import DocumentWriter
from sotakit.readers.html.metadata import describe
from sotakit.readers.html.stubs import refuse_stub
from sotakit.readers.html.tree import Element, parse, with_class
from sotakit.readers.outline import caption_by_headings, outline


def _main_part(root: Element) -> Element:
    """The page without the site around it."""
    for tag in ("main", "article"):
        found = root.findall(f".//{tag}")
        if len(found) == 1 and (found[0].find(".//table") is not None or root.find(".//table") is None):
            return found[0]
    return root


def read_html(text: str) -> Draft:
    root = parse(text)
    draft = Draft(reference_method="html")
    if articles := with_class(root, "ltx_document", "article") or with_class(root, "ltx_document", "div"):
        if articles[0].tag == "article" and "</article>" not in text:
            raise UnreadablePaper("it is cut off: its <article> has no end. Save the whole page again.")
        floats.place(DocumentWriter(draft).read(articles[0]), draft)
        if not any(isinstance(block, Heading) for block in draft.blocks):
            refuse_stub(root, draft)
    else:
        floats.place(outline(DocumentWriter(draft).read(_main_part(root)), draft), draft)
        caption_by_headings(draft)
        refuse_stub(root, draft)
    describe(root, draft)
    return draft
