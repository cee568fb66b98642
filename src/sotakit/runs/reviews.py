"""The review file: every decision on a run, and the tables that they were made on. docs/review.md has the format."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from sotakit.errors import SotakitError
from sotakit.files import decode, locked, unwritable, write_whole
from sotakit.readers.annotations import without_version
from sotakit.runs.decisions import Decision, ReviewedTable, in_force
from sotakit.runs.store import REVIEW
from sotakit.versions import StoredFormat

MAX_BYTES = 200_000_000
_LOCK, _LOCK_SECONDS = ".review.lock", 30


def _from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    """Its decisions name results by their ids, which format 2 allows too. `fitting` ties them to their cells."""
    return record | {"tables": {}}


FORMAT = StoredFormat("review", version=2, migrations=(_from_format_1,))


@dataclass(slots=True)
class Review:
    """Decisions are only ever added, so two reviews join without a conflict."""

    decisions: dict[str, Decision] = field(default_factory=dict)  # by id
    tables: dict[str, ReviewedTable] = field(default_factory=dict)  # by key

    def joined(self, other: "Review") -> "Review":
        new = {name: decision for name, decision in other.decisions.items() if name not in self.decisions}
        return Review(self.decisions | new, other.tables | self.tables)

    def to_dict(self) -> dict[str, Any]:
        tables = {key: table.model_dump(mode="json") for key, table in self.tables.items()}
        return FORMAT.stamped({"decisions": [d.to_dict() for d in self.decisions.values()], "tables": tables})

    def by_work(self) -> dict[str, list[Decision]]:
        """By the paper's id without its arXiv version. Undone decisions are among them."""
        by_paper = defaultdict(list)
        found: dict[str, list[Decision]] = defaultdict(list)
        for decision in self.decisions.values():
            by_paper[decision.paper].append(decision)
        for paper, decisions in by_paper.items():
            found[without_version(paper)] += decisions
        return dict(found)


class DamagedReview(SotakitError):
    """A review file that is there, and of no later format, but cannot be understood."""


def _cause(error: ValidationError) -> str:
    fault = error.errors()[0]
    return " ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])


def _with_id(decision: Decision, number: int) -> Decision:
    """A file of format 1 has no ids. Its downloaded and its stored form of one decision get the same."""
    if decision.id:
        return decision
    identity = ascii((decision.paper, decision.result, decision.action, decision.score, decision.at or number))
    return decision.changed(id=hashlib.sha256(identity.encode()).hexdigest()[:16])


def review_in(data: Any, where: object, next_step: str) -> Review:
    try:
        if "decisions" not in data:
            raise ValueError("it has no decisions")
        data = FORMAT.opened(data, where)
        listed = list(data["decisions"])
        review = Review(tables=TypeAdapter(dict[str, ReviewedTable]).validate_python(data.get("tables", {})))
    except ValidationError as error:
        raise DamagedReview(f"{where}: its tables cannot be used: {_cause(error)}. {next_step}") from error
    except (ValueError, TypeError) as error:
        raise DamagedReview(f"{where}: not a review file ({error!s:.150}). {next_step}") from error
    for number, item in enumerate(listed, 1):
        try:
            decision = _with_id(Decision.model_validate(item), number)
        except ValidationError as error:
            raise DamagedReview(f"{where}: decision {number} cannot be used: {_cause(error)}. {next_step}") from error
        review.decisions[decision.id] = decision
    return review


def read_review(path: Path, next_step: str = "Correct it, or give the file that the report downloads.") -> Review:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SotakitError(f"{path}: over {MAX_BYTES // 1_000_000} MB, too large for a review. Check the path.")
        data = json.loads(decode(path.read_bytes()), parse_float=str)  # 93.10 must keep its last zero
    except OSError as error:
        raise SotakitError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
    except (ValueError, RecursionError) as error:
        raise DamagedReview(f"{path}: not a review file ({error!s:.150}). {next_step}") from error
    return review_in(data, path, next_step)


def file_state(path: Path) -> tuple[int, int, int] | None:
    """Differs after the file has been written or replaced."""
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


class ReviewFile:
    """A run's review. It is read again only once it has changed, and each entry is turned into JSON only once."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / REVIEW
        self._state: tuple[int, int, int] | None = None
        self._review = Review()
        self._texts: dict[tuple[str, str], tuple[object, str]] = {}

    def read(self) -> Review:
        if (state := file_state(self.path)) != self._state:
            next_step = (
                f"Correct it, or replace it with `sotakit review {self.folder} FILE`, "
                "which keeps it under another name."
            )
            self._review = read_review(self.path, next_step) if state else Review()
            self._state = state
        return self._review

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held from reading to writing. It is not the lock of `extract`, which may run meanwhile."""
        with locked(self.folder, "another command is writing its review. Wait for it.", _LOCK, _LOCK_SECONDS):
            try:
                yield
            except OSError as error:
                raise unwritable(self.folder, error) from error

    def _lines(self, kind: str, entries: Iterable[tuple[str, Decision | ReviewedTable]]) -> Iterator[str]:
        for name, entry in entries:
            known = self._texts.get((kind, name))
            if known is None or known[0] is not entry:
                text = json.dumps(entry.model_dump(mode="json", exclude_unset=True), separators=(",", ":"))
                known = self._texts[kind, name] = entry, f"{json.dumps(name)}:{text}" if kind == "tables" else text
            yield known[1]

    def write(self, review: Review) -> None:
        """An entry a line, so that a person can read the file and git can merge it."""
        decisions = ",\n".join(self._lines("decisions", review.decisions.items()))
        tables = ",\n".join(self._lines("tables", review.tables.items()))
        stamp = json.dumps(FORMAT.stamped({})).removesuffix("}")
        write_whole(self.path, f'{stamp},\n"decisions": [\n{decisions}\n],\n"tables": {{\n{tables}\n}}}}\n')
        self._review, self._state = review, file_state(self.path)

    def set_aside(self) -> Path:
        """Gives a damaged review a name that is free, so that a person can still take decisions from it."""
        names = (self.folder / f"review.damaged-{number}.json" for number in count(1))
        return self.path.rename(next(name for name in names if not name.exists()))


def stored_decisions(folder: Path) -> list[Decision]:
    """Those in force, as they are stored."""
    return in_force(ReviewFile(folder).read().decisions.values())
