"""Finds a paper's title, abstract, sections and bibliography where the markup has only headings and paragraphs."""

import re
from itertools import dropwhile, takewhile

from sotakit.paper import Reference, Table
from sotakit.readers import byline
from sotakit.readers.builder import MARK, Draft, Heading
from sotakit.readers.floats import Block

_SECTION_NUMBER = re.compile(
    r"(\d{1,2}(?:\.\d{1,2}){0,3}|[A-Z](?:\.\d{1,2}){1,3}|[IVX]{1,4}(?=\.)|[A-H](?=\.))\.? (?=[^\W\d])"
)
_APPENDIX_LETTER = re.compile(r"(?:Appendix )?[A-Z][.:]? (?=[A-Z])")
_MAIN_HEADING = re.compile(
    r"abstract|introduction|related works?|conclusions?|limitations|acknowledge?ments?|appendi(?:x|ces)\b.*", re.I
)
_NO_TITLE = re.compile(
    r"(?:model )?(?:information|details|overview|description|summary|evaluations?|benchmarks?|results)|contents", re.I
)
_BANNER = re.compile(
    r"(?:(?:original|research|regular|review) ){0,2}(?:article|paper|research)(?: in press)?|open(?: access)?|preprint",
    re.I,
)
# A model card without a title names its model in its first sentence.
_MODEL_NAME = re.compile(r"\b[Tt]he ([A-Z][\w.-]*(?: [A-Z\d][\w.-]*){0,4}) (?:collection|family|series|models?)\b")
_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT|A B S T R A C T)(?: ?[:.—–-]+ ?|$| (?=[A-Z]))")
_BIBLIOGRAPHY = re.compile(r"(?:\d{1,2}\.? )?(?:references?(?: and notes)?|bibliography|literature cited)[.:]?", re.I)
_ENTRY_START = re.compile(r" (?=\[\d{1,3}\] [A-Z])")
_LONGEST_ABSTRACT = 3  # paragraphs
_FRONT = 40  # the blocks among which a title and an abstract stand


def _starts_abstract(block: Block) -> bool:
    text = block.title if isinstance(block, Heading) else block
    return isinstance(text, str) and bool(_ABSTRACT.match(text))


def _take_title(blocks: list[Block], draft: Draft) -> None:
    headings = [(at, block) for at, block in enumerate(blocks) if isinstance(block, Heading)]
    headings = list(dropwhile(lambda entry: _BANNER.fullmatch(entry[1].title), headings))
    if not headings or headings[0][0] > _FRONT:
        return
    at, first = next((entry for entry in headings[:3] if entry[1].level == 1), headings[0])
    if draft.title and first.title != draft.title:
        return
    if _NO_TITLE.fullmatch(first.title):
        opening = next((block for block in blocks[at:_FRONT] if isinstance(block, str)), "")
        if named := _MODEL_NAME.search(opening.partition(". ")[0]):
            draft.title = draft.title or named[1]
        return
    if _MAIN_HEADING.fullmatch(first.title) or re.match(r"1\.? ", first.title):
        return
    draft.title = first.title
    del blocks[at]
    front = list(takewhile(lambda block: not _starts_abstract(block), blocks[at : at + _FRONT]))
    if len(front) < min(_FRONT, len(blocks) - at):  # only a paper has an abstract, and a byline before it
        lines = [block.title if isinstance(block, Heading) else block for block in front]
        texts = [line for line in lines if isinstance(line, str)]
        draft.authors = draft.authors or byline.names_under_title(texts)
        draft.date = draft.date or byline.date_among(texts)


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
        text = block.title if isinstance(block, Heading) else block
        if isinstance(text, str) and _BIBLIOGRAPHY.fullmatch(text):
            inside = True
            continue
        inside = inside and not isinstance(block, Heading)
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
    """A table without a caption takes the heading right above it, or, as in a model card, that of its section."""
    is_numbered = any(isinstance(block, Table) and block.number for block in draft.blocks)
    heading = "" if is_numbered else draft.title
    for block in draft.blocks:
        if isinstance(block, Heading):
            heading = block.title
            continue
        if isinstance(block, Table):
            block.caption = block.caption or heading
        if is_numbered:
            heading = ""


def outline(blocks: list[Block], draft: Draft) -> list[Block]:
    """Moves the title, abstract and references into the draft, and returns the other blocks."""
    for block in blocks[:_FRONT]:
        if isinstance(block, str):
            byline.read_stamp(block, draft)
    _take_title(blocks, draft)
    if not draft.abstract:
        _take_abstract(blocks, draft)
    if not draft.references:
        blocks = _take_references(blocks, draft)
    _set_levels([block for block in blocks if isinstance(block, Heading)])
    return blocks
