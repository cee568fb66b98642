"""The reply that labels tables: its schema, and how it is read. It has no place for a score."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from sotakit.llm.loose_json import Unfinished, values_in
from sotakit.llm.replies import MAX_CHARACTERS, final_answer
from sotakit.llm.schema import LONGEST_VALUE
from sotakit.paper.result_table import FACETS, Kind, Role

_LISTS = ("skip", *FACETS)


class _Strict(BaseModel):
    """OpenAI's strict mode takes no optional and no further keys. A docstring below this one would be sent."""

    model_config = ConfigDict(extra="forbid")


class Name(_Strict):
    at: str
    value: str

    @field_validator("value", mode="before")
    @classmethod
    def _is_a_name(cls, value: Any) -> Any:
        if isinstance(value, str) and len(value) > LONGEST_VALUE:
            raise ValueError(f"is longer than {LONGEST_VALUE} characters")
        return "" if value is None else value


class Whose(_Strict):
    at: str
    value: Role


class Skip(_Strict):
    at: str
    value: bool


class TableLabels(_Strict):
    table: int
    kind: Kind
    skip: list[Skip]
    dataset: list[Name]
    task: list[Name]
    subset: list[Name]
    split: list[Name]
    metric: list[Name]
    setting: list[Name]
    system: list[Name]
    role: list[Whose]

    @classmethod
    def of(cls, given: dict[str, Any]) -> "TableLabels":
        """A model that no grammar binds may leave out an empty list, or add a key."""
        stated = {name: given[name] for name in ("table", "kind") if name in given}
        return cls.model_validate(stated | {name: given.get(name) or [] for name in _LISTS})


class LabelledTables(_Strict):
    tables: list[TableLabels]


@cache
def tables_schema() -> dict[str, Any]:
    return LabelledTables.model_json_schema()


@dataclass(slots=True)
class TablesReading:
    tables: list[TableLabels] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def _listed(value: Any) -> list[dict[str, Any]]:
    items = value.get("tables", [value]) if isinstance(value, dict) else value
    if not isinstance(items, list):
        return []
    return [item for item in items if isinstance(item, dict) and "table" in item and not isinstance(item, Unfinished)]


def read_tables(text: str) -> TablesReading:
    """The tables whose labels are whole and valid, in the order of the reply, drafts included."""
    if len(text) > MAX_CHARACTERS:
        return TablesReading(problems=[f"the reply is longer than {MAX_CHARACTERS:,} characters"])
    text, reading = final_answer(text), TablesReading()
    for found in values_in(text):
        if found.state == "broken" and isinstance(found.value, dict) and "tables" in found.value:
            reading.problems.append(f"the JSON is invalid at {text[found.end : found.end + 30]!r}")
        for item in _listed(found.value):
            try:
                reading.tables.append(TableLabels.of(item))
            except ValidationError as error:
                fault = error.errors()[0]
                where = ".".join(map(str, fault["loc"]))
                reading.problems.append(f"table {item['table']!s:.10}, {where:.40}: {fault['msg']}")
    return reading
