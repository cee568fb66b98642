"""Gives tables their captions and numbers, in the formats where a caption merely stands near its table."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import groupby
from string import ascii_lowercase

from sotakit.paper import Table
from sotakit.readers.builder import MARK, Draft, Heading, reference_mark

_NUMBER = r"(?:[A-Z](?:\. |[.-])?)?\d{1,3}(?:[.-]\d{1,2}(?!\d))?[a-z]?\b|[IVXL]{1,6}\b|[A-Z](?=[:.])"
_LABEL = re.compile(
    r"(?:(?:Supplementa\w{1,2}|Appendix|Extended Data) )?"
    rf"(?:(?P<table>(?i:table|tab\.|tabelle))|(?i:figure|fig\.)) ?(?P<number>{_NUMBER})(?P<stop> ?[:|.–—-](?!\d))? ?"
)
_CAPTION_START = re.compile(r"[A-Z]|\(?[Cc]ont(?:inued|\.|'d)|$")
_SUBCAPTION = re.compile(r"\(([a-z])\) ?|([a-z])\) ")
_MENTION = re.compile(rf"{MARK.pattern}|\b(?P<word>(?:[Tt]ables?|TABLE|Tab\.) ?)(?P<number>{_NUMBER})")
_FARTHEST = 4  # blocks between a table and a caption that a converter moved away from it
_LONGEST_SUBCAPTION = 300


@dataclass(slots=True, eq=False)
class Caption:
    printed: str  # with its "Table 2:"
    text: str
    number: str | None = None  # only a table's caption has one
    labels: list[str] = field(default_factory=list)


Block = str | Heading | Table | Caption


def caption_of(printed: str) -> Caption:
    """For text that the markup calls a caption."""
    label = _LABEL.match(printed)
    if label and label["table"]:
        return Caption(printed, printed[label.end() :], label["number"].replace(" ", ""))
    return Caption(printed, printed)


def caption_in(paragraph: str) -> Caption | None:
    """`Table 2: Results` and `Table 2 Results` are captions; `Table 2 shows` is prose."""
    label = _LABEL.match(paragraph)
    if not label or not label["table"]:
        return None
    return caption_of(paragraph) if label["stop"] or _CAPTION_START.match(paragraph, label.end()) else None


def is_figure_caption(text: str) -> bool:
    label = _LABEL.match(text)
    return label is not None and not label["table"]


def give(caption: Caption, table: Table) -> None:
    """A caption that the table has already is its sub-caption, and follows the new one."""
    part = _SUBCAPTION.match(table.caption)
    table.number = caption.number + (part[1] or part[2]) if caption.number and part else caption.number
    table.caption = f"{caption.text} {table.caption}".strip()
    table.labels += caption.labels


def pair(items: list[Table | Caption], *, above: bool | None = None) -> list[Caption]:
    """Pairs neighbouring tables and captions, and returns the captions left over.

    Where their counts differ, tables share the caption `above` or below them; by default, on the first item's side.
    """
    captions = [item for item in items if isinstance(item, Caption)]
    tables = [item for item in items if isinstance(item, Table)]
    if len(captions) == len(tables):
        for caption, table in zip(captions, tables, strict=True):
            give(caption, table)
        return []
    if above is None or len(captions) == 1:
        above = isinstance(items[0], Caption)
    used: set[Caption] = set()
    current: Caption | None = None
    for item in items if above else reversed(items):
        if isinstance(item, Caption):
            current = item
        elif current:
            give(current, item)
            used.add(current)
    return [caption for caption in captions if caption not in used]


def _is_open(block: Block) -> bool:
    return isinstance(block, Caption) or (isinstance(block, Table) and block.number is None and bool(block.cells))


def _is_subcaption(block: Block) -> bool:
    return isinstance(block, str) and len(block) < _LONGEST_SUBCAPTION and bool(_SUBCAPTION.match(block))


def _take_subcaptions(blocks: list[Block]) -> list[Block]:
    """Moves lines such as `(a) Accuracy` into the tables that they alternate with."""
    kept: list[Block] = []
    for _, group in groupby(blocks, key=lambda block: isinstance(block, Table) or _is_subcaption(block)):
        run = list(group)
        tables = [block for block in run if isinstance(block, Table)]
        lines = [block for block in run if isinstance(block, str)]
        if len(lines) == len(tables) - 1 > 0 and kept and isinstance(above := kept[-1], Caption):
            text, letter, first = above.text.rpartition(" (a) ")  # the first line ran into the caption
            above.text = text or above.text
            lines.insert(0, (letter + first).strip() if text else "")
        if tables and len(lines) == len(tables):
            for table, line in zip(tables, lines, strict=True):
                table.caption = f"{line} {table.caption}".strip()
            kept += tables
        else:
            kept += run
    return kept


def _pair_in_text(blocks: list[Block]) -> set[Caption]:
    """Returns the captions that have no table."""
    runs = [
        [block for block in run if isinstance(block, Table | Caption)]
        for is_open, run in groupby(blocks, key=_is_open)
        if is_open
    ]
    sides = [isinstance(run[0], Caption) for run in runs if type(run[0]) is not type(run[-1])]
    above = 2 * sum(sides) >= len(sides)
    spare = {caption for run in runs for caption in pair(run, above=above)}
    waiting = [(at, block) for at, block in enumerate(blocks) if isinstance(block, Table) and _is_open(block)]
    for place, block in enumerate(blocks):
        if isinstance(block, Caption) and block in spare:
            first = bisect_left(waiting, place - _FARTHEST - 1, key=lambda entry: entry[0])
            near = [
                (abs(at - place), (at < place) == above, table)
                for at, table in waiting[first : first + 2 * _FARTHEST + 2]
                if at <= place + _FARTHEST + 1 and table.number is None
            ]
            if near:
                give(block, min(near, key=lambda entry: entry[:2])[2])
                spare.remove(block)
    return spare


def unread(caption: Caption, draft: Draft) -> Table:
    """The table of a caption that has no grid, which is named in a warning."""
    name = (
        f"table {caption.number}" if caption.number else f"a table ({MARK.sub('', caption.text)[:60] or 'no caption'})"
    )
    draft.warn(f"{name} could not be read: it is an image, or its markup is missing or broken")
    return Table(caption.text, [], labels=caption.labels, number=caption.number)


def _numbers(number: str | None) -> list[str]:
    """Table 2a is also part of Table 2."""
    return list(dict.fromkeys((number, number.rstrip(ascii_lowercase)))) if number else []


def _link_mentions(text: str, numbers: set[str]) -> str:
    def linked(match: re.Match[str]) -> str:
        if not match["word"]:
            return match[0]
        number = next((number for number in _numbers(match["number"].replace(" ", "")) if number in numbers), None)
        return match["word"] + reference_mark(f"table {number}", match["number"]) if number else match[0]

    return _MENTION.sub(linked, text) if "Tab" in text or "table" in text or "TABLE" in text else text


def place(blocks: list[Block], draft: Draft) -> None:
    """Fills the draft's blocks: captions go to their tables, and each `Table 2` in the prose refers to that table."""
    blocks = _take_subcaptions(blocks)
    spare = _pair_in_text(blocks)
    read = {number for block in blocks if isinstance(block, Table) for number in _numbers(block.number)}
    numbers = read | {caption.number for caption in spare if caption.number}
    for block in blocks:
        if isinstance(block, Caption):
            if block in spare:  # a sentence may begin like the caption of a table that stands elsewhere
                draft.blocks.append(block.printed if block.number in read else unread(block, draft))
        else:
            draft.blocks.append(_link_mentions(block, numbers) if isinstance(block, str) else block)
    for block in draft.blocks:
        if isinstance(block, Table):
            block.labels = [*block.labels, *(f"table {number}" for number in _numbers(block.number))]
