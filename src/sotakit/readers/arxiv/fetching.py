"""Gets one paper and its metadata from the cache, and from arXiv whatever the cache lacks."""

import gzip
import io
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.files import decode, write_whole
from sotakit.readers import detect, limits
from sotakit.readers.arxiv.feed import Metadata, entries_of
from sotakit.readers.arxiv.ids import link_to
from sotakit.readers.arxiv.service import NotOnArxiv, Service
from sotakit.readers.builder import Draft
from sotakit.readers.inputs import ArxivPaper

_SOURCE, _PDF, _METADATA = "source", "paper.pdf", "metadata.json"


def _is_whole(data: bytes) -> bool:
    """A server that states no length can stop early without a sign."""
    if detect.is_pdf(data[: detect.HEAD_BYTES]):
        return b"%%EOF" in data[-2048:]
    if detect.container_of(data) != "gzip":
        return bool(data)
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while stream.read(limits.MEGABYTE) and stream.tell() <= limits.UNPACKED_BYTES:
                pass
    except (EOFError, gzip.BadGzipFile, zlib.error):
        return False
    return True


def _is_web_page(data: bytes) -> bool:
    head = data[: detect.HEAD_BYTES]
    return not detect.container_of(head) and not detect.is_pdf(head) and detect.is_markup(decode(head))


class _Fetcher:
    def __init__(self, paper: ArxivPaper, folder: Path) -> None:
        self.paper, self.folder = paper, folder
        self.service = Service(paper.url, folder.parent)

    def has(self, name: str) -> bool:
        return (self.folder / name).is_file() and _is_whole((self.folder / name).read_bytes())

    def fetch(self, route: str, name: str) -> None:
        if self.has(name):
            return
        data = self.service.get(f"/{route}/{self.paper.id}")
        if _is_web_page(data):
            is_denial = b"access denied" in data.lower()
            raise self.service.refusal("access denied" if is_denial else "a web page came in place of the paper")
        if not _is_whole(data):
            raise UnreadablePaper(f"the download from {self.service.url} was cut off. Try again.")
        self.folder.mkdir(exist_ok=True)
        write_whole(self.folder / name, data)

    def draft(self, read: Callable[[str], Draft]) -> Draft:
        fault = "arXiv gives no source for it"
        if self.has(_SOURCE) or not self.has(_PDF):
            with suppress(NotOnArxiv):
                self.fetch("e-print", _SOURCE)
        if has_source := (self.folder / _SOURCE).is_file():
            try:
                return read(_SOURCE)
            except UnreadablePaper as error:
                if detect.is_pdf((self.folder / _SOURCE).read_bytes()):
                    raise
                fault = f"its source cannot be read ({error})"
        try:
            self.fetch("pdf", _PDF)
            draft = read(_PDF)
        except UnreadablePaper as error:
            if has_source:
                raise UnreadablePaper(f"{fault}, nor can its PDF: {error}") from error
            raise
        draft.warn(f"the PDF was read, since {fault}")
        return draft

    def _metadata_file(self, arxiv_id: str) -> Path:
        return self.folder.with_name(ArxivPaper.name_of(arxiv_id)) / _METADATA

    def _stored(self, arxiv_id: str) -> Metadata | None:
        with suppress(FileNotFoundError, ValidationError):
            return Metadata.model_validate_json(self._metadata_file(arxiv_id).read_bytes())
        return None

    def _query(self, ids: list[str]) -> None:
        entries = entries_of(self.service.get(f"/api/query?id_list={','.join(ids)}&max_results={len(ids)}"))
        for arxiv_id in entries.keys() & ids:
            self._metadata_file(arxiv_id).parent.mkdir(exist_ok=True)
            write_whole(self._metadata_file(arxiv_id), entries[arxiv_id].model_dump_json())

    def metadata(self) -> Metadata:
        own = self.paper.id
        if found := self._stored(own):
            return found
        with FileLock(self.folder.parent / ".metadata.lock"):  # another process may be asking for this batch
            lacking = [arxiv_id for arxiv_id in self.paper.batch if not self._stored(arxiv_id)]
            if own in lacking and len(lacking) > 1:
                with suppress(UnreadablePaper):  # one bad id spoils the answer for all
                    self._query(lacking)
            if not self._stored(own):
                self._query([own])
        if found := self._stored(own):
            return found
        raise UnreadablePaper("its API has no entry for this id.")


def _describe(draft: Draft, metadata: Metadata) -> None:
    has_tex = "$" in metadata.title or "\\" in metadata.title  # the reader has made text of that
    if not (has_tex and draft.title):
        draft.title = metadata.title
    draft.authors, draft.date = metadata.authors or draft.authors, metadata.date or draft.date


def read_from_arxiv(paper: ArxivPaper, folder: Path, read: Callable[[str], Draft]) -> Draft:
    """The source, else the PDF. `folder` is the paper's place in the cache, and `read` reads a file of it."""
    fetcher = _Fetcher(paper, folder)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = fetcher.draft(read)
        try:
            _describe(draft, fetcher.metadata())
        except UnreadablePaper as error:
            draft.warn(f"arXiv gave no title, authors or date: {error}")
    except OSError as error:
        raise SotakitError(
            f"{folder.parent}: arXiv's papers cannot be kept here ({error.strerror}). "
            "Set SOTAKIT_CACHE to a file in a folder that can be written."
        ) from error
    draft.link = link_to(paper.id)
    return draft
