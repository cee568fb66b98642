"""A paper's title, authors, date and address: from its first page, and from metadata that can be trusted."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import takewhile

from sotakit.readers import byline
from sotakit.readers.builder import Draft
from sotakit.readers.byline import is_name
from sotakit.readers.pdf.page import Page, Run, Word, rows_of
from sotakit.readers.pdf.prose import ABSTRACT, is_like

_DOI_LINE = re.compile(r"(?i)(?:doi:? ?|(?:https?://)?(?:dx\.)?doi\.org/)(\S+?)\.?")
_TITLE_ZONE = 0.6  # of the page's height
_MOST_TITLE_LINES = 5


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text))).lower()


def _largest(line: Run) -> float:
    return max(word.size for word in line.words)


def _stated_title(lines: list[Run], stated: str) -> list[Run]:
    """The lines that print the title of the metadata."""
    wanted = _letters(stated)
    for start in range(len(lines) if len(wanted) > 15 else 0):
        printed = ""
        for end, line in enumerate(lines[start : start + _MOST_TITLE_LINES], start + 1):
            if not (printed := printed + _letters(line.text)):
                break
            if printed == wanted:
                return lines[start:end]
    return []


def take_title(columns: list[list[Run]], pages: list[Page], metadata: dict[str, str]) -> list[Run]:
    """The largest type in the upper part of the first page, unless the metadata's title is printed elsewhere there."""
    first = [line for column in columns for line in column if line.page == columns[0][0].page]
    first = [line for line in first if line.top < _TITLE_ZONE * pages[line.page - 1].height] or first[:1]
    sizes = {line: _largest(line) for line in first if sum(map(str.isalpha, line.text)) > 3}
    lead = max(sizes, key=lambda line: round(sizes[line]), default=None)
    title: list[Run] = []
    for line in first[first.index(lead) :] if lead else ():
        size = _largest(line)
        if title and not (is_like(size, sizes[title[0]]) and 0 < line.baseline - title[-1].baseline < 2 * size):
            break
        title.append(line)
    title = title if len(title) <= _MOST_TITLE_LINES else title[:1]
    if (stated := _stated_title(first, metadata["Title"])) and set(stated).isdisjoint(title):
        title = stated
    columns[:] = filter(None, ([line for line in column if line not in title] for column in columns))
    return title


def take_date_and_link(page: Page, draft: Draft) -> None:
    """A file's own dates tell when it was last saved, so only what is printed counts."""
    for line in (*page.turned, *page.runs):
        byline.read_stamp(line.text, draft)
    if not draft.link:
        texts = [line.text for line in page.runs if not line.is_drawn]
        links = (byline.doi_link(doi[1]) for doi in map(_DOI_LINE.fullmatch, texts) if doi)
        draft.date, draft.link = byline.date_among(texts), next(filter(None, links), None)


def _names(text: str) -> list[str]:
    pieces = (re.sub(r"[^\w.'’ -]|[\d_]", "", piece) for piece in byline.pieces_of(text))
    return [name for piece in pieces if (name := " ".join(piece.split()))]


def _parted(line: Run) -> Iterator[str]:
    """A byline's text, with a comma for each mark of an affiliation and each wide space."""
    size, earlier = _largest(line), line.words[0]
    for word in line.words:
        is_mark = line.baseline - word.baseline > 0.15 * size and word.size < 0.9 * size
        gap = word.x0 - earlier.x1
        yield "," if is_mark or gap > 0.6 * size else " " if word.is_spaced or gap > 0.15 * size else ""
        yield "" if is_mark else word.text
        earlier = word


def _look(line: Run) -> tuple[int, bool, bool]:
    word: Word = max(line.words, key=lambda word: (round(word.size), len(word.text)))
    return round(word.size), word.is_bold, word.is_italic


def _printed_authors(runs: list[Run], title: list[Run]) -> list[str]:
    """The names in the lines under the title that look like the first of them."""
    rows = rows_of(run for run in runs if run.baseline > title[-1].bottom and not run.is_drawn)
    authors: list[str] = []
    look, has_ended, begun = None, False, ""
    for row in takewhile(lambda row: not any(ABSTRACT.match(run.text) or run.is_prose for run in row), rows[:20]):
        lines = [run for run in row if any(map(str.isalpha, run.text))]
        found = _names(begun + " " + ",".join("".join(_parted(run)) for run in lines))
        # A line may break inside a name.
        begun = found.pop() if len(found) > 1 and is_name(found[0]) and " " not in found[-1] else ""
        names = list(filter(is_name, found))
        if names and is_name(found[0]) and 2 * len(names) >= len(found) and look in (None, _look(lines[0])):
            look = _look(lines[0])
            authors += [] if has_ended else names
        elif lines and look == _look(lines[0]):
            has_ended = True  # addresses are set like the names, so nothing tells a later name from a town
    return [name.title() if name.isupper() else name for name in authors]


def authors_of(runs: list[Run], title: list[Run], metadata: dict[str, str]) -> list[str]:
    """Metadata often names a template's maker or a typist, so it counts only if arXiv wrote it or the page agrees."""
    stated, printed = _names(metadata["Author"]), _letters("".join(run.text for run in runs))
    if stated and metadata["Creator"].startswith("arXiv"):
        return stated
    found = _printed_authors(runs, title) if title else []
    is_confirmed = all(is_name(name) and _letters(name) in printed for name in stated)
    return stated if is_confirmed and 2 * len(stated) > len(found) else found
