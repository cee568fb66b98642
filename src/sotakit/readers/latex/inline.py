"""Renders expanded nodes as a line of text: a title, a caption or a cell."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any, ClassVar

from sotakit.paper.numbers import LINE_BREAK
from sotakit.readers.builder import citation_mark, reference_mark, script_text, squeeze
from sotakit.readers.latex import vocabulary
from sotakit.readers.latex.colours import is_white
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import RESTORE, Environment, Group, Node, source_text
from sotakit.readers.latex.vocabulary import SIGNATURES, SYMBOLS

Handler = Callable[[Any, str, Stream], None]  # a method of Inline or of a subclass

_LENGTH = re.compile(r"-?[\d.]*\s?(?:pt|em|ex|mm|cm|in|\\\w*(?:width|skip|height))")
_ASSIGNED = re.compile(r"\s?=\s?-?[\d.]+\s?(?:pt|em|ex|mm|cm|in)\b")
_ROW_SPACING = re.compile(r"\s*-?\s*[\d.]*\s*(?:pt|em|ex|mm|cm|in|bp|\\\w+)\s*")
_DINGBATS = {"51": "✓", "52": "✓", "53": "✗", "54": "✗", "55": "✗", "56": "✗"}
_NAMES_BY_PREFIX = {"tab": "Table ", "tbl": "Table ", "fig": "Figure ", "sec": "Section ", "app": "Appendix "}

# Marks among the parts of a line, which `typeset` resolves.
_APART, _WHITE, _NOT_WHITE = "\ue01a", "\ue01b", "\ue01c"
_MARKS = re.compile("[\ue01a-\ue01c]")
_APART_FROM_DIGIT = re.compile(rf"{_APART}(?=[{_WHITE}{_NOT_WHITE}]?\.?\d)")
_WHITE_TEXT = re.compile(f"{_WHITE}[^{_WHITE}{_NOT_WHITE}]*{_NOT_WHITE}")
_FILLER = rf"{_WHITE}[^a-zA-Z{_WHITE}{_NOT_WHITE}]{{0,20}}{_NOT_WHITE}"
_WHITE_PADDING = re.compile(rf"(?<=\d){_FILLER}|{_FILLER}(?={_APART}?[-−+]?\.?\d)")
_SPACE_IN_NUMBER = re.compile(r"(?<=\d)\s+(?=\.\d)|(?<=\d\.)\s+(?=\d)")
_LEADING_SIGN = re.compile(r"^(\s*[-+−])\s+(?=\.?\d|$)")


def _resolved(text: str, on_white: bool) -> str:
    if _WHITE in text:
        text = (_WHITE_TEXT if on_white else _WHITE_PADDING).sub("", text.replace(_NOT_WHITE + _WHITE, ""))
    return _MARKS.sub("", _APART_FROM_DIGIT.sub(" ", text))


def typeset(parts: list[str], *, on_white: bool = False) -> str:
    """White text is left out where it pads a number, and wherever the background is known to be white."""
    text = "".join(parts)
    if not text.isascii() and (_APART in text or _WHITE in text or _NOT_WHITE in text):
        text = _resolved(text, on_white)
    if "--" in text:
        text = text.replace("---", "—").replace("--", "–")
    if "`" in text or ("'" in text and "''" in text):  # one character is found much faster than two
        text = text.replace("``", "“").replace("''", "”").replace("`", "‘")
    if not text.isascii():
        for protected, special in RESTORE.items():
            if protected in text:
                text = text.replace(protected, special)
    return text


def finish(parts: list[str], *, on_white: bool = False) -> str:
    return squeeze(typeset(parts, on_white=on_white))


def _as_math(nodes: list[Node]) -> list[Node]:
    """Math prints no spaces, so `- 8920` is a signed number. A command's argument may be, too."""
    first = next((index for index, node in enumerate(nodes[:4]) if not _is_command(node)), None)
    tight = [_SPACE_IN_NUMBER.sub("", node) if isinstance(node, str) and "." in node else node for node in nodes]
    if first is not None:
        node = tight[first]
        if isinstance(node, str) and node.lstrip()[:1] in "-+−":
            tight[first] = _LEADING_SIGN.sub(r"\1", node)
        elif isinstance(node, Group):
            tight[first] = Group(_as_math(node))
    return tight


def _is_command(node: Node) -> bool:
    return isinstance(node, str) and node[0] == "\\"


def is_plain(nodes: list[Node]) -> bool:
    """Most groups and cells are one run of text, and need no walk."""
    return len(nodes) == 1 and isinstance(node := nodes[0], str) and node[0] not in "\\$&^_~"


class Inline:
    """Collects text in `parts`, and notes whether any of it was bold, marked or shaded."""

    handlers: ClassVar[dict[str, Handler]]  # by command; set below each class, since they are its methods
    bold = marked = shaded = has_white = in_math = in_white = False

    def __init__(self) -> None:
        self.parts: list[str] = []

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
                elif node:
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
                if self.last_character().isdigit():  # whatever the command does, it adds no digit to this number
                    self.parts.append(_APART)

    def last_character(self) -> str:
        for part in self.parts[:-6:-1]:
            if part and part not in (_APART, _WHITE, _NOT_WHITE):
                return part[-1]
        return " "

    def math(self, _: str, stream: Stream) -> None:
        self.in_math = not self.in_math
        stack = stream.stack
        if self.in_math and stack and isinstance(first := stack[-1], str):
            ahead = stack[:-5:-1]
            if "$" in ahead and (first[0] == "\\" or " " in first or "\n" in first):
                length = ahead.index("$")
                stack[len(stack) - length :] = _as_math(ahead[:length])[::-1]

    @staticmethod
    def _skip_lengths(stream: Stream) -> None:
        """The arguments of an unknown command are read as text, unless they are plainly lengths."""
        following = stream.stack[-1]
        if isinstance(following, str):
            if "=" in following:
                stream.skip_pattern(_ASSIGNED)
        elif 0 < len(following) < 3 and isinstance(following[0], str) and isinstance(following[-1], str):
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
        self.parts.append(LINE_BREAK if "".join(self.parts[-2:]).rstrip()[-1:].isdigit() else " ")

    def space(self, command: str, stream: Stream) -> None:
        stream.arguments({"\\hspace": "sm", "\\hskip": "d"}.get(command, ""))
        self.parts.append(" ")

    def narrow_space(self, _: str, stream: Stream) -> None:
        """It may group a number's digits."""
        self.parts.append("\u2009" if self.last_character().isdigit() else " ")

    def citation(self, _: str, stream: Stream) -> None:
        stream.arguments("soo")
        keys = filter(None, map(str.strip, source_text(stream.group()).split(",")))
        self.parts.append(" " + "".join(map(citation_mark, keys)))

    def reference(self, command: str, stream: Stream) -> None:
        stream.skip("*")
        labels = [label.strip() for label in source_text(stream.group()).split(",")]
        if command in vocabulary.NAMED_REFERENCES:
            self.parts.append(_NAMES_BY_PREFIX.get(labels[0][:3].lower(), ""))
        self.parts.append(", ".join(map(reference_mark, labels)))

    def dropped(self, _: str, stream: Stream) -> None:
        stream.arguments("som")

    def script(self, command: str, stream: Stream) -> None:
        text = text_of(stream.argument())
        if text[1:2] == " ":
            text = _LEADING_SIGN.sub(r"\1", text)
        if self.parts and self.parts[-1] == _APART:
            self.parts.pop()
        before = _MARKS.sub("", "".join(self.parts[-5:]))
        self.parts.append(script_text(text, before, raised=command in ("^", "\\textsuperscript")))
        if text[-1:].isalnum():
            self.parts.append(_APART)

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

    def colour(self, command: str, stream: Stream) -> None:
        model, name = source_text(stream.option()), source_text(stream.argument())
        white = is_white(model, name)
        if not white:
            self.marked = self.marked or not any(plain in name.lower() for plain in ("black", "gray", "grey"))
        if white != self.in_white:
            self._write_in_other_colour(self._up_to_next_colour(stream) if command == "\\color" else stream.argument())

    @staticmethod
    def _up_to_next_colour(stream: Stream) -> list[Node]:
        nodes: list[Node] = []
        while stream.stack and stream.stack[-1] not in ("\\color", "\\normalcolor"):
            nodes.append(stream.stack.pop())
        return nodes

    def _write_in_other_colour(self, nodes: list[Node]) -> None:
        opening, closing = (_NOT_WHITE, _WHITE) if self.in_white else (_WHITE, _NOT_WHITE)
        self.has_white, self.in_white = True, not self.in_white
        self.parts.append(opening)
        self.write(nodes)
        self.parts.append(closing)
        self.in_white = not self.in_white

    def transparent(self, command: str, stream: Stream) -> None:
        if source_text(stream.argument()).strip("0."):
            return
        if command == "\\transparent":  # it holds to the end of its group
            stream.stack.clear()
        else:
            stream.argument()

    def shade(self, _: str, stream: Stream) -> None:
        self.shaded = not is_white(source_text(stream.option()), source_text(stream.argument()))

    def sized(self, _: str, stream: Stream) -> None:
        """Small print after a number is its spread or its gain, not more digits."""
        if self.last_character().isdigit():
            self.parts.append(" ")

    def moved(self, command: str, stream: Stream) -> None:
        """Nor is raised or shrunk print."""
        text = stream.arguments(SIGNATURES[command])
        if self.last_character().isdigit():
            self.parts.append(_APART)
        self.write(text)
        if self.last_character().isdigit():
            self.parts.append(_APART)


def text_of(nodes: list[Node]) -> str:
    if is_plain(nodes):
        return finish(nodes)  # type: ignore[arg-type]
    inline = Inline()
    inline.write(nodes)
    return finish(inline.parts)


def skip_row_spacing(stream: Stream) -> None:
    """Skips the `*` or `[2pt]` after `\\\\`, but not a next row that begins with a bracket."""
    if stream.stack and stream.stack[-1] == "*":
        stream.stack.pop()
    elif stream.peek() == "[" and "]" in (ahead := stream.stack[:-7:-1]):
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


Inline.handlers = {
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
    **dict.fromkeys(vocabulary.SIZES, Inline.sized),
    **dict.fromkeys(("\\scalebox", "\\raisebox"), Inline.moved),
    "$": Inline.math,
    **dict.fromkeys(("~", "\\,", "\\;", "\\:", "\\>", "\\thinspace", "\\nobreakspace"), Inline.narrow_space),
    **dict.fromkeys(("\\transparent", "\\texttransparent"), Inline.transparent),
    "\\\\": Inline.line_break,
    "\\ding": Inline.dingbat,
}
