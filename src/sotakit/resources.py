"""The version, and the files that ship with the package, in a wheel or in a checkout."""

from pathlib import Path

VERSION = "0.1.0"

_PACKAGE = Path(__file__).parent


def shipped(*parts: str) -> Path:
    packed = _PACKAGE / "_shipped"
    root = packed if packed.is_dir() else _PACKAGE.parent.parent
    return root.joinpath(*parts)
