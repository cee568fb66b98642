"""Tests of what a file's content is. The registry decides what follows from them."""

import re
from typing import Literal

Container = Literal["gzip", "zip", "tar"]

HEAD_BYTES = 4096
_START = 20_000  # characters in which a root element must stand
_PDF = re.compile(rb"[^\\<]{0,1024}?%PDF-\d")  # some servers put a few bytes before it
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ufffd]")

_MARKUP = re.compile(r"\s*<(?:\?xml|!--|!doctype|[a-z][\w:]*[\s>])", re.IGNORECASE)
_TEI_ROOT = re.compile(r"<(?:\w+:)?(?:TEI|teiCorpus)[\s>]")
_JATS_ROOT = re.compile(r"<article[\s>].*?<(?:front|journal-meta|article-meta)[\s>]", re.DOTALL)
_WEB_PAGE = re.compile(r"(?>(?:\s|<\?xml[^>]*>|<!--.*?-->)*)<(?:!doctype\s+html|html|head|body)\b", re.I | re.DOTALL)
_LATEXML = re.compile(r"""<(?:article|div)\s[^<>]{0,200}?class=["']?ltx_(?:document|page_main)""")
_HTML_BLOCK = re.compile(r"<(?:p|div|table|h[1-6]|article|section|title)[\s>]", re.IGNORECASE)
_DOCLING = re.compile(r'"schema_name"\s*:\s*"DoclingDocument"')

_COMMAND = re.compile(r"\\[a-zA-Z]{2,}")
_LATEX_SIGN = re.compile(r"\\(?:documentclass|documentstyle|begin\s*\{|(?:sub)?section\*?\s*\{|title\s*[{\[])")
_PREAMBLE = re.compile(r"(?>(?:\s|%[^\n]*|\\(?!document(?:class|style))[^\n]*)*)\\document(?:class|style)")
_MARKDOWN_SIGN = re.compile(r"^(?:#{1,6} +\w|\|? *:?-{3,}:? *\| *:?-{3,})", re.MULTILINE)


def container_of(head: bytes) -> Container | None:
    if head.startswith(b"\x1f\x8b"):
        return "gzip"
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    return "tar" if head[257:262] == b"ustar" else None


def is_pdf(head: bytes) -> bool:
    return bool(_PDF.match(head))


def is_binary(text: str) -> bool:
    head = text[:HEAD_BYTES]
    return len(_NOT_TEXT.findall(head)) > len(head) * 0.02 and not has_latex_structure(text)


def is_markup(text: str) -> bool:
    return bool(_MARKUP.match(text))


def is_tei(text: str) -> bool:
    return is_markup(text) and bool(_TEI_ROOT.search(text, 0, _START))


def is_jats(text: str) -> bool:
    return is_markup(text) and not _WEB_PAGE.match(text) and bool(_JATS_ROOT.search(text, 0, _START))


def is_docling(text: str) -> bool:
    return text[:_START].lstrip().startswith("{") and bool(_DOCLING.search(text))


def is_latexml(text: str) -> bool:
    return is_markup(text) and bool(_LATEXML.search(text))


def is_html(text: str) -> bool:
    """A whole page, or LaTeXML's article on its own."""
    return bool(_WEB_PAGE.match(text)) or is_latexml(text)


def may_be_html(text: str) -> bool:
    """A piece of a page. Many model cards begin like one."""
    return is_markup(text) and bool(_HTML_BLOCK.search(text))


def is_latex(text: str) -> bool:
    """Only comments and commands stand before its `\\documentclass`."""
    return bool(_PREAMBLE.match(text))


def has_latex_structure(text: str) -> bool:
    return bool(_LATEX_SIGN.search(text))


def may_be_latex(text: str) -> bool:
    """A fragment or a damaged source. Mathpix's and Nougat's Markdown looks the same."""
    return "\\begin{document}" in text or (not is_markup(text) and bool(_COMMAND.search(text)))


def may_be_markdown(text: str) -> bool:
    return bool(_MARKDOWN_SIGN.search(text))
