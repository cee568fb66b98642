"""The user's alias file, which overrides names, directions and what is known of papers."""

import datetime
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, StringConstraints

from sotakit.catalogue import FIELDS, Field
from sotakit.definitions import Definition, load_definition
from sotakit.leaderboards.names import Keys
from sotakit.names.directions import Direction

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_as_text = BeforeValidator(lambda value: str(value) if isinstance(value, int | datetime.date) else value)
_in_lower_case = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class PaperFacts(Definition):
    date: Annotated[str, StringConstraints(pattern=r"^[12]\d{3}(-(0[1-9]|1[0-2])(-[0-3]\d)?)?$"), _as_text] | None = (
        None
    )
    url: Annotated[str, StringConstraints(pattern=r"^https?://\S+$")] | None = None


class Aliases(Definition):
    task: dict[str, Name] = {}  # noqa: RUF012
    dataset: dict[str, Name] = {}  # noqa: RUF012
    metric: dict[str, Name] = {}  # noqa: RUF012
    direction: dict[str, Annotated[Direction, _in_lower_case]] = {}  # noqa: RUF012
    papers: dict[str, PaperFacts] = {}  # noqa: RUF012

    @classmethod
    def load(cls, path: Path | None) -> "Aliases":
        return load_definition(path, cls) if path else cls()

    @cached_property
    def _by_key(self) -> dict[tuple[Field, str], str]:
        return {(f, Keys(f, ())(old)): new for f in FIELDS for old, new in getattr(self, f).items()}

    def name(self, field: Field, name: str) -> str:
        """An alias also covers the spellings of its name."""
        listed: dict[str, str] = getattr(self, field)
        return listed.get(name) or self._by_key.get((field, Keys(field, ())(name)), name) if listed else name

    def direction_of(self, metric: str) -> Direction | None:
        key = Keys("metric", ())
        return next((direction for name, direction in self.direction.items() if key(name) == key(metric)), None)

    def renamed(self, record: dict[str, Any]) -> dict[str, Any]:
        facts = self.papers.get(record["paper"], PaperFacts()).model_dump(exclude_none=True)
        return record | facts | {field: self.name(field, record[field]) for field in FIELDS}
