"""arXiv ids as people write them: with a prefix, as an address, or in a list."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from sotakit.errors import SotakitError

log = logging.getLogger("sotakit")

_MONTH = r"(?:0[1-9]|1[0-2])"
# The number after the point has had five digits since January 2015, and had four before.
_NEW_STYLE = rf"(?:0[7-9]|1[0-4]){_MONTH}\.\d{{4}}|(?:1[5-9]|[2-9]\d){_MONTH}\.\d{{5}}"
_ID = re.compile(
    rf"(?:(?P<new>{_NEW_STYLE})|(?P<archive>[a-z]+(?:-[a-z]+)?)(?:\.[a-z-]+)?/(?P<old>\d\d{_MONTH}\d{{3}}))"
    r"(?P<version>v[1-9]\d{0,2})?(?:\.pdf)?/?(?:[?#].*| *\[[\w.-]+\])?",
    re.ASCII,
)
# A `Path` has made one slash of the two after the scheme.
_PREFIX = re.compile(
    r"arxiv: *|(?:https?:/+)?(?:"
    r"(?:(?:www\.|export\.|browse\.|ar5iv\.labs\.)?arxiv|ar5iv)\.org/(?:(?:abs|pdf|html|e-print|src|format)/)?(?:arxiv:)?"
    r"|(?:(?:dx\.)?doi\.org/|doi:)?10\.48550/arxiv\.)"
)
_WORD = re.compile(r"""(?:arxiv: *)?[^\s,;|"'`“”‘’<>()\[\]{}*]+""", re.IGNORECASE)
_MEANT_AS_AN_ID = re.compile(rf"arxiv:.*|\d\d?{_MONTH}\.\d{{3,6}}(?:v\d*)?|[a-z.-]+/\d{{5,8}}", re.IGNORECASE)
_ID_WITH_A_COMMA = re.compile(rf"(?<![\d.,])\d\d?{_MONTH},\d{{4,5}}(?![\d.,])")  # a spreadsheet took it for a number
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,4}[.)])\s+(?:\[[ xX]\]\s+)?")


def bare_id(text: str) -> str | None:
    """The id in its usual form, with its version: `2412.19437v2` or `cs/0112017`."""
    match = _ID.fullmatch(text.strip().lower())
    if match is None:
        return None
    return (match["new"] or f"{match['archive']}/{match['old']}") + (match["version"] or "")


def _after_prefix(text: str) -> str | None:
    text = unquote(text.strip()).lower()
    prefix = _PREFIX.match(text)
    return text[prefix.end() :] if prefix else None


def id_in(text: str) -> str | None:
    """The id in `arxiv:ID`, an arXiv address or an arXiv DOI."""
    return bare_id(_after_prefix(text) or "")


def named_id(given: str) -> str | None:
    """The id that an input names, or None if the input does not speak of arXiv."""
    if _after_prefix(given) is None:
        return None
    if found := id_in(given):
        return found
    raise SotakitError(f"{given}: names no paper on arXiv. Give an id such as arxiv:2412.19437 or arxiv:cs/0112017.")


def without_version(arxiv_id: str) -> str:
    return re.sub(r"v\d+$", "", arxiv_id)


def link_to(arxiv_id: str) -> str:
    return f"https://arxiv.org/abs/{arxiv_id}"


def _words(line: str) -> list[str]:
    return [word.rstrip(".:") for word in _WORD.findall(line)]


def _ids_on(line: str) -> list[str]:
    """An id beside the address of one of its versions is that version."""
    found = [arxiv_id for word in _words(line) if (arxiv_id := id_in(word) or bare_id(word))]
    versioned = {without_version(arxiv_id) for arxiv_id in found if arxiv_id != without_version(arxiv_id)}
    return [arxiv_id for arxiv_id in found if arxiv_id not in versioned]


def _mistyped(line: str) -> list[str]:
    wrong = [word for word in _words(line) if _MEANT_AS_AN_ID.fullmatch(word) and not _ids_on(word)]
    return wrong if _ids_on(line) else wrong + _ID_WITH_A_COMMA.findall(line)


def _entries(text: str) -> Iterator[tuple[int, str]]:
    lines = ((number, line.partition(" #")[0].strip()) for number, line in enumerate(text.split("\n"), 1))
    return ((number, line) for number, line in lines if _WORD.search(line) and not line.startswith(("#", "%", "//")))


def is_id_list(text: str) -> bool:
    """Half of its lines name a paper on arXiv, apart from a few lines of heading."""
    holds_id = [bool(_ids_on(line) or _mistyped(line)) for _, line in _entries(text)]
    if True not in holds_id[:6]:
        return False
    listed = holds_id[holds_id.index(True) :]
    return 2 * sum(listed) >= len(listed)


def is_only_ids(text: str) -> bool:
    """The stricter test, for a file that could be a paper or a model card: every line begins with an id or a link."""
    for _, line in _entries(text):
        entry = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
        if not _ids_on(entry if entry.startswith("[") else "".join(_words(entry)[:1])):
            return False
    return any(_entries(text))


def listed_ids(text: str, path: Path) -> list[str]:
    """A line that was meant to name a paper and does not is an error, since that paper would go missing."""
    ids: list[str] = []
    for number, line in _entries(text):
        found = _ids_on(line)
        wrong = _mistyped(line)
        if not found:  # beside an id, another site's address is only a further column
            wrong += [word for word in _words(line) if word.startswith(("http://", "https://"))]
        if wrong:
            hint = " A spreadsheet may have taken it for a number." if wrong[0][0].isdigit() else ""
            raise SotakitError(
                f"{path}, line {number}: {wrong[0][:100]!r} is no arXiv id or address.{hint} "
                "Correct the line, or put # before it."
            )
        if ids and not found:
            log.warning("%s, line %d: names no paper on arXiv, and is left out: %r", path, number, line[:60])
        ids += found
    return list(dict.fromkeys(ids))
