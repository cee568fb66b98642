"""Tables typeset from data by csvsimple, pgfplotstable and datatool. Each is rewritten as a plain tabular."""

import csv
import io
import re
from collections.abc import Callable, Iterable

from sotakit.readers import limits
from sotakit.readers.builder import printable
from sotakit.readers.latex.keys import read_keys, split_at, trimmed
from sotakit.readers.latex.numbering import roman
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import PARAGRAPH, Group, Node, parse, source_text

Rows = list[list[list[Node]]]
Keys = dict[str, list[Node]]

_WRITTEN_FILE = re.compile(r"\\begin\{filecontents\*?\}(?:\[[^\]\n]{0,80}\])?\{([^{}\n]{1,200})\}[^\n]*\n")
_SEPARATORS = {"comma": ",", "semicolon": ";", "colon": ":", "tab": "\t", "pipe": "|", "ampersand": "&", "&": "&"}
_SPECIAL = re.compile(r"(?<!\\)[%#&]")
_UNDERSCORE = re.compile(r"(?<!\\)_")
_WORD_OR_GROUP = re.compile(r"\{([^{}]*)\}|(\S+)")
_CSV_SELECTS = re.compile(r"(?:full )?filter|range")
_PLOT_COMPUTES = re.compile(r"row predicate|skip rows|multiply (?:by|with|-1)|divide by|preproc/|create on use")
_CSV_KINDS = ("tabular", "booktabular", "longtable", "booklongtable", "tabularray")
_CSV_TABULARS = ("tabular", "centered tabular", "longtable", "tabularray", "long tabularray")
_ROW_END = "\\tabularnewline"


def _cell(text: str) -> list[Node]:
    text = _SPECIAL.sub(r"\\\g<0>", text.strip())
    return parse(text if "$" in text else _UNDERSCORE.sub(r"\\_", text))


def _as_written(nodes: list[Node]) -> str:
    parts = [node if isinstance(node, str) else f"{{{_as_written(node)}}}" for node in nodes]
    return "".join("\n" if part == PARAGRAPH else part for part in parts)


def _rows(text: str, separator: str) -> Rows:
    """Without a separator, white space parts the columns."""
    lines = [line for line in printable(text).splitlines() if line.strip() and not line.startswith(("%", "# "))]
    if separator:
        fields = list(csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, skipinitialspace=True))
    else:
        fields = [[grouped or word for grouped, word in _WORD_OR_GROUP.findall(line)] for line in lines]
    limits.check_cell(len(fields), max(map(len, fields), default=0))
    return [[_cell(field) for field in _rejoined(row, separator)] for row in fields]


def _rejoined(fields: list[str], separator: str) -> list[str]:
    """Braces protect a separator, as in `{1,204}`."""
    joined: list[str] = []
    for field in fields:
        if joined and joined[-1].count("{") > joined[-1].count("}"):
            joined[-1] += separator + field
        else:
            joined.append(field)
    return joined


def _line(cells: Iterable[list[Node]]) -> list[Node]:
    line: list[Node] = []
    for cell in cells:
        line += ["&", Group(cell)]
    return line[1:]


def _tabular(body: list[Node]) -> list[Node]:
    return ["\\begin", Group(["tabular"]), Group(), *body, "\\end", Group(["tabular"])]


def _whole(rows: Rows) -> list[Node]:
    lines = [[*_line(row), _ROW_END] for row in rows]
    return _tabular([*lines[0], "\\hline", *(node for line in lines[1:] for node in line)]) if lines else []


def _filled(nodes: list[Node], values: Keys) -> Group:
    filled = Group()
    for node in nodes:
        filled += values.get(node, [node]) if isinstance(node, str) else [_filled(node, values)]
    return filled


class DataTables:
    def __init__(
        self, read: Callable[[str], str | None], expand: Callable[[list[Node]], Group], warn: Callable[[str], None]
    ) -> None:
        self.read, self.expand, self.warn = read, expand, warn
        self.written: dict[str, str] = {}
        self.loaded: dict[str, Rows] = {}
        self.plot_data: dict[str, tuple[Keys, list[Node]]] = {}
        self.defaults: dict[str, Keys] = {"\\csvset": {}, "\\pgfplotstableset": {}}
        self.database_separator = ","
        self.handlers: dict[str, Callable[[str, Stream], list[Node] | None]] = {
            **{f"\\csvauto{kind}": self._csv_table for kind in _CSV_KINDS},
            **dict.fromkeys(self.defaults, self._set_defaults),
            **dict.fromkeys(("\\DTLloaddb", "\\DTLloadrawdb"), self._load_database),
            **dict.fromkeys(("\\DTLdisplaydb", "\\DTLdisplaylongdb"), self._show_database),
            "\\csvreader": self._csv_reader,
            "\\pgfplotstableread": self._load_plot_table,
            "\\pgfplotstabletypeset": self._show_plot_table,
            "\\pgfplotstabletypesetfile": self._show_plot_table,
            "\\DTLsetseparator": self._set_separator,
            "\\DTLforeach": self._each_record,
        }  # fmt: skip

    def note_written_files(self, source: str) -> None:
        """Keeps what `filecontents` environments would write to the disk."""
        end = 0
        while "filecontents" in source and (start := _WRITTEN_FILE.search(source, end)):
            if (end := source.find("\\end{filecontents", start.end())) < 0:
                return
            self.written[start[1].strip()] = source[start.end() : end]

    def _file(self, argument: list[Node], separator: str) -> Rows:
        name = source_text(self.expand(argument))
        text = self.written.get(name) or self.read(name)
        if text is None:
            self.warn(f"the data file {name[:100]!r} is not in the source's folder, so it is left out")
        return self._parsed(text or "", separator)

    def _parsed(self, text: str, separator: str) -> Rows:
        try:
            rows = _rows(text, separator)
        except csv.Error as error:
            self.warn(f"a table's data is not CSV ({error}), so it is left out")
            return []
        if rows and len(rows[0]) == 1 and (other := re.search("[,;\t]", source_text(rows[0][0]))):
            self.warn(f"a table is left out, since its data is parted by {other[0]!r} and its options do not say so")
            return []
        return rows

    def _set_defaults(self, command: str, stream: Stream) -> None:
        self.defaults[command] |= read_keys(stream.argument())

    def _keys(self, defaults: str, stream: Stream) -> Keys:
        stream.skip("*")
        return self.defaults[defaults] | read_keys(stream.option(reach=2000))

    def _leave_out(self, option: str) -> Rows:
        self.warn(f"a table is left out, since LaTeX selects or computes its numbers ({option[:40]})")
        return []

    def _csv_rows(self, keys: Keys, name: list[Node]) -> Rows:
        if selection := next(filter(_CSV_SELECTS.match, keys), None):
            return self._leave_out(selection)
        return self._file(name, _SEPARATORS.get(source_text(keys.get("separator")), ","))

    def _csv_table(self, _: str, stream: Stream) -> list[Node]:
        keys = self._keys("\\csvset", stream)
        return _whole(self._csv_rows(keys, stream.argument()))

    def _csv_reader(self, _: str, stream: Stream) -> list[Node]:
        keys = self._keys("\\csvset", stream)
        rows = self._csv_rows(keys, stream.argument())
        assigned, template = read_keys(stream.argument()), stream.argument()
        if not rows:
            return []
        has_head = "no head" not in keys and source_text(keys.get("head")) != "false"
        names = [source_text(cell) for cell in rows.pop(0)] if has_head else []
        width = max(map(len, rows), default=0)
        places = {str(col + 1): col for col in range(width)} | {name: col for col, name in enumerate(names)}
        columns = {f"\\csvcol{roman(col + 1).lower()}": col for col in range(width)}
        if "head to column names" in keys:
            columns |= {f"\\{name}": col for col, name in enumerate(names)}
        columns |= {source_text(command): places[name] for name, command in assigned.items() if name in places}
        body = list(keys.get("table head", []))
        for count, row in enumerate(rows, 1):
            values = {command: row[col] for command, col in columns.items() if col < len(row)}
            body += _filled(template, values | {"\\thecsvrow": [str(count)], "\\csvlinetotablerow": _line(row)})
            body += keys.get("late after line", [])
            if "\\\\" not in template:
                body.append(_ROW_END)
        return _tabular(body) if any(key in keys for key in _CSV_TABULARS) else body

    def _plot_rows(self, keys: Keys, data: list[Node]) -> Rows:
        if computes := _PLOT_COMPUTES.search(" ".join(key + source_text(value) for key, value in keys.items())):
            return self._leave_out(computes[0])
        keys, data = self.plot_data.get(source_text(data), (keys, data))
        separator = _SEPARATORS.get(source_text(keys.get("col sep")), "")
        text = _as_written(data)
        if source_text(keys.get("row sep")) in ("\\\\", "crcr"):
            text = text.replace("\n", " ").replace("\\\\", "\n")
        return self._parsed(text, separator) if "\n" in text.strip() else self._file(data, separator)

    def _load_plot_table(self, _: str, stream: Stream) -> None:
        """Most such data is only plotted, so it is read when a table shows it."""
        keys, data = self._keys("\\pgfplotstableset", stream), stream.argument()
        self.plot_data[source_text(stream.argument())] = keys, data

    def _show_plot_table(self, _: str, stream: Stream) -> list[Node]:
        keys = self._keys("\\pgfplotstableset", stream)
        rows = self._plot_rows(keys, stream.argument())
        if not rows:
            return []
        names = [source_text(cell) for cell in rows[0]]
        places = {f"[index]{col}": col for col in range(len(names))} | {name: col for col, name in enumerate(names)}
        wanted = [source_text(name) for name in split_at(keys.get("columns", []), ",")]
        columns = [places[name] for name in wanted if name in places] or list(range(len(names)))
        styles = {key.replace("{", "").replace("}", ""): value for key, value in keys.items()}
        head = []
        for shown, col in enumerate(columns):
            style = styles.get(f"display columns/{shown}/.style") or styles.get(f"columns/{names[col]}/.style")
            head.append(read_keys(style).get("column name", rows[0][col]))
        return _whole([head, *([row[col] if col < len(row) else [] for col in columns] for row in rows[1:])])

    def _set_separator(self, _: str, stream: Stream) -> None:
        self.database_separator = source_text(stream.argument())[:1] or "\t"

    def _load_database(self, _: str, stream: Stream) -> None:
        stream.option()
        name = source_text(stream.argument())
        self.loaded[name] = self._file(stream.argument(), self.database_separator)

    def _show_database(self, _: str, stream: Stream) -> list[Node]:
        stream.option()
        return _whole(self.loaded.get(source_text(stream.argument()), []))

    def _each_record(self, _: str, stream: Stream) -> list[Node]:
        stream.skip("*")
        condition = stream.option()
        rows = self.loaded.get(source_text(stream.argument()), [])
        assigned, template = read_keys(stream.argument()), trimmed(stream.argument())
        if condition:
            rows = self._leave_out(source_text(condition))
        body: list[Node] = []
        for row in rows[1:]:
            record = dict(zip(map(source_text, rows[0]), row, strict=False))
            body += _filled(template, {name: record.get(source_text(key), []) for name, key in assigned.items()})
        return body
