"""The commands of pgfmath, fp and xfp. Nothing is worked out, since the rounding is TeX's; mostly it picks a shade."""

import re
from collections.abc import Callable

from sotakit.readers.latex.macros import Macro, take_until
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import Group, Node, source_text
from sotakit.readers.latex.vocabulary import COMPUTED

# How many arguments follow the name of the macro that gets the result.
_CALCULATIONS = {
    **dict.fromkeys(("\\pgfmathsetmacro", "\\pgfmathtruncatemacro", "\\FPeval", "\\FPset", "\\FPclip"), 1),
    **dict.fromkeys(("\\FPadd", "\\FPsub", "\\FPmul", "\\FPdiv", "\\FPround", "\\FPtrunc", "\\FPmin", "\\FPmax"), 2),
}
_ONE_NUMBER = re.compile(r"-?\d*\.?\d+")


class Arithmetic:
    def __init__(self, expand: Callable[[list[Node]], Group], define: Callable[[str, Macro], None]) -> None:
        self.expand, self.define = expand, define
        self.handlers: dict[str, Callable[[str, Stream], None]] = {
            **dict.fromkeys(("\\pgfmathparse", *_CALCULATIONS), self._store),
            **dict.fromkeys(("\\fpeval", "\\inteval", "\\numexpr"), self._print),
        }

    def _result(self, expression: list[Node]) -> list[Node]:
        """A number that is only passed on stays."""
        text = source_text(self.expand(expression))
        return [text if _ONE_NUMBER.fullmatch(text) else COMPUTED]

    def _store(self, command: str, stream: Stream) -> None:
        name = source_text(stream.argument()) if command in _CALCULATIONS else "pgfmathresult"
        operands = [stream.argument() for _ in range(_CALCULATIONS.get(command, 1))]
        is_passed_on = len(operands) == 1 and "truncate" not in command
        self.define("\\" + name.lstrip("\\"), Macro(self._result(operands[0]) if is_passed_on else [COMPUTED]))

    def _print(self, command: str, stream: Stream) -> None:
        expression = take_until(stream, "\\relax") if command == "\\numexpr" else stream.argument()
        stream.stack += self._result(expression or [])
