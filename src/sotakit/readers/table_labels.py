"""Table labels as gold: a JSONL file with a line for each paper, and in it a record for each number of its tables."""

import lzma
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from sotakit.errors import SotakitError
from sotakit.files import decode, is_litter

MAX_BYTES = 500_000_000

Spellings = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value or ())
]
Line = TypeVar("Line", bound=BaseModel)


class LabelledNumber(BaseModel):
    """Each facet lists the spellings that are right, the best first."""

    model_config = ConfigDict(frozen=True)

    table: int | str | None = None  # scoring goes by the numbers alone
    score: str
    kind: Literal["main", "analysis", "other"]
    own: Literal["main", "variant", "no"] | None = None
    task: Spellings = ()
    dataset: Spellings = ()
    subset: Spellings = ()
    split: Spellings = ()
    metric: Spellings = ()
    setting: Spellings = ()
    system: Spellings = ()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.kind != "other" and not (self.own and self.dataset and self.metric and self.system):
            raise ValueError("a score needs own, dataset, metric and system")
        return self


class LabelledPaper(BaseModel):
    paper: str
    cells: list[LabelledNumber]


class ExportedRow(BaseModel):
    """What scoring reads of a record that `export` writes."""

    paper: str
    likely: bool
    score: str | None
    own: bool | None
    dataset: str | None
    metric: str | None
    task: str | None = None
    model: str | None = None
    subset: str | None = None
    split: str | None = None
    setting: str | None = None
    probability: float | None = Field(None, ge=0, le=1)


def is_jsonl(path: Path) -> bool:
    return path.suffix.lower() == ".jsonl" and not path.is_dir()


def _fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    where = ".".join(str(step + 1 if isinstance(step, int) else step) for step in fault["loc"])
    return f"{where}: {fault['msg'].removeprefix('Value error, ')}".removeprefix(": ")


def checked(record: Mapping[str, Any], kind: type[Line], what: str) -> Line:
    try:
        return kind.model_validate(record)
    except ValidationError as error:
        raise SotakitError(f"{what} cannot be scored ({_fault(error)}). Correct it.") from error


def _lines(path: Path, kind: type[Line], what: str) -> Iterator[tuple[int, Line]]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SotakitError(f"{path}: over {MAX_BYTES // 1_000_000} MB, which is too large. Split it.")
        with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as file:
            text = decode(file.read(MAX_BYTES))
    except (lzma.LZMAError, EOFError) as error:
        raise SotakitError(f"{path}: damaged ({error}). Fetch it again.") from error
    except OSError as error:
        raise SotakitError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield number, kind.model_validate_json(line)
        except ValidationError as error:
            raise SotakitError(
                f"{path}, line {number}: not {what} ({_fault(error)}). Correct it, as docs/scoring.md describes."
            ) from error


def read_table_labels(path: Path) -> dict[str, list[LabelledNumber]]:
    labels: dict[str, list[LabelledNumber]] = {}
    for number, line in _lines(path, LabelledPaper, "a paper's table labels"):
        if labels.setdefault(line.paper, line.cells) is not line.cells:
            raise SotakitError(f"{path}, line {number}: {line.paper} is labelled twice. Keep one of its lines.")
    if not labels:
        raise SotakitError(f"{path}: labels no paper. Check the path.")
    return labels


def read_export(path: Path) -> list[ExportedRow]:
    return [row for _, row in _lines(path, ExportedRow, "a row of `sotakit export`")]


def labels_beside(given: Path) -> tuple[Path, Path]:
    """A folder of papers and its file of labels, given either. The file is beside it, of its name, or alone in it."""
    if not given.exists():
        raise SotakitError(f"{given}: no such file or folder. Check the path.")
    if not given.is_dir():
        return given.with_suffix("") if given.with_suffix("").is_dir() else given.parent, given
    place = Path(os.path.abspath(given))
    beside = place.parent / f"{place.name}.jsonl"
    inside = [file for file in sorted(given.iterdir()) if is_jsonl(file) and not is_litter(file.name)]
    if beside.is_file() or len(inside) == 1:
        return given, beside if beside.is_file() else inside[0]
    found = f"{len(inside)} .jsonl files" if inside else "no table labels"
    raise SotakitError(f"{given}: has {found}. Put the labels in {beside}, or give their file in place of the folder.")
