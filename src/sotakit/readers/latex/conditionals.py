"""TeX's \\if...\\else...\\fi. A test that cannot be decided without running TeX takes its first branch."""

import operator
import re
from collections.abc import Mapping

from sotakit.readers.latex.macros import Macro
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import Group, Node, source_text
from sotakit.readers.latex.vocabulary import COMPUTED

_OPERAND = rf"\s*(-?[\d.]{{0,12}}\d\.?|{COMPUTED}|\\[a-zA-Z@]+)\s*(?:pt|\\p@)?\s*"
_COMPARISON = re.compile(f"{_OPERAND}([<=>]){_OPERAND}")
_POINTS = re.compile(r"\s*pt")
_OPERATORS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_NAMED_OPERATORS = {"greater": ">", "less": "<", "equal": "="}
_EMPTY_TESTS = ("\\ifstrempty", "\\ifblank", "\\ifempty", "\\IfNoValueTF", "\\IfNoValueT")
_FILLED_TESTS = ("\\IfValueTF", "\\IfValueT", "\\IfBooleanTF", "\\IfBooleanT", "\\notblank")
_FLAG_TESTS = ("\\iftoggle", "\\ifbool")
_STRING_TESTS = ("\\ifstrequal", "\\IfStrEq", "\\IfEq", "\\ifdefstring")
_NUMBER_TESTS = tuple(f"\\if{kind}{name}" for kind in ("num", "dim") for name in ("comp", *_NAMED_OPERATORS))
# These take their branches as arguments, and have no \fi.
CHOICES = frozenset(
    {"\\ifthenelse", "\\ifdef", "\\ifundef", "\\IfDecimal", "\\IfInteger", "\\DTLiffirstrow", "\\DTLiflastrow"}
    | {*_EMPTY_TESTS, *_FILLED_TESTS, *_FLAG_TESTS, *_STRING_TESTS, *_NUMBER_TESTS}
)
SWITCHES = (
    "\\newtoggle",
    "\\newbool",
    "\\newboolean",
    "\\toggletrue",
    "\\togglefalse",
    "\\booltrue",
    "\\boolfalse",
    "\\settoggle",
    "\\setbool",
    "\\setboolean",
)
_NOT_CONDITIONALS = CHOICES | {"\\iff"}


def is_conditional(token: Node) -> bool:
    return isinstance(token, str) and token.startswith("\\if") and token not in _NOT_CONDITIONALS


def _compared(comparison: re.Match[str] | None) -> bool:
    try:
        return comparison is None or bool(_OPERATORS[comparison[2]](float(comparison[1]), float(comparison[3])))
    except ValueError:
        return True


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

    def switch(self, command: str, stream: Stream) -> None:
        name = source_text(stream.argument())
        value = source_text(stream.argument()) if command.startswith("\\set") else command
        self.flags[f"\\if{name}"] = value.endswith("true")
        if command.startswith("\\newbool"):
            self.setters |= {f"\\{name}{word}": (f"\\if{name}", word == "true") for word in ("true", "false")}

    def choose(self, command: str, stream: Stream) -> None:
        holds = self._passes(command, stream)
        first = stream.argument()
        second = [] if command.endswith("T") else stream.argument()
        stream.stack += reversed(first if holds else second)

    def _passes(self, command: str, stream: Stream) -> bool:
        if command.startswith("\\DTL"):
            return False
        test = stream.argument()
        if command in _EMPTY_TESTS + _FILLED_TESTS:
            return bool(source_text(test)) == (command in _FILLED_TESTS)
        if command in _FLAG_TESTS:
            return self.flags.get(f"\\if{source_text(test)}", True)
        if command in _STRING_TESTS:
            return self._meaning(test) == self._meaning(stream.argument())
        if command in _NUMBER_TESTS:
            sign = _NAMED_OPERATORS.get(command[6:]) or source_text(stream.argument())
            return _compared(_COMPARISON.fullmatch(self._spelled([*test, sign, *stream.argument()])))
        if command in ("\\ifdef", "\\ifundef"):
            return (source_text(test) in self.macros) == (command == "\\ifdef")
        return command != "\\ifthenelse" or self._is_true(Stream(test))

    def _is_true(self, test: Stream) -> bool:
        """One test of the ifthen package."""
        negated = test.skip("\\not") or test.skip("\\NOT")
        if test.skip("\\equal"):
            holds = self._meaning(test.argument()) == self._meaning(test.argument())
        elif test.skip("\\isempty"):
            holds = not source_text(test.argument())
        elif test.skip("\\boolean"):
            holds = self.flags.get(f"\\if{source_text(test.argument())}", not negated)
        else:
            test.skip("\\lengthtest")
            holds = _compared(_COMPARISON.fullmatch(self._spelled(test.stack[::-1])))
        return holds != negated

    def _spelled(self, nodes: list[Node]) -> str:
        return "".join(self._meaning([node]) if isinstance(node, str) else self._spelled(node) for node in nodes)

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
        for count, node in enumerate(stream.stack[:-9:-1], 1):
            text += self._meaning([node]) if not isinstance(node, str) or node[0] == "\\" else node
            if match := _COMPARISON.match(text):
                rest = text[match.end() :]
                stream.stack[-count:] = [rest] if rest else []
                if not rest:
                    stream.skip_pattern(_POINTS)
                return _compared(match)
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
                if not takes_groups and stack[index + 1 : index + 2] != ["\\newif"]:
                    depth += 1
            elif depth == 0 and (node == "\\fi" or (node == "\\else" and stop_at_else)):
                del stack[index:]
                return
            elif node == "\\fi":
                depth -= 1
        if len(stack) > 200:
            self.failed_scans += 1
