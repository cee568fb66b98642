"""Which of a source's files is the paper."""

import posixpath
import re

from sotakit.errors import UnreadablePaper
from sotakit.files import decode
from sotakit.readers.detect import HEAD_BYTES, container_of, has_latex_structure, is_pdf, is_tei
from sotakit.readers.naming import is_never_a_paper
from sotakit.readers.registry import LATEX, TEI
from sotakit.readers.source import Source

_DOCUMENT_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[[^\]]{0,500}\])?\s*\{\s*([^{}]{0,100})\}")
SIDE_DOCUMENT = re.compile(
    r"supp|rebuttal|response|appendix|cover|letter|template|sample|example|\bold|_old|copy", re.I
)


def is_whole_document(text: str) -> bool:
    """Whether comment-free LaTeX compiles on its own, other than as a figure or a part."""
    document_class = _DOCUMENT_CLASS.search(text)
    if document_class:
        return document_class[1] not in ("standalone", "subfiles")
    return "\\begin{document}" in text


def looks_like_a_paper(head: bytes) -> bool:
    """For files whose name does not say what they are."""
    if container_of(head) or is_pdf(head):
        return True
    text = decode(head)
    return is_tei(text) or has_latex_structure(text)


def choose_main(source: Source) -> tuple[str, list[str]]:
    """The main file, and the other whole documents, which are not read."""
    names = [name for name in source.names() if not is_never_a_paper(posixpath.basename(name))]
    latex = [name for name in names if LATEX.is_named_by(name)]
    if not latex:
        return _other_main(source, names)
    if len(latex) == 1:
        return latex[0], []
    outlines = {name: source.outline(name) for name in latex}
    whole = [name for name in latex if is_whole_document(outlines[name])]
    pulled = {name: source.pulled_in_by(name, outlines[name]) for name in (whole or latex)[:200]}
    roots = [name for name in pulled if not any(name in parts for parts in pulled.values())] or list(pulled)

    def rank(name: str) -> float:
        length = sum(len(outlines.get(part, "")) for part in (name, *pulled[name]))
        return length * (0.2 if SIDE_DOCUMENT.search(name) else 1)

    main = max(roots, key=rank)
    return main, [name for name in roots if name != main]


def _other_main(source: Source, names: list[str]) -> tuple[str, list[str]]:
    heads = {name: source.data(name, HEAD_BYTES) for name in names}
    tei = [name for name in names if TEI.is_named_by(name) or is_tei(decode(heads[name]))]
    found = tei or sorted((n for n in names if looks_like_a_paper(heads[n])), key=lambda n: n.endswith(".pdf"))
    if not found:
        raise UnreadablePaper("it holds no LaTeX or TEI file. Add the paper's source, or unpack its PDF.")
    return found[0], [name for name in found[1:] if not name.lower().endswith(".pdf")]
