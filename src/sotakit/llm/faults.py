"""Sorts a server's errors into those worth a retry, those that fail one paper, and those that stop the run."""

import json
import math
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import openai

from sotakit.errors import PaperFailure, SotakitError
from sotakit.llm.calls import Overflow
from sotakit.llm.endpoint import Endpoint

T = TypeVar("T")
_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|context (?:size|window|length)"
    r"|max_model_len|prompt is too long|request too large|input token count.{0,40} exceeds",
    re.IGNORECASE,
)
_WINDOW = re.compile(
    r"(?:context length (?:is|of) |available context size \(|max_model_len=|\bLimit |tokens allowed \(?)(\d{3,8})"
)
_NO_CREDIT = re.compile(
    r"insufficient_quota|billing_hard_limit|credit_balance_exhausted|_(?:spend|usage)_limit_exceeded"
)
_MODERATION = re.compile(r"moderation|flagged", re.I)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|(?:invalid|unknown) model|\bmodel\b.{0,200}(?:does not exist|not found)", re.I
)


class Transient(Exception):
    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimited(Transient):
    pass


class Unreachable(Transient):
    pass


class Rejected(PaperFailure):
    """The server will not take this request as it is."""


class NotFound(SotakitError):
    """The server has no such model, path, batch or file."""


def _retry_after(headers: Mapping[str, str]) -> float | None:
    readers: tuple[Callable[[], float], ...] = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    )
    for read in readers:
        with suppress(KeyError, ValueError, OverflowError):
            if math.isfinite(seconds := read()):
                return max(seconds, 0)
    return None


@dataclass(frozen=True, slots=True)
class Complaint:
    """A server's error, out of whichever wrapping it came in."""

    status: int | None  # None if it came with status 200, and has no numeric code
    said: str
    details: dict[str, Any]

    @classmethod
    def of(cls, status: int | None, body: Any, endpoint: Endpoint) -> "Complaint":
        body = body[0] if isinstance(body, list) and body else body  # Gemini's
        error = body.get("error", body) if isinstance(body, dict) else body
        details = error if isinstance(error, dict) else {"message": error}
        said, code, metadata = details.get("message"), details.get("code"), details.get("metadata")
        if isinstance(metadata, dict) and metadata.get("raw"):  # OpenRouter keeps the provider's own words there
            said = f"{said}: {metadata['raw']}"
        if status is None and re.fullmatch(r"[45]\d\d", str(code)):
            status = int(str(code))
        return cls(status, endpoint.without_key(" ".join(str(said or error or "no reason given").split())), details)

    @property
    def marks(self) -> str:
        return f"{self.details.get('type')} {self.details.get('code')} {self.said[:4000]}"

    def __str__(self) -> str:
        return f"{self.status or self.details.get('code') or 'an error'!s:.60}: {self.said[:400].rstrip('.')}"


def fault_of(status: int | None, body: Any, headers: Mapping[str, str], endpoint: Endpoint) -> Exception:
    """`status` is None for an error that came with status 200, and its code then stands in."""
    answer = Complaint.of(status, body, endpoint)
    details, marks = answer.details, answer.marks
    status = answer.status or (400 if details.get("type") == "invalid_request_error" else 500)
    if _NO_CREDIT.search(marks) or status == 402:
        return SotakitError(f"{endpoint.url}: the quota is spent ({answer}). Add credit, then run the same command.")
    if status == 403 and _MODERATION.search(f"{marks} {details.get('metadata')}"):
        return Rejected(f"the server's moderation refused the prompt ({answer})")
    if status in (401, 403):
        next_step = f"Check the key in {endpoint.key_variable}"
        if endpoint.key_variable is None:
            next_step = "No key was sent; name its variable with --api-key-env"
        return SotakitError(f"{endpoint.url}: the server refused the key ({answer}). {next_step}.")
    if status in (404, 405) or (status == 400 and _UNKNOWN_MODEL.search(marks)):
        return NotFound(f"{endpoint.url}: no such model or path ({answer}). Check --model and --base-url.")
    if status == 413 or (status in (400, 422, 429, 500, 502) and _OVERFLOW.search(marks)):
        window = _WINDOW.search(answer.said)
        return Overflow(f"the prompt is too long for the server ({answer})", int(window[1]) if window else None)
    if status in (408, 409, 429) or status >= 500:
        return (RateLimited if status == 429 else Transient)(f"the server answered {answer}", _retry_after(headers))
    return Rejected(f"the server rejected the request ({answer}; {details.get('param') or details.get('code')})")


def late(seconds: float) -> Transient:
    return Transient(f"no reply came within {seconds:g} s (--timeout)")


def broken(cause: BaseException, endpoint: Endpoint) -> Transient:
    kind = type(cause).__name__
    reason = endpoint.without_key(str(cause).rstrip(".") or kind)
    if kind in ("ConnectError", "ConnectTimeout"):
        return Unreachable(reason)
    return late(endpoint.timeout) if "Timeout" in kind else Transient(f"the connection broke ({reason})")


def translated(action: Callable[[], T], endpoint: Endpoint) -> T:
    # `from None`, since the SDK's errors hold the request and so the key.
    try:
        return action()
    except openai.APIStatusError as error:
        raise fault_of(error.status_code, error.body, error.response.headers, endpoint) from None
    except openai.APIConnectionError as error:
        raise broken(error.__cause__ or error, endpoint) from None
    except (json.JSONDecodeError, UnicodeDecodeError, openai.APIResponseValidationError):
        raise Transient("the server's answer is not JSON") from None


def unreachable(endpoint: Endpoint, fault: Transient) -> SotakitError:
    return SotakitError(f"{endpoint.url}: the server cannot be reached ({fault}). Start it, or check --base-url.")
