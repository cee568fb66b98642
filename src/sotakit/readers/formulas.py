"""The LaTeX formulas that stand in Markdown, JATS, Docling's JSON and pages set with MathJax."""

import re
from functools import lru_cache
from html import escape

from sotakit.paper import Table
from sotakit.paper.numbers import cell_values
from sotakit.readers.builder import MARK
from sotakit.readers.headers import mark_headers
from sotakit.readers.latex.inline import Inline, finish
from sotakit.readers.latex.tokens import parse

# A pair of dollar signs may also be two prices; `formula_in` decides.
FORMULA = re.compile(
    r"""\$\$(?P<display>[^$]{1,5000}+)\$\$
      | \$(?P<inline>(?>(?:[^$\\]|\\.){1,1000}))\$
      | \\\((?P<round>(?>(?:[^\\]|\\[^()]){1,2000}))\\\)
      | \\\[(?P<square>(?>(?:[^\\]|\\[^\[\]]){1,5000}))\\\]""",
    re.VERBOSE | re.DOTALL,
)
_TEX_SIGN = re.compile(r"[\\^_{=]")
_PRICES = re.compile(r"^[\s)/]|[\s(]$|[a-z]{2} \w|\w [a-z]{2}")
_SPACE = re.compile(r"(\\(?:text\w*|mbox) ?\{(?! \w \w )[^{}]*\}|\\[a-zA-Z]+ (?=[a-zA-Z])|\\[\\ ])|\s+")
_ENVIRONMENT = re.compile(r"\\begin ?\{(?:array|tabular)\} ?\{[^{}]*\}|\\(?:begin|end) ?\{[^{}]*\}")
_ONLY_A_SCRIPT = re.compile(r"(?:\{\})?([_^])(\{[^{}]*\}|\w)")
_BARE_PERCENT = re.compile(r"(?<!\\)%")
_COMMAND = re.compile(r"\\(?:pm|times|cdot|(?:text|math)bf|underline)(?![a-zA-Z])|\d\\[,%]")
_LONGEST_SCORE = 200  # characters of LaTeX


def formula_in(match: re.Match[str]) -> str | None:
    """The source of a match of `FORMULA`, unless it is prices or escaped brackets."""
    source = match[str(match.lastgroup)]
    if match.lastgroup == "inline" and not _TEX_SIGN.search(source):
        if _PRICES.search(source) or match.string[match.end() : match.end() + 1].isdigit():
            return None
    elif match.lastgroup == "square" and not _TEX_SIGN.search(source):
        return None
    return source


def _closed_up(formula: str) -> str:
    """Spaces mean nothing in a formula, and converters put one between any two digits: `4 8 . 8`."""
    return _SPACE.sub(lambda space: space[1] or "", formula)


@lru_cache(maxsize=2_000)
def formula_html(formula: str) -> str:
    source, tag = _closed_up(_ENVIRONMENT.sub(" ", formula)), "span"
    if script := _ONLY_A_SCRIPT.fullmatch(source):
        source, tag = script[2], "sup" if script[1] == "^" else "sub"
    inline = Inline()
    inline.write(parse("$" + _BARE_PERCENT.sub(r"\\%", source) + "$"))
    html = escape(MARK.sub("", finish(inline.parts)))
    if inline.bold:
        html = f"<b>{html}</b>"
    if inline.marked:
        html = f"<u>{html}</u>"
    return f"<{tag}>{html}</{tag}>"


def tidied(source: str) -> str:
    """A converter's LaTeX as an author would have typed it."""

    def closed(match: re.Match[str]) -> str:
        return match[0] if formula_in(match) is None or "&" in match[0] else _closed_up(match[0])

    return _BARE_PERCENT.sub(r"\\%", FORMULA.sub(closed, source))


def _holds_latex(text: str) -> bool:
    if ("$" not in text and "\\" not in text) or len(text) > _LONGEST_SCORE or MARK.search(text):
        return False
    return bool(_COMMAND.search(text)) or any(map(formula_in, FORMULA.finditer(text)))


def typeset_scores(table: Table) -> None:
    """Replaces the LaTeX that is left in a cell, such as `1.2$\\times$10$^{-3}$`, by the number that it prints."""
    cells = [cell for cell in table.cells if _holds_latex(cell.text)]
    for cell in cells:
        inline = Inline()
        inline.write(parse(tidied(cell.text)))
        if cell_values(text := finish(inline.parts)):
            cell.text, cell.bold, cell.marked = text, cell.bold or inline.bold, cell.marked or inline.marked
    if cells:
        mark_headers(table)
