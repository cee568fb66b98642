"""Has the user's GROBID server turn a PDF into TEI."""

from pathlib import Path

import httpx
import tenacity

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.files import decode
from sotakit.readers import limits
from sotakit.readers.builder import Draft
from sotakit.readers.detect import is_tei
from sotakit.readers.downloads import DownloadError, body_of, seconds_asked
from sotakit.readers.pdf.process import check_file
from sotakit.readers.tei import read_tei

_BUSY = (429, 503)
_TRIES = 8
_LONGEST_WAIT = 30
# Consolidation would send the paper's metadata on to other services.
_FIELDS = {"consolidateHeader": "0", "consolidateCitations": "0", "includeRawCitations": "1"}
_BACKOFF = tenacity.wait_random_exponential(multiplier=1, max=_LONGEST_WAIT)


class _Busy(Exception):
    def __init__(self, seconds: int | None) -> None:
        self.seconds = seconds


def _seconds(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.seconds if isinstance(error, _Busy) else None
    return _BACKOFF(state) if asked is None else min(asked, _LONGEST_WAIT)


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(_Busy), stop=tenacity.stop_after_attempt(_TRIES), wait=_seconds, reraise=True
)
def _send(url: str, pdf: bytes) -> tuple[int, bytes]:
    with httpx.stream(
        "POST",
        f"{url}/api/processFulltextDocument",
        data=_FIELDS,
        files={"input": ("paper.pdf", pdf, "application/pdf")},
        headers={"Accept": "application/xml"},
        timeout=limits.GROBID_SECONDS,
    ) as reply:
        if reply.status_code in _BUSY:
            raise _Busy(seconds_asked(reply))
        return reply.status_code, body_of(reply.iter_bytes(), limits.TEXT_BYTES, limits.GROBID_SECONDS)


def tei_of(path: Path, url: str) -> str:
    """A server that is absent or is no GROBID stops the run; any other fault fails this paper."""
    try:
        status, data = _send(url, path.read_bytes())
    except _Busy as error:
        raise UnreadablePaper(f"GROBID was still busy after {_TRIES} tries. Lower --jobs, and try again.") from error
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise SotakitError(f"{url}: cannot be reached ({error}). Start GROBID, or correct --grobid.") from error
    except (httpx.HTTPError, DownloadError) as error:
        raise UnreadablePaper(f"GROBID gave no whole answer ({error!s:.100}). Try again.") from error
    if status >= 500 or status in (400, 408, 413):
        said = " ".join(decode(data[:200]).split())
        raise UnreadablePaper(f"GROBID failed on it ({status} {said}). Try it without --grobid.")
    if status >= 300:
        raise SotakitError(f"{url}: answers with status {status}, unlike GROBID. Check --grobid.")
    if not data.strip():
        raise UnreadablePaper("GROBID found no text in it; the PDF may be scanned. Try it without --grobid.")
    return decode(data)


def read_with_grobid(path: Path, url: str) -> Draft:
    check_file(path)
    if not is_tei(text := tei_of(path, url)):
        raise UnreadablePaper(f"{url} answered with something other than TEI. Check --grobid.")
    return read_tei(text)
