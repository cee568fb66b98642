"""Text decoding and safe writing, shared by everything that touches the user's files."""

import codecs
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sotakit.errors import SotakitError

AnyPath = str | os.PathLike[str]

# No other code page is a candidate, since a few accents among ASCII fit many of them equally well.
_ENCODINGS = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_REPLACE_PAUSES = (0.01, 0.1, 0.5, 1, 2)  # seconds
_SURROGATE = re.compile("[\ud800-\udfff]")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Byte by byte, because papers mix the two: read whole as Windows-1252, a UTF-8 "−3.2" would lose its minus."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("sotakit.cp1252", _as_windows_1252)


def _encoding(data: bytes) -> str:
    """UTF-16 and UTF-32 have a byte order mark, or a zero byte in each space. Only such files are worth detecting."""
    if b"\0" not in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-8"
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, no_match_encoding="utf-8", max_bytes=4096)
    return found["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    """The text of a user's file in UTF-8, UTF-16, UTF-32 or Windows-1252 (Latin-1), with `\\n` line ends."""
    text = data.decode(_encoding(data), "sotakit.cp1252").replace("\ufeff", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def clean(text: str) -> str:
    """With U+FFFD for each lone surrogate, which UTF-8 cannot hold. JSON escapes and file names bring them in."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def is_litter(name: str) -> bool:
    """Whether a file or folder of this name is hidden, or was left by an archiver or an editor."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "__pycache__") or name.endswith("~")


def is_occupied(path: Path) -> bool:
    """Whether it is a file, or a folder with more in it than litter."""
    return path.exists() and (path.is_file() or not all(is_litter(entry.name) for entry in path.iterdir()))


def _replace(source: Path, target: Path) -> None:
    """Windows refuses for as long as another program has the target open."""
    for pause in _REPLACE_PAUSES if sys.platform == "win32" else ():
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(pause)
    return os.replace(source, target)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` on success, so that no reader sees half a file."""
    temporary = path.with_name(f".{path.name[:100]}.{os.getpid()}.tmp")
    try:
        yield temporary
        _replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes, encoding: str = "utf-8") -> None:
    with replacing(path) as temporary:  # "replace" is for paths, which keep their bytes even if those are not UTF-8
        temporary.write_bytes(content.encode(encoding, "replace") if isinstance(content, str) else content)


def unwritable(folder: Path, error: OSError) -> SotakitError:
    return SotakitError(
        f"{folder}: cannot be written ({error.strerror}). Make it writable, or use a folder or a copy that is."
    )


@contextmanager
def locked(folder: Path, complaint: str, name: str = ".lock", seconds: float = 0) -> Iterator[None]:
    """Makes the folder and keeps other commands out of it. `complaint` is for the one that comes second."""
    from filelock import FileLock, Timeout

    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / name, timeout=seconds).acquire()
    except Timeout as error:
        raise SotakitError(f"{folder}: {complaint}") from error
    except OSError as error:
        raise unwritable(folder, error) from error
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
