"""Walks a page and collects its headings, paragraphs, floats and references."""

import re
from dataclasses import dataclass, field

from sotakit.paper import Reference, Table
from sotakit.readers import floats
from sotakit.readers.builder import MARK, Draft, Heading, printable
from sotakit.readers.floats import Block, Caption
from sotakit.readers.formulas import typeset_scores
from sotakit.readers.html.grid import is_layout, is_table, read_grid
from sotakit.readers.html.inline import BLOCK_TAGS, Inline, text_of
from sotakit.readers.html.style import look_of
from sotakit.readers.html.tree import Element, has_class, with_class

_HEADING_TAGS = {f"h{level}": level for level in range(1, 7)}
_LEVELS = {
    **dict.fromkeys(("part", "chapter", "section", "appendix", "acknowledgements"), 1),
    "subsection": 2,
    "subsubsection": 3,
    "paragraph": 4,
    "subparagraph": 5,
}
_SKIPPED = frozenset(
    {"ltx_authors", "ltx_dates", "ltx_listing", "ltx_verbatim", "ltx_title_bibliography", "ltx_title_abstract"}
    | {"ltx_tag_equation", "ltx_tag_item", "ltx_note_mark", "ltx_tag_note", "ltx_note_type", "ltx_note_frontmatter"}
)
_FLOATS = frozenset({"ltx_table", "ltx_figure", "ltx_float"})
_TABLE_ENVIRONMENT = re.compile(r"\{\w*(?:[Tt]abu|tblr|table)\w*\*?\}")
_CONTAINERS = frozenset({"div", "section", "figure", "table"})
_PARAGRAPHS = frozenset({"ltx_para", "ltx_item"})


@dataclass(slots=True)
class _Float:
    label: str
    items: list[Table | Caption] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_picture: bool = False
    is_unreadable: bool = False  # it is an image, or LaTeXML did not know its environment


class DocumentWriter(Inline):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        self.blocks: list[Block] = []
        self.float: _Float | None = None

    def read(self, root: Element) -> list[Block]:
        self.contents(root)
        self.flush()
        return self.blocks

    def flush(self) -> None:
        if self.parts:
            text, self.parts = self.text(), []
            self.paragraph(text)
        self.shaded = False
        while self.notes:
            notes, self.notes = self.notes, []
            for note in notes:
                if _SKIPPED.isdisjoint(note.get("class", "").split()) and not has_class(note, "ltx_role_footnotemark"):
                    self.contents(note)
                    text, self.parts = self.text(), []
                    self.paragraph(text)

    def paragraph(self, text: str) -> None:
        if not text:
            return
        caption = floats.caption_in(text)
        if self.float is None:
            self.blocks.append(caption or text)
        elif caption:
            caption.labels = self._labels()
            self.float.items.append(caption)
        else:
            self.float.notes.append(text)

    def _labels(self) -> list[str]:
        return [self.float.label] if self.float and self.float.label else []

    def write(self, element: Element) -> None:
        if element.tag in _CONTAINERS and look_of(element).hidden and element.find(".//td") is not None:
            self.draft.warn("a table that the page hides, as in a closed tab, was not read")
        super().write(element)

    def dispatch(self, element: Element) -> None:
        tag, classes = element.tag, element.get("class", "").split()
        if tag == "pre" or not _SKIPPED.isdisjoint(classes):
            return
        if tag in ("img", "svg") and self.float:
            self.float.has_picture = True
            is_icon = tag == "svg" or next(element.iterancestors("p", "td", "span"), None) is not None
            self.float.is_unreadable = self.float.is_unreadable or not is_icon
        if "ltx_ERROR" in classes and self.float and _TABLE_ENVIRONMENT.search(element.text or ""):
            self.float.is_unreadable = True
        if tag == "figure" or not _FLOATS.isdisjoint(classes):
            self._float(element)
        elif tag == "figcaption" or "ltx_caption" in classes:
            self._caption(element)
        elif (tag == "table" or "ltx_tabular" in classes) and is_table(element):
            self._table(element)
        elif tag in _HEADING_TAGS:
            self._heading(element, classes)
        elif "ltx_abstract" in classes and not self.draft.abstract:
            self._abstract(element)
        elif "ltx_bibitem" in classes:
            self._reference(element)
        elif (tag in BLOCK_TAGS and "ltx_eqn_cell" not in classes) or not _PARAGRAPHS.isdisjoint(classes):
            self.flush()
            self.contents(element)
            self.flush()
        else:
            super().dispatch(element)

    def _line(self, element: Element) -> str:
        inline = Inline()
        inline.notes = self.notes
        inline.contents(element)
        return inline.text()

    def _heading(self, element: Element, classes: list[str]) -> None:
        self.flush()
        kind = next((name.removeprefix("ltx_title_") for name in classes if name.startswith("ltx_title_")), "")
        if kind in _LEVELS:
            for number in with_class(element, "ltx_tag", "span"):
                number.set("hidden", "")
        title = self._line(element)
        if kind == "document":
            self.draft.title = self.draft.title or title
        elif self.float or floats.caption_in(title) or (kind and kind not in _LEVELS):
            self.paragraph(title)
        elif title:
            self.blocks.append(Heading(title, _LEVELS.get(kind) or _HEADING_TAGS[element.tag]))

    def _abstract(self, element: Element) -> None:
        self.flush()
        notes = with_class(element, "ltx_note", "span")
        for note in notes:
            note.set("hidden", "")
        first = len(self.blocks)
        self.contents(element)
        self.flush()
        blocks = self.blocks[first:]
        self.draft.abstract = " ".join(block for block in blocks if isinstance(block, str))
        self.blocks[first:] = [block for block in blocks if not isinstance(block, str)]
        self.notes += notes

    def _reference(self, element: Element) -> None:
        parts = with_class(element, "ltx_bibblock", "span", "div") or [element]
        text = MARK.sub(r"\3", " ".join(map(text_of, parts)))
        self.draft.references.append(Reference(printable(element.get("id", "")), text.strip()))

    def _table(self, element: Element) -> None:
        if element.find("caption") is not None and self.float is None:
            self._float(element)
            return
        for caption in element.iterfind("caption"):
            self._caption(caption)
            caption.set("hidden", "")
        if is_layout(element):
            self.parts.append(" ")
            self.contents(element)
            self.parts.append(" ")
        else:
            self.table(read_grid(element, self.notes))

    def table(self, table: Table) -> None:
        typeset_scores(table)
        if len({cell.col for cell in table.cells}) < 2:
            self.parts.append(" ".join(["", *(cell.text for cell in table.cells), ""]))
            return
        notes, self.notes = self.notes, []
        self.flush()
        self.notes = notes
        if self.float:
            self.float.items.append(table)
        else:
            self.blocks.append(table)

    def _caption(self, element: Element) -> None:
        self.flush()
        text = self._line(element)
        if self.float is None:
            self.paragraph(text)
        elif text:
            self.float.items.append(floats.caption_of(text))
            self.float.items[-1].labels = self._labels()

    def _float(self, element: Element) -> None:
        self.flush()
        outer = self.float
        self.float = inner = _Float(printable(element.get("id", "")))
        if element.tag == "table":
            self._table(element)
        else:
            self.contents(element)
        self.flush()
        self.float = outer
        tables = [item for item in inner.items if isinstance(item, Table)]
        if outer and not (tables or inner.has_picture or inner.notes):  # LaTeXML wrapped a caption in it
            outer.items += inner.items
            return
        found, texts = self._captioned(inner, tables)
        if outer:
            outer.items += found
            outer.notes += texts + inner.notes
        else:
            self.blocks += [*found, *texts, *inner.notes]

    def _captioned(self, found: _Float, tables: list[Table]) -> tuple[list[Table | Caption], list[str]]:
        """The float's tables and the captions that lack one, and its other captions as text."""
        captions = [item for item in found.items if isinstance(item, Caption)]
        chosen = {caption for caption in captions if caption.number} or set(captions)
        items = [item for item in found.items if (item in chosen if isinstance(item, Caption) else not item.number)]
        spare = set(floats.pair(items)) if items else set()
        for table in tables:
            if found.label and not table.labels:
                table.labels.append(found.label)
        kept: list[Table | Caption] = []
        texts: list[str] = []
        for item in found.items:
            if isinstance(item, Table):
                kept.append(item)
            elif item in spare and item.number:
                kept.append(item if tables else self._without_grid(item, found))
            elif item in spare or item not in chosen:
                texts.append(item.printed)
        return kept, texts

    def _without_grid(self, caption: Caption, found: _Float) -> Table | Caption:
        if found.notes and not found.is_unreadable:  # a prompt or an example, which was read as text
            return Table(caption.text, [], labels=caption.labels, number=caption.number)
        return floats.unread(caption, self.draft) if found.has_picture or found.is_unreadable else caption
