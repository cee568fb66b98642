"""A table of plain text, and its Markdown, LaTeX and CSV forms, in each of which text stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sotakit.output.text import harmless

_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$!]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}",
}  # fmt: skip
# pdfLaTeX stops at these.
_MATH = {
    "−": "-", "∗": "*", "′": "'", "⋆": r"\star", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "∼": r"\sim",
    "∞": r"\infty", "∆": r"\Delta", "⇑": r"\Uparrow", "⇓": r"\Downarrow", "✓": r"\surd", "✗": r"\times",
}  # fmt: skip
_GREEK = {c: unicodedata.name(c).split()[-1].replace("LAMDA", "LAMBDA") for c in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"}
_MATH |= {letter: "\\" + (name.lower() if letter.islower() else name.title()) for letter, name in _GREEK.items()}
_LATEX |= {character: rf"\ensuremath{{{command}}}" for character, command in _MATH.items()}
_SET_BY_PDFLATEX = re.compile("[ -~¡-ſ…€™←↑→↓]")
_SIGNED_NUMBER = re.compile(r"[-+](?:\d[\d,]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?%?", re.ASCII)


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    labels: int = 1  # how many columns on the left are words; the others are figures


def _one_line(text: str) -> str:
    return " ".join(harmless(text).split())


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _one_line(text))


def _latex_character(character: str) -> str:
    """A symbol that pdfLaTeX lacks becomes a question mark. Other scripts stay, for a Unicode engine."""
    if character in _LATEX or _SET_BY_PDFLATEX.match(character):
        return _LATEX.get(character, character)
    if (plain := unicodedata.normalize("NFKC", character)) != character:  # such as ⁴ or 𝑥
        return "".join(map(_latex_character, plain))
    return "?" if unicodedata.category(character)[0] in "SC" else character


def latex_text(text: str) -> str:
    return "".join(map(_latex_character, _one_line(text)))


def markdown(table: Table) -> str:
    rule = ["---" if place < table.labels else "--:" for place in range(len(table.headers))]
    head, *body = (list(map(markdown_text, row)) for row in (table.headers, *table.rows))
    lines = "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *body))
    note = f"\n{markdown_text(table.note)}\n" if table.note else ""
    return f"## {markdown_text(table.title)}\n\n{lines}{note}"


def latex(table: Table) -> str:
    """Needs the booktabs package."""
    head, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in (table.headers, *table.rows))
    columns = "l" * table.labels + "r" * (len(table.headers) - table.labels)
    lines = [r"\begin{table}", r"\centering\footnotesize", rf"\caption{{{latex_text(f'{table.title}. {table.note}')}}}"]
    lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", r"\end{table}", ""])


def _inert(value: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    if not isinstance(value, str):
        return value
    text = _one_line(value)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) and not _SIGNED_NUMBER.fullmatch(text) else text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()
