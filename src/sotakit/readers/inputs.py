"""A paper that is yet to be read: a file or folder, an id on arXiv, or a `Paper` in memory."""

import hashlib
import re
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit

from sotakit.llm.cache import default_path
from sotakit.paper import Paper

ARXIV_URL = "https://export.arxiv.org"  # the host that arXiv asks programs to use


@dataclass(frozen=True, slots=True)
class ArxivPaper:
    id: str
    url: str
    batch: tuple[str, ...] = ()  # the papers whose metadata one request brings

    @staticmethod
    def name_of(arxiv_id: str) -> str:
        """An id as a file's name and a paper's id. Like arXiv's own downloads, `cs/0112017` loses its slash."""
        return arxiv_id.replace("/", "")

    @property
    def folder(self) -> Path:
        """Its place beside the cache of replies. What one server gave is never taken for another's."""
        host = re.sub(r"[^\w.-]", "-", urlsplit(self.url).hostname or "")
        server = f"{host}-{hashlib.sha256(self.url.encode()).hexdigest()[:8]}"
        return default_path().absolute().parent / "arxiv" / server / self.name_of(self.id)


class CustomReader(Protocol):
    """A user's own reader."""

    identity: dict[str, Any]
    endings: tuple[str, ...]

    def __call__(self, path: Path) -> Paper | str:
        """The paper, or its text in a built-in format."""


@dataclass(frozen=True, slots=True)
class PaperInput:
    id: str
    path: Path
    _: KW_ONLY
    grobid: str | None = None  # the server that converts it, if it is a PDF
    reference_tagger: Path | None = None
    arxiv: ArxivPaper | None = None  # where it is fetched from, into `path`, when it is read
    reader: CustomReader | None = None
    paper: Paper | None = field(default=None, hash=False)  # it is in memory, and `path` means nothing

    @property
    def label(self) -> str:
        """What messages call it."""
        if self.paper:
            return f"the paper {self.id!r}"
        return f"arxiv:{self.arxiv.id}" if self.arxiv else str(self.path)
