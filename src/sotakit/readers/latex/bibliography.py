"""The entries that a source keeps outside its text: in a .bbl file, or else in .bib files."""

import posixpath
import re
from collections.abc import Iterator

from sotakit.errors import UnreadablePaper
from sotakit.paper import Reference, Table
from sotakit.readers.builder import MARK, Draft, printable
from sotakit.readers.latex.document import DocumentWriter
from sotakit.readers.latex.expand import Expander, Includes
from sotakit.readers.latex.inline import text_of
from sotakit.readers.latex.tokens import parse

Fields = dict[str, str]

_BIB_ENTRY = re.compile(r"@\s{0,9}\w{1,30}\s{0,9}[{(]\s{0,9}([^,\s{}]{1,200})\s{0,9},")
_BIB_FIELD = re.compile(r"(\w{1,30})\s{0,40}=\s{0,40}(?:(\d{1,9})|\"((?>(?:[^\"\\]|\\.){0,4000}))\"|\{)")
_BIBLATEX_ENTRY = re.compile(r"\\entry\{([^{}]{1,200})\}")
_BIBLATEX_FIELD = re.compile(r"\\field\{(\w{1,30})\}\{|\\verb\{(\w{1,30})\}\s{1,20}\\verb (\S{1,300})|family=\{")
_BRACE = re.compile(r"(?<!\\)[{}]")
_LONGEST_ENTRY = 20_000


def _braced(text: str, start: int) -> tuple[str, int]:
    """The group that opens just before `start`, and where it ends."""
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[start : brace.start()], brace.end()
    return text[start:], len(text)


def _bib_fields(body: str) -> Fields:
    fields: Fields = {}
    at = 0
    while match := _BIB_FIELD.search(body, at):
        value, at = _braced(body, match.end()) if match[0][-1] == "{" else (match[2] or match[3], match.end())
        fields.setdefault(match[1].lower(), value)
    return fields


def _biblatex_fields(body: str) -> Fields:
    fields, authors, at = Fields(), [], 0
    while match := _BIBLATEX_FIELD.search(body, at):
        value, at = (match[3], match.end()) if match[2] else _braced(body, match.end())
        if name := match[1] or match[2]:
            fields.setdefault(name, value)
        else:
            authors.append(value)
    return fields | {"author": ", ".join(authors)}


def _reference(key: str, fields: Fields) -> Reference:
    year = re.search(r"\d{4}", fields.get("year") or fields.get("date") or "")
    venue = fields.get("booktitle") or fields.get("journal") or fields.get("journaltitle")
    worded = [fields.get("author") or fields.get("editor"), fields.get("title"), venue]
    parts = [MARK.sub("", text_of(parse(re.sub(r"(?<!\\)%", r"\\%", part)))) for part in worded if part]
    parts += [year[0]] if year else []
    labels = {"doi": "doi:", "eprint": "arXiv:", "url": ""}
    links = [label + re.sub(r"\\url|[\\{}\s]", "", fields[name]) for name, label in labels.items() if fields.get(name)]
    links += [fields["volume"]] if fields.get("volume", "").startswith("abs/") else []
    return Reference(key, printable(". ".join(part.rstrip(".") for part in parts + links)), year and int(year[0]))


def _entries(text: str, start: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    earlier = None
    for match in (*start.finditer(text), None):
        if earlier:
            yield (
                earlier[1],
                text[earlier.end() : min(match.start() if match else len(text), earlier.end() + _LONGEST_ENTRY)],
            )
        earlier = match


def _cited(draft: Draft) -> dict[str, str]:
    """The keys by their lower case, since BibTeX ignores case."""
    texts = [draft.abstract]
    for block in draft.blocks:
        if isinstance(block, Table):
            texts += [block.caption, *(cell.text for cell in block.cells)]
        else:
            texts.append(block if isinstance(block, str) else block.title)
    return {key.lower(): key for kind, key, _ in MARK.findall("".join(texts)) if kind == "c"}


def _compiled(text: str, includes: Includes, name: str) -> list[Reference]:
    if _BIBLATEX_ENTRY.search(text):
        return [_reference(key, _biblatex_fields(body)) for key, body in dict(_entries(text, _BIBLATEX_ENTRY)).items()]
    draft = Draft()
    DocumentWriter(draft).read(Expander(includes, name, draft).expand(parse(text)))
    return draft.references


def add_references(draft: Draft, includes: Includes, main: str, databases: list[str]) -> None:
    """A bibliography that cannot be read costs a warning, never the paper."""
    name = posixpath.splitext(posixpath.basename(main))[0] + ".bbl"
    try:
        draft.references = _compiled(text, includes, name) if (text := includes.side_file(name, main)) else []
        cited: dict[str, str] | None = None
        for database in [] if draft.references else dict.fromkeys(databases):
            name = database.removesuffix(".bib") + ".bib"
            if text := includes.side_file(name, main):
                cited = _cited(draft) if cited is None else cited
                wanted = ((cited.pop(key.lower(), None), body) for key, body in _entries(text, _BIB_ENTRY))
                draft.references += [_reference(key, _bib_fields(body)) for key, body in wanted if key]
    except (UnreadablePaper, RecursionError) as error:
        draft.warn(f"{name} was not read: {error}")
