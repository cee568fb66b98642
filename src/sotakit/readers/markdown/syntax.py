"""Markdown as HTML. markdown-it parses it, with added rules for formulas, LaTeX tables and captions."""

import re
from dataclasses import dataclass, field
from html import escape, unescape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from sotakit.readers import floats, limits
from sotakit.readers.formulas import FORMULA, formula_html, formula_in
from sotakit.readers.html.inline import BLOCK_TAGS
from sotakit.readers.html.tree import too_deep, words

LATEX_TAG = "latex-float"
PIPE_TABLE = "pipe-table"
CUT_OFF = "cut-off"
LONG_ROW = "long-row"

_VOID_TAGS = words("br wbr img hr col")
_KNOWN_TAGS = (
    BLOCK_TAGS
    | _VOID_TAGS
    | words(
        """a b strong i em u ins s del strike sub sup span font small big mark code tt kbd abbr cite colgroup picture
        script style svg math semantics annotation mrow mi mn mo mtext msub msup msubsup mfrac"""
    )
)
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*+)[^<>]*+>")
_PAGE_TAGS = words("html body source video")
_TABLE_TAG = re.compile(r"<(/?)table\b", re.IGNORECASE)
_CELL_TEXT = re.compile(r"(?:^|(?<=>))[^<$\\*~]*+[$\\*~][^<]*+")
_STARRED = re.compile(r"\*\*([^*]{1,200}+)\*\*")
_STRUCK_OUT = re.compile(r"~~([^~]{1,200}+)~~")
_FOOTNOTE = re.compile(r"\[\^(\w{1,30})\](?::(?= ))?")
_OPEN_BRACKETS = re.compile(rf"(?:\[[^\[\]\n]{{0,20}}+){{{limits.MARKUP_NESTING + 1}}}")  # each is slow to parse
_PIPE = re.compile(r"(?<!\\)\|")
_BEGIN = re.compile(r"\\begin\{(table\*?|tabular[x*]?|longtable)\}")


@dataclass(slots=True)
class Rendered:
    html: str = ""
    latex: list[str] = field(default_factory=list)  # the source of each `LATEX_TAG` in the HTML


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _latex_float(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    begin = _BEGIN.match(state.src, state.bMarks[start] + state.tShift[start])
    if not begin or silent:
        return bool(begin)
    opening, closing, is_float = begin[0], f"\\end{{{begin[1]}}}", begin[1].startswith("table")
    depth, stop, first_blank = 0, start, 0
    while stop < end:
        line = _line(state, stop)
        if not line:
            first_blank = first_blank or stop
        elif stop > start and (line.startswith("#") or ((is_float or first_blank) and line.startswith(opening))):
            break
        depth += line.count(opening) - line.count(closing)
        stop += 1
        if depth <= 0:
            break
    state.line = first_blank if depth > 0 and first_blank else stop
    state.push("latex_float", "", 0).content = state.getLines(start, state.line, state.blkIndent, False)
    return True


def _caption_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Ends the paragraph or table before a caption, since converters leave no blank line there."""
    if not silent:
        return False
    line = _line(state, start)
    text = line[:80].replace("*", "").replace("_", "")
    is_caption = floats.caption_in(text) is not None or floats.is_figure_caption(text)
    return is_caption and line.count("|") < 2 and not _line(state, start - 1)[-1:].islower()


def _formula(state: StateInline, silent: bool) -> bool:
    match = FORMULA.match(state.src, state.pos, state.posMax) if state.src[state.pos] in "$\\" else None
    if match is None or (source := formula_in(match)) is None:
        return False
    if not silent:
        state.push("formula", "", 0).content = source
    state.pos = match.end()
    return True


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": limits.MARKDOWN_NESTING + 1})
    parser.enable(["table", "strikethrough"]).disable("code")  # cards indent their HTML, and fence their code
    parser.block.ruler.before("table", "latex_float", _latex_float, {"alt": ["paragraph", "blockquote", "list"]})
    parser.block.ruler.before("table", "caption_line", _caption_line, {"alt": ["paragraph", "blockquote"]})
    parser.inline.ruler.before("escape", "formula", _formula)
    return parser


def _known_tag(tag: re.Match[str]) -> str:
    """Papers on language models quote tokens such as `<think>`."""
    name = tag[2].lower()
    if name in _PAGE_TAGS:
        return ""
    return tag[0] if name in _KNOWN_TAGS else escape(tag[0])


def _cell_text(text: re.Match[str]) -> str:
    def formula(match: re.Match[str]) -> str:
        source = formula_in(match)
        return match[0] if source is None else formula_html(unescape(source))

    return _STRUCK_OUT.sub(r"<s>\1</s>", _STARRED.sub(r"<b>\1</b>", FORMULA.sub(formula, text[0])))


def _mend_inline(children: list[Token]) -> None:
    """A tag that its paragraph never closes, such as the token `<s>`, is text."""
    closers: dict[str, int] = {}
    for token in reversed(children):
        if token.type == "formula":
            token.type, token.content = "html_inline", formula_html(token.content)
        elif token.type == "html_inline" and (tag := _TAG.fullmatch(token.content)):
            name = tag[2].lower()
            token.content = _known_tag(tag)
            if name in _KNOWN_TAGS and name not in BLOCK_TAGS and name not in _VOID_TAGS:
                if tag[1] or closers.get(name):
                    closers[name] = closers.get(name, 0) + (1 if tag[1] else -1)
                elif name in ("s", "del", "strike", "script", "style", "svg", "math"):
                    token.type = "text"
                else:
                    children.append(Token("html_inline", "", 0, content=f"</{name}>"))


def _close_tables(tokens: list[Token]) -> None:
    """An HTML table that is never closed would take all that follows into its last cell."""
    closers = 0
    for token in reversed(tokens):
        if token.type in ("html_block", "inline"):
            for tag in reversed(list(_TABLE_TAG.finditer(token.content))):
                if tag[1] or closers:
                    closers += 1 if tag[1] else -1
                elif token.type == "html_block":
                    token.content += f"</table><{CUT_OFF}></{CUT_OFF}>"


def _mark_long_rows(tokens: list[Token], lines: list[str]) -> None:
    """Markdown drops the cells that a row has beyond its header's."""
    for token in tokens:
        if token.type == "table_open" and token.map:
            _, dashes, *rows = (line.strip("> \t").removeprefix("|") for line in lines[token.map[0] : token.map[1]])
            width = len(_PIPE.split(dashes.removesuffix("|")))
            if any("".join(_PIPE.split(row)[width:]).strip() for row in rows):
                token.attrSet(LONG_ROW, "true")


def _fences_around_text(tokens: list[Token], text: str) -> set[int]:
    """The lines of a last code fence that is never closed, or that a language model put around its whole answer."""
    last = tokens[-1] if tokens else None
    if last is None or last.type != "fence" or last.map is None:
        return set()
    if not text.rstrip().endswith(last.markup):
        return {last.map[0]}
    return {last.map[0], last.map[1] - 1} if len(tokens) == 1 else set()


def render(text: str) -> Rendered:
    if _OPEN_BRACKETS.search(text):
        raise too_deep()
    parser, rendered = _parser(), Rendered()
    text = _FOOTNOTE.sub(r"<sup>\1</sup>", text)
    tokens = parser.parse(text)
    if lines := _fences_around_text(tokens, text):
        text = "\n".join(line for at, line in enumerate(text.split("\n")) if at not in lines)
        tokens = parser.parse(text)
    _mark_long_rows(tokens, text.split("\n"))
    for token in tokens:
        if token.level >= limits.MARKDOWN_NESTING:  # markdown-it leaves out what lies deeper
            raise too_deep(limits.MARKDOWN_NESTING)
        if token.type == "html_block":
            token.content = _CELL_TEXT.sub(_cell_text, _TAG.sub(_known_tag, token.content))
        elif token.type == "latex_float":
            rendered.latex.append(token.content)
            token.type, token.content = "html_block", f'<{LATEX_TAG} n="{len(rendered.latex) - 1}"></{LATEX_TAG}>'
        elif token.type == "table_open":
            token.attrSet("class", PIPE_TABLE)
        elif token.children:
            _mend_inline(token.children)
    _close_tables(tokens)
    rendered.html = parser.renderer.render(tokens, parser.options, {})
    return rendered
