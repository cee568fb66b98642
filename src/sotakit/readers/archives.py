"""Reads the text files of an archive into memory. Nothing is ever unpacked onto the disk."""

import gzip
import io
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from sotakit.errors import UnreadablePaper
from sotakit.files import is_litter
from sotakit.readers import limits
from sotakit.readers.detect import HEAD_BYTES, Container, container_of
from sotakit.readers.limits import too_large
from sotakit.readers.naming import is_converted

_KEPT_ENDINGS = (".tex", ".ltx", ".latex", ".xml", ".tei", ".bbl", ".txt", ".inc", ".def", ".sty", ".cls", "")
_DATA_ENDINGS = (".csv", ".tsv", ".dat", ".data")  # tables may be typeset from these
_OPTIONAL_FILE_BYTES = limits.MEGABYTE  # beyond this, a file that is not LaTeX by name is data

Member = tuple[str, int, IO[bytes] | None]


def _wanted(name: str, size: int) -> bool:
    ending = posixpath.splitext(name)[1].lower()
    if any(map(is_litter, name.split("/"))) or ending not in _KEPT_ENDINGS:
        return False
    return size <= _OPTIONAL_FILE_BYTES or ending == ".tex" or name.lower().endswith((".tei.xml", ".tei"))


def _is_converted(name: str) -> bool:
    return is_converted(name) and not any(map(is_litter, name.split("/")))


def _tar_members(stream: io.BufferedIOBase) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            yield member.name, member.size, archive.extractfile(member) if member.isfile() else None
    # A gzip stream is checked only at its end.
    for _ in range(100):
        if not stream.read(limits.MEGABYTE):
            break


def _zip_members(path: Path) -> Iterator[Member]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.flag_bits & 1:
                raise UnreadablePaper("the archive is encrypted. Unpack it and give the folder.")
            with archive.open(member) as content:
                yield member.filename, member.file_size, None if member.is_dir() else content


def _collect(members: Iterator[Member]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    unpacked = kept = bibliographies = converted = 0
    for count, (raw_name, size, content) in enumerate(members, 1):
        name = posixpath.normpath(raw_name.replace("\\", "/"))
        unpacked += size
        if name.startswith(("/", "../")):
            raise UnreadablePaper(f"the archive's path {raw_name[:100]!r} leads out of it. Pack the folder again.")
        if count > limits.SOURCE_FILES:
            raise UnreadablePaper(f"it has over {limits.SOURCE_FILES:,} files. Pack only the paper's source.")
        if unpacked > limits.UNPACKED_BYTES:
            raise too_large("the unpacked archive", limits.UNPACKED_BYTES)
        is_data = name.lower().endswith(_DATA_ENDINGS) and size <= _OPTIONAL_FILE_BYTES
        if (
            content is not None
            and (is_data or name.lower().endswith(".bib"))
            and bibliographies + size <= limits.BIBLIOGRAPHY_BYTES
        ):
            bibliographies += size
            files[name] = content.read(size)
        elif content is not None and _wanted(name, size):
            kept += size
            if kept > limits.TEXT_BYTES:
                raise too_large("its text", limits.TEXT_BYTES)
            files[name] = content.read(size)
        elif content is not None and _is_converted(name) and converted + size <= 5 * limits.TEXT_BYTES:
            converted += size  # counted apart, so that a source never fails for the notes packed with it
            files[name] = content.read(size)
    return files


def read_archive(path: Path, container: Container) -> dict[str, bytes]:
    """The archive's text files by their paths. A single gzipped file comes back as `main.tex`."""
    if path.stat().st_size > limits.ARCHIVE_BYTES:
        raise too_large("the archive", limits.ARCHIVE_BYTES)
    try:
        if container == "zip":
            return _collect(_zip_members(path))
        with gzip.open(path) if container == "gzip" else path.open("rb") as stream:
            is_tar = container_of(stream.read(HEAD_BYTES)) == "tar"
            stream.seek(0)
            if is_tar:
                return _collect(_tar_members(stream))
            data = stream.read(limits.TEXT_BYTES + 1)
    except (EOFError, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise UnreadablePaper(f"the archive is cut off or damaged ({error}). Fetch it again.") from error
    if len(data) > limits.TEXT_BYTES:
        raise too_large("its text", limits.TEXT_BYTES)
    return {"main.tex": data}
