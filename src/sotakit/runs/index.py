"""Reads single papers of a large run without reading the rest, and follows a run that is being written."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from sotakit.errors import SotakitError
from sotakit.runs.certainty import shown_certainty
from sotakit.runs.corrections import ExtractedPaper
from sotakit.runs.reviews import file_state
from sotakit.runs.store import RESULTS, answer_in, paper_file, read_info, stored_paper

_TITLE = re.compile(rb'"title":("(?:[^"\\]|\\.)*")')
_TITLE_BYTES = 8_000
_BUFFER_BYTES = 1 << 20  # a line has hundreds of kB
_KEPT_PAPERS = 8


class TableOutline(NamedTuple):
    key: str
    kind: str
    certainty: float | None


class Outline(NamedTuple):
    """Where an answer is stored, and what a list of papers tells of it."""

    status: str = "pending"
    error: str | None = None
    sha256: str | None = None  # of its source, if the paper is answered
    tables: tuple[TableOutline, ...] = ()
    offset: int | None = None
    stamp: tuple[int, int] | None = None  # differs once the answer does


def _outline(line: bytes, offset: int) -> tuple[str, Outline]:
    """The results are most of a line, and are cut out. In a string a quotation mark is escaped, so these are keys."""
    start, stop = line.find(b'"results": ['), line.rfind(b'"source": {')
    rest = line[:start] + line[stop:] if 0 < start < stop else line
    record = json.loads(rest)
    tables = tuple(
        TableOutline(table["key"], table["kind"], shown_certainty([entry[-1] for entry in table["probabilities"]]))
        for table in record.get("tables", ())
    )
    sha256 = record["source"]["sha256"] if record["status"] in ("results", "unanswerable") else None
    stamp = len(line), zlib.crc32(rest)
    return record["paper"], Outline(record["status"], record["error"], sha256, tables, offset, stamp)


class RunIndex:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.title = cache(self._title)
        self._parsed = lru_cache(_KEPT_PAPERS)(self._parse)
        self._state: object = ()
        self._outlines: dict[str, Outline] = {}

    def _lines(self) -> Iterator[tuple[str, Outline]]:
        with suppress(FileNotFoundError), (self.folder / RESULTS).open("rb", _BUFFER_BYTES) as file:
            offset = 0
            for line in file:
                with suppress(ValueError, KeyError, TypeError):  # cut short or damaged, so its paper counts as pending
                    yield _outline(line, offset)
                offset += len(line)

    def outlines(self) -> dict[str, Outline]:
        """By paper id, as the run is now."""
        if (state := file_state(self.folder / RESULTS)) != self._state:
            waiting = dict.fromkeys(read_info(self.folder).get("papers", ()), Outline())
            self._outlines, self._state = waiting | dict(self._lines()), state
        return self._outlines

    def _parse(self, line: bytes) -> ExtractedPaper:
        answer = answer_in(json.loads(line))
        return ExtractedPaper(stored_paper(self.folder, answer), answer)

    def _stored(self, paper_id: str, outlines: dict[str, Outline]) -> ExtractedPaper | None:
        if (outline := outlines.get(paper_id)) and outline.sha256:
            with suppress(OSError, ValueError, KeyError, TypeError), (self.folder / RESULTS).open("rb") as file:
                file.seek(outline.offset or 0)
                if _outline(line := file.readline(), 0)[1].stamp == outline.stamp:
                    return self._parsed(line)
        return None

    def extracted(self, paper_id: str) -> ExtractedPaper:
        """While an extraction only adds lines, the known places hold, and the file need not be gone through again."""
        found = self._stored(paper_id, self._outlines) or self._stored(paper_id, self.outlines())
        if found is None:
            raise SotakitError(f"{self.folder} has no answer for this paper")
        return found

    def _title(self, paper_id: str, sha256: str) -> str:
        """It stands at the start of the stored paper."""
        with suppress(OSError, EOFError, zlib.error), gzip.open(paper_file(self.folder, paper_id, sha256)) as file:
            if found := _TITLE.search(file.read(_TITLE_BYTES)):
                return str(json.loads(found[1]))
        return ""
