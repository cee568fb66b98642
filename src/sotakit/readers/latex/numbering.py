"""LaTeX's counters, which give sections, tables and figures the numbers that the paper prints."""

import re
from functools import lru_cache

from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import source_text

_ROMAN = (100, "C"), (90, "XC"), (50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")
_COUNTERS = "chapter|section|subsection|subsubsection|table|figure|algorithm"
_COMMAND = re.compile(
    rf"\\@?(?P<style>arabic|[Rr]oman|[Aa]lph)\s*(?:\\c@)?(?P<counter>{_COUNTERS})|\\the(?P<whole>{_COUNTERS})"
    r"|\\[a-zA-Z@]+|\\.|[\s~$]"
)
COUNTER_COMMANDS = (
    "\\setcounter", "\\addtocounter", "\\stepcounter", "\\refstepcounter", "\\numberwithin", "\\counterwithin",
    "\\counterwithout", "\\@addtoreset",
)  # fmt: skip
_ROMAN_CLASSES = ("IEEEtran", "ieeeconf", "ieeecolor", "revtex")


def roman(value: int) -> str:
    letters = ""
    for worth, symbol in _ROMAN:
        count, value = divmod(value, worth)
        letters += symbol * count
    return letters


def styled(value: int, style: str) -> str:
    if style.lower() == "roman" and 0 < value < 400:
        text = roman(value)
    elif style.lower() == "alph" and 0 < value <= 26:
        text = chr(ord("A") + value - 1)
    else:
        return str(value)
    return text.lower() if style.islower() else text


@lru_cache(maxsize=200)
def _parts_of(counter_format: str) -> list[tuple[str, ...]]:
    """Each stretch of text, with the three groups of the `_COMMAND` after it."""
    pieces = [piece or "" for piece in (*_COMMAND.split(counter_format), "", "", "")]
    return [tuple(pieces[start : start + 4]) for start in range(0, len(pieces), 4)]


class Counters:
    """A format is the source of `\\thetable` or the like, without braces: `A\\arabictable`."""

    def __init__(self) -> None:
        self.values = dict.fromkeys(_COUNTERS.split("|"), 0)
        self.formats = {name: f"\\arabic{name}" for name in self.values}
        self.parents: dict[str, str] = {}
        self.document_class = ""
        self.number_within("subsection", "section")
        self.number_within("subsubsection", "subsection")

    def use_class(self, name: str, options: str) -> None:
        self.document_class = name
        if name.startswith(_ROMAN_CLASSES) and "compsoc" not in options:
            self.formats["table"] = "\\Romantable"

    def number_within(self, name: str, parent: str) -> None:
        self.parents[name] = parent
        self.formats[name] = f"\\the{parent}.\\arabic{name}"

    def number_throughout(self, name: str) -> None:
        self.parents[name] = ""
        self.formats[name] = f"\\arabic{name}"

    def start_appendix(self) -> None:
        top = "chapter" if self.values["chapter"] else "section"
        self.values[top] = 0
        self.formats[top] = f"\\Alph{top}"
        if self.document_class == "elsarticle":
            self.formats |= {name: f"\\Alphsection.\\arabic{name}" for name in ("table", "figure")}

    def run(self, command: str, stream: Stream) -> None:
        """Carries out one of `COUNTER_COMMANDS`."""
        keeps_format = stream.skip("*") or command == "\\@addtoreset"
        stream.option()
        name = source_text(stream.argument())
        argument = "" if command.endswith("stepcounter") else source_text(stream.argument())
        if name not in self.values:
            return
        if command.endswith("stepcounter"):
            self.step(name)
        elif command.endswith("counter"):
            if re.fullmatch(r"[-+]?[0-9]{1,6}", argument):
                self.values[name] = int(argument) + (self.values[name] if command == "\\addtocounter" else 0)
        elif command == "\\counterwithout":
            self.number_throughout(name)
        elif argument in self.values and keeps_format:
            self.parents[name] = argument
        elif argument in self.values:
            self.number_within(name, argument)

    def step(self, name: str) -> str:
        if name == "chapter":
            for child in {"section", "table", "figure"} - set(self.parents):
                self.number_within(child, name)
        self.values[name] += 1
        if name in self.parents.values():
            children = {child for child, parent in self.parents.items() if parent == name}
            self.values |= {child: 0 for child, parent in self.parents.items() if parent == name or parent in children}
        return self.printed(name)

    def printed(self, name: str, depth: int = 0) -> str:
        text = ""
        for before, style, counter, whole in _parts_of(self.formats[name][:80]):
            text += before
            if style:
                text += styled(self.values[counter], style)
            elif whole and depth < 3:
                text += self.printed(whole, depth + 1)
        return text[:20] or str(self.values[name])
