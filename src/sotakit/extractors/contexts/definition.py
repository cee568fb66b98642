"""A context's TOML file. docs/contexts.md describes its keys."""

import hashlib
import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from sotakit.definitions import Definition, load_definition, locate
from sotakit.llm.options import SMALLEST_CONTEXT

_KEYS_OF = {"sections": {"headings", "sentences", "tables"}, "tables": {"tables"}}


class Part(Definition):
    take: Literal["title", "abstract", "sections", "tables", "ranked"]
    headings: str | None = None
    sentences: str | None = None
    tables: Literal["whole", "headers", "none"] = "whole"
    max_words: int | None = Field(default=None, ge=1)
    share: float = Field(default=1, gt=0, le=1)

    @field_validator("headings", "sentences")
    @classmethod
    def _is_a_pattern(cls, pattern: str) -> str:
        if "\b" in pattern:
            raise ValueError(r"\b is a backspace between double quotes; use single quotes")
        try:
            re.compile(pattern)
        except (re.error, OverflowError) as error:
            raise ValueError(f"not a regular expression ({error})") from error
        return pattern

    @model_validator(mode="after")
    def _has_only_its_own_keys(self) -> Self:
        if idle := (self.model_fields_set & _KEYS_OF["sections"]) - _KEYS_OF.get(self.take, set()):
            raise ValueError(f"{min(idle)} has no effect with take = {self.take!r}")
        return self


class ContextDefinition(Definition):
    description: str = ""
    tokens: int | None = Field(default=None, ge=SMALLEST_CONTEXT)
    compact: bool = False
    ids: bool = False
    part: tuple[Part, ...] = Field(min_length=1)
    fallback: tuple[Part, ...] = ()

    @property
    def is_ranked(self) -> bool:
        return any(part.take == "ranked" for part in self.part + self.fallback)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude={"description"}, exclude_defaults=True).encode()).hexdigest()


def load_context(given: str) -> ContextDefinition:
    return load_definition(locate(given, "contexts", ".toml"), ContextDefinition)
