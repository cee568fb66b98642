"""The user's aliases, from a file or a dict, which override names, directions and what is known of papers."""

import datetime
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, StringConstraints, ValidationInfo, field_validator

from sotakit.definitions import Definition, definition_of, load_definition, nearest, with_dotted_names
from sotakit.files import AnyPath
from sotakit.names import Benchmarks
from sotakit.names.directions import Direction
from sotakit.names.identity import Key, metric_key
from sotakit.runs import Run
from sotakit.runs.reviews import stored_decisions

log = logging.getLogger("sotakit")

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
NameOrNone = Annotated[str, StringConstraints(strip_whitespace=True)]  # empty for none
_KEY_OF = {facet: facet for facet in ("task", "dataset", "metric", "subset", "split", "setting")} | {"system": "model"}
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


_NO_FACTS = PaperFacts()


def _identity(facet: str) -> Key:
    return Benchmarks.load().key_of(facet)


class Aliases(Definition):
    task: dict[str, Name] = {}  # noqa: RUF012
    dataset: dict[str, Name] = {}  # noqa: RUF012
    metric: dict[str, Name] = {}  # noqa: RUF012
    system: dict[str, Name] = {}  # noqa: RUF012
    subset: dict[str, NameOrNone] = {}  # noqa: RUF012
    split: dict[str, NameOrNone] = {}  # noqa: RUF012
    setting: dict[str, NameOrNone] = {}  # noqa: RUF012
    dataset_task: dict[str, Name] = {}  # noqa: RUF012
    direction: dict[str, Annotated[Direction, _in_lower_case]] = {}  # noqa: RUF012
    papers: dict[str, PaperFacts] = {}  # noqa: RUF012

    @field_validator("*", mode="before")
    @classmethod
    def _whole_names(cls, table: Any, info: ValidationInfo) -> Any:
        return with_dotted_names(table, of_tables=info.field_name == "papers")

    @classmethod
    def load(cls, given: AnyPath | Mapping[str, Any] | None, runs: Sequence[Run] = ()) -> "Aliases":
        """Warns of what matches nothing in `runs`, since a mistyped name would otherwise go unnoticed."""
        if given is None:
            return cls()
        if isinstance(given, Mapping):
            origin, aliases = "aliases", definition_of(given, cls, "aliases", "Correct the dict.")
        else:
            origin, aliases = str(given), load_definition(Path(given), cls)
        if runs and (unmatched := list(aliases._unmatched(runs))):
            log.warning(
                "%s: %d name(s) match nothing in the runs: %s", origin, len(unmatched), "; ".join(unmatched[:5])
            )
        return aliases

    def _unmatched(self, runs: Sequence[Run]) -> Iterator[str]:
        named: list[Any] = [result for run in runs for answer in run.answers.values() for result in answer.results]
        named += [decision for run in runs for decision in stored_decisions(run.path)]
        tables = {facet: facet for facet in _KEY_OF} | {"dataset_task": "dataset", "direction": "metric"}
        for table, facet in tables.items():
            if listed := getattr(self, table):
                names = {name for item in named if (name := getattr(item, _KEY_OF[facet], None))}
                if table != facet:
                    names |= {self.name(facet, name) for name in names}
                key = _identity(facet)
                keys = set(map(key, names))
                yield from (f"[{table}] {old}{nearest(old, names)}" for old in listed if key(old) not in keys)
        papers = {paper for run in runs for paper in run.answers}
        yield from (f"[papers] {paper}{nearest(paper, papers)}" for paper in self.papers if paper not in papers)

    @cached_property
    def _by_key(self) -> dict[tuple[str, str], str]:
        return {(f, _identity(f)(old)): new for f in _KEY_OF for old, new in getattr(self, f).items()}

    @cached_property
    def chosen_names(self) -> frozenset[str]:
        return frozenset(self._by_key.values())

    def name(self, facet: str, name: str) -> str:
        """An alias also covers the spellings of its name."""
        listed: dict[str, str] = getattr(self, facet)
        return listed.get(name, self._by_key.get((facet, _identity(facet)(name)), name)) if listed else name

    def stated(self, facet: str, name: str | None) -> str | None:
        """The same for a name that may be absent, or that an empty alias clears."""
        return (self.name(facet, name) or None) if name else None

    @cached_property
    def _tasks(self) -> dict[str, str]:
        return {_identity("dataset")(self.name("dataset", name)): task for name, task in self.dataset_task.items()}

    def task_of(self, dataset: str) -> str | None:
        """`dataset` is a name after its alias."""
        return self._tasks.get(_identity("dataset")(dataset)) if self._tasks else None

    def direction_of(self, metric: str) -> Direction | None:
        return next((way for name, way in self.direction.items() if metric_key(name) == metric_key(metric)), None)

    def facts_of(self, paper: str) -> PaperFacts:
        return self.papers.get(paper, _NO_FACTS)

    def renamed(self, record: dict[str, Any]) -> dict[str, Any]:
        facts = self.facts_of(record["paper"]).model_dump(exclude_none=True)
        names = {key: self.stated(facet, record[key]) for facet, key in _KEY_OF.items() if getattr(self, facet)}
        record = record | facts | names
        return record | {"task": self.task_of(record["dataset"]) or record["task"]}
