"""The authors that a source states."""

from sotakit.readers.byline import LINE, PERSON, RAISED, names_in
from sotakit.readers.latex.inline import Inline, finish
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import Environment, Node


class _AuthorWriter(Inline):
    """Writes an author block with a sign for each new person, new line and raised mark."""

    def person(self, _: str, stream: Stream) -> None:
        self.parts.append(PERSON)

    def gap(self, command: str, stream: Stream) -> None:
        self.space(command, stream)
        self.parts.append(",")

    def line(self, command: str, stream: Stream) -> None:
        self.line_break(command, stream)
        self.parts.append(LINE)

    def raised(self, _: str, stream: Stream) -> None:
        stream.arguments("om")
        self.parts.append(RAISED)

    def environment(self, environment: Environment) -> None:
        self.parts.append(PERSON)
        super().environment(environment)


_AuthorWriter.handlers = Inline.handlers | {
    **dict.fromkeys(("\\and", "\\And", "\\AND", "\\name", "\\IEEEauthorblockN", "\\alignauthor"), _AuthorWriter.person),
    **dict.fromkeys(("\\quad", "\\qquad", "\\hspace", "\\hskip", "\\hfill", "\\enspace", "\\;"), _AuthorWriter.gap),
    **dict.fromkeys(("\\\\", "\\newline", "\\par", "\\addr"), _AuthorWriter.line),
    **dict.fromkeys(
        ("^", "\\textsuperscript", "\\inst", "\\thanks", "\\authorrefmark", "\\IEEEauthorrefmark", "\\affmark",
         "\\corref", "\\fnref", "\\thanksref", "\\authormark", "\\IEEEcompsocitemizethanks"),
        _AuthorWriter.raised,
    ),
    "&": _AuthorWriter.gap,
}  # fmt: skip


def authors_in(nodes: list[Node]) -> list[str]:
    writer = _AuthorWriter()
    writer.write(nodes)
    return names_in(finish(writer.parts))
