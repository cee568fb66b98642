"""TeX's \\if...\\else...\\fi. A test that cannot be decided without running TeX takes its first branch."""

import operator
import re
from collections.abc import Mapping

from sotakit.readers.latex.macros import Macro
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import Group, Node, source_text

_COMPARISON = re.compile(r"\s*(-?[\d.]{0,12}\d)\s*(?:pt)?\s*([<=>])\s*(-?[\d.]{0,12}\d)\s*(?:pt)?")
_OPERATORS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_NOT_CONDITIONALS = frozenset({"\\iff", "\\ifthenelse", "\\iftoggle", "\\ifbool", "\\ifdef", "\\ifstrequal"})


def is_conditional(token: Node) -> bool:
    return isinstance(token, str) and token.startswith("\\if") and token not in _NOT_CONDITIONALS


class Conditionals:
    def __init__(self, macros: Mapping[str, Macro]) -> None:
        self.macros = macros
        self.flags = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": False}
        self.setters: dict[str, tuple[str, bool]] = {}
        self.failed_scans = 0

    def declare(self, stream: Stream) -> None:
        name = source_text(stream.argument())
        self.flags[name] = False
        self.setters[f"\\{name[3:]}true"] = (name, True)
        self.setters[f"\\{name[3:]}false"] = (name, False)

    def enter(self, token: str, stream: Stream) -> None:
        if not self._holds(token, stream):
            self.skip_branch(stream, stop_at_else=True)

    def _meaning(self, nodes: list[Node]) -> str:
        name = source_text(nodes)
        return source_text(self.macros[name].body) if name in self.macros else name

    def _holds(self, token: str, stream: Stream) -> bool:
        if token in self.flags:
            return self.flags[token]
        if token == "\\ifdefined":
            return source_text(stream.argument()) in self.macros
        if token in ("\\ifx", "\\if"):
            sides = [self._meaning(stream.argument()) for _ in range(2)]
            return len({"" if side.startswith("\\") else side for side in sides}) == 1
        if token in ("\\ifnum", "\\ifdim"):
            return self._compares(stream)
        return True

    def _compares(self, stream: Stream) -> bool:
        text = ""
        for count, node in enumerate(stream.stack[:-6:-1], 1):
            text += self._meaning([node]) if not isinstance(node, str) or node[0] == "\\" else node
            if match := _COMPARISON.match(text):
                rest = text[match.end() :]
                stream.stack[-count:] = [rest] if rest else []
                try:
                    return bool(_OPERATORS[match[2]](float(match[1]), float(match[3])))
                except ValueError:
                    break
        return True

    def skip_branch(self, stream: Stream, *, stop_at_else: bool) -> None:
        """Drops up to the matching \\else or \\fi. With none in sight the text is kept."""
        if self.failed_scans > 50:
            return
        stack = stream.stack
        depth = 0
        for index in range(len(stack) - 1, -1, -1):
            node = stack[index]
            if not isinstance(node, str) or node[0] != "\\":
                continue
            if is_conditional(node) and node not in self.macros:
                takes_groups = index > 0 and isinstance(stack[index - 1], Group) and node not in self.flags
                depth += not takes_groups and stack[index + 1 : index + 2] != ["\\newif"]
            elif depth == 0 and (node == "\\fi" or (node == "\\else" and stop_at_else)):
                del stack[index:]
                return
            elif node == "\\fi":
                depth -= 1
        self.failed_scans += len(stack) > 200
