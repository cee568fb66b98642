"""Loading from Hugging Face, with errors that say what to do."""

from collections.abc import Iterator
from contextlib import contextmanager

import transformers

from sotakit.errors import SotakitError


@contextmanager
def loading(name: str, flag: str = "--model") -> Iterator[None]:
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call,unused-ignore]
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0][:300]
        raise SotakitError(
            f"{name}: the model cannot be loaded ({cause}). Check {flag}; a gated model also needs HF_TOKEN."
        ) from error
