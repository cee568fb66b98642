"""Reads single papers of a large run without reading the rest, and follows a run that is being written."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sotakit.errors import SotakitError
from sotakit.paper import Answer
from sotakit.runs.corrections import ExtractedPaper
from sotakit.runs.reviews import file_state
from sotakit.runs.store import RESULTS, answer_in, paper_file, read_info, stored_paper

_TITLE = re.compile(rb'"title":("(?:[^"\\]|\\.)*")')
_TITLE_BYTES = 8_000


class Outline(NamedTuple):
    """An answer as it is stored, but without its results, which are most of it."""

    offset: int
    record: dict[str, Any]
    checksum: int = 0  # of the whole line

    @property
    def sha256(self) -> str | None:
        """None unless the paper is answered."""
        return self.record["source"]["sha256"] if self.record["status"] in ("results", "unanswerable") else None


def _without_results(line: bytes) -> dict[str, Any]:
    """A quotation mark within a JSON string is escaped, so these marks can only be keys."""
    start, stop = line.find(b'"results": ['), line.rfind(b'"source": {')
    record: dict[str, Any] = json.loads(line[:start] + line[stop:] if 0 < start < stop else line)
    return record


class RunIndex:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._state: object = ()
        self._outlines: dict[str, Outline] = {}

    def _lines(self) -> Iterator[Outline]:
        with suppress(FileNotFoundError), (self.folder / RESULTS).open("rb") as file:
            offset = 0
            for line in file:
                with suppress(ValueError):  # cut short or damaged, so its paper counts as pending
                    yield Outline(offset, _without_results(line), zlib.crc32(line))
                offset += len(line)

    def outlines(self) -> dict[str, Outline]:
        """By paper id, as the run is now."""
        if (state := file_state(self.folder / RESULTS)) != self._state:
            given = read_info(self.folder).get("papers", ())
            waiting = {paper: Outline(-1, Answer(paper, "pending").to_dict()) for paper in given}
            self._outlines, self._state = waiting | {line.record["paper"]: line for line in self._lines()}, state
        return self._outlines

    def _stored(self, paper_id: str) -> Answer | None:
        if (outline := self._outlines.get(paper_id)) and outline.offset >= 0:
            with suppress(OSError, ValueError, KeyError, TypeError), (self.folder / RESULTS).open("rb") as file:
                file.seek(outline.offset)
                if (answer := answer_in(json.loads(file.readline()))).paper == paper_id:
                    return answer
        return None

    def answer(self, paper_id: str) -> Answer | None:
        """While an extraction only adds lines, the known places hold, and the file need not be gone through again."""
        if (answer := self._stored(paper_id)) and answer.answered:
            return answer
        return (self._stored(paper_id) or Answer(paper_id, "pending")) if paper_id in self.outlines() else None

    def extracted(self, paper_id: str) -> ExtractedPaper:
        answer = self.answer(paper_id)
        if answer is None or not answer.answered:
            raise SotakitError(f"{self.folder} has no answer for this paper")
        return ExtractedPaper(stored_paper(self.folder, answer), answer)

    def title(self, paper_id: str, sha256: str) -> str:
        """It stands at the start of the stored paper."""
        with suppress(OSError, EOFError, zlib.error), gzip.open(paper_file(self.folder, paper_id, sha256)) as file:
            if found := _TITLE.search(file.read(_TITLE_BYTES)):
                return str(json.loads(found[1]))
        return ""
