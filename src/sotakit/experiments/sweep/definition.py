"""A sweep's TOML file. docs/experiments.md describes its keys."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, Field, Strict, create_model

from sotakit.definitions import Definition, load_definition, with_dotted_names
from sotakit.llm.options import LLMOptions
from sotakit.options import joined

# What `extract` takes can be fixed for the sweep, fixed for one model, or varied.
_OF_ONE_RUN = ("repeat", "requests", "replies")
_OPTIONS: dict[str, Any] = {item.name: item.type for item in fields(LLMOptions) if item.name not in _OF_ONE_RUN}
_OPTIONS |= {"extractor": Literal["embedded", "prompted"], "min_confidence": Annotated[float, Field(ge=0, le=1)]}
_OPTIONS |= {"bundle": str, "all_rows": bool, "entities": bool, "tagger": str}
_OPTIONS |= {"base_url": Annotated[str, BeforeValidator(joined)]}
_OF_THE_SWEEP = ("max_cost", "cache", "no_cache")
_CHANGE_NO_ANSWER = (*_OF_THE_SWEEP, "api_key_env", "batch", "concurrency", "retries", "timeout")
_Count = Annotated[int, Strict(), Field(ge=1)]


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _switched(value: Any) -> Any:
    return ({} if value else None) if isinstance(value, bool) else value


def _by_model(tables: Any) -> Any:
    return with_dotted_names(tables, of_tables=True)


def _field(name: str, **limits: Any) -> Any:
    return Field(None, validation_alias=AliasChoices(name, "budget") if name == "context_tokens" else None, **limits)


def _fixed(*but: str) -> dict[str, Any]:
    return {name: (kind, _field(name)) for name, kind in _OPTIONS.items() if name not in but}


def _varied() -> dict[str, Any]:
    kinds = {name: kind for name, kind in _OPTIONS.items() if name not in _CHANGE_NO_ANSWER} | {"repeats": _Count}
    return {
        name: (Annotated[list[kind], BeforeValidator(_listed)], _field(name, min_length=1))  # type: ignore[valid-type]
        for name, kind in kinds.items()
    }


_Fixed: Any = create_model("Fixed", __base__=Definition, **_fixed())
_OfModel: Any = create_model("OfModel", __base__=Definition, **_fixed("model", "extractor", *_OF_THE_SWEEP))
_Grid: Any = create_model("Grid", __base__=Definition, **_varied())


class Halving(Definition):
    first: int = Field(default=30, ge=6)  # with fewer papers, no paired test can reach 5%


class SweepDefinition(_Fixed):  # type: ignore[misc]
    description: str = ""
    input: str | None = None
    gold: str | None = None
    out: str | None = None
    arxiv_url: str | None = None
    sample: _Count | None = None
    seed: int = Field(default=0, ge=0)
    repeats: _Count = 1
    measure: str | None = None
    raw: bool = False
    scored_only: bool = False
    fill_failed: Literal["unanswerable"] | None = None
    halving: Annotated[Halving | None, BeforeValidator(_switched)] = None
    models: Annotated[dict[str, _OfModel], BeforeValidator(_by_model)] = Field(default_factory=dict)
    grid: Annotated[list[_Grid], BeforeValidator(_listed)] = Field(min_length=1)

    @property
    def fixed(self) -> dict[str, Any]:
        return {name: value for name, value in given_in(self).items() if name in _OPTIONS}


def given_in(table: Any) -> dict[str, Any]:
    return {name: getattr(table, name) for name in type(table).model_fields if name in table.model_fields_set}


def load_sweep(path: Path) -> SweepDefinition:
    return load_definition(path, SweepDefinition)


def beside(sweep_file: Path, given: str) -> str:
    """A path in the file is taken from the file's folder. If nothing is there, it is a name or a path as typed."""
    path = sweep_file.parent / Path(given).expanduser()
    return os.path.abspath(path) if path.exists() else given
