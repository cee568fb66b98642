"""The reply of an LLM that was asked for entities: its schema, and reading it."""

from functools import cache
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from sotakit.errors import PaperFailure
from sotakit.llm.calls import Reply
from sotakit.llm.loose_json import values_in
from sotakit.llm.replies import MAX_CHARACTERS, final_answer

Label = Literal[
    "MLModel", "ModelArchitecture", "MLModelGeneric", "Method", "Task",
    "Dataset", "DatasetGeneric", "Datasource", "ReferenceLink", "URL",
]  # fmt: skip
_SPELLINGS = {label.lower(): label for label in get_args(Label)}


class Said(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    label: Label
    text: str


class Entities(BaseModel):
    model_config = ConfigDict(extra="forbid")

    entities: list[Said]


@cache
def entity_schema() -> dict[str, Any]:
    return Entities.model_json_schema()


def _said(item: Any) -> Said | None:
    try:
        return Said(label=_SPELLINGS["".join(filter(str.isalpha, item["label"])).lower()], text=item["text"])
    except (KeyError, TypeError, ValidationError):
        return None


def read_entities(reply: Reply) -> tuple[list[Said], int]:
    """The valid entities, and how many were not. A cut-off list fails, as it would pass for a complete one."""
    if reply.refusal or reply.finish_reason == "content_filter":
        raise PaperFailure("the model refused to answer")
    for found in reversed(list(values_in(final_answer(reply.text[:MAX_CHARACTERS])))):
        if found.state == "cut off":
            raise PaperFailure("the model's reply was cut off. Raise --reply-tokens")
        items = found.value.get("entities") if isinstance(found.value, dict) else found.value
        if found.state == "whole" and isinstance(items, list):
            valid = [said for item in items if (said := _said(item))]
            if valid or not items:
                return valid, len(items) - len(valid)
    raise PaperFailure("the model's reply holds no list of entities")
