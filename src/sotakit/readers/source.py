"""The files of one paper, on disk or from an archive, and which of them is the main one."""

import hashlib
import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from sotakit.errors import UnreadablePaper
from sotakit.files import decode, is_litter
from sotakit.readers import limits
from sotakit.readers.archives import too_large
from sotakit.readers.detect import HEAD_BYTES, is_tei, looks_like_a_paper
from sotakit.readers.latex.tokens import strip_comments
from sotakit.readers.naming import LATEX_ENDINGS, TEI_ENDINGS, is_never_a_paper

_INCLUDE = re.compile(
    r"\\(?:input|include\*?|subfile|(?:sub)?import\*?\{(?P<folder>[^{}]{0,200})\})"
    r"(?:\s?\{(?P<name>[^{}]{1,200})\}| (?P<bare>[\w./-]{1,200}))"
)
_DOCUMENT_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[[^\]]{0,500}\])?\s*\{\s*([^{}]{0,100})\}")
SIDE_DOCUMENT = re.compile(
    r"supp|rebuttal|response|appendix|cover|letter|template|sample|example|\bold|_old|copy", re.I
)


def is_whole_document(text: str) -> bool:
    """Whether comment-free LaTeX compiles on its own, other than as a figure or a part."""
    document_class = _DOCUMENT_CLASS.search(text)
    if document_class:
        return document_class[1] not in ("standalone", "subfiles")
    return "\\begin{document}" in text


class Source(ABC):
    """Files are named by relative POSIX paths. No name reaches outside the source."""

    def __init__(self) -> None:
        self.looked_for: set[str] = set()
        self.main_folder = ""
        self._bytes_read = self._side_bytes = 0

    @abstractmethod
    def names(self) -> list[str]: ...

    @abstractmethod
    def size(self, name: str) -> int | None:
        """None where there is no such file."""

    @abstractmethod
    def data(self, name: str, limit: int = -1) -> bytes: ...

    def text(self, name: str) -> str:
        """Counts against the paper's limit, so that including one file many times is bounded too."""
        self._bytes_read += max(self.size(name) or 0, 1000)
        if self._bytes_read > limits.TEXT_BYTES:
            raise too_large("its text", limits.TEXT_BYTES)
        return decode(self.data(name))

    def locate(self, name: str, beside: str, endings: tuple[str, ...] = (".tex", "")) -> str | None:
        name = name.strip().strip('"').replace("\0", "")[:250]
        for folder in dict.fromkeys((self.main_folder, posixpath.dirname(beside), "")):
            for ending in endings:
                path = posixpath.normpath(posixpath.join(folder, name + ending))
                if not path.startswith(("/", "..")) and not posixpath.basename(path).startswith("annotations."):
                    self.looked_for.add(path)
                    if self.size(path) is not None:
                        return path
        return None

    def include(self, name: str, beside: str) -> tuple[str, str] | None:
        path = self.locate(name, beside)
        if path is None or path.endswith((".pgf", ".tikz", ".pdf_tex")):
            return (path, "") if path else None
        return path, self.text(path)

    def side_file(self, name: str, beside: str) -> str | None:
        path = self.locate(name, beside, ("",))
        self._side_bytes += (self.size(path) or 0) if path else 0
        if path and self._side_bytes > limits.BIBLIOGRAPHY_BYTES:
            raise too_large("the bibliography", limits.BIBLIOGRAPHY_BYTES)
        return decode(self.data(path)) if path else None

    def outline(self, name: str) -> str:
        """A file without its comments, for telling what it is. An oversized one is judged by its start."""
        return strip_comments(decode(self.data(name, limits.TEXT_BYTES)))

    def pulled_in_by(self, main: str, outline: str) -> set[str]:
        self.main_folder = posixpath.dirname(main)
        found = {main}
        waiting = [(main, outline)]
        while waiting:
            beside, text = waiting.pop()
            for match in _INCLUDE.finditer(text):
                path = self.locate(posixpath.join(match["folder"] or "", match["name"] or match["bare"]), beside)
                if path and path not in found:
                    found.add(path)
                    waiting.append((path, self.outline(path)))
        return found - {main}

    def choose_main(self) -> tuple[str, list[str]]:
        """The main file, and the other whole documents, which are not read."""
        names = [name for name in self.names() if not is_never_a_paper(posixpath.basename(name))]
        latex = [name for name in names if name.lower().endswith(LATEX_ENDINGS)]
        if not latex:
            return self._other_main(names)
        if len(latex) == 1:
            return latex[0], []
        outlines = {name: self.outline(name) for name in latex}
        whole = [name for name in latex if is_whole_document(outlines[name])]
        pulled = {name: self.pulled_in_by(name, outlines[name]) for name in (whole or latex)[:200]}
        roots = [name for name in pulled if not any(name in parts for parts in pulled.values())] or list(pulled)

        def rank(name: str) -> float:
            length = sum(len(outlines.get(part, "")) for part in (name, *pulled[name]))
            return length * (0.2 if SIDE_DOCUMENT.search(name) else 1)

        main = max(roots, key=rank)
        return main, [name for name in roots if name != main]

    def _other_main(self, names: list[str]) -> tuple[str, list[str]]:
        heads = {name: self.data(name, HEAD_BYTES) for name in names}
        tei = [name for name in names if name.lower().endswith(TEI_ENDINGS) or is_tei(decode(heads[name]))]
        found = tei or sorted((n for n in names if looks_like_a_paper(heads[n])), key=lambda n: n.endswith(".pdf"))
        if not found:
            raise UnreadablePaper("it holds no LaTeX or TEI file. Add the paper's source, or unpack its PDF.")
        return found[0], [name for name in found[1:] if not name.lower().endswith(".pdf")]


class PackedSource(Source):
    def __init__(self, files: dict[str, bytes]) -> None:
        super().__init__()
        self.files = files

    def names(self) -> list[str]:
        return sorted(self.files)

    def size(self, name: str) -> int | None:
        return len(self.files[name]) if name in self.files else None

    def data(self, name: str, limit: int = -1) -> bytes:
        return self.files[name] if limit < 0 else self.files[name][:limit]


class FolderSource(Source):
    """`given` is a file that the user named: it is read even if it is a link to somewhere else."""

    def __init__(self, root: Path, given: str = "") -> None:
        super().__init__()
        self.root = root.resolve()
        self.given = given

    def _walk(self) -> Iterator[str]:
        for folder, subfolders, files in os.walk(self.root):
            subfolders[:] = sorted(name for name in subfolders if not is_litter(name))
            for name in sorted(files):
                yield (Path(folder) / name).relative_to(self.root).as_posix()

    def names(self) -> list[str]:
        names: list[str] = []
        for name in self._walk():
            if len(names) == limits.SOURCE_FILES:
                raise UnreadablePaper(f"it has over {limits.SOURCE_FILES:,} files. Give only the paper's source.")
            names.append(name)
        return [name for name in names if self.size(name) is not None]

    def size(self, name: str) -> int | None:
        try:
            path = (self.root / name).resolve()
            allowed = name == self.given or path.is_relative_to(self.root)
            return path.stat().st_size if allowed and path.is_file() else None
        except (OSError, RuntimeError):
            return None

    def data(self, name: str, limit: int = -1) -> bytes:
        with (self.root / name).open("rb") as file:
            return file.read(limit)


def digest(path: Path, parts: Iterable[str]) -> str:
    """The SHA-256 of a paper's file; for a paper in several files, of the names and contents of its `parts` too."""
    total = hashlib.sha256()
    source = FolderSource(path if path.is_dir() else path.parent)
    if path.is_dir():
        parts = {*parts, *(name for name in source.names() if name.lower().endswith(LATEX_ENDINGS + TEI_ENDINGS))}
    else:
        with path.open("rb") as file:
            total = hashlib.file_digest(file, "sha256")
    for name in sorted(parts):
        if source.size(name) is not None:
            total.update(os.fsencode(name) + b"\0" + source.data(name, limits.ARCHIVE_BYTES))
    return total.hexdigest()
