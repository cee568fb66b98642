"""The files of one paper, on disk or from an archive."""

import os
import posixpath
import re
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path

from sotakit.errors import UnreadablePaper
from sotakit.files import decode, is_litter
from sotakit.readers import limits
from sotakit.readers.latex.tokens import strip_comments
from sotakit.readers.limits import too_large

_INCLUDE = re.compile(
    r"\\(?:input|include\*?|subfile|(?:sub)?import\*?\{(?P<folder>[^{}]{0,200})\})"
    r"(?:\s?\{(?P<name>[^{}]{1,200})\}| (?P<bare>[\w./-]{1,200}))"
)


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

    def pulled_in_by(self, main: str, outline: str, others: Mapping[str, str] | None = None) -> set[str]:
        """`others` holds the outlines of files that are already read."""
        self.main_folder = posixpath.dirname(main)
        found = {main}
        waiting = [(main, outline)]
        while waiting:
            beside, text = waiting.pop()
            for match in _INCLUDE.finditer(text):
                path = self.locate(posixpath.join(match["folder"] or "", match["name"] or match["bare"]), beside)
                if path and path not in found:
                    found.add(path)
                    waiting.append((path, others[path] if others and path in others else self.outline(path)))
        return found - {main}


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
        self._is_inside = {str(self.root): True}  # by folder; a link may lead out of the source

    def _walk(self) -> Iterator[str]:
        for folder, subfolders, files in os.walk(self.root):
            subfolders[:] = sorted(name for name in subfolders if not is_litter(name))
            inner = Path(folder).relative_to(self.root)
            yield from ((inner / name).as_posix() for name in sorted(files))

    def names(self) -> list[str]:
        names: list[str] = []
        for name in self._walk():
            if len(names) == limits.SOURCE_FILES:
                raise UnreadablePaper(f"it has over {limits.SOURCE_FILES:,} files. Give only the paper's source.")
            names.append(name)
        return [name for name in names if self.size(name) is not None]

    def size(self, name: str) -> int | None:
        path = os.path.join(self.root, name)  # pathlib takes longer than the system calls
        try:
            status = os.lstat(path)
            if stat.S_ISREG(status.st_mode) and self._has_folder(os.path.dirname(path)):
                return status.st_size
            target = Path(path).resolve()
            allowed = name == self.given or target.is_relative_to(self.root)
            return target.stat().st_size if allowed and target.is_file() else None
        except (OSError, RuntimeError, ValueError):
            return None

    def _has_folder(self, folder: str) -> bool:
        if folder not in self._is_inside:
            self._is_inside[folder] = Path(folder).resolve().is_relative_to(self.root)
        return self._is_inside[folder]

    def data(self, name: str, limit: int = -1) -> bytes:
        with (self.root / name).open("rb") as file:
            return file.read(limit)
