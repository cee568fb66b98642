"""A paper's own macros: reading their definitions and filling in their arguments."""

import re
from dataclasses import dataclass, field

from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import Group, Node, source_text

_DELIMITER_LOOKAHEAD = 100
_XPARSE_ARGUMENT = re.compile(r"[msoO]")


@dataclass(slots=True)
class Parameter:
    default: list[Node] | None = None  # set for an optional argument
    is_star: bool = False
    until: str | None = None  # set for an argument that \def ends with a delimiter


@dataclass(slots=True)
class Macro:
    body: list[Node]
    parameters: list[Parameter] = field(default_factory=list)
    prefix: str = ""
    spent: int = 0

    def call(self, stream: Stream) -> list[Node]:
        if not self.parameters:
            return self.body
        if self.prefix:
            take_until(stream, self.prefix)
        return _substitute(self.body, [_read_argument(stream, parameter) for parameter in self.parameters])


def take_until(stream: Stream, delimiter: str) -> list[Node] | None:
    stack = stream.stack
    for index in range(len(stack) - 1, max(-1, len(stack) - _DELIMITER_LOOKAHEAD), -1):
        node = stack[index]
        if isinstance(node, str) and (node == delimiter or (node[0] != "\\" and delimiter in node)):
            before, _, after = node.partition(delimiter)
            taken = stack[:index:-1] + ([before] if before else [])
            stack[index:] = [after] if after else []
            return taken
    return None


def _read_argument(stream: Stream, parameter: Parameter) -> list[Node]:
    if parameter.is_star:
        return ["\\BooleanTrue"] if stream.skip("*") else []
    if parameter.default is not None:
        given = stream.option()
        return parameter.default if given is None else given
    if parameter.until:
        return take_until(stream, parameter.until) or []
    return stream.argument()


def _substitute(body: list[Node], arguments: list[list[Node]]) -> Group:
    filled = Group()
    for node in body:
        if not isinstance(node, str):
            filled.append(_substitute(node, arguments))
        elif node[0] != "#" or len(node) == 1:
            filled.append(node)
        elif node[1] == "#":
            filled.append(node[len(node.rstrip("0123456789")) // 2 :])
        elif 0 < int(node[1]) <= len(arguments):
            filled += arguments[int(node[1]) - 1]
    return filled


def _latex_parameters(stream: Stream) -> list[Parameter]:
    count = source_text(stream.option())
    parameters = [Parameter() for _ in range(int(count) if re.fullmatch("[0-9]", count) else 0)]
    default = stream.option()
    if parameters and default is not None:
        parameters[0].default = default
    return parameters


def read_newcommand(stream: Stream) -> tuple[str, Macro]:
    stream.skip("*")
    name = source_text(stream.argument())
    parameters = _latex_parameters(stream)
    return name, Macro(stream.argument(), parameters)


def read_document_command(stream: Stream) -> tuple[str, Macro]:
    name = source_text(stream.argument())
    parameters: list[Parameter] = []
    for node in stream.argument():
        if isinstance(node, str):
            parameters += [
                Parameter(None if kind == "m" else [], kind == "s") for kind in _XPARSE_ARGUMENT.findall(node)
            ]
        elif parameters and parameters[-1].default is not None:
            parameters[-1].default = node
    return name, Macro(stream.argument(), parameters)


def read_def(stream: Stream) -> tuple[str, Macro]:
    name = source_text(stream.argument())
    macro = Macro([])
    for _ in range(40):
        node = stream.take()
        if not isinstance(node, str):
            macro.body = node or []
            break
        if node[0] == "#":
            macro.parameters.append(Parameter())
        elif macro.parameters:
            macro.parameters[-1].until = macro.parameters[-1].until or node.strip()
        else:
            macro.prefix = macro.prefix or node.strip()
    return name, macro


def read_newenvironment(stream: Stream) -> tuple[str, Macro, Macro]:
    stream.skip("*")
    name = source_text(stream.argument())
    parameters = _latex_parameters(stream)
    return name, Macro(stream.argument(), parameters), Macro(stream.argument())


def simplified(macro: Macro) -> Macro:
    """Bodies that reach into TeX's internals cannot be run here; keep what they mean for the text."""
    commands = set(commands_in(macro.body))
    if "\\noalign" in commands and "\\hrule" in commands:
        return Macro(["\\hline"], macro.parameters)
    if "\\@startsection" in commands:
        return Macro(["\\paragraph"])
    if "\\@onedot" in commands:
        return Macro(["."])
    if "\\futurelet" in commands or "\\@ifnextchar" in commands or "\\@ifstar" in commands:
        return Macro([])
    if not macro.parameters:  # such a body is used as it stands, so its ## must be halved now
        macro.body = _substitute(macro.body, [])
    return macro


def commands_in(nodes: list[Node]) -> list[str]:
    found: list[str] = []
    for node in nodes:
        if not isinstance(node, str):
            found += commands_in(node)
        elif node[0] == "\\":
            found.append(node)
    return found


def weight(nodes: list[Node], limit: int) -> int:
    """Roughly how many tokens `nodes` hold. Counting stops once past `limit`, since shared groups can be huge."""
    total = 0
    waiting = [nodes]
    while waiting and total <= limit:
        for node in waiting.pop():
            if isinstance(node, str):
                total += 1 + len(node) // 16
            else:
                total += 1
                waiting.append(node)
    return total
