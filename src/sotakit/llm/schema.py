"""The shape of a reply. The JSON schema stays plain, since patterns and lengths break some servers' grammars."""

from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator

LONGEST_VALUE = 300
_NO_VALUE = frozenset({"", "-", "null", "none", "n/a"})


def _tidy(text: str) -> str:
    if len(text) > LONGEST_VALUE:
        raise ValueError(f"is longer than {LONGEST_VALUE} characters")
    return text.strip()


class Row(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    task: str
    dataset: str
    metric: str
    score: str | None
    model: str | None
    source: str | None

    @field_validator("task", "dataset", "metric")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if not _tidy(name):
            raise ValueError("is empty")
        return _tidy(name)

    @field_validator("score", "model", "source")
    @classmethod
    def _blank_is_null(cls, text: str | None) -> str | None:
        return None if text is None or _tidy(text).lower() in _NO_VALUE else _tidy(text)


class Leaderboard(BaseModel):
    model_config = ConfigDict(extra="forbid")

    results: list[Row]


@cache
def reply_schema() -> dict[str, Any]:
    return Leaderboard.model_json_schema()
