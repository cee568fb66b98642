"""Which rows of different papers are one system."""

import re
from functools import lru_cache

from sotakit.names import identity

SystemKey = tuple[str, ...]

_NO_NAME = re.compile(
    r"""(?:ours?|proposed|baselines?|full|final|best|base|single|ensemble|w/o?|with(?:out)?)\b|[-–−+?]|$
    |(?:vanilla|default|original|none|direct|sft|cot|(?:zero|few|\d+)[- ]shot|fine-?tun\w+|(?:previous|prior|prev\.)\ .*
       |sota|teacher|student|oracle|[\d.%]+[kmb]?)$""",
    re.IGNORECASE | re.VERBOSE,
)


@lru_cache(maxsize=100_000)
def _shared_key(name: str) -> tuple[str, bool]:
    return identity.system_key(name), not _NO_NAME.match(name)


def system_key(model: str | None, paper: str) -> SystemKey:
    """`Ours` or `baseline` is another system in every paper."""
    key, is_a_name = _shared_key(model or "")
    return (key,) if is_a_name else (key, paper)
