"""Writes a document's paragraphs and floats: tables, with the captions and numbers that the paper gives them."""

from sotakit.paper import Table
from sotakit.readers.builder import Draft
from sotakit.readers.latex import vocabulary
from sotakit.readers.latex.columns import ColumnTypes
from sotakit.readers.latex.floats import Caption, Float, Grid, place
from sotakit.readers.latex.inline import Inline, body_of, text_of, typeset
from sotakit.readers.latex.keys import read_keys
from sotakit.readers.latex.numbering import COUNTER_COMMANDS, Counters, styled
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tabular import labels_in, read_tabular
from sotakit.readers.latex.tokens import Environment, Node, source_text
from sotakit.readers.latex.vocabulary import TABULARS

_COUNTED_KINDS = ("table", "figure", "algorithm")
_ALWAYS_COUNTED = ("longtable", "longtabu", "xltabular", "longtblr", "talltblr", "longtabs", "talltabs")
_HEAD_DECLARED_BEFORE = ("supertabular", "mpsupertabular", "xtabular", "mpxtabular")
_DECLARED_CAPTIONS = ("\\tablecaption", "\\topcaption", "\\bottomcaption")
_FLOAT_BOXES = {"\\ttabbox": "table", "\\capbtabbox": "table", "\\ffigbox": "figure"}


def holds_grid(nodes: list[Node]) -> bool:
    """Whether a real table stands inside `nodes`, as opposed to a cell's lines stacked with a tabular."""
    for node in nodes:
        is_tabular = isinstance(node, Environment) and node.name in TABULARS
        if is_tabular and node.count("\\\\") >= 2 and node.count("&") >= 3:
            return True
        if not isinstance(node, str) and holds_grid(node):
            return True
    return False


class FloatWriter(Inline):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        self.footnotes: list[str] = []
        self.counters = Counters()
        self.section_number = ""
        self.float: Float | None = None
        self.loose = Float()  # the tables and captions outside any float, since the last paragraph
        self.kind = ""  # what a caption would be the caption of
        self.in_subfloat = self.is_continued = self.striped = False
        self.subcaptions = self.earlier_subcaptions = 0
        self.tables: list[Table] = []
        self.heads: dict[str, list[Node]] = {}
        self.column_types: ColumnTypes = {}

    def flush(self, _: str = "", stream: Stream | None = None) -> None:
        paragraphs = []
        if self.parts:
            if not all(map(str.isspace, self.parts)) and (text := typeset(self.parts).strip()):
                paragraphs.append(text)
            self.parts = []
        if self.footnotes:
            paragraphs += filter(None, self.footnotes)
            self.footnotes = []
        if paragraphs and self.float:
            self.float.notes += paragraphs
        elif paragraphs:
            self._place_loose()
            self.draft.blocks += paragraphs

    def finish_text(self) -> None:
        self.flush()
        if not self.float:
            self._place_loose()

    def _place_loose(self) -> None:
        if self.loose.items:
            place(self.loose, self.draft, self.tables)
        if self.loose.items or self.loose.first_picture is not None:
            self.loose = Float()

    def tabular(self, environment: Environment) -> None:
        name = environment.name
        if environment.count("&") < 12 and holds_grid(environment):  # it only sets tables side by side
            self.write(body_of(environment))
            return
        head: list[Node] = []
        if name.startswith(_HEAD_DECLARED_BEFORE):
            head = self.heads.get("\\tablefirsthead") or self.heads.get("\\tablehead", [])
        table = read_tabular(environment, self.column_types, head, self.striped)
        number = self.counters.step("table") if table.caption or name in _ALWAYS_COUNTED else None
        if len({cell.col for cell in table.cells}) < 2:
            self.parts.append(" ".join([" ", table.caption, *(cell.text for cell in table.cells), " "]))
            if any(node in vocabulary.PICTURES for node in environment if isinstance(node, str)):
                self._note_picture()
            return
        self.flush()
        grid = Grid(table)
        items = (self.float or self.loose).items
        if table.caption:
            grid.caption = Caption(table.caption, table.labels, True, number, closed=True, used=True)
            table.labels = []
            items.append(grid.caption)
        items.append(grid)

    def float_environment(self, environment: Environment) -> None:
        kind = "table" if "table" in environment.name else "figure"
        self.write_float(body_of(environment), kind, is_subfloat=environment.name.startswith("sub"))

    def write_float(
        self, nodes: list[Node], kind: str, *, is_subfloat: bool = False, caption: list[Node] | None = None
    ) -> None:
        self.finish_text()
        outer, inner = self.float, Float()
        around = self.kind, self.in_subfloat
        if outer is None:
            self.subcaptions, self.earlier_subcaptions, self.is_continued = 0, self.subcaptions, False
        self.float, self.kind = inner, kind
        self.in_subfloat = outer is not None and (is_subfloat or self.in_subfloat)
        if caption is not None:
            self._add_caption(caption, kind, is_subcaption=self.in_subfloat)
        self.write(nodes)
        self.flush()
        self.float = outer
        self.kind, self.in_subfloat = around
        if outer:
            outer.absorb(inner)
        elif kind or inner.captions or inner.notes:
            place(inner, self.draft, self.tables)
        else:  # a bare minipage, whose caption may follow
            self.loose.absorb(inner)

    def _add_caption(self, nodes: list[Node], kind: str, *, is_subcaption: bool, starred: bool = False) -> None:
        self.flush()
        caption = Caption(text_of(nodes), labels_in(nodes), kind == "table", closed=kind in vocabulary.OTHER_FLOATS)
        if is_subcaption:
            self.subcaptions += 0 if starred else 1
            caption.letter = "" if starred else styled(self.subcaptions, "alph")
        elif kind in _COUNTED_KINDS and not starred:
            caption.number = self.counters.step(kind)
            if not self.is_continued:
                self.earlier_subcaptions, self.subcaptions = self.subcaptions, 0
        (self.float or self.loose).items.append(caption)

    def caption(self, command: str, stream: Stream) -> None:
        starred = stream.skip("*")
        kind = source_text(stream.argument()) if command == "\\captionof" else self.kind
        if command in _DECLARED_CAPTIONS and not self.float:
            kind = "table"
        elif not kind:  # the float's \begin is lost, or its environment is the paper's own
            self.flush()
            kind = "table" if (self.float or self.loose).grids else ""
        stream.option()
        is_subcaption = self.in_subfloat or command == "\\subcaption" or kind.startswith("sub")
        self._add_caption(stream.argument(), kind.removeprefix("sub"), is_subcaption=is_subcaption, starred=starred)

    def subfloat(self, _: str, stream: Stream) -> None:
        caption = stream.option()
        caption = stream.option() or caption
        self.write_float(stream.argument(), self.kind, is_subfloat=True, caption=caption)

    def caption_box(self, command: str, stream: Stream) -> None:
        stream.arguments("so")
        caption = stream.argument()
        stream.arguments("oo")
        self.write_float(stream.argument(), self.kind, is_subfloat=command == "\\subcaptionbox", caption=caption)

    def float_box(self, command: str, stream: Stream) -> None:
        stream.arguments("ooo")
        self.write_float([*stream.argument(), " ", *stream.argument()], _FLOAT_BOXES[command])

    def continued(self, _: str, stream: Stream) -> None:
        stream.skip("*")
        if self.kind in _COUNTED_KINDS:
            self.counters.values[self.kind] = max(0, self.counters.values[self.kind] - 1)
            self.subcaptions, self.is_continued = self.earlier_subcaptions, True

    def label(self, _: str, stream: Stream) -> None:
        name = source_text(stream.argument())
        if self.loose.items:
            self.flush()
        found = self.float or self.loose
        if not self.float and not found.items:
            self.draft.label_names.setdefault(name, self.section_number or "?")
            return
        captions = [item for item in found.items[-3:] if isinstance(item, Caption)]
        captions = [caption for caption in captions if not caption.closed or self.kind in vocabulary.OTHER_FLOATS]
        counted = [caption for caption in captions if caption.number or caption.letter]
        (counted[-1] if counted else found).labels.append(name)

    def _note_picture(self) -> None:
        found = self.float or self.loose
        if found.first_picture is None:
            found.first_picture = len(found.items)

    def picture(self, _: str, stream: Stream) -> None:
        stream.arguments("som")
        self._note_picture()

    def declare_head(self, command: str, stream: Stream) -> None:
        self.heads[command] = stream.argument()

    def column_type(self, _: str, stream: Stream) -> None:
        name = source_text(stream.argument())
        stream.option()
        self.column_types[name] = stream.argument()

    def stripes(self, _: str, stream: Stream) -> None:
        stream.arguments("sommm")
        self.striped = True

    def caption_setup(self, _: str, stream: Stream) -> None:
        stream.arguments("so")
        self.kind = source_text(read_keys(stream.argument()).get("type")) or self.kind

    def count(self, command: str, stream: Stream) -> None:
        self.counters.run(command, stream)

    def set_format(self, _: str, stream: Stream) -> None:
        """What the expander passes on: the class, the kind of the next caption, or how a counter is printed."""
        name, value = source_text(stream.argument()), source_text(stream.argument())
        if name == "class":
            self.counters.use_class(*value.partition(" ")[::2])
        elif name == "@captype":
            self.kind = value
        else:
            self.counters.formats[name.removeprefix("the")] = value


FloatWriter.handlers = Inline.handlers | {
    **dict.fromkeys(vocabulary.CAPTIONS, FloatWriter.caption),
    **dict.fromkeys(vocabulary.PICTURES, FloatWriter.picture),
    **dict.fromkeys(COUNTER_COMMANDS, FloatWriter.count),
    **dict.fromkeys(_FLOAT_BOXES, FloatWriter.float_box),
    **dict.fromkeys(("\\subfloat", "\\subfigure", "\\subtable"), FloatWriter.subfloat),
    **dict.fromkeys(("\\subcaptionbox", "\\captionbox"), FloatWriter.caption_box),
    **dict.fromkeys(("\\tablehead", "\\tablefirsthead"), FloatWriter.declare_head),
    "\\ContinuedFloat": FloatWriter.continued,
    "\\label": FloatWriter.label,
    "\\newcolumntype": FloatWriter.column_type,
    "\\rowcolors": FloatWriter.stripes,
    "\\captionsetup": FloatWriter.caption_setup,
    vocabulary.SET_FORMAT: FloatWriter.set_format,
}
