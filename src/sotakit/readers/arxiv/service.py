"""Requests to arXiv or a mirror of it: one at a time, with the pause between them that arXiv's terms ask for."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
from filelock import FileLock

from sotakit.errors import UnreadablePaper
from sotakit.files import write_whole
from sotakit.readers import limits
from sotakit.readers.downloads import DownloadError, body_of, seconds_asked
from sotakit.resources import VERSION

_BUSY = (429, 503)
_REFUSED = (401, 403)
_ABSENT = (404, 410)
_TRIES = 3
_REDIRECTS = 3
_LONGEST_WAIT = 60
_SILENCE_SECONDS = 60
_DENIAL = re.compile(rb"access denied|robot|captcha", re.IGNORECASE)
_HEADERS = {"User-Agent": f"sotakit/{VERSION}", "Accept-Encoding": "identity"}


class NotOnArxiv(UnreadablePaper):
    """The server has no such file for us."""


@dataclass(frozen=True, slots=True)
class Service:
    url: str
    folder: Path  # shared by every process that asks this server

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Holds the one connection. The time of the last request is in a file, so that other processes see it."""
        stamp = self.folder / ".last-request"
        with FileLock(self.folder / ".request.lock"):
            with suppress(FileNotFoundError, ValueError):
                passed = max(0.0, time.time() - float(stamp.read_bytes()))
                time.sleep(max(0.0, limits.ARXIV_PAUSE_SECONDS - passed))
            try:
                yield
            finally:
                write_whole(stamp, repr(time.time()))

    def _ask(self, client: httpx.Client, url: httpx.URL, is_last_try: bool) -> tuple[httpx.Response, bytes]:
        with self._turn():
            with client.stream("GET", url) as reply:
                # arXiv labels a gzipped source as encoded. Kept as it is, its checksum shows whether it is whole.
                body = body_of(reply.iter_raw(), limits.ARCHIVE_BYTES, limits.ARXIV_SECONDS)
            if reply.status_code in _BUSY and not is_last_try:
                time.sleep(min(seconds_asked(reply) or 0, _LONGEST_WAIT))  # the other processes wait too
        return reply, body

    def _follow(self, client: httpx.Client, url: httpx.URL) -> tuple[httpx.Response, bytes]:
        tries, redirects = 1, 0
        while True:
            reply, body = self._ask(client, url, tries == _TRIES)
            if reply.status_code in _BUSY and tries < _TRIES:
                tries += 1
            elif reply.next_request is not None and redirects < _REDIRECTS:
                url, redirects = reply.next_request.url, redirects + 1
                if not self._is_own(url):
                    raise UnreadablePaper(f"{self.url} sends on to {url.host}, which is not asked. Check --arxiv-url.")
            else:
                return reply, body

    def _is_own(self, url: httpx.URL) -> bool:
        own = httpx.URL(self.url)
        return url.netloc == own.netloc or all(f".{host}".endswith(".arxiv.org") for host in (url.host, own.host))

    def refusal(self, how: str) -> UnreadablePaper:
        return UnreadablePaper(
            f"{self.url} refused the request ({how}). It may take this machine for a robot: "
            "try again later, or download the paper and give the file."
        )

    def get(self, path: str) -> bytes:
        try:
            with httpx.Client(headers=_HEADERS, timeout=_SILENCE_SECONDS) as client:
                reply, body = self._follow(client, httpx.URL(self.url + path))
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise UnreadablePaper(
                f"{self.url} cannot be reached ({error}). Check the network and --arxiv-url, and try again."
            ) from error
        except (httpx.HTTPError, DownloadError) as error:
            raise UnreadablePaper(f"the download from {self.url} was cut off ({error}). Try again.") from error
        status = reply.status_code
        if status == httpx.codes.OK:
            return body
        if status in _ABSENT:
            raise NotOnArxiv(f"it was not found on {self.url} (status {status}). Check the id and its version.")
        if status in _REFUSED:
            refusal = self.refusal(f"status {status}, access denied")
            # arXiv also answers 403 where the authors have withheld their source, and then has the PDF.
            raise refusal if _DENIAL.search(body) else NotOnArxiv(str(refusal))
        if status in _BUSY:
            raise self.refusal(f"status {status}, still too busy after {_TRIES} tries")
        raise UnreadablePaper(f"{self.url} answered with status {status}. Try again later.")
