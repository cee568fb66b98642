"""The LaTeX that converters leave in Markdown: formulas, tables, and Mathpix's commands for the outline."""

import re
from functools import lru_cache
from html import escape

from sotakit.paper import Table
from sotakit.readers import floats
from sotakit.readers.builder import MARK, Draft
from sotakit.readers.floats import Block
from sotakit.readers.latex import read_latex
from sotakit.readers.latex.inline import Inline, finish
from sotakit.readers.latex.tokens import parse
from sotakit.readers.source import PackedSource

# A pair of dollar signs may also be two prices; `formula_in` decides.
FORMULA = re.compile(
    r"""\$\$(?P<display>[^$]{1,5000}+)\$\$
      | \$(?P<inline>(?:[^$\\]|\\.){1,1000}+)\$
      | \\\((?P<round>(?:[^\\]|\\[^()]){1,2000}+)\\\)
      | \\\[(?P<square>(?:[^\\]|\\[^\[\]]){1,5000}+)\\\]""",
    re.VERBOSE | re.DOTALL,
)
_TEX_SIGN = re.compile(r"[\\^_{=]")
_PRICES = re.compile(r"^[\s)/]|[\s(]$|[a-z]{2} \w|\w [a-z]{2}")
_SPACE = re.compile(r"(\\(?:text\w*|mbox) ?\{(?! \w \w )[^{}]*\}|\\[a-zA-Z]+ (?=[a-zA-Z])|\\[\\ ])|\s+")
_ENVIRONMENT = re.compile(r"\\begin ?\{(?:array|tabular)\} ?\{[^{}]*\}|\\(?:begin|end) ?\{[^{}]*\}")
_ONLY_A_SCRIPT = re.compile(r"(?:\{\})?([_^])(\{[^{}]*\}|\w)")
_BARE_PERCENT = re.compile(r"(?<!\\)%")
_BOLD = re.compile(r"\*\*(?= ?[^\s*&\\]|\\[^\\])((?:[^*&\n]|\*(?!\*)){1,300}+\*?)\*\*")
_ITALIC = re.compile(r"(?<![\w\\}])_(?=[^\s{])((?:[^_&\n\\]|\\[^\\]){1,200}+)_(?![\w{])")

_ARGUMENT = r"\{\s*((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,500}+\}){0,500}+\}){0,3000}+)\}"
_OUTLINE = re.compile(rf"^\\(title|author|(?:sub){{0,2}}section|footnotetext|caption)\*? ?{_ARGUMENT}", re.MULTILINE)
_WRAPPERS = re.compile(
    r"^\\(?:(?:begin|end)\{(?:figure\*?|center|itemize|enumerate|document)\}|end\{abstract\}|maketitle"
    r"|includegraphics|captionsetup).*",
    re.MULTILINE,
)
_PREFIXES = {"title": "# ", "section": "## ", "subsection": "### ", "subsubsection": "#### "}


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


def _with_formulas_closed_up(source: str) -> str:
    def closed(match: re.Match[str]) -> str:
        return match[0] if formula_in(match) is None or "&" in match[0] else _closed_up(match[0])

    return FORMULA.sub(closed, source)


def read_float(source: str, draft: Draft) -> list[Block]:
    """The tables of a `table` or `tabular` environment, and any text beside them."""
    source = _ITALIC.sub(r"{\1}", _BOLD.sub(r"\\textbf{\1}", source))
    found = read_latex(_BARE_PERCENT.sub(r"\\%", _with_formulas_closed_up(source)), "", PackedSource({}))
    blocks: list[Block] = []
    for block in found.blocks:
        if not isinstance(block, Table):
            blocks.append(block)
            continue
        caption = floats.caption_of(block.caption)  # only a number that the converter copied is the paper's
        block.caption, block.number = caption.text, caption.number
        blocks.append(block if block.cells else floats.unread(caption, draft))
    return blocks


def outline_as_markdown(text: str) -> str:
    """Mathpix writes the title, the abstract and the headings in LaTeX."""

    def rewritten(match: re.Match[str]) -> str:
        if match[1] == "caption" and not floats.is_figure_caption(match[2]):
            return match[0]
        argument = " ".join(match[2].split())
        if match[1] == "author":
            return "\n" + argument.replace("\\\\", "\n\n") + "\n"
        return "\n" + _PREFIXES.get(match[1], "") + argument.replace("\\\\", " ") + "\n"

    if "\\" not in text:
        return text
    return _WRAPPERS.sub("", _OUTLINE.sub(rewritten, text)).replace("\n\\begin{abstract}", "\n## Abstract\n")
