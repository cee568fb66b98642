"""A person's decisions on a run's results: the review file, and how it is stored. docs/review.md has the format."""

import json
from itertools import count
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field, StringConstraints, ValidationError, model_validator

from sotakit.errors import SotakitError
from sotakit.files import decode, write_whole
from sotakit.runs.store import REVIEW
from sotakit.versions import StoredFormat

FORMAT = StoredFormat("review", version=1)
MAX_BYTES = 200_000_000

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Place = Annotated[int, Field(ge=0)]


class Where(BaseModel):
    """A cell needs only `table`, `row` and `col`. Storing a decision fills in the rest."""

    table: Place | None = None
    row: Place | None = None
    col: Place | None = None
    start: Place | None = None
    end: Place | None = None
    text: str | None = None
    page: int | None = None
    box: list[float] | None = None


class Decision(BaseModel, extra="forbid"):
    paper: str
    action: Literal["accept", "reject", "edit", "add", "no-results", "undo"]
    result: str = ""  # the id of the result; none for a decision on the whole paper
    sha256: str | None = None  # of the paper's source, as it was reviewed
    at: AwareDatetime | None = None
    task: Name | None = None
    dataset: Name | None = None
    metric: Name | None = None
    score: Name | None = None
    model: Name | None = None
    own: bool | None = None
    evidence: Where | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> "Decision":
        if self.action == "add" and not (self.task and self.dataset and self.metric and self.score):
            raise ValueError("add needs a task, a dataset, a metric and a score")
        if self.action in ("accept", "reject", "edit") and not self.result:
            raise ValueError(f"{self.action} needs the id of a result")
        return self

    @property
    def key(self) -> tuple[str, str]:
        return self.paper, self.result


class DamagedReview(SotakitError):
    """A review file that is there, and of no later format, but cannot be understood."""


def read_decisions(
    path: Path, next_step: str = "Correct it, or give the file that the report downloads."
) -> list[Decision]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SotakitError(f"{path}: over {MAX_BYTES // 1_000_000} MB, too large for a review. Check the path.")
        data = json.loads(decode(path.read_bytes()), parse_float=str)  # 93.10 must keep its last zero
        if "decisions" not in data:
            raise ValueError("it has no decisions")
        listed = list(FORMAT.opened(data, path)["decisions"])
    except OSError as error:
        raise SotakitError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise DamagedReview(f"{path}: not a review file ({error!s:.150}). {next_step}") from error
    decisions = []
    for number, item in enumerate(listed, 1):
        try:
            decisions.append(Decision.model_validate(item))
        except ValidationError as error:
            fault = error.errors()[0]
            cause = " ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])
            raise DamagedReview(f"{path}: decision {number} cannot be used: {cause}. {next_step}") from error
    return decisions


def stored_decisions(folder: Path) -> list[Decision]:
    next_step = f"Correct it, or replace it with `sotakit review {folder} FILE`, which keeps it under another name."
    return read_decisions(folder / REVIEW, next_step) if (folder / REVIEW).exists() else []


def set_aside(folder: Path) -> Path:
    """Gives the run's damaged review a name that is free, so that a person can still take decisions from it."""
    names = (folder / f"review.damaged-{number}.json" for number in count(1))
    return (folder / REVIEW).rename(next(name for name in names if not name.exists()))


def as_json(decisions: list[Decision]) -> list[dict[str, object]]:
    return [decision.model_dump(mode="json", exclude_none=True) for decision in decisions]


def store_decisions(folder: Path, decisions: list[Decision]) -> None:
    write_whole(folder / REVIEW, json.dumps(FORMAT.stamped({"decisions": as_json(decisions)}), indent=1))
