"""Writes a run so that a crash at any moment loses at most the papers in progress."""

import json
import logging
import platform
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from sotakit.errors import SotakitError
from sotakit.files import is_occupied, locked, replacing, write_whole
from sotakit.paper import Answer
from sotakit.resources import VERSION
from sotakit.runs.calls import CALLS, stored_calls
from sotakit.runs.store import (
    BATCHES,
    FORMAT,
    INFO,
    OWN_CACHE,
    PAPERS,
    RESULTS,
    REVIEW,
    is_run,
    read_info,
    stored_lines,
)

log = logging.getLogger("sotakit")

_KIND_OF_RUN = ("extractor", "prompt", "all_rows", "ask_below")


@dataclass(frozen=True, slots=True)
class Stored:
    """Enough of a stored answer to decide whether it still holds."""

    offset: int
    answered: bool
    status: str
    source: dict[str, Any]


def differences(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [
        f"a change in the {name}" if part == "models" or name == "benchmarks" else f"{name} was {was}, now {now}"
        for part in new
        for name in {**old.get(part, {}), **new[part]}
        if (was := old.get(part, {}).get(name)) != (now := new[part].get(name))
    ]


def predates_labels(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Whether `old` is the same kind of run as `new`, but from before that kind used the labeller."""
    is_same_kind = all(old["settings"].get(name) == new["settings"].get(name) for name in _KIND_OF_RUN)
    return is_same_kind and "labeller" in new["models"] and "labeller" not in old["models"]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class RunWriter:
    def __init__(self, folder: Path, identity: dict[str, Any], overwrite: bool) -> None:
        self.folder = folder
        self.info = self._opening_info(identity, overwrite)
        self.damaged_lines: list[int] = []
        self.stored = {answer.paper: self._entry(at, answer) for at, answer in stored_lines(folder, self.damaged_lines)}
        self._file: BinaryIO | None = None

    @staticmethod
    def _entry(offset: int, answer: Answer) -> Stored:
        return Stored(offset, answer.answered, answer.status, answer.source)

    def _has_work(self) -> bool:
        """A run that stopped at a mistyped model or URL has nothing to lose to the corrected command."""
        has_answers = any(answer.answered for _, answer in stored_lines(self.folder, []))
        return (
            has_answers or (self.folder / BATCHES).exists() or any(call["reply"] for call in stored_calls(self.folder))
        )

    def _opening_info(self, identity: dict[str, Any], overwrite: bool) -> dict[str, Any]:
        info = read_info(self.folder) if is_run(self.folder) else None  # even to overwrite it, it must be a run
        if info and not overwrite:
            changes = differences(info, identity | {"versions": info["versions"] | {"sotakit": VERSION}})
            if not changes:
                return info
            if self._has_work() and predates_labels(info, identity):
                raise SotakitError(
                    f"{self.folder}: this run was made before sotakit labelled tables, so it cannot be continued. "
                    "It still opens as it is. Choose another --out, or pass --overwrite to extract its papers again."
                )
            if self._has_work():
                raise SotakitError(
                    f"{self.folder}: this run was made with other settings ({'; '.join(changes[:4])}). "
                    "Choose another --out, or pass --overwrite to start it afresh."
                )
        for name in (RESULTS, CALLS, BATCHES, OWN_CACHE, f"{OWN_CACHE}-wal", f"{OWN_CACHE}-shm"):
            (self.folder / name).unlink(missing_ok=True)
        for stored in (self.folder / PAPERS).glob("??/*.json.gz"):
            stored.unlink()
        versions = {"sotakit": VERSION, "python": platform.python_version()}
        usage = {"seconds": 0.0}
        return FORMAT.stamped({**identity, "versions": versions, "started": _now(), "usage": usage})

    def _write_info(self) -> None:
        write_whole(self.folder / INFO, json.dumps(self.info, indent=1) + "\n")

    def note(self, **facts: Any) -> None:
        self.info |= facts
        self._write_info()

    def begin(self, papers: list[str], outdated: list[str]) -> None:
        """Records which papers the run is meant to hold, and withdraws the answers that no longer hold."""
        self.info["papers"] = sorted({*self.info.get("papers", ()), *papers})
        self.info["finished"] = None
        self._write_info()
        for paper in outdated:
            del self.stored[paper]
        for left_by_a_crash in chain(self.folder.glob(".*.tmp"), self.folder.glob(f"{PAPERS}/??/.*.tmp")):
            if not left_by_a_crash.name.startswith(f".{REVIEW}"):  # `serve` may be saving a decision just now
                left_by_a_crash.unlink(missing_ok=True)
        self._compact()
        self._file = (self.folder / RESULTS).open("ab", buffering=0)

    def append(self, answer: Answer) -> None:
        assert self._file is not None
        offset = self._file.tell()
        line = json.dumps(answer.to_dict()).encode() + b"\n"
        while line:
            line = line[self._file.write(line) :]
        self.stored[answer.paper] = self._entry(offset, answer)

    def _compact(self) -> None:
        """Rewrites the results with one line a paper, in the order of their ids."""
        path = self.folder / RESULTS
        path.touch()
        with replacing(path) as temporary, path.open("rb") as old, temporary.open("wb") as new:
            for paper, entry in sorted(self.stored.items()):
                old.seek(entry.offset)
                self.stored[paper] = Stored(new.tell(), entry.answered, entry.status, entry.source)
                new.write(old.readline().rstrip() + b"\n")

    def finish(self, seconds: float) -> None:
        if self._file is None:
            return
        self._file.close()
        waiting = [paper for paper in self.info["papers"] if paper not in self.stored]
        self._compact()
        self.info["counts"] = Counter(entry.status for entry in self.stored.values()) + Counter(pending=len(waiting))
        self.info["usage"]["seconds"] = round(self.info["usage"]["seconds"] + seconds, 2)
        self.info["finished"] = None if self.info["counts"]["pending"] else _now()
        self._write_info()


def _tie_review(folder: Path, *, warns: bool = False) -> None:
    if (folder / REVIEW).exists():
        from sotakit.runs.reviewing import tie_to_cells, warn_of_misfits

        count = tie_to_cells(folder)
        if warns:
            warn_of_misfits(folder, count)


@contextmanager
def writing(folder: Path, identity: dict[str, Any], *, overwrite: bool) -> Iterator[RunWriter]:
    started = time.monotonic()
    try:
        if not is_run(folder) and is_occupied(folder):
            raise SotakitError(f"{folder}: exists and is not a run. Choose a new or empty folder for --out.")
        with locked(folder, "another command is writing this run. Wait for it, or choose another --out."):
            _tie_review(folder)
            writer = RunWriter(folder, identity, overwrite)
            try:
                yield writer
            except KeyboardInterrupt:
                kept = sum(entry.answered for entry in writer.stored.values())
                again = "the same command without --overwrite" if overwrite else "the same command again"
                log.info("interrupted; %d finished paper(s) are kept in %s. Run %s to resume.", kept, folder, again)
                raise
            finally:
                writer.finish(time.monotonic() - started)
            _tie_review(folder, warns=True)
    except OSError as error:
        raise SotakitError(
            f"{error.filename or folder}: cannot be written ({error.strerror}). "
            "Finished papers are kept; mend this and run the same command again."
        ) from error
