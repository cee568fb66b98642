"""Walks an expanded document and fills a draft with headings, paragraphs, floats and references."""

from dataclasses import dataclass, field

from sotakit.paper import Reference, Table
from sotakit.readers.builder import MARK, Draft, Heading
from sotakit.readers.latex import vocabulary
from sotakit.readers.latex.inline import Inline, body_of, text_of, typeset
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tabular import labels_in, read_tabular
from sotakit.readers.latex.tokens import Environment, Group, Node, source_text
from sotakit.readers.latex.vocabulary import FLOATS, TABULARS

_MOST_LABELS = 10  # that a float hands down to each of its tables


@dataclass(slots=True)
class _Caption:
    text: str
    labels: list[str]
    is_table: bool


@dataclass(slots=True)
class _Float:
    is_table: bool
    items: list[_Caption | Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


def _holds_grid(nodes: list[Node]) -> bool:
    """Whether a real table stands inside `nodes`, as opposed to a cell's lines stacked with a tabular."""
    for node in nodes:
        is_tabular = isinstance(node, Environment) and node.name in TABULARS
        if is_tabular and node.count("\\\\") >= 2 and node.count("&") >= 3:
            return True
        if not isinstance(node, str) and _holds_grid(node):
            return True
    return False


class DocumentWriter(Inline):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.handlers = _BLOCK_HANDLERS
        self.draft = draft
        self.float: _Float | None = None
        self.footnotes: list[str] = []
        self.section_number = [0, 0, 0]
        self.counts = {"Table": 0, "Figure": 0}

    def read(self, nodes: list[Node]) -> None:
        self.write(nodes)
        self.flush()
        self._find_abstract_section()

    def flush(self, _: str = "", stream: Stream | None = None) -> None:
        if self.parts or self.footnotes:
            paragraphs = [text for text in (typeset(self.parts).strip(), *self.footnotes) if text]
            (self.float.notes if self.float else self.draft.blocks).extend(paragraphs)
            self.parts, self.footnotes = [], []

    def environment(self, environment: Environment) -> None:
        name = environment.name
        if name in TABULARS or (name == "array" and self.float and self.float.is_table):
            self._tabular(environment)
        elif name in FLOATS:
            self._float(body_of(environment), "table" in name)
        elif name == "preamble":
            self._preamble(environment)
        elif name == "abstract":
            self._abstract(environment)
        elif name == "thebibliography":
            self._bibliography(body_of(environment))
        elif name == "minipage" and (self.float or _holds_grid(environment)):
            self._float(body_of(environment), bool(self.float and self.float.is_table))
        elif name in vocabulary.INLINE_ENVIRONMENTS:
            super().environment(environment)
        elif name not in vocabulary.SKIPPED_ENVIRONMENTS:
            self.flush()
            self.write(body_of(environment))
            self.flush()

    def _preamble(self, nodes: list[Node]) -> None:
        """Only the title, the abstract and any teaser table are text here."""
        self.write(nodes)
        self.flush()
        self.draft.blocks = [block for block in self.draft.blocks if isinstance(block, Table)]

    def _abstract(self, nodes: list[Node]) -> None:
        if self.draft.abstract:
            self.write(nodes)
            return
        self.flush()
        first = len(self.draft.blocks)
        self.write(nodes)
        self.footnotes, footnotes = [], self.footnotes
        self.flush()
        blocks = self.draft.blocks[first:]
        self.draft.abstract = " ".join(block for block in blocks if isinstance(block, str))
        self.draft.blocks[first:] = [block for block in blocks if not isinstance(block, str)] + footnotes

    def _find_abstract_section(self) -> None:
        blocks = self.draft.blocks
        for index, block in enumerate(blocks[:-1]):
            if not self.draft.abstract and isinstance(block, Heading) and block.title.lower().strip(".:") == "abstract":
                if isinstance(following := blocks[index + 1], str):
                    self.draft.abstract = following
                    del blocks[index : index + 2]
                return

    def _bibliography(self, nodes: list[Node]) -> None:
        starts = [index for index, node in enumerate(nodes) if node == "\\bibitem"]
        for start, end in zip(starts, [*starts[1:], len(nodes)], strict=False):
            stream = Stream(nodes[start + 1 : end])
            stream.option()
            key = source_text(stream.group())
            self.draft.references.append(Reference(key, MARK.sub("", text_of(stream.stack[::-1]))))

    def _tabular(self, environment: Environment) -> None:
        if environment.count("&") < 12 and _holds_grid(environment):  # it only sets tables side by side
            self.write(body_of(environment))
            return
        table = read_tabular(environment)
        if len({cell.col for cell in table.cells}) < 2:
            self.parts.append(" ".join([" ", table.caption, *(cell.text for cell in table.cells), " "]))
            return
        self.flush()
        items: list[_Caption | Table] = [table]
        if table.caption:
            items.insert(0, _Caption(table.caption, table.labels, True))
            table.caption, table.labels = "", []
        if self.float:
            self.float.items += items
        else:
            self._place(_Float(True, items))

    def _float(self, nodes: list[Node], is_table: bool, subcaption: list[Node] | None = None) -> None:
        self.flush()
        outer, inner = self.float, _Float(is_table)
        self.float = inner
        if subcaption:
            inner.items.append(_Caption(text_of(subcaption), labels_in(subcaption), is_table))
        self.write(nodes)
        self.flush()
        self.float = outer
        if outer is None:
            self._place(inner)
            return
        outer.notes += inner.notes
        outer.labels += inner.labels
        tables = [item for item in inner.items if isinstance(item, Table)]
        if tables:
            self._pair_captions(inner)
        outer.items += tables or inner.items

    def _pair_captions(self, found: _Float) -> list[_Caption]:
        """Gives each table its caption, above or below as the float has it. Returns the captions left over."""
        captions = [item for item in found.items if isinstance(item, _Caption)]
        candidates = {id(caption) for caption in captions if caption.is_table} or set(map(id, captions))
        items = [item for item in found.items if isinstance(item, Table) or id(item) in candidates]
        if items and isinstance(items[0], Table):
            items.reverse()
        used: set[int] = set()
        current: _Caption | None = None
        for item in items:
            if isinstance(item, _Caption):
                current = item
            else:
                item.labels += found.labels[:_MOST_LABELS]
                if current:
                    item.caption = f"{current.text} {item.caption}".strip()
                    item.labels += current.labels[:_MOST_LABELS]
                    used.add(id(current))
        return [caption for caption in captions if id(caption) not in used]

    def _place(self, found: _Float) -> None:
        spare = self._pair_captions(found)
        tables = [item for item in found.items if isinstance(item, Table)]
        for caption in (item for item in found.items if isinstance(item, _Caption)):
            self._number(caption.labels, "Table" if caption.is_table else "Figure")
        for table in tables:
            if any(label not in self.draft.label_names for label in table.labels):
                known = [self.draft.label_names[label] for label in table.labels if label in self.draft.label_names]
                self._number(table.labels, "Table", known[0] if known else None)
        self.draft.blocks += tables
        for caption in spare:
            if caption.is_table and not tables:  # an image, or a file that is missing
                self.draft.blocks.append(Table(caption.text, [], labels=caption.labels + found.labels[:_MOST_LABELS]))
            else:
                self.draft.blocks.append(caption.text)
        self.draft.blocks += found.notes

    def _number(self, labels: list[str], kind: str, number: str | None = None) -> None:
        if number is None:
            self.counts[kind] += 1
        for label in labels:
            self.draft.label_names.setdefault(label, number or str(self.counts[kind]))

    def caption(self, command: str, stream: Stream) -> None:
        stream.skip("*")
        is_table = bool(self.float and self.float.is_table)
        if command == "\\captionof":
            is_table = source_text(stream.argument()) == "table"
        stream.option()
        nodes = stream.argument()
        caption = _Caption(text_of(nodes), labels_in(nodes), is_table)
        self.flush()
        previous = self.draft.blocks[-1] if self.draft.blocks else None
        if self.float:
            self.float.items.append(caption)
        elif isinstance(previous, Table) and not previous.caption:
            previous.caption = caption.text
        else:
            self.draft.blocks.append(caption.text)

    def subfloat(self, _: str, stream: Stream) -> None:
        subcaption = stream.option()
        subcaption = stream.option() or subcaption
        self._float(stream.argument(), bool(self.float and self.float.is_table), subcaption)

    def label(self, _: str, stream: Stream) -> None:
        name = source_text(stream.argument())
        if self.float is None:
            number = ".".join(str(part) for part in self.section_number if part)
            self.draft.label_names.setdefault(name, number or "?")
            return
        captions = [item for item in self.float.items[-3:] if isinstance(item, _Caption)]
        (captions[-1] if captions else self.float).labels.append(name)

    def heading(self, command: str, stream: Stream) -> None:
        numbered = not stream.skip("*")
        stream.option()
        nodes = stream.argument()
        level = vocabulary.HEADINGS[command]
        self.flush()
        if numbered and 1 <= level <= 3:
            self.section_number[level - 1 :] = [self.section_number[level - 1] + 1] + [0] * (3 - level)
        if len(nodes) > 200:  # the closing brace is lost, and this is the section's whole text
            self.write(nodes)
        elif self.float:
            self.float.notes.append(text_of(nodes))
        else:
            self.draft.blocks.append(Heading(text_of(nodes), max(level, 1)))
            stream.stack += [part for name in labels_in(nodes) if name for part in (Group([name]), "\\label")]

    def title(self, _: str, stream: Stream) -> None:
        stream.option()
        text = text_of(stream.argument())
        self.draft.title = self.draft.title or text

    def abstract_command(self, _: str, stream: Stream) -> None:
        if group := stream.group():
            self._abstract(group)

    def footnote(self, _: str, stream: Stream) -> None:
        stream.option()
        self.footnotes.append(text_of(stream.argument()))

    def item(self, _: str, stream: Stream) -> None:
        self.flush()
        if (name := stream.option()) is not None:
            stream.stack += [" ", Group(name)]

    def twocolumn(self, _: str, stream: Stream) -> None:
        """`\\twocolumn[...]` holds the title and abstract of several conference styles."""
        if stream.skip("["):
            for index in range(len(stream.stack) - 1, max(-1, len(stream.stack) - 3000), -1):
                if stream.stack[index] == "\\section":
                    break
                if stream.stack[index] == "]":
                    stream.stack[index] = " "
                    break


_BLOCK_HANDLERS = Inline().handlers | {
    **dict.fromkeys(vocabulary.HEADINGS, DocumentWriter.heading),
    **dict.fromkeys(vocabulary.TITLES, DocumentWriter.title),
    **dict.fromkeys(vocabulary.FOOTNOTES, DocumentWriter.footnote),
    **dict.fromkeys(("\\caption", "\\captionof", "\\subcaption", "\\tbl", "\\topcaption"), DocumentWriter.caption),
    **dict.fromkeys(("\\subfloat", "\\subfigure", "\\subtable"), DocumentWriter.subfloat),
    **dict.fromkeys(("\\abstract", "\\Abstract"), DocumentWriter.abstract_command),
    "\\par": DocumentWriter.flush,
    "\\label": DocumentWriter.label,
    "\\item": DocumentWriter.item,
    "\\twocolumn": DocumentWriter.twocolumn,
}
