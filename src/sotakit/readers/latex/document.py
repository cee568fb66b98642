"""Walks an expanded document and fills a draft with headings, paragraphs, floats and references."""

from sotakit.paper import Reference, Table
from sotakit.readers import byline
from sotakit.readers.builder import MARK, Heading
from sotakit.readers.latex import front_matter, vocabulary
from sotakit.readers.latex.float_writer import FloatWriter, holds_grid
from sotakit.readers.latex.inline import body_of, text_of
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tabular import labels_in
from sotakit.readers.latex.tokens import Environment, Group, Node, source_text
from sotakit.readers.latex.vocabulary import FLOATS, TABULARS

_COUNTED_HEADINGS = ("\\chapter", "\\section", "\\subsection", "\\subsubsection")


class DocumentWriter(FloatWriter):
    def read(self, nodes: list[Node]) -> None:
        self.write(nodes)
        self.finish_text()
        self._find_abstract_section()

    def environment(self, environment: Environment) -> None:
        name = environment.name
        if name in TABULARS or (name == "array" and self.float and self.kind == "table"):
            self.tabular(environment)
        elif name in FLOATS:
            self.float_environment(environment)
        elif name == "preamble":
            self._preamble(environment)
        elif name == "abstract":
            self._abstract(environment)
        elif name == "thebibliography":
            self._bibliography(body_of(environment))
        elif name == "minipage" and (self.float or holds_grid(environment)):
            self.write_float(body_of(environment), self.kind)
        elif name == "icmlauthorlist":
            self._authors_only(environment)
        elif name in vocabulary.INLINE_ENVIRONMENTS:
            super().environment(environment)
        elif name not in vocabulary.SKIPPED_ENVIRONMENTS:
            if name == "appendices":
                self.counters.start_appendix()
            self.flush()
            kind = self.kind
            self.kind = name.rstrip("*") if name in vocabulary.OTHER_FLOATS else kind
            self.write(body_of(environment))
            self.flush()
            self.kind = kind

    def _preamble(self, nodes: list[Node]) -> None:
        """Only the title, the abstract and any teaser table are text here."""
        self.write(nodes)
        self.finish_text()
        self.draft.blocks = [block for block in self.draft.blocks if isinstance(block, Table)]

    def _authors_only(self, nodes: list[Node]) -> None:
        stream = Stream(nodes)
        while (node := stream.take()) is not None:
            if node == "\\icmlauthor":
                self.author("\\icmlauthor", stream)

    def _abstract(self, nodes: list[Node]) -> None:
        if self.draft.abstract:
            self.write(nodes)
            return
        self.finish_text()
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

    def heading(self, command: str, stream: Stream) -> None:
        numbered = not stream.skip("*")
        stream.option()
        nodes = stream.argument()
        level = vocabulary.HEADINGS[command]
        self.finish_text()
        if numbered and command in _COUNTED_HEADINGS:
            self.section_number = self.counters.step(command[1:])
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

    def author(self, command: str, stream: Stream) -> None:
        stream.arguments("so")
        self.draft.authors += front_matter.authors_in(stream.argument())
        if command == "\\icmlauthor":
            stream.argument()

    def date(self, _: str, stream: Stream) -> None:
        stream.option()
        self.draft.date = byline.date_in(text_of(stream.argument())) or self.draft.date

    def doi(self, _: str, stream: Stream) -> None:
        """After the first heading, a DOI is that of some other work."""
        text = text_of(stream.argument())
        if self.section_number:
            self.parts.append(text)
        else:
            self.draft.link = self.draft.link or byline.doi_link(text)

    def appendix(self, _: str, stream: Stream) -> None:
        self.counters.start_appendix()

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


DocumentWriter.handlers = FloatWriter.handlers | {
    **dict.fromkeys(vocabulary.HEADINGS, DocumentWriter.heading),
    **dict.fromkeys(vocabulary.TITLES, DocumentWriter.title),
    **dict.fromkeys(vocabulary.FOOTNOTES, DocumentWriter.footnote),
    **dict.fromkeys(("\\author", "\\icmlauthor"), DocumentWriter.author),
    **dict.fromkeys(("\\doi", "\\acmDOI"), DocumentWriter.doi),
    **dict.fromkeys(("\\appendix", "\\appendices"), DocumentWriter.appendix),
    "\\date": DocumentWriter.date,
    **dict.fromkeys(("\\abstract", "\\Abstract"), DocumentWriter.abstract_command),
    "\\par": DocumentWriter.flush,
    "\\item": DocumentWriter.item,
    "\\twocolumn": DocumentWriter.twocolumn,
}
