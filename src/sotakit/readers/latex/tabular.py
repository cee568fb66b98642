"""Turns a tabular environment into a grid of cells."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from sotakit.paper import Cell, Table
from sotakit.paper.numbers import cell_values
from sotakit.readers import limits
from sotakit.readers.headers import mark_headers
from sotakit.readers.latex.colours import is_white
from sotakit.readers.latex.columns import Columns, ColumnTypes, read_columns
from sotakit.readers.latex.grid_keys import GridKeys, Style, nicematrix_keys, tabularray_keys
from sotakit.readers.latex.inline import Inline, body_of, finish, is_plain, skip_row_spacing, text_of
from sotakit.readers.latex.keys import read_keys
from sotakit.readers.latex.macros import commands_in, take_until
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import Environment, Group, Node, source_text
from sotakit.readers.latex.vocabulary import BACKGROUNDS, FULL_RULES, ROW_ENDS, SIGNATURES, TABULARRAYS

_LONGTABLE_PARTS = frozenset({"\\endfirsthead", "\\endhead", "\\endfoot", "\\endlastfoot"})
_ROW_COMMANDS = frozenset({"\\rowcolor", "\\RowStyle", "\\SetRow", "\\rowfont"})
_CAPTIONS = frozenset({"\\caption", "\\tablecaption"})
_GRID_COMMANDS = FULL_RULES | ROW_ENDS | _LONGTABLE_PARTS | _ROW_COMMANDS | _CAPTIONS | {"&", "\\label", "\\tablehead"}
_BLOCK_SIZE = re.compile(r"(\d{0,3}|\*)\s*-\s*(\d{0,3}|\*)")
_BLOCK_FORMAT = re.compile(r"\s*<\s*")
_COUNT = re.compile(r"-?\d{1,6}")
_TRIM_WITH_WIDTH = re.compile(r"\s*\([lr]{1,2}\s*")
_DECIMAL = re.compile(r"\d+\.\d")
_FUSED = re.compile(r"(\d{0,3})\.(\d{1,8})\.(\d{1,4})( ?%)?")
_SIUNITX_SPREAD = re.compile(r"(?<=\d) ?\+- ?(?=\d)")


@dataclass(slots=True)
class _Row:
    cells: list[list[Node]]
    ruled: bool = False
    style: Style = field(default_factory=Style)


class _CellWriter(Inline):
    colspan = rowspan = 1
    covers = 1  # tabularray spans columns without swallowing their & marks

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
        style = Style()
        style.add(f"{source_text(stream.option())} {source_text(stream.group())}")
        self.restyle(style)

    def restyle(self, style: Style) -> None:
        self.rowspan = style.rowspan if style.rowspan > 1 else self.rowspan
        self.covers = max(self.covers, style.colspan)
        self.bold, self.shaded = self.bold or style.bold, self.shaded or style.shaded

    def block(self, _: str, stream: Stream) -> None:
        """nicematrix's `\\Block[options]{rows-columns}<format>{text}`; a size that is left open runs to the edge."""
        style = Style()
        style.add(source_text(stream.option()))
        if size := _BLOCK_SIZE.fullmatch(source_text(stream.argument())):
            style.rowspan, style.colspan = (int(n) if n.isdigit() else limits.COLUMN_SPAN for n in size.groups())
        if stream.skip_pattern(_BLOCK_FORMAT):
            style.add(source_text(take_until(stream, ">")))
        self.restyle(style)

    def partial_rule(self, _: str, stream: Stream) -> None:
        stream.arguments("op")
        if stream.skip_pattern(_TRIM_WITH_WIDTH):  # \cmidrule(l{2pt}r{2pt}){2-3}
            for _step in range(6):
                if (node := stream.take()) is None or (isinstance(node, str) and ")" in node):
                    break
        stream.group()


_CellWriter.handlers = Inline.handlers | {
    "\\multicolumn": _CellWriter.multicolumn,
    "\\multirow": _CellWriter.multirow,
    "\\multirowcell": _CellWriter.multirow,
    "\\SetCell": _CellWriter.set_cell,
    "\\Block": _CellWriter.block,
    "\\cmidrule": _CellWriter.partial_rule,
}


def _count(nodes: list[Node]) -> int:
    match = _COUNT.match(source_text(nodes))
    return int(match[0]) if match else 1


def _split_rows(body: list[Node], table: Table) -> list[_Row]:
    cell: list[Node] = []
    row = _Row([cell])
    rows = [row]
    stream = Stream(body)
    kept = 0  # the rows before a longtable's repeated head and its feet
    stack = stream.stack
    while stack:
        node = stack.pop()
        if not isinstance(node, str) or node not in _GRID_COMMANDS:
            cell.append(node)
        elif node == "&":
            row.cells.append(cell := [])
        elif node in ROW_ENDS:
            skip_row_spacing(stream)
            rows.append(row := _Row([cell := []]))
        elif node in FULL_RULES:
            stream.arguments(SIGNATURES.get(node, ""))
            row.ruled = True
        elif node == "\\rowcolor":
            row.style.shaded = not is_white(source_text(stream.option()), source_text(stream.argument()))
            stream.arguments("oo" if stream.stack[-1:] == ["["] else "")
        elif node in _ROW_COMMANDS:
            row.style.add(f"{source_text(stream.option())} {source_text(stream.argument())}")
        elif node == "\\tablehead":
            stream.stack += ["\\tabularnewline", *reversed(stream.argument())]
        elif node in _CAPTIONS:
            stream.arguments("so")
            caption = stream.argument()
            table.caption = table.caption or text_of(caption)
            table.labels += labels_in(caption)
        elif node == "\\label":
            table.labels.append(source_text(stream.argument()))
        elif kept == 0 and node.endswith("head"):
            kept = len(rows) - 1
        else:
            rows[kept:] = [row := _Row([cell := []], ruled=True)]
    return rows


def labels_in(nodes: list[Node]) -> list[str]:
    return [source_text(nodes[index + 1 : index + 2]) for index, node in enumerate(nodes) if node == "\\label"]


def _kept_apart(parts: list[str]) -> list[str]:
    """`35.36\\std{0.4}` is two numbers even when the macro that would separate them is unknown."""
    if "".join(parts).count(".") < 2:
        return parts
    for index in range(1, len(parts)):
        if parts[index - 1][-1:].isdigit() and "." in parts[index - 1][-6:] and _DECIMAL.match(parts[index]):
            parts[index] = " " + parts[index]
    return parts


def _mend(text: str) -> str:
    """Where the ± of `92.9±0.3` was cut from the source, `92.90.3` is two numbers with equal decimals."""
    if text.count(".") == 2 and (fused := _FUSED.fullmatch(text)):
        whole, middle, last, percent = fused.groups("")
        if whole and len(middle) == len(last) + 1:
            return f"{whole}.{middle[:-1]} {middle[-1]}.{last}{percent}"
        if not whole and len(middle) == len(last):
            return f".{middle} .{last}{percent}"
    return _SIUNITX_SPREAD.sub(" ± ", text) if "+-" in text else text


def _plain_text(nodes: list[Node]) -> str | None:
    """None unless the cell is one run of text, as most are. Most of those are one bare number or word."""
    if len(nodes) == 2 and isinstance(nodes[0], str) and nodes[0].isspace():  # as after a rule
        nodes = nodes[1:]
    if not is_plain(nodes):
        return None
    text = str(nodes[0]).strip()
    return text if not text or text.replace(".", "", 1).isalnum() else _mend(finish([text]))


def _joined(cells: list[Cell], joints: dict[int, str]) -> list[Cell]:
    """One cell for a number that is set in two columns, aligned at its point or its ±."""
    joined = cells[:1]
    for cell in cells[1:]:
        last = joined[-1]
        joint = " " if last.text[-1] == "±" or cell.text == "±" else joints.get(cell.col)
        if joint and last.text[-1] in "0123456789±" and cell.text[0] in "0123456789.±" and cell.colspan == 1:
            last.text += joint + cell.text
        else:
            joined.append(cell)
    return joined


def _written_cell(nodes: list[Node], style: Style | None, on_white: Callable[[], bool]) -> tuple[str, _CellWriter]:
    writer = _CellWriter()
    writer.write(nodes)
    if style:
        writer.restyle(style)
    return _mend(finish(_kept_apart(writer.parts), on_white=writer.has_white and on_white())), writer


def _cells(rows: list[_Row], table: Table, columns: Columns, keys: GridKeys, on_white: Callable[[], bool]) -> None:
    index = 0
    ruled = False
    width = max(len(row.cells) for row in rows)
    for place, row in enumerate(rows):
        col = 0
        cells: list[Cell] = []
        for nodes in row.cells:
            style = keys.styles.get((place, col)) if keys.styles else None
            if not style and (text := _plain_text(nodes)) is not None:
                if text and col not in columns.hidden:
                    cells.append(Cell(text, index, col))
                col += 1
                continue
            text, writer = _written_cell(nodes, style, on_white)
            if text and (col not in columns.hidden or writer.colspan > 1):
                span = writer.colspan if writer.covers == 1 else max(writer.colspan, min(writer.covers, width - col))
                cell = Cell(text, index, col, writer.rowspan, span)
                cell.bold, cell.marked, cell.shaded = writer.bold, writer.marked, writer.shaded
                cells.append(cell)
            col += writer.colspan
        if cells:
            limits.check_cell(index, cells[-1].col)
        for cell in cells if row.style.bold or row.style.shaded else ():
            cell.bold, cell.shaded = cell.bold or row.style.bold, cell.shaded or row.style.shaded
        is_split = columns.joints or "±" in [cell.text[-1] for cell in cells]
        table.cells += _joined(cells, columns.joints) if is_split else cells
        ruled = ruled or row.ruled or place in keys.rules
        if cells or len(row.cells) > 1:
            if ruled:
                table.rules.append(index)
            index, ruled = index + 1, False


def _settle_rowspans(table: Table) -> None:
    """Turns upward spans over, and stops a span at the next filled cell: authors stretch them to centre text."""
    if all(cell.rowspan == 1 for cell in table.cells):
        return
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
    _finish_rowspans(table, filled)


def _finish_rowspans(table: Table, filled: set[tuple[int, int]]) -> None:
    """A label whose span stops a row or two short of the next rule or label was miscounted, and prints the same."""
    labels = [cell for cell in table.cells if cell.rowspan > 1 and cell.row > 0 and not cell_values(cell.text)]
    starts = {(cell.row, cell.col) for cell in labels}
    rules = set(table.rules)
    for cell in labels:
        for row in range(cell.row + cell.rowspan, cell.row + cell.rowspan + 3):
            if row in rules or (row, cell.col) in starts:
                cell.rowspan = row - cell.row
                break
            if (row, cell.col) in filled or (row, cell.col + cell.colspan) not in filled:
                break


def _without_code(body: list[Node]) -> tuple[list[Node], list[Node]]:
    """A NiceTabular's rows, and the code that paints their background."""
    start = body.index("\\Body") + 1 if "\\Body" in body else 0
    end = body.index("\\CodeAfter") if "\\CodeAfter" in body else len(body)
    return body[start:end], body[:start]


def _caption_keys(arguments: list[Node], table: Table) -> None:
    if "[" in arguments:
        keys = read_keys(Stream(arguments[arguments.index("[") :]).option())
        table.caption = text_of(keys.get("caption", []))
        if source_text(keys.get("label")) not in ("", "none"):
            table.labels.append(source_text(keys["label"]))


def read_tabular(environment: Environment, types: ColumnTypes, head: list[Node], striped: bool) -> Table:
    """`head` holds rows that were declared before the environment. `striped` says that `\\rowcolors` is in force."""
    table = Table("", [])
    body = body_of(environment)
    arguments = environment[: len(environment) - len(body)]
    specification: list[Node] = next((node for node in reversed(arguments) if isinstance(node, Group)), [])
    code: list[Node] = []
    is_nice, is_tabularray = environment.name.startswith("Nice"), environment.name in TABULARRAYS
    if is_nice or is_tabularray:
        _caption_keys(arguments, table)
        body, code = _without_code(body)
    rows = _split_rows([*head, "\\tabularnewline", *body] if head else body, table)
    height = len(rows) if len(rows[-1].cells) > 1 else len(rows) - 1
    size = height, max(len(row.cells) for row in rows)
    keys = tabularray_keys(specification, *size) if is_tabularray else nicematrix_keys(code, *size)
    columns = Columns() if is_tabularray else read_columns(specification, types)
    on_white = cache(lambda: not (striped or is_nice or is_tabularray or _has_background(environment, types)))
    _cells(rows, table, columns, keys, on_white)
    if table.cells:
        _settle_rowspans(table)
        mark_headers(table)
    return table


def _has_background(environment: Environment, types: ColumnTypes) -> bool:
    return not BACKGROUNDS.isdisjoint(commands_in([environment, *map(Group, types.values())]))
