"""Turns a tabular environment into a grid of cells."""

import re
from dataclasses import dataclass, field

from sotakit.paper import Cell, Table
from sotakit.readers import limits
from sotakit.readers.headers import mark_headers
from sotakit.readers.latex.inline import Inline, body_of, finish, is_plain, skip_row_spacing, text_of
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import Environment, Node, source_text
from sotakit.readers.latex.vocabulary import FULL_RULES, ROW_ENDS, SIGNATURES

_LONGTABLE_PARTS = frozenset({"\\endfirsthead", "\\endhead", "\\endfoot", "\\endlastfoot"})
_GRID_COMMANDS = FULL_RULES | ROW_ENDS | _LONGTABLE_PARTS | {"&", "\\caption", "\\label", "\\rowcolor"}
_COUNT = re.compile(r"-?\d{1,6}")
_TRIM_WITH_WIDTH = re.compile(r"\s*\([lr]{1,2}\s*")
_DECIMAL = re.compile(r"\d+\.\d")
_FUSED = re.compile(r"(\d{1,3})\.(\d{2,8})\.(\d{1,4})")
_SIUNITX_SPREAD = re.compile(r"(?<=\d) ?\+- ?(?=\d)")


@dataclass(slots=True)
class _Row:
    cells: list[list[Node]] = field(default_factory=lambda: [[]])
    ruled: bool = False
    shaded: bool = False


class _CellWriter(Inline):
    def __init__(self) -> None:
        super().__init__()
        self.handlers = _CELL_HANDLERS
        self.colspan = self.rowspan = 1
        self.covers = 1  # tabularray spans columns without swallowing their & marks

    def multicolumn(self, _: str, stream: Stream) -> None:
        self.colspan = max(1, min(_count(stream.argument()), limits.COLUMN_SPAN))
        stream.argument()

    def multirow(self, command: str, stream: Stream) -> None:
        stream.option()
        self.rowspan = _count(stream.argument()) or 1
        stream.option()
        if command == "\\multirow":
            stream.argument()
        stream.option()

    def set_cell(self, _: str, stream: Stream) -> None:
        spans = dict(re.findall(r"([rc])\s*=\s*(\d{1,3})", source_text(stream.option())))
        self.rowspan = max(1, int(spans.get("r", 1)))
        self.covers = max(1, int(spans.get("c", 1)))
        stream.group()

    def partial_rule(self, _: str, stream: Stream) -> None:
        stream.arguments("op")
        if stream.skip_pattern(_TRIM_WITH_WIDTH):  # \cmidrule(l{2pt}r{2pt}){2-3}
            for _step in range(6):
                if (node := stream.take()) is None or (isinstance(node, str) and ")" in node):
                    break
        stream.group()


_CELL_HANDLERS = Inline().handlers | {
    "\\multicolumn": _CellWriter.multicolumn,
    "\\multirow": _CellWriter.multirow,
    "\\multirowcell": _CellWriter.multirow,
    "\\SetCell": _CellWriter.set_cell,
    "\\cmidrule": _CellWriter.partial_rule,
}


def _count(nodes: list[Node]) -> int:
    match = _COUNT.match(source_text(nodes))
    return int(match[0]) if match else 1


def _split_rows(body: list[Node], table: Table) -> list[_Row]:
    rows = [_Row()]
    stream = Stream(body)
    kept = 0  # the rows before a longtable's repeated head and its feet
    while stream.stack:
        node = stream.stack.pop()
        row = rows[-1]
        if not isinstance(node, str) or node not in _GRID_COMMANDS:
            row.cells[-1].append(node)
        elif node == "&":
            row.cells.append([])
        elif node in ROW_ENDS:
            skip_row_spacing(stream)
            rows.append(_Row())
        elif node in FULL_RULES:
            stream.arguments(SIGNATURES.get(node, ""))
            row.ruled = True
        elif node == "\\rowcolor":
            stream.option()
            row.shaded = source_text(stream.argument()).lower() not in ("white", "ffffff")
            stream.arguments("oo" if stream.stack[-1:] == ["["] else "")
        elif node == "\\caption":
            stream.arguments("so")
            caption = stream.argument()
            table.caption = table.caption or text_of(caption)
            table.labels += labels_in(caption)
        elif node == "\\label":
            table.labels.append(source_text(stream.argument()))
        elif kept == 0 and node.endswith("head"):
            kept = len(rows) - 1
        else:
            rows[kept:] = [_Row(ruled=True)]
    return rows


def labels_in(nodes: list[Node]) -> list[str]:
    return [source_text(nodes[index + 1 : index + 2]) for index, node in enumerate(nodes) if node == "\\label"]


def _kept_apart(parts: list[str]) -> list[str]:
    """`35.36\\std{0.4}` is two numbers even when the macro that would separate them is unknown."""
    for index in range(1, len(parts)):
        if _DECIMAL.match(parts[index]) and parts[index - 1][-1:].isdigit() and "." in parts[index - 1][-6:]:
            parts[index] = " " + parts[index]
    return parts


def _mend(text: str) -> str:
    """Where the ± of `92.9±0.3` was cut from the source, `92.90.3` is two numbers with equal decimals."""
    if fused := _FUSED.fullmatch(text):
        whole, middle, last = fused.groups()
        if len(middle) == len(last) + 1:
            return f"{whole}.{middle[:-1]} {middle[-1]}.{last}"
    return _SIUNITX_SPREAD.sub(" ± ", text) if "+-" in text else text


def _cells(rows: list[_Row], table: Table) -> None:
    index = 0
    ruled = False
    plain = _CellWriter()
    for row in rows:
        col = 0
        before = len(table.cells)
        for nodes in row.cells:
            if is_plain(nodes):
                writer, text = plain, finish(nodes)  # type: ignore[arg-type]
            else:
                writer = _CellWriter()
                writer.write(nodes)
                text = finish(_kept_apart(writer.parts))
            if text:
                limits.check_cell(index, col)
                width = max(writer.colspan, writer.covers)
                cell = Cell(_mend(text), index, col, writer.rowspan, width, bold=writer.bold, marked=writer.marked)
                cell.shaded = writer.shaded or row.shaded
                table.cells.append(cell)
            col += writer.colspan
        ruled = ruled or row.ruled
        if len(table.cells) > before or len(row.cells) > 1:
            table.rules += [index] * ruled
            index, ruled = index + 1, False


def _settle_rowspans(table: Table) -> None:
    """Turns upward spans over, and stops a span at the next filled cell: authors stretch them to centre text."""
    filled = {(cell.row, col) for cell in table.cells for col in range(cell.col, cell.col + cell.colspan)}
    last_row = table.cells[-1].row
    for cell in table.cells:
        if cell.rowspan != 1:
            step, wanted, cell.rowspan = (1 if cell.rowspan > 0 else -1), abs(cell.rowspan), 1
            row = cell.row + step
            while cell.rowspan < wanted and 0 <= row <= last_row and (row, cell.col) not in filled:
                filled.add((row, cell.col))
                cell.row, cell.rowspan, row = min(cell.row, row), cell.rowspan + 1, row + step
    table.cells.sort(key=lambda cell: (cell.row, cell.col))


def read_tabular(environment: Environment) -> Table:
    table = Table("", [])
    rows = _split_rows(body_of(environment), table)
    _cells(rows, table)
    if table.cells:
        _settle_rowspans(table)
        mark_headers(table)
    return table
