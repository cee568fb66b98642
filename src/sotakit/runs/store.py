"""Reads a run folder. docs/runs.md describes the format."""

import gzip
import hashlib
import heapq
import json
import os
import zlib
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.files import write_whole
from sotakit.names import Benchmark
from sotakit.paper import Answer, Paper
from sotakit.runs.calls import CALLS, Call, stored_calls
from sotakit.versions import StoredFormat


def _from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    if "results" not in record:  # only the lines of results have changed
        return record
    from sotakit.runs.format_1 import migrated

    return migrated(record)


FORMAT = StoredFormat("run", version=2, migrations=(_from_format_1,))
INFO, RESULTS, PAPERS = "run.json", "results.jsonl", "papers"
REVIEW = "review.json"
BATCHES, OWN_CACHE = "batches.json", "replies.sqlite"


def is_run(path: Path) -> bool:
    return (path / INFO).is_file()


def read_info(folder: Path) -> dict[str, Any]:
    if not is_run(folder):
        raise SotakitError(f"{folder}: not a run, as it has no {INFO}. Give a folder made by `sotakit extract`.")
    try:
        return FORMAT.opened(json.loads((folder / INFO).read_bytes()), folder / INFO)
    except (OSError, ValueError, TypeError) as error:
        raise SotakitError(f"{folder / INFO}: damaged ({error}). Restore it, or extract into a new folder.") from error


def answer_in(line: dict[str, Any]) -> Answer:
    """A resumed run may hold lines of both formats. Those of format 1 have no `tables`."""
    return Answer.from_dict(line if "tables" in line else FORMAT.migrated(line, 1))


def stored_lines(folder: Path, damaged: list[int] | None = None) -> Iterator[tuple[int, Answer]]:
    """Each whole line's offset and answer. A last line that a crash cut short is no answer.

    Other unreadable lines are an error, unless a `damaged` list is given to take their numbers.
    """
    path = folder / RESULTS
    if not path.exists():
        return
    offset = 0
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    yield offset, answer_in(json.loads(line))
            except (ValueError, KeyError, TypeError) as error:
                if line.endswith(b"\n") and damaged is not None:
                    damaged.append(number)
                elif line.endswith(b"\n"):
                    raise SotakitError(
                        f"{path}: line {number} is damaged. Run the same `sotakit extract` command to redo that paper."
                    ) from error
            offset += len(line)


def paper_file(folder: Path, paper_id: str, sha256: str) -> Path:
    """Named by id and source, so that offsets in a stored answer never meet a newer parse."""
    name = hashlib.sha256(f"{paper_id}\n{sha256}".encode()).hexdigest()[:32]
    return folder / PAPERS / name[:2] / f"{name}.json.gz"


def has_paper(folder: Path, paper_id: str, sha256: str) -> bool:
    """Whether the run's copy is there and whole. Gzip's checksum tells, in far less time than loading it."""
    try:
        return sha256.encode() in gzip.decompress(paper_file(folder, paper_id, sha256).read_bytes())
    except (OSError, EOFError, zlib.error):
        return False


def store_paper(folder: Path, paper: Paper, sha256: str) -> None:
    path = paper_file(folder, paper.id, sha256)
    path.parent.mkdir(parents=True, exist_ok=True)
    record = FORMAT.stamped({"sha256": sha256, "paper": paper.to_dict()})
    write_whole(path, gzip.compress(json.dumps(record, separators=(",", ":")).encode(), 1, mtime=0))


def stored_paper(folder: Path, answer: Answer) -> Paper:
    path = paper_file(folder, answer.paper, answer.source.get("sha256", ""))
    try:
        return Paper.from_dict(json.loads(gzip.decompress(path.read_bytes()))["paper"])
    except (OSError, EOFError, ValueError, KeyError, TypeError, zlib.error) as error:
        raise SotakitError(
            f"{folder}: has no readable copy of {answer.paper!r}. Run the same `sotakit extract` command again."
        ) from error


class StoredRun:
    """A run as it was extracted, without its review. It needs nothing but its own folder."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.info = read_info(self.path)
        self._answers: dict[str, Answer] | None = None

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def rests_on(self, path: Path) -> bool:
        """Whether this is one of the run's files, or the source of one of its papers."""
        own = [self.path / name for name in (INFO, RESULTS, CALLS, BATCHES, REVIEW)]
        for source in (answer.source for answer in self.answers.values() if "path" in answer.source):
            main = Path(source["path"])
            own += [main, *((main if main.is_dir() else main.parent) / part for part in source.get("parts", ()))]
        return any(file.name == path.name and file.resolve() == path.resolve() for file in own)

    @property
    def is_prompted(self) -> bool:
        return bool(self.info["settings"].get("extractor") == "prompted")

    @property
    def user_benchmarks(self) -> list[Benchmark]:
        """Those that `--benchmarks` gave."""
        return [Benchmark.from_dict(entry) for entry in self.info["settings"].get("benchmarks", ())]

    @property
    def answers(self) -> dict[str, Answer]:
        """By paper id. A paper that the run was given but has not reached is `pending`."""
        if self._answers is None:
            self._answers = {paper: Answer(paper, "pending") for paper in self.info.get("papers", ())}
            self._answers.update((answer.paper, answer) for _, answer in stored_lines(self.path))
        return self._answers

    def calls(self, paper_id: str | None = None) -> Iterator[Call]:
        """Every call to the run's LLM, or those for one paper, in the order in which they ended."""
        if paper_id is not None:
            self._answer(paper_id)
        return (call for call in stored_calls(self.path) if paper_id in (None, call["paper"]))

    def _answer(self, paper_id: str) -> Answer:
        if paper_id not in self.answers:
            raise SotakitError(f"{self.path}: has no paper {paper_id!r}. See {RESULTS} for its ids.")
        return self.answers[paper_id]

    def paper(self, paper_id: str) -> Paper:
        """The parsed paper that this run's offsets refer to."""
        return stored_paper(self.path, self._answer(paper_id))


def answers_in_order(run: StoredRun) -> Iterator[Answer]:
    """As `run.answers`, but one at a time. Only for a run whose command has ended, which sorts its lines."""
    stored = (answer for _, answer in stored_lines(run.path))
    waiting = (Answer(paper, "pending") for paper in run.info.get("papers", ()))
    by_paper = attrgetter("paper")
    return (next(found) for _, found in groupby(heapq.merge(stored, waiting, key=by_paper), by_paper))
