"""A paper's title, authors, date and address: from its first page, and from metadata that can be trusted."""

import datetime
import re
import unicodedata
from collections.abc import Iterator
from itertools import takewhile

from sotakit.readers.pdf.page import Page, Run, Word, rows_of
from sotakit.readers.pdf.prose import ABSTRACT, is_like

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:r?uary|ch|il|e|y|ust|t|t?ember|o?ber)?\.?"
_DAY, _YEAR = r"(?P<day>\d{1,2})(?:\^?(?:st|nd|rd|th))?", r"(?P<year>(?:19|20)\d\d)"
_DATES = [
    re.compile(rf"(?:\(?(?:dated?|published(?: online)?|preprint)[:.]? )?{form}\W{{0,2}}", re.IGNORECASE | re.ASCII)
    for form in (
        rf"{_DAY} {_MONTH},? {_YEAR}",
        rf"{_MONTH}(?: {_DAY})?,? {_YEAR}",
        rf"{_YEAR}-(?P<month>\d\d?)-(?P<day>\d\d?)",
    )
]
_STAMP = re.compile(r"arXiv: ?(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(?:v\d+)? +(?:\[[\w.-]+\] +)?(\d{1,2} \w{3} \d{4})")
_DOI = re.compile(r"(?i)(?:doi:? ?|(?:https?://)?(?:dx\.)?doi\.org/)(10\.\d{4,9}/(?![nx]{5})\S*\d\S*?)\.?")
_BETWEEN_NAMES = re.compile(r"[,;·•&]|\b(?:and|AND)\b")
_NAME = re.compile(r"[^\W\d_](?:[^\W\d_]|[.'’-])*")
_PARTICLES = {"van", "von", "de", "der", "den", "di", "da", "del", "dos", "du", "la", "le", "al", "bin"}
_NO_PERSON = re.compile(
    r"(?i)universi|institut|college|school|department|laborator|research|academy|cent(?:er|re)\b|anonymous|author"
    r"|technolog|science|engineering|\b(?:labs?|inc|ai|usa|uk|china|google|microsoft|meta|report|member|ieee|paper)\b"
)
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


def _date(text: str) -> str | None:
    match = next(filter(None, (form.fullmatch(text) for form in _DATES)), None)
    if not match:
        return None
    month = int(match["month"]) if match["month"].isdigit() else _MONTHS.index(match["month"].casefold()) + 1
    try:
        date = datetime.date(int(match["year"]), month, int(match["day"] or 1)).isoformat()
    except ValueError:
        return None
    return date if match["day"] else date[:7]


def date_and_link(page: Page) -> tuple[str | None, str | None]:
    """A file's own dates tell when it was last saved, so only what is printed counts."""
    lines = [*page.turned, *page.runs]
    if stamp := next(filter(None, (_STAMP.fullmatch(line.text) for line in lines)), None):
        return _date(stamp[2]), f"https://arxiv.org/abs/{stamp[1]}"
    texts = [line.text for line in page.runs if not line.is_drawn]
    doi = next(filter(None, map(_DOI.fullmatch, texts)), None)
    return next(filter(None, map(_date, texts)), None), f"https://doi.org/{doi[1]}" if doi else None


def _is_name(text: str) -> bool:
    words = text.split()
    is_capitalised = all(_NAME.fullmatch(word) and (word[0].isupper() or word in _PARTICLES) for word in words)
    return 2 <= len(words) <= 5 and is_capitalised and not _NO_PERSON.search(text)


def _names(text: str) -> list[str]:
    parts = (re.sub(r"[^\w.'’ -]|[\d_]", "", part) for part in _BETWEEN_NAMES.split(text))
    return [name for part in parts if (name := " ".join(part.split()))]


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
        begun = found.pop() if len(found) > 1 and _is_name(found[0]) and " " not in found[-1] else ""
        names = list(filter(_is_name, found))
        if names and _is_name(found[0]) and 2 * len(names) >= len(found) and look in (None, _look(lines[0])):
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
    is_confirmed = all(_is_name(name) and _letters(name) in printed for name in stated)
    return stated if is_confirmed and 2 * len(stated) > len(found) else found
