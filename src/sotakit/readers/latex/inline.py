"""Renders expanded nodes as a line of text: a title, a caption or a cell."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from sotakit.readers.builder import citation_mark, reference_mark, squeeze
from sotakit.readers.latex import vocabulary
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import PROTECTED, RESTORE, Environment, Group, Node, source_text
from sotakit.readers.latex.vocabulary import SIGNATURES, SYMBOLS

Handler = Callable[[Any, str, Stream], None]  # a method of Inline or of a subclass

_LENGTH = re.compile(r"-?[\d.]*\s?(?:pt|em|ex|mm|cm|in|\\\w*(?:width|skip|height))")
_ASSIGNED = re.compile(r"\s?=\s?-?[\d.]+\s?(?:pt|em|ex|mm|cm|in)\b")
_ROW_SPACING = re.compile(r"\s*-?\s*[\d.]*\s*(?:pt|em|ex|mm|cm|in|bp|\\\w+)\s*")
_DINGBATS = {"51": "✓", "52": "✓", "53": "✗", "54": "✗", "55": "✗", "56": "✗"}
_NAMES_BY_PREFIX = {"tab": "Table ", "tbl": "Table ", "fig": "Figure ", "sec": "Section ", "app": "Appendix "}


def typeset(parts: list[str]) -> str:
    text = "".join(parts)
    if "--" in text:
        text = text.replace("---", "—").replace("--", "–")
    if "`" in text or "''" in text:
        text = text.replace("``", "“").replace("''", "”").replace("`", "‘")
    return text.translate(RESTORE) if not text.isascii() and PROTECTED.search(text) else text


def finish(parts: list[str]) -> str:
    return squeeze(typeset(parts))


def is_plain(nodes: list[Node]) -> bool:
    """Most groups and cells are one run of text, and need no walk."""
    return len(nodes) == 1 and isinstance(node := nodes[0], str) and node[0] not in "\\$&^_~"


class Inline:
    """Collects text in `parts`, and notes whether any of it was bold, marked or shaded."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.handlers = _HANDLERS
        self.bold = self.marked = self.shaded = False

    def write(self, nodes: list[Node]) -> None:
        stream = Stream(nodes)
        stack, handlers = stream.stack, self.handlers
        while stack:
            node = stack.pop()
            if not isinstance(node, str):
                if isinstance(node, Environment):
                    self.environment(node)
                elif is_plain(node):
                    self.parts += node  # type: ignore[arg-type]
                else:
                    self.write(node)
            elif node[0] not in "\\$&^_~":
                self.parts.append(node)
            elif node in handlers:
                handlers[node](self, node, stream)
            elif node in SYMBOLS:
                self.parts.append(SYMBOLS[node])
            elif node in SIGNATURES:
                stack.extend(reversed(stream.arguments(SIGNATURES[node])))
            elif stack:
                self._skip_lengths(stream)

    @staticmethod
    def _skip_lengths(stream: Stream) -> None:
        """The arguments of an unknown command are read as text, unless they are plainly lengths."""
        following = stream.stack[-1]
        if isinstance(following, str):
            stream.skip_pattern(_ASSIGNED)
        elif len(following) < 3 and all(isinstance(node, str) for node in following):
            text = source_text(following)
            if len(text) > 2 and _LENGTH.fullmatch(text):
                stream.stack.pop()

    def environment(self, environment: Environment) -> None:
        if environment.name not in vocabulary.SKIPPED_ENVIRONMENTS:
            self.parts.append(" ")
            self.write(body_of(environment))
            self.parts.append(" ")

    def line_break(self, _: str, stream: Stream) -> None:
        skip_row_spacing(stream)
        self.parts.append(" ")

    def space(self, command: str, stream: Stream) -> None:
        stream.arguments({"\\hspace": "sm", "\\hskip": "d"}.get(command, ""))
        self.parts.append(" ")

    def citation(self, _: str, stream: Stream) -> None:
        stream.arguments("soo")
        keys = [key.strip() for key in source_text(stream.group()).split(",")]
        self.parts.append(" " + "".join(citation_mark(key) for key in keys if key))

    def reference(self, command: str, stream: Stream) -> None:
        stream.skip("*")
        labels = [label.strip() for label in source_text(stream.group()).split(",")]
        if command in vocabulary.NAMED_REFERENCES:
            self.parts.append(_NAMES_BY_PREFIX.get(labels[0][:3].lower(), ""))
        self.parts.append(", ".join(map(reference_mark, labels)))

    def dropped(self, _: str, stream: Stream) -> None:
        stream.arguments("som")

    def script(self, command: str, stream: Stream) -> None:
        """AP_{50} becomes AP50, but a script never fuses with the number or word before it."""
        script = Inline()
        script.write(stream.argument())
        text = finish(script.parts)
        before = next((part[-1] for part in self.parts[:-6:-1] if part), " ")
        if command in ("^", "\\textsuperscript"):
            joint = "^" if text[:1].isalnum() or (text[:1] in ("-", "+") and before == "0") else ""
        elif text[:1].isdigit():
            joint = "" if before.isalpha() else "_"
        else:
            joint = "_" if text[:1].isalpha() else ""
        self.parts.append(joint + text)

    def fraction(self, _: str, stream: Stream) -> None:
        above, below = Group(stream.argument()), Group(stream.argument())
        stream.stack += [below, "/", above]

    def accent(self, command: str, stream: Stream) -> None:
        letters = text_of(stream.argument())
        if letters[:1].isalpha():
            letters = unicodedata.normalize("NFC", letters[0] + vocabulary.ACCENTS[command] + letters[1:])
        self.parts.append(letters)

    def dingbat(self, _: str, stream: Stream) -> None:
        self.parts.append(_DINGBATS.get(source_text(stream.argument()), "•"))

    def embolden(self, command: str, stream: Stream) -> None:
        if command == "\\contour":
            stream.arguments("om")
        elif command == "\\fontseries" and "b" not in source_text(stream.argument()):
            return
        # A bold gain after a plain score does not make the score bold.
        self.bold = self.bold or not "".join(self.parts[:8]).lstrip()[:1].isdigit()

    def underline(self, _: str, stream: Stream) -> None:
        self.marked = True

    def colour(self, _: str, stream: Stream) -> None:
        stream.option()
        name = source_text(stream.argument()).lower()
        self.marked = self.marked or not any(plain in name for plain in ("black", "gray", "grey"))

    def shade(self, _: str, stream: Stream) -> None:
        stream.option()
        self.shaded = source_text(stream.argument()).lower() not in ("white", "ffffff")

    def sized(self, _: str, stream: Stream) -> None:
        """Small print after a number is its spread or its gain, not more digits."""
        if self.parts and self.parts[-1][-1:].isdigit():
            self.parts.append(" ")


def text_of(nodes: list[Node]) -> str:
    inline = Inline()
    inline.write(nodes)
    return finish(inline.parts)


def skip_row_spacing(stream: Stream) -> None:
    """Skips the `*` or `[2pt]` after `\\\\`, but not a next row that begins with a bracket."""
    ahead = stream.stack[:-7:-1]
    if ahead[:1] == ["*"]:
        stream.stack.pop()
    elif stream.peek() == "[" and "]" in ahead:
        inside = source_text(ahead[ahead.index("[") + 1 : ahead.index("]")]) if "[" in ahead else ""
        if _ROW_SPACING.fullmatch(inside):
            stream.option()


def body_of(environment: Environment) -> list[Node]:
    """What an environment holds after its own arguments."""
    name = environment.name
    stream = Stream(environment)
    if name in ("tabu", "longtabu"):
        while stream.stack and not isinstance(stream.stack.pop(), Group):
            continue
    else:
        signature = vocabulary.TABULARS.get(name) or vocabulary.FLOATS.get(name)
        stream.arguments(signature or vocabulary.ENVIRONMENT_SIGNATURES.get(name, "o"))
    return stream.stack[::-1]


_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(vocabulary.CITATIONS, Inline.citation),
    **dict.fromkeys(vocabulary.REFERENCES | vocabulary.NAMED_REFERENCES, Inline.reference),
    **dict.fromkeys(vocabulary.FOOTNOTES | {"\\label", "\\caption"}, Inline.dropped),
    **dict.fromkeys(vocabulary.ACCENTS, Inline.accent),
    **dict.fromkeys(vocabulary.BOLD, Inline.embolden),
    **dict.fromkeys(vocabulary.UNDERLINES, Inline.underline),
    **dict.fromkeys(vocabulary.COLOURS, Inline.colour),
    **dict.fromkeys(("\\cellcolor", "\\rowcolor"), Inline.shade),
    **dict.fromkeys(("^", "_", "\\textsuperscript", "\\textsubscript"), Inline.script),
    **dict.fromkeys(("\\frac", "\\dfrac", "\\tfrac", "\\nicefrac", "\\sfrac"), Inline.fraction),
    **dict.fromkeys(("\\hspace", "\\hskip", "\\par", "\\item"), Inline.space),
    **dict.fromkeys(("\\tiny", "\\scriptsize", "\\footnotesize", "\\small", "\\scriptstyle"), Inline.sized),
    "\\\\": Inline.line_break,
    "\\ding": Inline.dingbat,
}
