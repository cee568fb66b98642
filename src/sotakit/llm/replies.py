"""Reads a model's reply into rows, whatever it wrapped them in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from pydantic import ValidationError

from sotakit.llm.loose_json import Found, Unfinished, values_in
from sotakit.llm.schema import Row

MAX_CHARACTERS = 1_000_000
_THINKING = re.compile(r"\s*(?:<(think|thinking|reasoning)>|\[(THINK)\])")
_UNANSWERABLE = re.compile(
    r"(?:^|\n|\b(?:answer|is):? )[\W_]{0,12}unanswerable(?:[\W_]{0,12}$|[.:][^\d{\[]{0,400}$)", re.IGNORECASE
)
_WRAPPERS = frozenset({"results", "result", "leaderboard", "leaderboards", "tuples", "answer"})
_REQUIRED = ("task", "dataset", "metric", "score")


@dataclass(slots=True)
class Reading:
    """With no rows and no problem, the model said that the paper has no results."""

    rows: list[Row] = field(default_factory=list)
    problem: str | None = None
    cut_off: bool = False


def final_answer(text: str) -> str:
    if opening := _THINKING.match(text):
        return text.partition(f"</{opening[1]}>" if opening[1] else "[/THINK]")[2]
    return text.rpartition("</think>")[2]  # some chat templates write the opening tag themselves


def _lowered(item: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in item.items()}


def _is_row(value: Any) -> bool:
    return isinstance(value, dict) and not _lowered(value).keys().isdisjoint(_REQUIRED)


def _items(value: Any, *, is_listed: bool = False) -> Iterator[Any]:
    """What stands where rows are expected, valid or not."""
    if _is_row(value):
        yield value
    elif isinstance(value, list):
        if is_listed and len(value) == len(_REQUIRED) and all(isinstance(part, str) for part in value):
            yield dict(zip(_REQUIRED, value, strict=True))
        else:
            yield from (item for part in value for item in _items(part, is_listed=True))
    elif isinstance(value, dict):
        holders = [items for part in value.values() if any(map(_is_row, items := list(_items(part))))]
        if holders:
            yield from chain(*holders)
        elif is_listed:
            yield value
    elif is_listed:
        yield value


def _says_none(found: Found, text: str) -> bool:
    if found.state != "whole":
        return False
    if isinstance(found.value, dict):
        members = _lowered(found.value)
        answers = [members[key] for key in _WRAPPERS & members.keys()]
        return members.get("unanswerable") is True or any(
            answer == [] or str(answer).strip("[']").lower() == "unanswerable" for answer in answers
        )
    # A bare [] counts only on a line of its own, since prose has brackets too.
    line = text[max(0, found.start - 20) : found.start].rpartition("\n")[2] + text[found.end :][:20].partition("\n")[0]
    is_alone = re.fullmatch(r"[\s`.]*(?:json|answer:)?[\s`.]*", line, re.IGNORECASE)
    return bool(is_alone) and found.value in ([], ["unanswerable"])


def _row(item: Any) -> Row:
    if isinstance(item, dict):
        given = {name: value for name, value in _lowered(item).items() if name in Row.model_fields}
        item = given | {name: given[name] if isinstance(given.get(name), str) else None for name in ("model", "source")}
    return Row.model_validate(item)


def _reading_of(answer: list[Found], text: str) -> Reading:
    reading = Reading(cut_off=answer[-1].state == "cut off")
    problems = [f"the JSON is invalid at {text[f.end : f.end + 30]!r}" for f in answer if f.state == "broken"]
    items = [item for found in answer for item in _items(found.value) if not isinstance(item, Unfinished)]
    for place, item in enumerate(items):
        try:
            reading.rows.append(_row(item))
        except ValidationError as error:
            for fault in error.errors():
                problems.append(f"{'.'.join(map(str, ('results', place, *fault['loc'])))}: {fault['msg']}")
    if not reading.rows and not problems:
        ends_early = "the JSON ends before its first result is complete"
        problems = [ends_early if reading.cut_off else "results is no list of objects with task, dataset and metric"]
    reading.rows = list(dict.fromkeys(reading.rows))
    reading.problem = "; ".join(problems[:5]) or None
    return reading


def _is_single(found: Found) -> bool:
    return isinstance(found.value, dict) and not any(isinstance(part, list) for part in found.value.values())


def read_reply(text: str) -> Reading:
    """The last answer counts, since an earlier one is a draft. Objects that follow one another are one answer."""
    if len(text) > MAX_CHARACTERS:
        return Reading(problem=f"the reply is longer than {MAX_CHARACTERS:,} characters")
    text = final_answer(text).strip()
    answer: list[Found] | None = None
    for found in values_in(text):
        if any(map(_is_row, _items(found.value))):
            if answer and (answer[-1].state == "broken" or (_is_single(answer[-1]) and _is_single(found))):
                is_new_block = "```" in text[answer[-1].end : found.start] and not _is_single(found)
                answer = [] if is_new_block else answer
                answer.append(found)
            else:
                answer = [found]
        elif _says_none(found, text):
            answer = []
        elif isinstance(found.value, dict) and not _WRAPPERS.isdisjoint(_lowered(found.value)):
            answer = answer or [found]
    if answer:
        return _reading_of(answer, text)
    if answer is not None or _UNANSWERABLE.search(text[-600:]):
        return Reading()
    return Reading(problem="the reply holds no JSON object with a results list" if text else "the reply is empty")
