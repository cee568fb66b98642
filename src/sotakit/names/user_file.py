"""Reads the user's own benchmarks from a TOML or CSV file."""

import csv
import io
import logging
import re
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field, StringConstraints, ValidationError

from sotakit.definitions import Definition, load_definition, nearest, read_text
from sotakit.errors import SotakitError
from sotakit.names.benchmark import Benchmark
from sotakit.names.directions import Direction, by_arrow
from sotakit.names.identity import dataset_key

log = logging.getLogger("sotakit")

LONGEST_NAME = 200  # characters

_COLUMNS = {
    "name": ("name", "benchmark", "dataset"),
    "spellings": ("spellings", "spelling", "aliases"),
    "task": ("task",),
    "metrics": ("metrics", "metric"),
    "direction": ("direction",),
}
_COLUMN_OF = {heading: column for column, headings in _COLUMNS.items() for heading in headings}
_SEPARATOR = re.compile(r"[|;\n]|,(?!\d{3}\b)(?![^()]{0,200}\))")
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b]")  # colour codes and padding, from pasted text


def _tidy(value: Any) -> Any:
    return " ".join(_UNSEEN.sub("", value).split()) if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [part for part in _SEPARATOR.split(value) if part.strip()] if isinstance(value, str) else value


def _direction(value: Any) -> Any:
    return by_arrow(value) or value.strip().lower() or None if isinstance(value, str) else value


_Name = Annotated[str, StringConstraints(min_length=1, max_length=LONGEST_NAME), BeforeValidator(_tidy)]
_Names = Annotated[tuple[_Name, ...], BeforeValidator(_listed)]


class _Entry(Definition):
    name: _Name
    spellings: _Names = Field((), validation_alias=AliasChoices(*_COLUMNS["spellings"]))
    task: Annotated[_Name | None, BeforeValidator(lambda value: _tidy(value) or None)] = None
    metrics: _Names = Field((), validation_alias=AliasChoices(*_COLUMNS["metrics"]))
    direction: Annotated[Direction | None, BeforeValidator(_direction)] = None

    def benchmark(self) -> Benchmark:
        lower = None if self.direction is None else self.direction == "lower"
        return Benchmark(self.name, self.spellings, self.task, self.metrics, lower)


class _File(Definition):
    benchmark: list[_Entry] = Field([], validation_alias=AliasChoices("benchmark", "benchmarks"))


def read_benchmarks(path: Path) -> list[Benchmark]:
    ending = path.suffix.lower()
    if ending == ".toml":
        entries = load_definition(path, _File).benchmark
    elif ending in (".csv", ".tsv", ".txt"):
        entries = _from_csv(path)
    else:
        raise SotakitError(f"{path}: not a .toml or .csv file. Save the benchmarks as one of those.")
    if not entries:
        raise SotakitError(f"{path}: lists no benchmark. Add a [[benchmark]] table (TOML) or a row (CSV) for each.")
    benchmarks = list(dict.fromkeys(entry.benchmark() for entry in entries))
    owners: dict[str, Benchmark] = {}
    for benchmark in benchmarks:
        for name in benchmark.names:
            if (other := owners.setdefault(dataset_key(name), benchmark)) != benchmark:
                raise SotakitError(
                    f"{path}: {name!r} is a name of two entries, {other.name!r} and {benchmark.name!r}. "
                    "Merge them, or take it out of one."
                )
    return benchmarks


def _from_csv(path: Path) -> list[_Entry]:
    text = re.sub(r"\Asep=.\n", "", read_text(path))
    heading = text.lstrip().partition("\n")[0]
    # A lone column has no delimiter, and a spreadsheet would have quoted its commas.
    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=heading.count), skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, row) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise SotakitError(f"{path}, line {reader.line_num}: not valid CSV ({error}). Check its quotes.") from error
    columns = _columns(path, rows[0][1]) if rows else []
    return [_entry(f"{path}, line {line}", columns, row) for line, row in rows[1:]]


def _columns(path: Path, headings: list[str]) -> list[str]:
    """The column that each heading names. Any other heading, such as that of a user's notes, stays as it is."""
    columns = [_COLUMN_OF.get(heading, heading) for heading in (heading.strip().lower() for heading in headings)]
    if "name" not in columns:
        raise SotakitError(
            f"{path}: has no column called name. The first row must name the columns, out of {', '.join(_COLUMNS)}."
        )
    for column in filter(None, columns):
        if column not in _COLUMNS:
            log.warning("%s: the column %.60r is not known, and is left out%s", path, column, nearest(column, _COLUMNS))
        elif columns.count(column) > 1:
            raise SotakitError(f"{path}: two columns give the {column}. Keep one of them.")
    return columns


def _entry(where: str, columns: list[str], row: list[str]) -> _Entry:
    filled = [(column, cell) for column, cell in zip_longest(columns, row, fillvalue="") if cell.strip()]
    if not all(column for column, _ in filled):
        raise SotakitError(f"{where}: a cell stands under no heading. Put | between spellings, or quote the cell.")
    try:
        return _Entry.model_validate({column: cell for column, cell in filled if column in _COLUMNS})
    except ValidationError as error:
        fault = error.errors()[0]
        raise SotakitError(f"{where}: {fault['loc'][0]}: {fault['msg']}. Correct the file.") from error
