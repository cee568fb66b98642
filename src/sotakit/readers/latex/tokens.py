"""Turns LaTeX source into a tree of tokens and brace groups, in one pass whatever the damage."""

import re
from typing import TypeAlias

from sotakit.errors import UnreadablePaper
from sotakit.readers import limits
from sotakit.readers.builder import printable

PARAGRAPH = "\\par"
# Stand-ins that carry literal characters past the tokenizer; the renderer restores them.
_SPECIALS = "\\{}$&#^_~%"
_PROTECT = {ord(special): 0xE010 + index for index, special in enumerate(_SPECIALS)}
RESTORE = {chr(protected): chr(special) for special, protected in _PROTECT.items()}


class Group(list["Node"]):
    """What stood between a pair of braces."""

    __slots__ = ()


class Environment(list["Node"]):
    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


Node: TypeAlias = str | Group | Environment

_VERBATIM = r"verbatim\*?|Verbatim|lstlisting|minted|comment|filecontents\*?|CCSXML"
# Two patterns, since one that begins with a fixed character is found several times faster.
_COMMENT_START = re.compile("%")
_LITERAL = re.compile(
    rf"""\\(?:
        begin[ ]?\{{(?P<environment>{_VERBATIM})\}}
      | (?:verb\*?|lstinline)(?P<fence>[^\w\s{{\[\\}}*])(?P<code>[^\n]{{0,300}}?)(?P=fence)
      | (?P<link>url|href)\{{(?P<address>[^{{}}\s]{{0,500}})\}}
    )""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"%[^\n]*(?:\n[ \t]*(?![ \t\n]))?")
_TOKEN = re.compile(r"[^\\{}$&#^_~\[\]*]+|\\[a-zA-Z]+(?:@[a-zA-Z@]+)?|\\@[a-zA-Z@]*|\\.|#+\d?|.", re.DOTALL)
_CUT_COMMAND = re.compile(r"(\\[a-zA-Z]{1,40}+)\x00+(?=[a-zA-Z])")
_BLANK_LINE = re.compile(r"\n[ \t]*\n\s*")
# Where display math was cut from a source, `\\[2pt]` was taken for it and is left as `\2pt]`.
_BROKEN_ROW_END = re.compile(r"\\(?<!\\\\)-?[\d.]{1,6} ?(?:pt|em|ex|mm|cm|in)\]")
_FRESH_START = frozenset({"\\section", "\\subsection", "\\maketitle", "\\bibliography"})
_FRESH_ENVIRONMENTS = frozenset({"document", "abstract", "table", "table*", "figure", "figure*"})


def _next_unescaped(pattern: re.Pattern[str], source: str, position: int) -> re.Match[str] | None:
    """The next match that does not follow an odd number of backslashes."""
    while match := pattern.search(source, position):
        first = match.start()
        while first and source[first - 1] == "\\":
            first -= 1
        if (match.start() - first) % 2 == 0:
            return match
        position = match.start() + 1
    return None


def strip_comments(source: str) -> str:
    """Drops comments and listings, and protects the literal text of `\\verb` and addresses."""
    parts: list[str] = []
    unclosed: set[str] = set()
    position = 0
    percent, literal = _next_unescaped(_COMMENT_START, source, 0), _next_unescaped(_LITERAL, source, 0)
    while match := min(percent, literal, key=re.Match.start) if percent and literal else percent or literal:
        parts.append(source[position : match.start()])
        position = match.end()
        if comment := _COMMENT.match(source, match.start()):
            position = comment.end()
            if comment[0][-1] in " \t\n":
                parts.append("\x00")  # so that `\bf%` does not fuse with the next line's first word
        elif name := match["environment"]:
            end = -1 if name in unclosed else source.find(f"\\end{{{name}}}", position)
            if end < 0:
                unclosed.add(name)
            else:
                position = end + len(name) + len("\\end{}")
        elif match["fence"]:
            parts.append("{" + match["code"].translate(_PROTECT) + "}")
        else:
            parts.append(f"\\{match['link']}{{{match['address'].replace(chr(92), '').translate(_PROTECT)}}}")
        if percent and percent.start() < position:
            percent = _next_unescaped(_COMMENT_START, source, position)
        if literal and literal.start() < position:
            literal = _next_unescaped(_LITERAL, source, position)
    parts.append(source[position:])
    text = "".join(parts)
    return _CUT_COMMAND.sub(r"\1 ", text).replace("\x00", "") if "\x00" in text else text


def _without_unmatched_braces(tokens: list[str]) -> list[str]:
    """In a damaged file, a brace left open must not swallow the sections and floats that follow."""
    kept = list(tokens)
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token == "{":
            opened.append(index)
        elif token == "}":
            if opened:
                opened.pop()
            else:
                kept[index] = " "
        elif opened and _starts_afresh(tokens, index) and not _is_definition(tokens, index, opened):
            while opened:
                kept[opened.pop()] = " "
    for index in opened:
        kept[index] = " "
    return kept


def _starts_afresh(tokens: list[str], index: int) -> bool:
    if tokens[index] in ("\\begin", "\\end"):
        return "".join(tokens[index + 2 : index + 3]) in _FRESH_ENVIRONMENTS
    return tokens[index] in _FRESH_START


def _is_definition(tokens: list[str], index: int, opened: list[int]) -> bool:
    """A short group may hold a section or a float, as in \\newcommand{\\mysection}[1]{\\section{#1}}."""
    depth = len(opened)
    for token in tokens[index : index + 120] if index - opened[0] <= 40 else ():
        if token in ("{", "}"):
            depth += 1 if token == "{" else -1
        if depth == 0:
            return True
    return False


def too_deep() -> UnreadablePaper:
    return UnreadablePaper(
        f"its braces or environments nest more than {limits.NESTING} deep. Flatten that part of the source."
    )


def _tree(tokens: list[str]) -> Group | None:
    current = root = Group()
    parents: list[Group] = []
    for token in tokens:
        if token == "{":
            parents.append(current)
            current.append(current := Group())
            if len(parents) > limits.NESTING:
                return None
        elif token == "}":
            if not parents:
                return None
            current = parents.pop()
        else:
            current.append(token)
    return None if parents else root


def parse(source: str) -> Group:
    text = f" {PARAGRAPH} ".join(_BLANK_LINE.split(strip_comments(printable(source))))
    tokens = _TOKEN.findall(_BROKEN_ROW_END.sub(r"\\\\", text))
    tree = _tree(tokens)
    if tree is None:
        tree = _tree(_without_unmatched_braces(tokens))
    if tree is None:
        raise too_deep()
    return tree


def source_text(nodes: list[Node] | None) -> str:
    """The characters of a name, key or number, without braces."""
    if not nodes:
        return ""
    if len(nodes) == 1 and isinstance(nodes[0], str):
        return nodes[0].strip()
    return "".join([node if isinstance(node, str) else source_text(node) for node in nodes]).strip()
