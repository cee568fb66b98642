"""The reader for the JSON that Docling writes (`DoclingDocument`)."""

from pydantic import AliasChoices, BaseModel, Field, NonNegativeInt, ValidationError

from sotakit.errors import UnreadablePaper
from sotakit.paper import Cell, Table
from sotakit.readers import byline, floats, limits
from sotakit.readers.builder import Draft, Heading, printable, squeeze
from sotakit.readers.floats import Block
from sotakit.readers.formulas import typeset_scores
from sotakit.readers.headers import mark_headers
from sotakit.readers.html.inline import join_spaced_decimals
from sotakit.readers.merged import part_merged_cells
from sotakit.readers.outline import caption_by_headings, outline

_NO_PROSE = frozenset({"page_header", "page_footer", "code", "document_index"})


class _Pointer(BaseModel):
    to: str = Field(validation_alias=AliasChoices("$ref", "cref"))


class _Cell(BaseModel):
    text: str = ""
    start_row_offset_idx: NonNegativeInt
    end_row_offset_idx: int
    start_col_offset_idx: NonNegativeInt
    end_col_offset_idx: int
    column_header: bool = False


class _Grid(BaseModel):
    table_cells: list[_Cell] = []


class _Item(BaseModel):
    label: str = ""
    text: str = ""
    level: int = 1
    content_layer: str = "body"
    children: list[_Pointer] = []
    captions: list[_Pointer] = []
    footnotes: list[_Pointer] = []
    data: _Grid | None = None


class _Document(BaseModel):
    body: _Item
    groups: list[_Item] = []
    texts: list[_Item] = []
    pictures: list[_Item] = []
    tables: list[_Item] = []


def _text(item: _Item | _Cell) -> str:
    return squeeze(printable(item.text))


def _table(grid: _Grid) -> Table:
    cells: dict[tuple[int, int], Cell] = {}
    for cell in grid.table_cells:
        row, col = cell.start_row_offset_idx, cell.start_col_offset_idx
        rows, columns = max(1, cell.end_row_offset_idx - row), max(1, cell.end_col_offset_idx - col)
        limits.check_cell(row + rows - 1, col)
        if text := join_spaced_decimals(_text(cell)):
            cells.setdefault((row, col), Cell(text, row, col, rows, min(columns, limits.COLUMN_SPAN)))
    table = Table("", [cells[place] for place in sorted(cells)])
    head_rows = {cell.start_row_offset_idx for cell in grid.table_cells if cell.column_header}
    if 0 in head_rows:
        table.rules.append(next(row for row in range(len(head_rows) + 1) if row not in head_rows))
    if table.cells:
        mark_headers(table)
        typeset_scores(table)
        part_merged_cells(table)
    return table


class _Reader:
    def __init__(self, document: _Document, draft: Draft) -> None:
        self.body, self.draft = document.body, draft
        self.unread: dict[str, _Item] = {
            f"#/{kind}/{index}": item
            for kind in ("groups", "texts", "pictures", "tables")
            for index, item in enumerate(getattr(document, kind))
        }

    def take(self, pointers: list[_Pointer]) -> list[_Item]:
        """Each item is given out once, so pointers that form a circle do no harm."""
        return [item for pointer in pointers if (item := self.unread.pop(pointer.to, None))]

    def read(self) -> list[Block]:
        captions = {
            id(item): " ".join(map(_text, self.take(item.captions)))
            for item in list(self.unread.values())
            if item.captions
        }
        blocks: list[Block] = []
        waiting = self.take(self.body.children)[::-1]
        while waiting:
            item = waiting.pop()
            if item.content_layer == "body" and item.label not in _NO_PROSE:
                blocks += self.blocks_of(item, captions.get(id(item), ""))
                is_float = item.data is not None or item.label in ("picture", "chart")  # its children are its labels
                waiting += self.take(item.footnotes if is_float else item.children)[::-1]
        return blocks

    def blocks_of(self, item: _Item, caption: str) -> list[Block]:
        if item.data is not None:
            table = _table(item.data)
            if not table.cells:
                return [floats.unread(floats.caption_of(caption), self.draft)]
            floats.give(floats.caption_of(caption), table)
            return [table]
        text = caption or _text(item)
        if found := floats.caption_in(text):
            return [found]
        if text and item.label in ("title", "section_header"):
            return [Heading(text, 1 if item.label == "title" else max(item.level, 1) + 1)]
        return [text] if text else []


def read_docling(text: str) -> Draft:
    try:
        document = _Document.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))} {fault['msg']}".strip()
        raise UnreadablePaper(f"it is cut off or damaged ({cause[:150]}). Export it from Docling again.") from error
    draft = Draft(reference_method="docling")
    for item in document.texts[:100]:
        byline.read_stamp(_text(item), draft)
    floats.place(outline(_Reader(document, draft).read(), draft), draft)
    caption_by_headings(draft)
    return draft
