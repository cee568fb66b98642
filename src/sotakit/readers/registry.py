"""The formats that can be read, and which reader a file goes to."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sotakit.errors import UnreadablePaper
from sotakit.readers import detect
from sotakit.readers.builder import Draft
from sotakit.readers.source import FolderSource, Source

_SHORTEST_PLAIN_TEXT = 500  # below this, text without any markup is an error page or a note


@dataclass
class PaperFile:
    """A paper's main file, among the files that it may include."""

    source: Source
    name: str
    grobid: str | None = None
    reference_tagger: Path | None = None

    @cached_property
    def head(self) -> bytes:
        return self.source.data(self.name, detect.HEAD_BYTES)

    @cached_property
    def text(self) -> str:
        return self.source.text(self.name)


@dataclass(frozen=True, slots=True)
class Reader:
    name: str
    endings: tuple[str, ...]
    recognises: Callable[[PaperFile], bool]  # the content is of this format, whatever the file is called
    read: Callable[[PaperFile], Draft]  # imports its reader when called, so that commands start quickly
    accepts: Callable[[PaperFile], bool] = lambda _: False  # the content may be of this format, or of another

    def is_named_by(self, name: str) -> bool:
        return name.lower().endswith(self.endings)


def _read_pdf(file: PaperFile) -> Draft:
    if not isinstance(file.source, FolderSource):
        raise UnreadablePaper("it is a PDF inside an archive. Unpack it.")
    path = file.source.root / file.name
    if file.grobid is not None:
        from sotakit.readers.grobid import read_with_grobid

        return read_with_grobid(path, file.grobid)
    from sotakit.readers.pdf import read_pdf

    return read_pdf(path, file.reference_tagger)


def _read_tei(file: PaperFile) -> Draft:
    from sotakit.readers.tei import read_tei

    return read_tei(file.text)


def _read_latex(file: PaperFile) -> Draft:
    from sotakit.readers.latex import read_latex

    file.source.main_folder = posixpath.dirname(file.name)
    return read_latex(file.text, file.name, file.source)


def _read_html(file: PaperFile) -> Draft:
    from sotakit.readers.html import read_html

    return read_html(file.text)


def _read_jats(file: PaperFile) -> Draft:
    from sotakit.readers.jats import read_jats

    return read_jats(file.text)


def _read_docling(file: PaperFile) -> Draft:
    from sotakit.readers.docling import read_docling

    return read_docling(file.text)


def _read_markdown(file: PaperFile) -> Draft:
    from sotakit.readers.markdown import read_markdown

    return read_markdown(file.text)


def _may_be_markdown(file: PaperFile) -> bool:
    """Mathpix writes its headings in LaTeX, and many model cards are mostly HTML."""
    if detect.may_be_markdown(file.text) or _is_prose_named_as(MARKDOWN, file):
        return True
    return MARKDOWN.is_named_by(file.name) and (LATEX.accepts(file) or HTML.accepts(file))


def _is_prose_named_as(reader: Reader, file: PaperFile) -> bool:
    return reader.is_named_by(file.name) and len(file.text) > _SHORTEST_PLAIN_TEXT and not detect.is_markup(file.text)


PDF = Reader("PDF", (".pdf",), lambda file: detect.is_pdf(file.head), _read_pdf)
TEI = Reader(
    "TEI",
    (".xml", ".tei", ".tei.xml", ".grobid.xml", ".grobid.tei.xml", ".fulltext.xml", ".fulltext.tei.xml"),
    lambda file: detect.is_tei(file.text),
    _read_tei,
)
LATEX: Reader = Reader(
    "LaTeX",
    (".tex", ".ltx", ".latex"),
    lambda file: detect.is_latex(file.text),
    _read_latex,
    accepts=lambda file: detect.may_be_latex(file.text) or _is_prose_named_as(LATEX, file),
)
HTML = Reader(
    "HTML",
    (".html", ".htm", ".xhtml"),
    lambda file: detect.is_html(file.text),
    _read_html,
    accepts=lambda file: detect.may_be_html(file.text),
)
MARKDOWN: Reader = Reader(
    "Markdown", (".md", ".markdown", ".mmd"), lambda _: False, _read_markdown, accepts=_may_be_markdown
)
JATS = Reader("JATS", (".nxml", ".jats.xml"), lambda file: detect.is_jats(file.text), _read_jats)
DOCLING = Reader("Docling JSON", (".docling.json", ".json"), lambda file: detect.is_docling(file.text), _read_docling)

# Tried in this order. PDF is first, since the other tests decode the file.
READERS: tuple[Reader, ...] = (PDF, TEI, JATS, DOCLING, MARKDOWN, LATEX, HTML)


def format_names() -> str:
    *names, last = (reader.name for reader in READERS)
    return f"{', '.join(names)} or {last}"


def recognised(file: PaperFile) -> Reader | None:
    return next((reader for reader in READERS if reader.recognises(file)), None)


def _is_failed_download(file: PaperFile) -> bool:
    if not file.name.lower().endswith((*PDF.endings, ".gz", ".tgz", ".tar", ".zip")) or PDF.recognises(file):
        return False
    is_page = detect.is_html(file.text) or (detect.may_be_html(file.text) and not recognised(file))
    return is_page and not detect.is_latexml(file.text)


def reader_for(file: PaperFile) -> Reader:
    """The content decides. Only where it fits several formats does the file's ending choose among them."""
    if _is_failed_download(file):
        raise UnreadablePaper(
            "it is a web page, not the file that its name says: the download failed, perhaps at a login or error page. "
            "Download the paper again."
        )
    if reader := recognised(file):
        return reader
    if not file.text.strip():
        raise UnreadablePaper("it is empty. Fetch the paper again.")
    if detect.is_binary(file.text):
        kind = "binary data"
    elif possible := [reader for reader in READERS if reader.accepts(file)]:
        return next((reader for reader in possible if reader.is_named_by(file.name)), possible[0])
    elif detect.is_markup(file.text):
        kind = "XML or HTML that is not TEI"
    else:
        kind = "plain text"
    raise UnreadablePaper(f"it is {kind}. Give the paper as {format_names()}.")
