"""Text decoding and safe writing, shared by everything that touches the user's files."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sotakit.errors import SotakitError

AnyPath = str | os.PathLike[str]

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("sotakit.cp1252", _as_windows_1252)


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:2000]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) * 0.3 and min(even, odd) < len(head) * 0.05:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with `\\n` line ends. A byte that is not UTF-8 is read as Windows-1252 (Latin-1)."""
    wide = _wide_encoding(data)
    text = data.decode(wide, "replace") if wide else data.decode("utf-8", "sotakit.cp1252")
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def is_litter(name: str) -> bool:
    """Whether a file or folder of this name is hidden, or was left by an archiver or an editor."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "__pycache__") or name.endswith("~")


def is_occupied(path: Path) -> bool:
    """Whether it is a file, or a folder with more in it than litter."""
    return path.exists() and (path.is_file() or not all(is_litter(entry.name) for entry in path.iterdir()))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` on success, so that no reader sees half a file."""
    temporary = path.with_name(f".{path.name[:100]}.{os.getpid()}.tmp")
    try:
        yield temporary
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes, encoding: str = "utf-8") -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode(encoding, "replace") if isinstance(content, str) else content)


@contextmanager
def locked(folder: Path, complaint: str) -> Iterator[None]:
    """Makes the folder and keeps other commands out of it. `complaint` is for the one that comes second."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock", timeout=0).acquire()
    except Timeout as error:
        raise SotakitError(f"{folder}: {complaint}") from error
    with lock:
        yield


@contextmanager
def writing_to(out: Path) -> Iterator[None]:
    """For a file that the user named: makes its folder, and says what to do if it cannot be written."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise SotakitError(f"{out}: cannot be written ({error.strerror}). Choose another --out.") from error
