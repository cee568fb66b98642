"""The user's alias file, which overrides names, directions and what is known of papers."""

import datetime
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, StringConstraints

from sotakit.catalogue import FIELDS, Field
from sotakit.definitions import Definition, load_definition, nearest
from sotakit.names.directions import Direction
from sotakit.names.identity import KEYS, metric_key
from sotakit.runs import Run
from sotakit.runs.reviews import stored_decisions

log = logging.getLogger("sotakit")

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_in_lower_case = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


def _date(value: object) -> str:
    """A year, a month or a day, as text or as one of TOML's own numbers and dates."""
    text = str(value.date() if isinstance(value, datetime.datetime) else value).strip()
    if match := re.fullmatch(r"([12]\d{3})(?:-(\d\d)(?:-(\d\d))?)?", text, re.ASCII):
        with suppress(ValueError):
            datetime.date(*map(int, match.groups("1")))
            return text
    raise ValueError(f'{text!r:.40} is not a date; write it like "2024", "2024-05" or "2024-05-31"')


def _url(value: object) -> str:
    if not re.fullmatch(r"https?://\S+", text := str(value).strip()):
        raise ValueError(f"{text!r:.80} is not a web address; begin it with https://, and leave out spaces")
    return text


class PaperFacts(Definition):
    date: Annotated[str | None, BeforeValidator(_date)] = None
    url: Annotated[str | None, BeforeValidator(_url)] = None


class Aliases(Definition):
    task: dict[str, Name] = {}  # noqa: RUF012
    dataset: dict[str, Name] = {}  # noqa: RUF012
    metric: dict[str, Name] = {}  # noqa: RUF012
    direction: dict[str, Annotated[Direction, _in_lower_case]] = {}  # noqa: RUF012
    papers: dict[str, PaperFacts] = {}  # noqa: RUF012

    @classmethod
    def load(cls, path: Path | None, runs: Sequence[Run] = ()) -> "Aliases":
        """Warns of what matches nothing in `runs`, since a mistyped name would otherwise go unnoticed."""
        aliases = load_definition(path, cls) if path else cls()
        if path and runs and (unmatched := list(aliases._unmatched(runs))):
            log.warning("%s: %d name(s) match nothing in the runs: %s", path, len(unmatched), "; ".join(unmatched[:5]))
        return aliases

    def _unmatched(self, runs: Sequence[Run]) -> Iterator[str]:
        named: list[Any] = [result for run in runs for answer in run.answers.values() for result in answer.results]
        named += [decision for run in runs for decision in stored_decisions(run.path)]
        found = {field: {name for item in named if (name := getattr(item, field))} for field in FIELDS}
        tables: list[tuple[str, Field, set[str]]] = [(field, field, found[field]) for field in FIELDS]
        tables.append(("direction", "metric", {self.name("metric", name) for name in found["metric"]}))
        for table, field, names in tables:
            key = KEYS[field]
            keys = set(map(key, names))
            yield from (f"[{table}] {old}{nearest(old, names)}" for old in getattr(self, table) if key(old) not in keys)
        papers = {paper for run in runs for paper in run.answers}
        yield from (f"[papers] {paper}{nearest(paper, papers)}" for paper in self.papers if paper not in papers)

    @cached_property
    def _by_key(self) -> dict[tuple[Field, str], str]:
        return {(f, KEYS[f](old)): new for f in FIELDS for old, new in getattr(self, f).items()}

    def name(self, field: Field, name: str) -> str:
        """An alias also covers the spellings of its name."""
        listed: dict[str, str] = getattr(self, field)
        return listed.get(name) or self._by_key.get((field, KEYS[field](name)), name) if listed else name

    def direction_of(self, metric: str) -> Direction | None:
        return next((way for name, way in self.direction.items() if metric_key(name) == metric_key(metric)), None)

    def renamed(self, record: dict[str, Any]) -> dict[str, Any]:
        facts = self.papers.get(record["paper"], PaperFacts()).model_dump(exclude_none=True)
        return record | facts | {field: self.name(field, record[field]) for field in FIELDS}
