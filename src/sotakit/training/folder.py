"""The folder of a training that can resume: its record of settings, and its lock."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sotakit.bundles import json_bytes
from sotakit.errors import SotakitError
from sotakit.files import is_occupied, locked, write_whole
from sotakit.resources import VERSION
from sotakit.versions import StoredFormat

FORMAT = StoredFormat("training folder", version=1)
RECORD, CHECKPOINT = "training.json", "checkpoint.safetensors"

log = logging.getLogger("sotakit")


def check_free(out: Path, command: str, record: str = RECORD) -> None:
    if is_occupied(out) and not (out / record).is_file():
        raise SotakitError(f"{out}: exists and was not made by `{command}`. Choose a new or empty folder for --out.")


@contextmanager
def training_in(out: Path) -> Iterator[None]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    with locked(out, "another command is training there. Wait for it, or choose another --out."):
        try:
            yield
        except KeyboardInterrupt:
            log.info("interrupted. Run the same command again to resume from the last checkpoint in %s.", out)
            raise


def opening_record(out: Path, settings: dict[str, Any]) -> dict[str, Any]:
    if not (out / RECORD).exists():
        return FORMAT.stamped({"sotakit": VERSION, "settings": settings, "seconds": 0})
    try:
        record = FORMAT.opened(json.loads((out / RECORD).read_bytes()), out / RECORD)
        earlier = dict(record["settings"])
    except (ValueError, KeyError, TypeError) as error:
        raise SotakitError(f"{out / RECORD}: damaged ({error}). Restore it, or choose another --out.") from error
    if changed := [name for name, value in settings.items() if earlier.get(name) != value]:
        raise SotakitError(f"{out}: was trained with other settings ({', '.join(changed)}). Choose another --out.")
    return record


def write_record(out: Path, record: dict[str, Any]) -> None:
    write_whole(out / RECORD, json_bytes(record))
