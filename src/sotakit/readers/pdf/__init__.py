"""The PDF reader: words from PDFium, then margins, columns, tables, the reference list, and prose."""

import re
from bisect import bisect_right
from pathlib import Path

from sotakit.errors import UnreadablePaper
from sotakit.paper import Reference
from sotakit.readers.builder import Draft, Heading, reference_mark
from sotakit.readers.pdf.bibliography import find_bibliography
from sotakit.readers.pdf.captions import NUMBER
from sotakit.readers.pdf.columns import columns_of, find_gutters, side_of
from sotakit.readers.pdf.floats import Float, take_floats
from sotakit.readers.pdf.front import authors_of, take_date_and_link, take_title
from sotakit.readers.pdf.furniture import remove_furniture
from sotakit.readers.pdf.mending import Joiner
from sotakit.readers.pdf.page import Page, Run
from sotakit.readers.pdf.process import pages_of
from sotakit.readers.pdf.prose import blocks_of, take_abstract
from sotakit.taggers.references import bundle
from sotakit.taggers.references.lines import Line
from sotakit.taggers.references.tagger import ReferenceTagger

_TABLE_NAME = re.compile(rf"\b((?:Tables?|Tab\.|TABLE) ?)({NUMBER})")
_FEWEST_WORDS = 15  # on a page that is more than a picture with a stamp


def _check_text(pages: list[Page], draft: Draft) -> None:
    counts = [sum(len(run.words) for run in page.runs) for page in pages]
    pictures = [page.number for page, n in zip(pages, counts, strict=True) if page.has_image and n < _FEWEST_WORDS]
    if len(pictures) > 0.8 * len(pages) or (pages and not any(counts)):
        raise UnreadablePaper("the PDF is scanned or has no text layer. Run OCR on it first, as with ocrmypdf.")
    text = "".join(run.text for page in pages[:10] for run in page.runs)
    if sum(map(str.isalnum, text)) < 0.4 * len(text):
        raise UnreadablePaper("the PDF's fonts map to no readable text. Run OCR on it, as with ocrmypdf --force-ocr.")
    if pictures:
        draft.warn(f"page(s) {', '.join(map(str, pictures[:20]))} are pictures without text, and were not read")
    if sum(page.has_bitmap_fonts for page in pages) > len(pages) / 2:
        draft.warn("its bitmap fonts name no characters, so they were read as TeX's; symbols and bold may be lost")


class _Writer:
    def __init__(self, draft: Draft, joiner: Joiner) -> None:
        self.draft, self.joiner = draft, joiner

    def text(self, lines: list[Run], skipped: int = 0) -> str:
        """The lines as one string, each marked with its place on the page."""
        texts = self.joiner([line.cased if line.text.isupper() else line.text for line in lines])
        texts[:1] = [text[skipped:].lstrip() for text in texts[:1]]
        return "".join(self.draft.box_mark(line.box) + text for line, text in zip(lines, texts, strict=True) if text)

    def paragraph(self, lines: list[Run]) -> None:
        self.draft.blocks.append(
            _TABLE_NAME.sub(lambda m: m[1] + reference_mark(f"table {m[2]}", m[2]), self.text(lines))
        )

    def float(self, found: Float) -> None:
        caption, table = found.caption, found.table
        if table is None:
            self.paragraph(caption.lines if caption else [])
            return
        if caption:
            table.caption = self.text(caption.lines, len(caption.label))
        if caption and caption.is_table:
            table.number, table.labels = caption.number, [f"table {caption.number}"]
            if part := found.part:
                table.number += part.number
                table.caption += " " + self.text(part.lines, len(part.label))
        for cell, lines in zip(table.cells, found.cells, strict=True):
            cell.text = self.text(lines)
        self.draft.blocks.append(table)

    def references(self, runs: list[Run], tagger: ReferenceTagger) -> None:
        split = tagger([Line(run.text, run.page, run.x0, run.x1, run.top, run.bottom, run.size) for run in runs])
        for number, entry in enumerate(split.entries):
            text = "".join(self.joiner([runs[place].text for place in entry]))
            self.draft.references.append(Reference(f"b{number}", text, page=runs[entry[0]].page))
        self.draft.reference_method, self.draft.reference_confidence = split.method, split.confidence


def read_pdf(path: Path, tagger: Path | None = None) -> Draft:
    draft, (pages, metadata) = Draft(), pages_of(path)
    _check_text(pages, draft)
    if pages:
        take_date_and_link(pages[0], draft)
    remove_furniture(pages)
    find_gutters(pages)
    writer = _Writer(draft, Joiner(run.text for page in pages for run in page.runs))
    floats = take_floats(pages, draft)
    columns = [column for page in pages for column in columns_of(page)]
    bibliography = find_bibliography([line for column in columns for line in column])
    if bibliography.lines:
        writer.references(bibliography.lines, bundle.load(tagger))
    columns = [kept for column in columns if (kept := [line for line in column if line not in bibliography.dropped])]
    title = take_title(columns, pages, metadata)
    draft.title = writer.text(title)
    draft.authors = authors_of(pages[title[0].page - 1].runs if title else [], title, metadata)
    blocks = blocks_of(columns)
    draft.abstract = writer.text(*take_abstract(blocks))

    def place(run: Run) -> tuple[int, int, float]:
        return run.page, max(side_of(run, pages[run.page - 1]), 0), run.baseline

    floats.sort(key=lambda found: place(found.anchor))
    anchors, written = [place(found.anchor) for found in floats], 0
    for block in blocks:
        due = max(written, bisect_right(anchors, place(block.lines[0])))
        for found in floats[written:due]:
            writer.float(found)
        written = due
        if block.heading:
            draft.blocks.append(Heading(draft.box_mark(block.lines[0].box) + block.heading.title, block.heading.level))
        else:
            writer.paragraph(block.lines)
    for found in floats[written:]:
        writer.float(found)
    return draft
