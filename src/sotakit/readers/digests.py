"""Tells whether a paper's files have changed since they were read."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from sotakit.readers import limits
from sotakit.readers.registry import LATEX, TEI
from sotakit.readers.source import FolderSource


def digest(path: Path, parts: Iterable[str]) -> str:
    """The SHA-256 of a paper's file; for a paper in several files, of the names and contents of its `parts` too."""
    total = hashlib.sha256()
    source = FolderSource(path if path.is_dir() else path.parent)
    if path.is_dir():
        parts = {*parts, *(name for name in source.names() if LATEX.is_named_by(name) or TEI.is_named_by(name))}
    else:
        with path.open("rb") as file:
            total = hashlib.file_digest(file, "sha256")
    for name in sorted(parts):
        if source.size(name) is not None:
            total.update(os.fsencode(name) + b"\0" + source.data(name, limits.ARCHIVE_BYTES))
    return total.hexdigest()
