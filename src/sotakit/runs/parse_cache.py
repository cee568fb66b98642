"""Parses a paper for a run, or takes it from a cache of parsed papers that several runs share."""

import gzip
import hashlib
import json
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sotakit.errors import UnreadablePaper
from sotakit.files import replacing
from sotakit.paper import Paper
from sotakit.readers import PaperInput, digest_of, read_with_parts
from sotakit.resources import VERSION


class Parsed(NamedTuple):
    paper: Paper
    sha256: str
    parts: list[str]


@dataclass(frozen=True, slots=True)
class CachedInput(PaperInput):
    """The cache is only a saving: whatever is missing from it, damaged or out of date is parsed again."""

    parse_cache: Path

    @property
    def file(self) -> Path:
        name = hashlib.sha256(ascii((VERSION, self.id, os.path.abspath(self.path))).encode()).hexdigest()[:32]
        return self.parse_cache / f"{name}.json.gz"


def _parse(given: PaperInput) -> Parsed:
    paper, parts = read_with_parts(given)
    try:
        return Parsed(paper, digest_of(given, parts), parts)
    except OSError as error:
        raise UnreadablePaper(f"{given.path}: it changed while it was read ({error.strerror}). Try again.") from error


def parsed(given: PaperInput) -> Parsed:
    if not isinstance(given, CachedInput):
        return _parse(given)
    with suppress(OSError, EOFError, ValueError, KeyError, TypeError, zlib.error, UnreadablePaper):
        paper, sha256, parts = json.loads(gzip.decompress(given.file.read_bytes()))
        if digest_of(given, parts) == sha256:
            return Parsed(Paper.from_dict(paper), sha256, parts)
    found = _parse(given)
    given.parse_cache.mkdir(parents=True, exist_ok=True)
    with replacing(given.file) as temporary:
        temporary.write_bytes(gzip.compress(json.dumps([found.paper.to_dict(), *found[1:]]).encode(), 1))
    return found
