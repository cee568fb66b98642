"""The LaTeX reader: parse, expand, then write the document."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from sotakit.errors import UnreadablePaper
from sotakit.readers.builder import Draft
from sotakit.readers.latex.bibliography import add_references
from sotakit.readers.latex.document import DocumentWriter
from sotakit.readers.latex.expand import Expander, Includes
from sotakit.readers.latex.tokens import parse


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A source becomes many small lists that hold no cycle, so searching them for one is time lost."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_collector_paused()
def read_latex(text: str, main: str, includes: Includes) -> Draft:
    draft = Draft(reference_method="latex")
    expander = Expander(includes, main, draft)
    expander.data.note_written_files(text)
    nodes = expander.expand(parse(text))
    if expander.began and not expander.ended and "\\end{document}" not in text:
        raise UnreadablePaper("it is cut off: \\begin{document} has no \\end{document}. Fetch the whole file again.")
    DocumentWriter(draft).read(nodes)
    if expander.databases and not draft.references:
        add_references(draft, includes, main, expander.databases)
    return draft
