"""Has the user's GROBID server turn a PDF into TEI."""

import secrets
import urllib.error
import urllib.request
from http.client import HTTPException
from pathlib import Path

import tenacity

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.files import decode
from sotakit.readers import limits
from sotakit.readers.builder import Draft
from sotakit.readers.detect import is_tei
from sotakit.readers.pdf.process import check_file
from sotakit.readers.tei import read_tei

_BUSY = (429, 503)
_TRIES = 8
_LONGEST_WAIT = 30
# Consolidation would send the paper's metadata on to other services.
_FIELDS = {"consolidateHeader": "0", "consolidateCitations": "0", "includeRawCitations": "1"}
_BACKOFF = tenacity.wait_random_exponential(multiplier=1, max=_LONGEST_WAIT)


class _NoRedirect(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: object) -> None:
        return None


def _request(url: str, pdf: bytes) -> urllib.request.Request:
    boundary, head = secrets.token_hex(16), '--{}\r\nContent-Disposition: form-data; name="{}"'
    parts = [f"{head.format(boundary, name)}\r\n\r\n{value}\r\n" for name, value in _FIELDS.items()]
    parts.append(f'{head.format(boundary, "input")}; filename="paper.pdf"\r\nContent-Type: application/pdf\r\n\r\n')
    body = "".join(parts).encode() + pdf + f"\r\n--{boundary}--\r\n".encode()
    headers = {"Content-Type": f"multipart/form-data; boundary={boundary}", "Accept": "application/xml"}
    return urllib.request.Request(f"{url}/api/processFulltextDocument", body, headers)


def _is_busy(error: BaseException) -> bool:
    return isinstance(error, urllib.error.HTTPError) and error.code in _BUSY


def _seconds(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.headers.get("Retry-After", "") if isinstance(error, urllib.error.HTTPError) else ""
    return min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else _BACKOFF(state)


@tenacity.retry(
    retry=tenacity.retry_if_exception(_is_busy), stop=tenacity.stop_after_attempt(_TRIES), wait=_seconds, reraise=True
)
def _send(request: urllib.request.Request) -> bytes:
    with urllib.request.build_opener(_NoRedirect).open(request, timeout=limits.GROBID_SECONDS) as reply:
        data: bytes = reply.read(limits.TEXT_BYTES + 1)
    return data


def tei_of(path: Path, url: str) -> str:
    """A server that is absent or is no GROBID stops the run; any other fault fails this paper."""
    request = _request(url, path.read_bytes())
    try:
        data = _send(request)
    except urllib.error.HTTPError as error:
        if error.code in _BUSY:
            raise UnreadablePaper(
                f"GROBID was still busy after {_TRIES} tries. Lower --jobs, and try again."
            ) from error
        if error.code < 500 and error.code not in (400, 408, 413):
            raise SotakitError(f"{url}: answers with status {error.code}, unlike GROBID. Check --grobid.") from error
        said = " ".join(decode(error.read(200)).split())
        raise UnreadablePaper(f"GROBID failed on it ({error.code} {said}). Try it without --grobid.") from error
    except (OSError, HTTPException) as error:
        reason = getattr(error, "reason", None)
        if reason is not None and not isinstance(reason, BrokenPipeError | ConnectionResetError):
            raise SotakitError(f"{url}: cannot be reached ({reason}). Start GROBID, or correct --grobid.") from error
        raise UnreadablePaper(f"GROBID gave no whole answer ({error!r:.100}). Try again.") from error
    if not data.strip() or len(data) > limits.TEXT_BYTES:
        cause = "its TEI is too large" if data.strip() else "it found no text; the PDF may be scanned"
        raise UnreadablePaper(f"GROBID cannot convert it: {cause}. Try it without --grobid.")
    return decode(data)


def read_with_grobid(path: Path, url: str) -> Draft:
    check_file(path)
    if not is_tei(text := tei_of(path, url)):
        raise UnreadablePaper(f"{url} answered with something other than TEI. Check --grobid.")
    return read_tei(text)
