"""Reads a command's arguments off a list of nodes."""

import re

from sotakit.readers.latex.tokens import PARAGRAPH, Group, Node

_OPTION_LOOKAHEAD = 200  # an unclosed [ must not cost a scan of the whole paper
_UNIT = r"(?:true ?)?(?:pt|em|ex|mm|cm|in|bp|mu|sp|pc|fill?)"
_AMOUNT = r"[-+]?\s?(?:\d+[.,]?\d*|[.,]\d+)"
_DIMENSION = re.compile(rf"(?:\s*(?:=|plus|minus|height|width|depth|to)?\s*{_AMOUNT}\s?{_UNIT}){{1,6}}")
_FACTOR = re.compile(rf"\s*(?:=|height|width|to)?\s*(?:{_AMOUNT}|-)?\s*")
_ASSIGNMENT = re.compile(rf"\s*=?\s*{_AMOUNT}")
_LENGTH_NAME = re.compile(r"\\\w*(?:width|height|skip|sep|size|indent|len|length|fill)")


class Stream:
    """A stack of nodes still to be read. A macro's expansion is pushed on top."""

    __slots__ = ("stack",)

    def __init__(self, nodes: list[Node]) -> None:
        self.stack = nodes[::-1]

    def _ahead(self) -> int:
        """The index of the next node that is not white space, or -1."""
        stack = self.stack
        index = len(stack) - 1
        while index >= 0 and isinstance(node := stack[index], str) and node.isspace():
            index -= 1
            if len(stack) - index > 20:
                del stack[index + 1 : -1]
        return index

    def peek(self) -> Node | None:
        index = self._ahead()
        return self.stack[index] if index >= 0 else None

    def take(self) -> Node | None:
        index = self._ahead()
        if index < 0:
            return None
        node = self.stack[index]
        del self.stack[index:]
        return node

    def skip(self, token: str) -> bool:
        index = self._ahead()
        if index < 0 or self.stack[index] != token:
            return False
        del self.stack[index:]
        return True

    def group(self) -> Group | None:
        if self.stack and isinstance(group := self.stack[-1], Group):
            self.stack.pop()
            return group
        index = self._ahead()
        if index < 0 or not isinstance(node := self.stack[index], Group):
            return None
        del self.stack[index:]
        return node

    def argument(self) -> list[Node]:
        """A group, a command or one character. Cell, row and paragraph ends are never taken."""
        if self.stack and isinstance(group := self.stack[-1], Group):
            self.stack.pop()
            return group
        node = self.peek()
        if node is None or node in ("&", "\\\\", "$", "\\end", PARAGRAPH):
            return []
        self.take()
        if isinstance(node, Group):
            return node
        if isinstance(node, str) and node[0] not in "\\#":
            node = node.lstrip()
            if len(node) > 1:
                self.stack.append(node[1:])
            return [node[0]]
        return [node]

    def option(self, reach: int = _OPTION_LOOKAHEAD) -> list[Node] | None:
        stack = self.stack
        start = self._ahead()
        if start < 0 or stack[start] != "[":
            return None
        for index in range(start - 1, max(-1, start - reach), -1):
            if stack[index] == "]":
                content = stack[index + 1 : start][::-1]
                del stack[index:]
                return content
            if stack[index] == "&" and reach == _OPTION_LOOKAHEAD:
                break
        return None

    def skip_pattern(self, pattern: re.Pattern[str]) -> bool:
        text = self.stack[-1] if self.stack else None
        match = pattern.match(text) if isinstance(text, str) else None
        if not match or not match.end():
            return False
        self.stack.pop()
        if rest := match.string[match.end() :]:
            self.stack.append(rest)
        return True

    def skip_dimension(self) -> None:
        """Skips `2mm`, `= 3pt plus 1pt`, `-0.5\\baselineskip` or `=-1`."""
        if self.skip_pattern(_DIMENSION):
            return
        ahead = [node for node in self.stack[:-3:-1] if isinstance(node, str)]
        if ahead and _LENGTH_NAME.fullmatch(ahead[0]):
            self.stack.pop()
        elif len(ahead) == 2 and _FACTOR.fullmatch(ahead[0]) and _LENGTH_NAME.fullmatch(ahead[1]):
            del self.stack[-2:]
        else:
            self.skip_pattern(_ASSIGNMENT)

    def arguments(self, signature: str) -> list[Node]:
        """Reads by a signature and returns the text that is kept.

        `s` a star, `o` an option, `p` parentheses, `d` a dimension, `m` a dropped argument,
        `g` a dropped group if there is one, `t` an argument that is text.
        """
        kept: list[Node] = []
        if self.stack and isinstance(self.stack[-1], Group):  # as after most commands: no star and no option
            signature = signature.lstrip("so")
        for kind in signature:
            if kind == "m":
                self.argument()
            elif kind == "t":
                kept += [" ", Group(self.argument())] if kept else [Group(self.argument())]
            elif kind == "o":
                self.option()
            elif kind == "s":
                self.skip("*")
            elif kind == "g":
                self.group()
            elif kind == "d":
                self.skip_dimension()
            elif kind == "p":
                self.skip_pattern(_PARENTHESES)
        return kept


_PARENTHESES = re.compile(r"\s*\([^()]{0,30}\)")
