"""The reader for GROBID's TEI, versions 0.5 to 0.8."""

import re

from lxml import etree

from sotakit.errors import UnreadablePaper
from sotakit.paper import Cell, Reference, Table
from sotakit.readers import limits
from sotakit.readers.arxiv.ids import bare_id, id_in, link_to
from sotakit.readers.builder import Draft, Heading, citation_mark, printable, reference_mark, squeeze
from sotakit.readers.flattened_tables import Row, unmelt
from sotakit.readers.tei.tables import assemble

Element = etree._Element

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_DECLARATION = re.compile(r"^\s*(?:<\?xml[^>]*\?>)?")
_HEADING_NUMBER = re.compile(
    r"(\d{1,2}(?:\.\d{1,2}){0,3}|[A-Z](?:\.\d{1,2}){1,3}|[IVX]{1,4}(?=\.)|[A-H](?=\.))\.?\s+(?=\S)"
)
_TABLE_CAPTION = re.compile(r"\s*(?:Table|TABLE|Tab\.)\s*[\dIVXA-Z]{1,4}\b")
_TABLE_NUMBER = re.compile(
    r"\s*(?:Table|TABLE|Tab\.)\s*((?:[A-Z][.-]? ?)?\d{1,3}(?:\.\d{1,2}(?=\s*[:.|]|\s+[A-Z]|$))?[a-h]?"
    r"|[IVXL]{1,7}|[A-Z](?=\s*[:.]))\b"
)
_MAIN_HEADING = re.compile(r"introduction|related work|methods?|experiments?|results|discussion|conclusions?", re.I)
_SPACED = frozenset({"s", "p", "lb", "label", "item", "head", "cell", "row", "note"})


def _parse(text: str) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(printable(_DECLARATION.sub("", text, 1)).replace("\f", " ").encode(), parser)
    except etree.XMLSyntaxError as error:
        cause = "is not well-formed XML" if re.search(r"</(?:\w+:)?(?:TEI|teiCorpus)>", text[-500:]) else "is cut off"
        raise UnreadablePaper(f"it {cause} ({error.msg[:150]}). Run GROBID on the PDF again.") from error
    for element in root.iter(etree.Element):
        element.tag = str(element.tag).rpartition("}")[2]
    return root


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    parts = [printable(element.text or "")]
    for child in element:
        if isinstance(child.tag, str):  # an unexpanded entity is a node without a name
            parts.append(f" {_text(child)} " if child.tag in _SPACED else _marked(child))
        parts.append(printable(child.tail or ""))
    return "".join(parts)


def _marked(element: Element) -> str:
    text = _text(element)
    kind, target = element.get("type"), printable(element.get("target", "")).lstrip("#")
    if element.tag != "ref" or len(element) or not text.strip() or re.search(r"\d\.\d", text):
        return text
    if kind == "bibr":
        return citation_mark(target, text)
    return reference_mark(target, text) if kind in ("table", "figure") and target else text


def _span(cell: Element, attribute: str) -> int:
    value = cell.get(attribute, "")
    return max(1, min(int(value), limits.COLUMN_SPAN)) if re.fullmatch("[0-9]{1,6}", value) else 1


def _grid(table: Element | None) -> list[Cell]:
    cells = []
    for row, element in enumerate(table.iter("row") if table is not None else ()):
        col = 0
        for cell in element.iter("cell"):
            if text := squeeze(_text(cell)):
                limits.check_cell(row, col)
                cells.append(Cell(text, row, col, colspan=_span(cell, "cols")))
            col += _span(cell, "cols")
    return cells


def _reference_text(entry: Element) -> str:
    raw = entry.find("note[@type='raw_reference']")
    if raw is not None:
        return squeeze(_text(raw))
    authors = ", ".join(" ".join(map(_text, name)) for name in entry.iterfind(".//author/persName"))
    dates = [date.get("when", "") for date in entry.iter("date")]
    parts = [authors, *map(_text, entry.iter("title")), *dates, *map(_text, entry.iter("idno"))]
    return squeeze(". ".join(part for part in parts if part.strip()))


def _reference(entry: Element) -> Reference:
    year = re.match(r"\d{4}", next((date.get("when", "") for date in entry.iter("date")), ""))
    ids = {idno.get("type", "").lower(): squeeze(_text(idno)) for idno in entry.iter("idno")}
    arxiv = re.search(r"\d{4}\.\d{4,5}", ids.get("arxiv", ""))
    found = int(year[0]) if year else None, ids.get("doi") or None, arxiv[0] if arxiv else None
    return Reference(entry.get(_XML_ID, ""), _reference_text(entry), *found)


def _date(header: Element) -> str | None:
    """The header's other dates are those of the conversion, or of a note on the submission."""
    dates = (*header.iterfind("publicationStmt/date"), *header.iterfind("sourceDesc//imprint/date"))
    return next((when[:10] for date in dates if (when := date.get("when"))), None)


def _authors(header: Element) -> list[str]:
    names = header.iterfind("sourceDesc//analytic/author/persName")
    return [" ".join(_text(part) for part in name if part.tag != "roleName") or _text(name) for name in names]


def _link(header: Element) -> str | None:
    ids = {idno.get("type", "").lower(): squeeze(_text(idno)) for idno in header.iterfind("sourceDesc//idno")}
    printed = ids.get("arxiv", "").partition("[")[0]
    if arxiv_id := id_in(printed) or bare_id(printed):
        return link_to(arxiv_id)
    return f"https://doi.org/{ids['doi']}" if ids.get("doi", "").startswith("10.") else None


class _Reader:
    def __init__(self) -> None:
        self.draft = Draft(reference_method="tei")
        self.numbered_level = 0
        self.last_number = ""
        self.has_roman = False

    def read(self, root: Element) -> Draft:
        self.draft.title = _text(root.find(".//teiHeader//titleStmt/title"))
        self.draft.abstract = _text(root.find(".//abstract"))
        if (header := root.find(".//teiHeader/fileDesc")) is not None:
            self.draft.date, self.draft.authors, self.draft.link = _date(header), _authors(header), _link(header)
        for text in root.iter("text"):
            self.walk(text, 0)
        return self.draft

    def walk(self, parent: Element, depth: int) -> None:
        has_heading = parent.find("head") is not None
        for element in parent.iterchildren(etree.Element):
            if element.tag in ("figure", "table"):
                self.figure(element)
            elif element.tag == "listBibl":
                entries = element.iter("biblStruct")
                self.draft.references += [_reference(entry) for entry in entries]
            elif element.tag == "head":
                self.heading(element, depth)
            elif element.tag in ("body", "back", "front", "div", "list"):
                if element.get("type"):  # an annex or the acknowledgements: numbering starts afresh
                    self.numbered_level, self.last_number = 0, ""
                self.walk(element, depth + (element.tag == "div" and has_heading))
            elif element.tag != "abstract":
                self.prose(_text(element))

    def heading(self, element: Element, depth: int) -> None:
        title, number = squeeze(_text(element)), element.get("n", "").strip(". ")
        if not number and (match := _HEADING_NUMBER.match(title)):
            title, number = title[match.end() :], match[1]
        if not title:
            return
        if number:
            level = self._level_of(number)
            self.numbered_level, self.last_number = level, number
        else:
            level = 1 if _MAIN_HEADING.fullmatch(title) and not self.last_number else self.numbered_level + 1
        self.draft.blocks.append(Heading(title, max(level, depth + 1)))

    def _level_of(self, number: str) -> int:
        if re.fullmatch("[IVX]{1,4}", number):
            self.has_roman = True
            return 1
        if self.has_roman and number.isalpha():
            return 2
        chapter, *rest = number.split(".")
        if rest and chapter != self.last_number.split(".")[0]:
            # GROBID lost the heading "4"; without one, 4.1 would fall inside section 3.
            self.draft.blocks.append(Heading("", 1))
        return len(rest) + 1

    def prose(self, text: str) -> None:
        for piece in unmelt(squeeze(text)):
            if isinstance(piece, str):
                self.draft.blocks.append(piece)
            else:
                self.draft.blocks.append(assemble("", [], piece))
                self.draft.warn("a table had melted into running text; its columns are rebuilt and may be off")

    def figure(self, figure: Element) -> None:
        body = figure if figure.tag == "table" else figure.find("table")
        head, label = squeeze(_text(figure.find("head"))), squeeze(_text(figure.find("label")))
        pieces = unmelt(squeeze(_text(figure.find("figDesc"))), expected=body is not None)
        caption = " ".join([head, *(piece for piece in pieces if isinstance(piece, str))]).strip()
        flattened = [row for piece in pieces if not isinstance(piece, str) for row in piece]
        if body is None and not flattened and not _TABLE_CAPTION.match(caption):
            self.draft.blocks.append(caption)
            return
        if flattened or figure.get("type", figure.tag) != "table":
            name = f"table {label}" if label else "a table"
            self.draft.warn(f"{name} was filed as a figure or had its numbers in its caption; its columns may be off")
        table = self._table(caption, body, flattened)
        table.labels = [name] if (name := figure.get(_XML_ID, "")) else []
        # The label is no guide: where a caption is repeated, GROBID joins 3 and 3 into 33.
        if printed := _TABLE_NUMBER.match(head) or _TABLE_NUMBER.match(caption):
            table.number = printed[1].replace(" ", "")
        if table.caption or table.cells:
            self.draft.blocks.append(table)
        for note in figure.iterfind("note"):
            self.prose(_text(note))

    @staticmethod
    def _table(caption: str, body: Element | None, flattened: list[Row]) -> Table:
        cells = _grid(body)
        if len({cell.col for cell in cells}) > 1:
            return assemble(caption, cells, flattened)
        # GROBID 0.5 has lines instead of rows, and later versions file a caption's lines as one column.
        pieces = unmelt(squeeze(_text(body)), expected=True)
        rows = [row for piece in pieces if not isinstance(piece, str) for row in piece]
        texts = [piece for piece in pieces if isinstance(piece, str)]
        heading = texts.pop(0) if rows and isinstance(pieces[0], str) else ""
        table: Table = assemble(caption, [], rows + flattened, heading)
        table.caption = " ".join([table.caption, *texts]).strip()
        return table


def read_tei(text: str) -> Draft:
    return _Reader().read(_parse(text))
