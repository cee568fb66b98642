"""An OpenAI-compatible server: where it is, and which key it may be sent."""

import os
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from sotakit.errors import SotakitError
from sotakit.urls import checked_url

if TYPE_CHECKING:
    from openai import OpenAI

OPENAI_URL = "https://api.openai.com/v1"
_OPENAI_KEY = "OPENAI_API_KEY"


@dataclass(frozen=True, slots=True)
class Endpoint:
    """Holds the name of the key's variable, never the key."""

    url: str
    key_variable: str | None
    timeout: float = 600
    retries: int = 7
    spares: tuple[str, ...] = ()  # the URLs of further replicas; `url` names them all in runs and the cache

    @classmethod
    def of(cls, base_url: str | None, key_variable: str | None, timeout: float, retries: int) -> "Endpoint":
        url, *spares = dict.fromkeys(map(_checked, (base_url or OPENAI_URL).split() or [""]))
        if spares and OPENAI_URL in (url, *spares):
            raise SotakitError("OpenAI's API has no replicas. Give its --base-url alone.")
        if key_variable and not re.fullmatch(r"[A-Za-z_]\w{0,39}", key_variable):
            raise SotakitError("--api-key-env takes the name of an environment variable, not the key itself.")
        return cls(url, key_variable or (_OPENAI_KEY if url == OPENAI_URL else None), timeout, retries, tuple(spares))

    @property
    def replicas(self) -> list["Endpoint"]:
        return [replace(self, url=url, spares=()) for url in (self.url, *self.spares)]

    @property
    def is_openai(self) -> bool:
        return self.url == OPENAI_URL

    @property
    def root(self) -> str:
        return self.url.removesuffix("/v1")

    def key(self) -> str | None:
        if self.key_variable is None:
            return None
        key = os.environ.get(self.key_variable, "").strip()
        # The name is not repeated unless it looks like one: it may be a key that was pasted by mistake.
        name = self.key_variable if self.key_variable.isupper() else "The variable of --api-key-env"
        if not key:
            raise SotakitError(f"{name} is not set, and {self.url} needs a key. Set it, or give another --base-url.")
        if not re.fullmatch(r"[!-~]+", key):
            raise SotakitError(f"{name} holds spaces or other characters that no key has. Copy the key again.")
        return key

    def without_key(self, text: str) -> str:
        """Servers quote a wrong key in their errors, whole or half masked."""
        key = os.environ.get(self.key_variable or "", "").strip()
        return re.sub(r"\bsk-[\w*-]{4,}", "[key]", text.replace(key, "[key]") if len(key) > 3 else text)

    def client(self) -> "OpenAI":
        import openai

        key = self.key() or "none"
        headers: dict[str, Any] = {"Authorization": f"Bearer {key}"}
        if self.key_variable != _OPENAI_KEY and not self.is_openai:
            headers |= {"OpenAI-Organization": openai.Omit(), "OpenAI-Project": openai.Omit()}
        timeout = openai.Timeout(self.timeout, connect=min(self.timeout, 5))
        return openai.OpenAI(api_key=key, base_url=self.url, timeout=timeout, max_retries=0, default_headers=headers)


@dataclass(frozen=True, slots=True)
class Served:
    """What a server says about a model."""

    name: str
    kind: str | None = None
    window: int | None = None


def _checked(given: str) -> str:
    url = checked_url(given, "--base-url", "http://localhost:8000/v1", "Use --api-key-env.")
    return url.removesuffix("/chat/completions") if urlsplit(url).path else url + "/v1"
