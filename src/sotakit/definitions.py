"""Loads the small files that users edit: contexts, prompts and model presets, shipped or their own."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from sotakit.errors import SotakitError
from sotakit.files import decode
from sotakit.resources import shipped

MAX_BYTES = 1_000_000


class Definition(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


Defined = TypeVar("Defined", bound=Definition)


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    spellings = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower(), sorted(spellings), 1, cutoff)
    return f" (did you mean {spellings[close[0]]}?)" if close else ""


def with_dotted_names(table: Any, *, of_tables: bool = False) -> Any:
    """Joins the names that TOML has split at their points, as it does `2403.08295` and `Llama-3.1` without quotes.

    With `of_tables`, each name leads to a table of plain values, which stays a table.
    """
    if not isinstance(table, Mapping):
        return table
    joined = {}
    for name, value in table.items():
        entries = value if isinstance(value, Mapping) else {}
        plain = {key: entry for key, entry in entries.items() if of_tables and not isinstance(entry, Mapping)}
        longer = {f"{name}.{key}": entry for key, entry in entries.items() if key not in plain}
        if plain or not longer:
            joined[name] = plain or value
        joined |= with_dotted_names(longer, of_tables=of_tables)
    return joined


def locate(given: str, folder: str, ending: str) -> Path:
    """The shipped file of that name, or else the user's own file."""
    names = {file.stem: file for file in sorted(shipped(folder).glob(f"[!_]*{ending}"))}
    if given in names:
        return names[given]
    for path in (Path(given), Path(folder, given + ending)):
        if path.is_file():
            return path
    raise SotakitError(
        f"{given}: neither a file nor one of the {folder}{nearest(given, names)}. "
        f"Give a {ending} file, or one of {', '.join(names)}."
    )


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SotakitError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
    if len(data) > MAX_BYTES:
        raise SotakitError(f"{path}: over {MAX_BYTES // 1_000_000} MB, which is too large. Check the path.")
    return decode(data)


def _keys_of(kind: type[Definition]) -> set[str]:
    schema = kind.model_json_schema()
    return {key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", ())}


def _described(fault: Any, kind: type[Definition]) -> str:
    where = ".".join(str(step + 1 if isinstance(step, int) else step) for step in fault["loc"])
    if fault["type"] != "extra_forbidden":
        return f"{where}: {fault['msg'].removeprefix('Value error, ')}"
    key, keys = str(fault["loc"][-1]), _keys_of(kind)
    if key not in keys:
        return f"{where} is not a known key{nearest(key, keys, 0)}"
    is_top_level = key in kind.model_fields
    return f"{where} is out of place; {key} belongs {'above the first table' if is_top_level else 'in another table'}"


def definition_of(content: Mapping[str, Any], kind: type[Defined], origin: str, advice: str) -> Defined:
    try:
        return kind.model_validate(dict(content))
    except ValidationError as error:
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise SotakitError(f"{origin}: {_described(faults[0], kind)}. {advice}") from error


def load_definition(path: Path, kind: type[Defined]) -> Defined:
    try:
        return definition_of(tomllib.loads(read_text(path)), kind, str(path), "Correct the file.")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SotakitError(f"{path}: not valid TOML ({error}). Correct the file.") from error
