"""The LaTeX that converters leave in Markdown: tables, and Mathpix's commands for the outline."""

import re

from sotakit.paper import Table
from sotakit.readers import floats
from sotakit.readers.builder import Draft
from sotakit.readers.floats import Block
from sotakit.readers.formulas import tidied
from sotakit.readers.latex import read_latex
from sotakit.readers.source import PackedSource

# Atomic groups, since Python before 3.11.5 gets a possessive quantifier wrong on a group.
_BOLD = re.compile(r"\*\*(?= ?[^\s*&\\]|\\[^\\])((?>(?:[^*&\n]|\*(?!\*)){1,300})\*?)\*\*")
_ITALIC = re.compile(r"(?<![\w\\}])_(?=[^\s{])((?>(?:[^_&\n\\]|\\[^\\]){1,200}))_(?![\w{])")

_ARGUMENT = r"\{\s*((?>(?:[^{}]|\{(?>(?:[^{}]|\{[^{}]{0,500}+\}){0,500})\}){0,3000}))\}"
_OUTLINE = re.compile(rf"^\\(title|author|(?:sub){{0,2}}section|footnotetext|caption)\*? ?{_ARGUMENT}", re.MULTILINE)
_WRAPPERS = re.compile(
    r"^\\(?:(?:begin|end)\{(?:figure\*?|center|itemize|enumerate|document)\}|end\{abstract\}|maketitle"
    r"|includegraphics|captionsetup).*",
    re.MULTILINE,
)
_PREFIXES = {"title": "# ", "section": "## ", "subsection": "### ", "subsubsection": "#### "}


def read_float(source: str, draft: Draft) -> list[Block]:
    """The tables of a `table` or `tabular` environment, and any text beside them."""
    source = _ITALIC.sub(r"{\1}", _BOLD.sub(r"\\textbf{\1}", source))
    found = read_latex(tidied(source), "", PackedSource({}))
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
