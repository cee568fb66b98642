"""What the clients of arXiv and GROBID share: a bounded download, and a server's wish to be left alone."""

import time
from collections.abc import Iterable

import httpx

from sotakit.readers import limits


class DownloadError(Exception):
    """A reply went on for too long."""


def body_of(chunks: Iterable[bytes], most_bytes: int, most_seconds: float) -> bytes:
    """A timeout bounds each silence alone, so a reply that trickles in needs this deadline."""
    body, deadline = bytearray(), time.monotonic() + most_seconds
    for chunk in chunks:
        body += chunk
        if len(body) > most_bytes:
            raise DownloadError(f"it is too large, over {most_bytes // limits.MEGABYTE:,} MB")
        if time.monotonic() > deadline:
            raise DownloadError(f"it took over {most_seconds:g} s")
    return bytes(body)


def seconds_asked(reply: httpx.Response) -> int | None:
    asked = reply.headers.get("Retry-After", "")
    return int(asked) if asked.isdecimal() else None
