"""Which of a source's files is the paper."""

import posixpath
import re
from functools import partial
from pathlib import PurePosixPath

from sotakit.errors import UnreadablePaper
from sotakit.files import decode
from sotakit.readers.converted import is_card, preference, standing_of
from sotakit.readers.detect import HEAD_BYTES, container_of, has_latex_structure, is_pdf, is_tei
from sotakit.readers.naming import is_converted, is_never_a_paper
from sotakit.readers.registry import LATEX, TEI
from sotakit.readers.source import Source

_DOCUMENT_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[[^\]]{0,500}\])?\s*\{\s*([^{}]{0,100})\}")
SIDE_DOCUMENT = re.compile(
    r"supp|rebuttal|response|appendix|cover|letter|template|sample|example|\bold|_old|copy", re.I
)
# A conference's instructions are often longer than the draft that was begun beside them.
_TEMPLATE_TITLE = re.compile(
    r"\\(?:icml)?title\s*(?:\[[^\]]{0,200}\])?\{[^}]{0,100}?(?:formatting\s+instructions|instructions\s+for\s+(?:authors|"
    r"\S+\s+(?:\d{4}\s+)?(?:proceedings|submissions?|papers?))|(?:author|submission)\s+(?:guidelines|instructions)"
    r"|guidelines\s+for\s+author|(?:paper|contribution|article|your)\s+title|title\s+is\s+hope|bare\s+demo"
    r"|(?:latex|paper|article|submission)\W+template|template\s+for\s+(?:arxiv|authors|preparing|submission))",
    re.IGNORECASE,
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
    names = [name for name in names if not is_converted(name)]
    latex = [name for name in names if LATEX.is_named_by(name)]
    if not latex:
        return _other_main(source, names)
    if len(latex) == 1:
        return latex[0], []
    outlines = {name: source.outline(name) for name in latex}
    whole = [name for name in latex if is_whole_document(outlines[name])]
    pulled = {name: source.pulled_in_by(name, outlines[name], outlines) for name in (whole or latex)[:200]}
    roots = [name for name in pulled if not any(name in parts for parts in pulled.values())] or list(pulled)

    def rank(name: str) -> float:
        length = sum(len(outlines.get(part, "")) for part in (name, *pulled[name]))
        if _TEMPLATE_TITLE.search(outlines[name]):
            return length * 0.01
        if SIDE_DOCUMENT.search(name):
            return length * 0.2
        return length * 3 if posixpath.basename(name).lower() == "main.tex" else length

    main = max(roots, key=rank)
    return main, [name for name in roots if name != main]


def _other_main(source: Source, names: list[str]) -> tuple[str, list[str]]:
    heads = {name: source.data(name, HEAD_BYTES) for name in names}
    tei = [name for name in names if TEI.is_named_by(name) or is_tei(decode(heads[name]))]
    found = tei or sorted((n for n in names if looks_like_a_paper(heads[n])), key=lambda n: n.endswith(".pdf"))
    found = found or _converted(source)
    if not found:
        raise UnreadablePaper("it holds no LaTeX or TEI file, and no other paper. Add the source, or unpack its PDF.")
    return found[0], [name for name in found[1:] if not name.lower().endswith(".pdf")]


def _converted(source: Source) -> list[str]:
    """Its web pages and converters' files, the likeliest paper first."""
    ranked = []
    for name in source.names():
        folder, base = posixpath.split(name)
        if (standing := standing_of(base, partial(source.data, name))) is not None:
            ranked.append((standing, len(PurePosixPath(folder).parts), is_card(base), preference(base), name))
    return [name for *_, name in sorted(ranked)]
