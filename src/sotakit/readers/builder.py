"""Lays out a reader's blocks as one text and records where everything landed.

Readers mark citations and cross-references inside their strings, because a
reference may point forward and its wording is known only at the end.
"""

import re
import unicodedata
from dataclasses import dataclass, field, replace

from sotakit.errors import UnreadablePaper
from sotakit.files import clean
from sotakit.paper import Cell, Paper, Reference, Section, Span, Table
from sotakit.paper.document import Box
from sotakit.paper.numbers import join_digit_groups
from sotakit.readers.citations import link_citations

_OPEN, _MIDDLE, _CLOSE = "\ue000", "\ue001", "\ue002"
MARK = re.compile(f"{_OPEN}([crb])([^{_OPEN}-{_CLOSE}]*){_MIDDLE}([^{_OPEN}-{_CLOSE}]*){_CLOSE}")
_TERMINAL_COLOUR = re.compile("\x1b\\[[0-9;]{0,20}m")
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ue000-\ue01f]")
_WIDE_OR_BOLD_DIGITS = re.compile("[０-９𝟎-𝟿](?:[．，]?[０-９𝟎-𝟿])*")
_STRUCK_OUT = re.compile(".[\u0335\u0336]")
_TO_BE_MENDED = re.compile(f"[\u0335\u0336]|{_NOT_TEXT.pattern}|{_WIDE_OR_BOLD_DIGITS.pattern}")
_ASCII_CONTROLS = bytes(code for code in range(128) if _NOT_TEXT.match(chr(code)))
_ASCII = bytes(range(128))
_ISO_DATE = re.compile(r"(?:19|20)[0-9]{2}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12][0-9]|3[01]))?)?")
_WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f\x7f-\x9f]{1,500}")
_WORD = re.compile(r"[^\W\d_]{2}")


def printable(text: str) -> str:
    """Source text without control characters, and without the private-use ones that readers use as marks.

    Digits get their plain form, and characters with a stroke through them are left out.
    """
    text = _TERMINAL_COLOUR.sub("", text) if "\x1b" in text else text
    encoded = text.encode(errors="surrogatepass")  # bytes are sifted many times faster than a pattern searches
    beyond_ascii = encoded.translate(None, _ASCII).decode(errors="surrogatepass")
    if not _TO_BE_MENDED.search(beyond_ascii):
        return encoded.translate(None, _ASCII_CONTROLS).decode(errors="surrogatepass")
    text = _NOT_TEXT.sub("", _STRUCK_OUT.sub("", text))
    return _WIDE_OR_BOLD_DIGITS.sub(lambda digits: unicodedata.normalize("NFKC", digits[0]), text)


def citation_mark(key: str, shown: str = "") -> str:
    """With nothing `shown`, the citation appears as a number in brackets."""
    return f"{_OPEN}c{key}{_MIDDLE}{shown}{_CLOSE}"


def reference_mark(label: str, shown: str = "") -> str:
    return f"{_OPEN}r{label}{_MIDDLE}{shown}{_CLOSE}"


def script_text(text: str, before: str, *, raised: bool) -> str:
    """A superscript or subscript as it is written after `before`. AP with a lowered 50 becomes AP50, but a script
    never fuses with a number.
    """
    is_number = text.removeprefix(".")[:1].isdigit()
    if raised:
        is_power = text.startswith(("-", "−", "+")) and before.endswith("10")
        return "^" + text if is_number or is_power or text[:1].isalpha() else text
    is_parted = not before[-1:].isalpha() if is_number else text[:1].isalpha()
    return "_" + text if is_parted else text


def squeeze(text: str) -> str:
    return " ".join((text if text.isascii() else join_digit_groups(text)).split())


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", squeeze(printable(MARK.sub("", clean(text)))))


@dataclass(slots=True)
class Heading:
    title: str
    level: int


@dataclass(slots=True)
class Draft:
    """What a reader found. A plain string among the blocks is a paragraph."""

    title: str = ""
    abstract: str = ""
    blocks: list[str | Heading | Table] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    label_names: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    reference_method: str = "none"
    reference_confidence: float | None = None
    date: str | None = None  # YYYY, YYYY-MM or YYYY-MM-DD, as far as the paper states it
    authors: list[str] = field(default_factory=list)
    link: str | None = None  # an http or https address

    def box_mark(self, box: Box) -> str:
        """Says where the text after it is printed."""
        self.boxes.append(box)
        return f"{_OPEN}b{len(self.boxes) - 1}{_MIDDLE}{_CLOSE}"

    def warn(self, message: str) -> None:
        if len(self.warnings) < 50 and clean(message) not in self.warnings:
            self.warnings.append(clean(message))


class _Layout:
    def __init__(self, draft: Draft) -> None:
        self.label_names = draft.label_names
        self.printed = draft.boxes
        self.boxes: list[tuple[int, Box]] = []
        self.parts: list[str] = []
        self.length = 0
        self.spans: list[Span] = []
        self.citation_numbers: dict[str, int] = {}

    def raw(self, text: str) -> str:
        if not text.isascii():  # an accent stored apart from its letter would split the word
            text = unicodedata.normalize("NFC", clean(text))
        self.parts.append(text)
        self.length += len(text)
        return text

    def write(self, text: str) -> str:
        """Appends `text` with its marks resolved, and returns it as it was written."""
        text = squeeze(text)
        if _OPEN not in text and _CLOSE not in text:
            return self.raw(text)
        first = len(self.parts)
        pieces = MARK.split(text)
        for index in range(0, len(pieces), 4):
            if piece := pieces[index]:
                self.raw(piece.replace(_OPEN, "").replace(_MIDDLE, "").replace(_CLOSE, ""))
            if index + 1 < len(pieces):
                self._mark(*pieces[index + 1 : index + 4])
        return "".join(self.parts[first:])

    def _mark(self, kind: str, target: str, shown: str) -> None:
        if kind == "b":
            self.boxes.append((self.length, self.printed[int(target)]))
            return
        if kind == "c":
            shown = shown or f"[{self.citation_numbers.setdefault(target, len(self.citation_numbers) + 1)}]"
        else:
            shown = shown or self.label_names.get(target, "?")
        label = "citation" if kind == "c" else "cross-reference"
        start, shown = self.length, self.raw(shown)
        self.spans.append(Span(label, start, self.length, shown, target or None))

    def block(self, text: str) -> str:
        written = self.write(text)
        if written:
            self.raw("\n\n")
        return written

    def table(self, table: Table) -> None:
        table.start = self.length
        table.caption = self.write(table.caption)
        row, col = -1, 0
        for cell in table.cells:
            if cell.row != row:
                self.raw("\n" if self.length > table.start else "")
                row, col = cell.row, 0
            gap, col = " | " * (cell.col - col), cell.col
            cell.start = self.length + len(gap)
            if cell.text.isascii():  # as most are: it holds no mark, and nothing to normalise
                cell.text = " ".join(cell.text.split())
                self.raw(gap + cell.text)
            else:
                self.raw(gap)
                self._write_cell(cell)
            cell.end = self.length
        table.end = self.length
        self.raw("\n\n")

    def _write_cell(self, cell: Cell) -> None:
        first_span = len(self.spans)
        cell.text = self.write(cell.text)
        if len(self.spans) > first_span:
            cell.citations = [s.target or s.text for s in self.spans[first_span:] if s.label == "citation"]


def build(draft: Draft, paper_id: str) -> Paper:
    layout = _Layout(draft)
    title, abstract = layout.block(draft.title), layout.block(draft.abstract)
    sections: list[Section] = []
    unfinished: list[Section] = []
    tables: list[Table] = []
    for block in draft.blocks:
        if isinstance(block, str):
            layout.block(block)
        elif isinstance(block, Table):
            layout.table(block)
            tables.append(block)
        else:
            start = layout.length
            while unfinished and unfinished[-1].level >= block.level:
                unfinished.pop().end = start
            sections.append(Section(layout.block(block.title), block.level, start, start))
            unfinished.append(sections[-1])
    for section in unfinished:
        section.end = layout.length
    text = "".join(layout.parts)
    if not _WORD.search(text):
        cause = f" ({draft.warnings[0]})" if draft.warnings else ""
        raise UnreadablePaper(f"it holds no readable text{cause}. Check that it is the paper's complete source.")
    paper = Paper(paper_id, title, abstract, text, sections, tables, layout.spans, draft.references, draft.warnings)
    paper.boxes = layout.boxes
    paper.reference_method, paper.reference_confidence = draft.reference_method, draft.reference_confidence
    paper.date = draft.date if _ISO_DATE.fullmatch(draft.date or "") else None
    paper.link = draft.link if _WEB_ADDRESS.fullmatch(draft.link or "") else None  # pages make a link of it
    paper.authors = list(dict.fromkeys(filter(None, map(_plain, draft.authors))))
    link_citations(paper)
    return paper


def append_bibliography(paper: Paper) -> None:
    """Puts a PDF's entries after its text, so that they have offsets. No extractor is given a paper in this form."""
    parts, length = [paper.text], len(paper.text)
    for reference in (reference for reference in paper.references if reference.page):
        reference.start, reference.end = length, length + len(reference.text)
        parts.append(reference.text + "\n\n")
        length += len(parts[-1])
    paper.text = "".join(parts)


def without_bibliography(paper: Paper) -> Paper:
    """Undoes `append_bibliography`."""
    end = min((reference.start for reference in paper.references if reference.start is not None), default=None)
    references = [replace(reference, start=None, end=None) for reference in paper.references]
    return replace(paper, text=paper.text[:end], references=references)
