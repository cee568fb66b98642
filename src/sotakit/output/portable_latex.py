"""Text as LaTeX in plain ASCII, which pdfLaTeX sets without any package and which BibTeX cannot cut in half."""

import re
import unicodedata

from sotakit.output.tables import latex_text

_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u", "\u0307": ".",
    "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0323": "d", "\u0327": "c",
}  # fmt: skip
_LETTERS = {
    "ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "ı": "i", "§": "S",
    "¶": "P", "†": "dag", "‡": "ddag", "…": "ldots", "{": "textbraceleft", "}": "textbraceright",
}  # fmt: skip
_SYMBOLS = {
    "×": r"\times", "±": r"\pm", "·": r"\cdot", "•": r"\bullet", "°": r"^\circ", "←": r"\leftarrow", "↑": r"\uparrow",
    "→": r"\rightarrow", "↓": r"\downarrow", "↔": r"\leftrightarrow", "÷": r"\div",
}  # fmt: skip
_SPELLED = (
    {"–": "--", "—": "---", "‐": "-", "‑": "-", "‘": "`", "’": "'", "“": "``", "”": "''", '"': "''", "`": "{`}"}
    | {"đ": "d", "Đ": "D"}
    | {letter: f"{{\\{command}}}" for letter, command in _LETTERS.items()}
    | {symbol: rf"\ensuremath{{{command}}}" for symbol, command in _SYMBOLS.items()}
    | {digit: rf"\textsuperscript{{{value}}}" for value, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {"⁻": r"\textsuperscript{\ensuremath{-}}", " ": " "}
)


def _character(character: str) -> str:
    if character in _SPELLED:
        return _SPELLED[character]
    base, *marks = list(unicodedata.normalize("NFD", character))
    if marks and base.isascii() and base.isalpha():
        accent = next((_ACCENTS[mark] for mark in marks if mark in _ACCENTS), None)
        return f"{{\\{accent}{{{base}}}}}" if accent else base
    if (plain := unicodedata.normalize("NFKC", character)) != character:
        return "".join(map(_character, plain))
    escaped = latex_text(character)
    return escaped if escaped.isascii() else "?"


def portable_latex(text: str) -> str:
    """A character that plain LaTeX lacks, as those of other scripts, becomes a question mark."""
    return "".join(map(_character, re.sub(r"\s+", " ", unicodedata.normalize("NFC", text)).strip()))
