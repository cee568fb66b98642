"""Tells a file's format from its content."""

import re
from typing import Literal

from sotakit.errors import UnreadablePaper
from sotakit.files import decode

Container = Literal["gzip", "zip", "tar", "pdf"]
TextFormat = Literal["tei", "latex"]

HEAD_BYTES = 4096
_SHORTEST_PLAIN_TEX = 500  # below this, text without a command is an error page or a note
_TEI_ROOT = re.compile(r"<(?:\w+:)?(?:TEI|teiCorpus)[\s>]")
_MARKUP = re.compile(r"\s*<(?:\?xml|!--|!doctype|[a-z][\w:]*[\s>])", re.IGNORECASE)
_PDF = re.compile(rb"[^\\<]{0,1024}?%PDF-\d")  # some servers put a few bytes before it
_COMMAND = re.compile(r"\\[a-zA-Z]{2,}")
_LATEX_SIGN = re.compile(r"\\(?:documentclass|documentstyle|begin\s*\{|(?:sub)?section\*?\s*\{|title\s*[{\[])")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ufffd]")


def container_of(head: bytes) -> Container | None:
    if head.startswith(b"\x1f\x8b"):
        return "gzip"
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    if head[257:262] == b"ustar":
        return "tar"
    return "pdf" if _PDF.match(head) else None


def is_tei(text: str) -> bool:
    return bool(_MARKUP.match(text) and _TEI_ROOT.search(text, 0, 20_000))


def looks_like_a_paper(head: bytes) -> bool:
    """For files whose name does not say what they are."""
    text = decode(head)
    return container_of(head) is not None or is_tei(text) or bool(_LATEX_SIGN.search(text))


def format_of(text: str, name: str) -> TextFormat:
    if not text.strip():
        raise UnreadablePaper("it is empty. Fetch the paper again.")
    head = text[:HEAD_BYTES]
    if len(_NOT_TEXT.findall(head)) > len(head) * 0.02 and not _LATEX_SIGN.search(text):
        raise UnreadablePaper("it is binary data, not PDF, LaTeX or TEI. Give the paper in one of these.")
    if is_tei(text):
        return "tei"
    if _MARKUP.match(text) and "\\begin{document}" not in text:
        raise UnreadablePaper("it is XML or HTML, but not TEI. Give GROBID's TEI or the LaTeX source.")
    if not _COMMAND.search(text) and not (name.lower().endswith(".tex") and len(text) > _SHORTEST_PLAIN_TEX):
        raise UnreadablePaper("it is plain text, not PDF, LaTeX or TEI. Give the paper in one of these.")
    return "latex"
