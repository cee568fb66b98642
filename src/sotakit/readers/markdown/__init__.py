"""The Markdown reader, for model cards and for what MinerU, Nougat, Mathpix and docling make of a PDF."""

import re
from itertools import pairwise

from sotakit.paper import Cell, Table
from sotakit.paper.numbers import cell_values
from sotakit.readers import floats, limits
from sotakit.readers.builder import Draft, Heading, printable
from sotakit.readers.headers import mark_headers
from sotakit.readers.html.document import DocumentWriter
from sotakit.readers.html.grid import read_grid
from sotakit.readers.html.inline import plain_text
from sotakit.readers.html.stubs import refuse_notice
from sotakit.readers.html.tree import Element, parse
from sotakit.readers.limits import too_large
from sotakit.readers.markdown import front_matter, syntax, tex
from sotakit.readers.merged import part_merged_cells
from sotakit.readers.outline import caption_by_headings, outline

_DELIMITER_ROW = re.compile(r"\| ?:?-{3,}:? ?\|")
_EMBEDDED_IMAGE = re.compile(r"data:image/[\w+.-]{1,20};base64,[\w+/=]*")
_FENCED_TABLE = re.compile(rf"{_DELIMITER_ROW.pattern}|\\begin\{{tabular")
_LOST_PAGE = re.compile(r"\[MISSING_PAGE_(?:FAIL|EMPTY|POST)(?::(\d{1,4}))?\]")


def _join_repeated(table: Table) -> None:
    """A pipe table has no spans, so docling repeats a header, or a group's title, in each of its columns."""
    varied = {left.row for left, right in pairwise(table.cells) if left.row == right.row and left.text != right.text}
    cells: list[Cell] = []
    for cell in table.cells:
        last = cells[-1] if cells else None
        if last and (last.row, last.col + last.colspan, last.text) == (cell.row, cell.col, cell.text):
            is_title = cell.row not in varied and len(cell.text) > 3
            if is_title or (cell.header and table.cells[-1].row > cell.row and not cell_values(cell.text)):
                last.colspan += 1
                continue
        cells.append(cell)
    if len(cells) < len(table.cells):
        table.cells = cells
        mark_headers(table)


class _MarkdownWriter(DocumentWriter):
    def __init__(self, draft: Draft, latex: list[str]) -> None:
        super().__init__(draft)
        self.latex = {str(place): source for place, source in enumerate(latex)}

    def dispatch(self, element: Element) -> None:
        if element.tag == syntax.LATEX_TAG:
            self.flush()
            self._latex(self.latex.pop(element.get("n", ""), ""))
        elif element.tag == "br":  # MinerU parts captions and references with a line break alone
            self.flush()
        elif element.tag == "pre":
            if _FENCED_TABLE.search(plain_text(element)):
                self._warn("stands in a block of code, and was not read")
        elif element.tag == syntax.CUT_OFF:
            self._warn("is cut off, so its last rows may be missing")
        elif element.get("class") == syntax.PIPE_TABLE:
            table = read_grid(element, self.notes)
            _join_repeated(table)
            self.table(table)
            if element.get(syntax.LONG_ROW):
                self._warn("has a row with more cells than its header, so its columns may be off")
        else:
            super().dispatch(element)

    def table(self, table: Table) -> None:
        part_merged_cells(table)
        super().table(table)

    def _latex(self, source: str) -> None:
        for block in tex.read_float(source, self.draft):
            if isinstance(block, str):
                self.paragraph(block)
            else:
                self.blocks.append(block)
        if source.count("\\begin{tabular") > source.count("\\end{tabular"):
            self._warn("is cut off, so its last rows may be missing")

    def _warn(self, fault: str) -> None:
        heading = next((block.title for block in reversed(self.blocks[-200:]) if isinstance(block, Heading)), "")
        self.draft.warn(f"a table under “{heading[:60]}” {fault}" if heading else f"a table {fault}")

    def paragraph(self, text: str) -> None:
        if _DELIMITER_ROW.search(text):
            self._warn("could not be read: its header and the line of dashes under it differ in their columns")
        super().paragraph(text)


def read_markdown(text: str) -> Draft:
    text = printable(_EMBEDDED_IMAGE.sub("", text))
    if len(text) > limits.MARKDOWN_BYTES:
        raise too_large("its Markdown", limits.MARKDOWN_BYTES)
    draft = Draft(reference_method="markdown")
    fields, text = front_matter.split(text, draft)
    front_matter.describe(fields, draft)
    if pages := [page for page in _LOST_PAGE.findall(text) if page]:
        draft.warn(f"the converter lost page {', '.join(pages[:20])}, with any table there")
    rendered = syntax.render(tex.outline_as_markdown(_LOST_PAGE.sub("", text)))
    blocks = _MarkdownWriter(draft, rendered.latex).read(parse(f"<body>{rendered.html}"))
    floats.place(outline(blocks, draft), draft)
    caption_by_headings(draft)
    draft.blocks += front_matter.result_tables(fields)
    refuse_notice(draft)
    return draft
