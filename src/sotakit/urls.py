"""Checks the address of a server that the user names."""

import re
from urllib.parse import urlsplit

from sotakit.errors import SotakitError


def checked_url(url: str, flag: str, example: str, about_secrets: str = "Leave it out.") -> str:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if "@" in url or "?" in url:
        raise SotakitError(f"{flag} holds a password or a query, which a run would store. {about_secrets}")
    if not is_valid or re.search(r"[\s#]", url):
        raise SotakitError(f"{flag} {url!r} is not a URL. Give one such as {example}.")
    return url.rstrip("/")
