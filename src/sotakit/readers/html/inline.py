"""Renders HTML and MathML as a line of text: a title, a caption or a cell."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from sotakit.paper.numbers import LINE_BREAK
from sotakit.readers.builder import MARK, citation_mark, printable, reference_mark, script_text, squeeze
from sotakit.readers.html.style import PLAIN, Look, look_of
from sotakit.readers.html.tree import Element, has_class, words
from sotakit.readers.latex import vocabulary

Handler = Callable[[Any, Element], None]  # a method of Inline or of a subclass

CITATION_LINK = "citation-link"  # the class of a link to a reference whose id is not LaTeXML's
BLOCK_TAGS = words(
    """p div section article main header footer aside blockquote ul ol li dl dt dd details summary center address hr pre
    figure figcaption table caption thead tbody tfoot tr td th h1 h2 h3 h4 h5 h6"""
)
_SPACED_TAGS = BLOCK_TAGS | {"br", "mtr", "mtd", "mspace"}
_SPACED_CLASSES = re.compile(r"\bltx_(?:p|td|tr|item|bibblock|listingline)\b")

# A page that was saved with each tag on a line of its own has lost the difference between a space and none.
_BREAK = "\ue01f"
_SPACES = (_BREAK, " ")
_BLANK = " \t\r\n"
_NO_SPACE = re.compile(rf"{_BREAK}(?:(?<=[(\[].)|(?=[,;:)\]%]|\.(?!\d)))")
_SPLIT_NUMBER = re.compile(rf"(?<![\d.])(\d+){_BREAK}?\.{_BREAK}?(?=\d)")
_SPACED_DECIMAL = re.compile(r"(?<![\d.])(\d+)(?: \. (?=\d)|(?: \.|\. )(?=\d+$))")
_HALF_SPACED = re.compile(r"[-−]?\d+(?: \.|\. )\d+")
_SPLIT_SIGN = re.compile(rf"(^|[(\[/] ?)([-−–+]){_BREAK}(?=[\d.])")
_INVISIBLE = re.compile("[\u2061-\u2064]")
_MATH_LETTER = re.compile("[\U0001d400-\U0001d7ffℎℂℕℙℚℝℤℒℋℛℬℰℱℳℐ]")
_DECIMAL_START, _DECIMAL_END = re.compile(r"\d*\.\d"), re.compile(r"\.\d+$")
_PADDING = re.compile(r"[\W\d]*")

# LaTeXML prints a command that it does not know, followed by its arguments without their braces.
_COLOUR_ARGUMENT = (
    r"\[HTML\]\s*\w{6}|\[(?i:rgb|gray)\][\d., ]+(?![\d.])|[A-Za-z]+!\d\d?(?:!white)?"
    r"|(?i:(?:light|my)?(?:gr[ae]y|blue|green|red|yellow|cyan|orange|pink))"
)
_LEFT_OVER = {
    **dict.fromkeys(
        ("\\cdashline", "\\cmidrule", "\\cline", "\\cdashlinelr", "\\Xcline"),
        re.compile(r"\s*(?:\([lr]{1,2}\))?\s*\d{1,2}-\d{1,2}(?:\[[^\]]{0,20}\])?"),
    ),
    **dict.fromkeys(("\\rowcolor", "\\cellcolor", "\\textcolor"), re.compile(rf"\s*(?:{_COLOUR_ARGUMENT})")),
    **dict.fromkeys(
        ("\\clipbox", "\\Xhline", "\\addlinespace", "\\hdashline", "\\specialrule"),
        re.compile(r"\s*\*?(?:\[?-?[\d.]{1,8}(?:pt|em|ex|mm)[\]/]?\s*)+"),
    ),
}


def join_spaced_decimals(cell: str) -> str:
    """Docling writes a number that was set as a formula as `92 . 3`, and OCR may leave one of those spaces."""
    return _SPACED_DECIMAL.sub(r"\1.", cell) if " . " in cell or _HALF_SPACED.fullmatch(cell) else cell


class Inline:
    """Collects text in `parts`, and notes whether any of it was bold, marked or shaded."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.handlers = _HANDLERS
        self.bold = self.marked = self.shaded = False
        self.notes: list[Element] = []
        self.in_cell = False
        self.apart = False  # digits that come next do not continue the number before them

    def text(self) -> str:
        text = "".join(self.parts).strip(_BREAK + " ")
        if _BREAK in text:
            if self.in_cell:
                text = _SPLIT_SIGN.sub(r"\1\2", _SPLIT_NUMBER.sub(r"\1.", text))
            text = _NO_SPACE.sub("", text).replace(_BREAK, " ")
        return join_spaced_decimals(squeeze(text)) if self.in_cell else squeeze(text)

    def add(self, text: str) -> None:
        parts, core = self.parts, text.strip(_BLANK)
        if text[0] in _BLANK and parts and parts[-1] not in _SPACES:
            parts.append(_BREAK if text[0] in "\r\n" else " ")
        if core:
            self._append(core if core.isascii() and core.isprintable() else printable(core))
            if text[-1] in _BLANK:
                parts.append(_BREAK if text.rstrip(" \t").endswith("\n") else " ")

    def _append(self, text: str) -> None:
        if not text:
            return
        if self.parts and text[0] in "0123456789." and text.removeprefix(".")[:1].isdigit():
            before = self.parts[-1]
            if self.apart or (_DECIMAL_START.match(text) and _DECIMAL_END.search(before[-25:])):
                if before == _BREAK:
                    self.parts[-1] = " "
                elif before[-1].isalnum():
                    self.parts.append(" ")
        self.apart = False
        self.parts.append(text)

    def contents(self, element: Element) -> None:
        if text := element.text:
            self.add(text)
        for child in element:
            self.write(child)
            if tail := child.tail:
                self.add(tail)

    def write(self, element: Element) -> None:
        look = look_of(element)
        if look is PLAIN:
            self.dispatch(element)
        elif not look.hidden:
            self._styled(element, look)

    def _styled(self, element: Element, look: Look) -> None:
        if look.white and not (self.shaded or look.shaded) and _PADDING.fullmatch(plain_text(element)):
            return  # a white digit only aligns a column
        self.shaded = self.shaded or look.shaded
        before = self._last_character()
        if before.isdigit() and (look.small or (look.sized and _follows_bare_text(element))):
            self.apart = True
        first = len(self.parts)
        if look.script:
            self._attach(self._inner(element), raised=look.script == "sup")
        else:
            self.dispatch(element)
        if self.in_cell and "".join(self.parts[first:]).strip(_BREAK + " "):
            # A bold gain after a plain score does not make the score bold.
            follows_score = "".join(self.parts[: min(first, 8)]).lstrip(_BREAK + " ")[:1].isdigit()
            self.bold = self.bold or (look.bold and not follows_score)
            self.marked = self.marked or look.marked

    def _last_character(self) -> str:
        return next((part[-1] for part in self.parts[:-3:-1] if part != _BREAK), " ")

    def _last_word_ends_in_digit(self) -> bool:
        return "".join(self.parts[-3:]).rstrip(_BREAK + " ")[-1:].isdigit()

    def dispatch(self, element: Element) -> None:
        tag, names = element.tag, element.get("class", "")
        if tag in self.handlers:
            self.handlers[tag](self, element)
        elif "ltx_note" in names and has_class(element, "ltx_note"):
            self.notes.append(element)
            self.apart = True
        elif "ltx_ERROR" in names:
            self._unknown_command(element)
        elif tag in _SPACED_TAGS or (names and _SPACED_CLASSES.search(names)):
            if self.in_cell and not tag.startswith("m") and self.parts and self._last_word_ends_in_digit():
                self.parts.append(LINE_BREAK)
            self.parts.append(" ")
            self.contents(element)
            self.parts.append(" ")
        else:
            self.contents(element)

    def _unknown_command(self, element: Element) -> None:
        command = plain_text(element)
        self.marked = self.marked or command in vocabulary.UNDERLINES
        self.shaded = self.shaded or command in ("\\rowcolor", "\\cellcolor")
        self._append(vocabulary.SYMBOLS.get(command, ""))
        if command in _LEFT_OVER and (arguments := _LEFT_OVER[command].match(element.tail or "")):
            element.tail = arguments.string[arguments.end() :]

    def _inner(self, element: Element) -> str:
        inner = Inline()
        inner.shaded, inner.in_cell, inner.notes = self.shaded, self.in_cell, self.notes
        if element.tag.startswith("m"):  # MathML
            inner.write(element)
        else:
            inner.contents(element)
        return inner.text()

    def script(self, element: Element) -> None:
        self._attach(self._inner(element), raised=element.tag == "sup")

    def _attach(self, text: str, *, raised: bool) -> None:
        if not text:
            return
        if cited := [mark for mark in MARK.finditer(text) if mark[1] == "c"]:
            self.parts.append(" " + "".join(citation_mark(mark[2], f"[{mark[3].strip('[]')}]") for mark in cited))
            return
        text, before = MARK.sub(r"\3", text) or text, "".join(self.parts[-3:]).rstrip(_BREAK)
        if self.parts[-1:] == [_BREAK]:
            self.parts.pop()
        self.parts.append(script_text(text, before, raised=raised))
        self.apart = True

    def link(self, element: Element) -> None:
        target = printable(element.get("href", "")).partition("#")[2]
        names = element.get("class", "")
        before = self._last_character()
        if target and not names and (element.tail or "")[:1].isdigit():  # a note's mark before a number
            self._attach(self._inner(element), raised=True)
        elif not target or "ltx_ref" not in names or "ltx_href" in names or "ltx_url" in names:
            self.apart = self.apart or before.isdigit()
            self.contents(element)
        elif not (shown := MARK.sub(r"\3", self._inner(element))):
            return
        elif not target.startswith("bib.") and CITATION_LINK not in names:
            self.parts.append((" " if before.isdigit() else "") + reference_mark(target, shown))
        elif (before.isalnum() and shown.lstrip("^").isdigit() and len(shown) < 4) or shown[0] == "^":
            self.parts.append(" " + citation_mark(target, f"[{shown.lstrip('^')}]"))
        else:
            self.parts.append(citation_mark(target, shown))

    def citation(self, element: Element) -> None:
        """In a cell, a citation that follows a name or a score is written `[3]`, as it is from LaTeX."""
        printed = self._inner(element)
        cited = [(mark[2], mark[3].strip("[]")) for mark in MARK.finditer(printed) if mark[1] == "c"]
        if cited and all(shown.isdigit() and len(shown) < 4 for _, shown in cited) and len(printed) < 400:
            self.parts.append(" " + "".join(citation_mark(key, f"[{shown}]") for key, shown in cited))
        elif cited and self.in_cell and "".join(self.parts).strip(_BREAK + " "):
            self.parts.append(" " + "".join(citation_mark(key) for key, _ in cited))
        elif len(cited) == 1:
            self.parts.append(" " + citation_mark(cited[0][0], MARK.sub(r"\3", printed)))
        elif printed:
            self.parts.append(" " + printed)

    def formula(self, element: Element) -> None:
        """Space between MathML's elements means nothing."""
        for child in list(element)[:1] if element.tag in ("semantics", "maction") else element:
            self.write(child)

    def token(self, element: Element) -> None:
        text = self._token_text(element)
        if not text.isascii():
            if _MATH_LETTER.search(text):
                is_first = not "".join(self.parts[:8]).strip(_BREAK + " -−+")
                self.bold = self.bold or (is_first and "BOLD" in unicodedata.name(text[0], ""))
                text = _MATH_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
            text = _INVISIBLE.sub("", text).replace("∗", "*")
        if element.tag == "mn" and element.getprevious() is not None and self.parts[-1:] != [_BREAK]:
            self.apart = self.apart or self._last_character().isdigit()
        self._append(text)

    def _token_text(self, element: Element) -> str:
        if len(element):
            inner = Inline()
            inner.contents(element)
            self.bold, self.marked = self.bold or inner.bold, self.marked or inner.marked
            return inner.text()
        return printable((element.text or "").strip(_BLANK))

    def scripts(self, element: Element) -> None:
        if len(element) == 0:
            return
        base, *scripts = element
        self.write(base)
        if element.tag in ("mover", "munder") and len(scripts) == 1 and scripts[0].tag == "mo":  # an accent
            self.marked = self.marked or element.tag == "munder"
            return
        for index, script in enumerate(scripts):
            self._attach(self._inner(script), raised=element.tag in ("msup", "mover") or index % 2 == 1)

    def fraction(self, element: Element) -> None:
        self.apart = True
        self._append("/".join(self._inner(part) for part in element))
        self.apart = True

    def fenced(self, element: Element) -> None:
        inside = element.get("separators", ",")[:1].join(self._inner(part) for part in element)
        self._append(printable(element.get("open", "(")) + inside + printable(element.get("close", ")")))

    def root(self, element: Element) -> None:
        self.parts.append("√")
        for child in element if element.tag == "msqrt" else list(element)[:1]:
            self.write(child)

    def drawing(self, element: Element) -> None:
        """A framed box is drawn as a picture with text in it; a plot's labels are no text."""
        for inside in element.iter("foreignobject"):
            if next(inside.iterancestors("svg"), None) is element and (self.in_cell or _holds_prose(inside)):
                self.parts.append(" ")
                self.contents(inside)


def _follows_bare_text(element: Element) -> bool:
    """Word processors give every run of text its size, so there a size says nothing."""
    before = element.getprevious()
    if before is not None:
        return bool(before.tail)
    parent = element.getparent()
    return parent is not None and bool(parent.text)


def _holds_prose(element: Element) -> bool:
    return any(has_class(inner, "ltx_p") or has_class(inner, "ltx_tabular") for inner in element.iter("*"))


def plain_text(element: Element) -> str:
    """All the text that an element holds, shown or not."""
    return squeeze(printable("".join(map(str, element.itertext()))))


def text_of(element: Element) -> str:
    inline = Inline()
    inline.contents(element)
    return inline.text()


_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("sub", "sup"), Inline.script),
    **dict.fromkeys(
        ("math", "semantics", "maction", "mrow", "mstyle", "mpadded", "menclose", "merror"), Inline.formula
    ),
    **dict.fromkeys(("mi", "mn", "mo", "mtext", "ms"), Inline.token),
    **dict.fromkeys(("msub", "msup", "msubsup", "munder", "mover", "munderover", "mmultiscripts"), Inline.scripts),
    **dict.fromkeys(("msqrt", "mroot"), Inline.root),
    "mfrac": Inline.fraction,
    "mfenced": Inline.fenced,
    "a": Inline.link,
    "cite": Inline.citation,
    "svg": Inline.drawing,
}
