"""Finds a paper's title, abstract, sections and bibliography where the markup has only headings and paragraphs."""

import re
from itertools import takewhile

from sotakit.paper import Reference, Table
from sotakit.readers.builder import MARK, Draft, Heading
from sotakit.readers.floats import Block

_SECTION_NUMBER = re.compile(
    r"(\d{1,2}(?:\.\d{1,2}){0,3}|[A-Z](?:\.\d{1,2}){1,3}|[IVX]{1,4}(?=\.)|[A-H](?=\.))\.? (?=[^\W\d])"
)
_APPENDIX_LETTER = re.compile(r"(?:Appendix )?[A-Z][.:]? (?=[A-Z])")
_MAIN_HEADING = re.compile(
    r"abstract|introduction|related works?|conclusions?|limitations|acknowledge?ments?|appendi(?:x|ces)\b.*", re.I
)
_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT|A B S T R A C T)(?: ?[:.—–-]+ ?|$| (?=[A-Z]))")
_BIBLIOGRAPHY = re.compile(r"(?:\d{1,2}\.? )?(?:references?(?: and notes)?|bibliography|literature cited)[.:]?", re.I)
_ENTRY_START = re.compile(r" (?=\[\d{1,3}\] [A-Z])")
_LONGEST_ABSTRACT = 3  # paragraphs
_FRONT = 40  # the blocks among which a title and an abstract stand


def _take_title(blocks: list[Block], draft: Draft) -> None:
    headings = [(at, block) for at, block in enumerate(blocks) if isinstance(block, Heading)]
    if not headings or headings[0][0] > _FRONT:
        return
    at, first = next((entry for entry in headings[:3] if entry[1].level == 1), headings[0])
    if draft.title and first.title != draft.title:
        return
    if not _MAIN_HEADING.fullmatch(first.title) and not re.match(r"1\.? ", first.title):
        draft.title = first.title
        del blocks[at]


def _take_abstract(blocks: list[Block], draft: Draft) -> None:
    for at, block in enumerate(blocks[:_FRONT]):
        text = block.title if isinstance(block, Heading) else block
        if isinstance(text, str) and (word := _ABSTRACT.match(text)):
            if rest := text[word.end() :]:
                if isinstance(block, str):
                    draft.abstract = rest
                    del blocks[at]
                    return
                continue
            following = blocks[at + 1 : at + 1 + _LONGEST_ABSTRACT]
            paragraphs = [str(item) for item in takewhile(lambda item: isinstance(item, str), following)]
            paragraphs[1:] = takewhile(lambda item: len(item) > 200 and not item.startswith("Fig"), paragraphs[1:])
            draft.abstract = " ".join(paragraphs)
            del blocks[at : at + 1 + len(paragraphs)]
            return


def _take_references(blocks: list[Block], draft: Draft) -> list[Block]:
    kept: list[Block] = []
    inside = False
    for block in blocks:
        if isinstance(block, Heading):
            inside = bool(_BIBLIOGRAPHY.fullmatch(block.title))
            if inside:
                continue
        if inside and isinstance(block, str) and re.search(r"(?:19|20)\d\d|^\[\d|https?:", block):
            for entry in _ENTRY_START.split(MARK.sub(r"\3", block)):
                draft.references.append(Reference(f"b{len(draft.references)}", entry))
        else:
            kept.append(block)
    return kept


def _set_levels(headings: list[Heading]) -> None:
    """Converters give all headings one level, so a heading's number says more than its markup."""
    numbers = [_SECTION_NUMBER.match(heading.title) for heading in headings]
    if sum(number is not None and number[1][0] in "123456789IV" for number in numbers) < max(2, len(headings) / 5):
        top = min((heading.level for heading in headings), default=1)
        for heading in headings:
            heading.level -= top - 1
        return
    level, has_roman = 0, False
    for heading, number in zip(headings, numbers, strict=True):
        if number:
            is_roman = number[1][0] in "IVX" and number[1].isalpha()
            has_roman = has_roman or is_roman
            level = 2 if has_roman and not is_roman and number[1].isalpha() else number[1].count(".") + 1
            heading.title, heading.level = heading.title[number.end() :], level
        elif _MAIN_HEADING.fullmatch(heading.title) or _APPENDIX_LETTER.match(heading.title):
            level = heading.level = 1
        else:
            heading.level = level + 1


def caption_by_headings(draft: Draft) -> None:
    """Where no table is numbered, as in a model card, the heading above a table is its caption."""
    if any(isinstance(block, Table) and block.number for block in draft.blocks):
        return
    heading = draft.title
    for block in draft.blocks:
        if isinstance(block, Heading):
            heading = block.title
        elif isinstance(block, Table):
            block.caption = block.caption or heading


def outline(blocks: list[Block], draft: Draft) -> list[Block]:
    """Moves the title, abstract and references into the draft, and returns the other blocks."""
    _take_title(blocks, draft)
    if not draft.abstract:
        _take_abstract(blocks, draft)
    if not draft.references:
        blocks = _take_references(blocks, draft)
    _set_levels([block for block in blocks if isinstance(block, Heading)])
    return blocks
