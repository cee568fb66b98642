"""Expands a sweep's grids into configurations, each with a cell for every repeat."""

import hashlib
import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from sotakit.definitions import nearest
from sotakit.errors import SotakitError
from sotakit.experiments.sweep.definition import SweepDefinition, beside, given_in
from sotakit.extractors.model import TablesModel
from sotakit.extractors.prompted.config import NOT_FOR_TABLES, PromptConfig
from sotakit.llm.options import LLMOptions
from sotakit.llm.templates import Prompt
from sotakit.resources import VERSION
from sotakit.runs.extraction import runner_for
from sotakit.runs.prompting import Prompted
from sotakit.runs.runner import Runner

Values = dict[str, Any]

MOST_CELLS = 2000
_OF_BOTH_EXTRACTORS = ("extractor", "min_confidence", "all_rows", "bundle", "entities", "tagger")
_FILES = {
    "context": ".toml",
    "prompt": ".j2",
    "model": ".toml",
    "examples": "",
    "bundle": "",
    "tagger": "",
}  # and endings


@dataclass(frozen=True, slots=True)
class Cell:
    """An ordinary run. Its name comes from its settings alone, so no change elsewhere in the grid moves it."""

    name: str
    runner: Runner
    tables: TablesModel

    @property
    def config(self) -> PromptConfig | None:
        return self.runner.config if isinstance(self.runner, Prompted) else None

    def with_options(self, **changes: Any) -> "Cell":
        """For options that change no answer."""
        if (config := self.config) is None:
            return self
        return replace(self, runner=Prompted(replace(config, options=replace(config.options, **changes))))


@dataclass(frozen=True, slots=True)
class Configuration:
    name: str
    factors: Values  # None for a factor that does not apply, such as the embedded extractor's prompt
    cells: list[Cell]


def _short(factor: str, value: Any) -> str:
    if factor in _FILES:
        return Path(value).name.removesuffix(_FILES[factor])
    return value if factor == "extractor" else f"{factor}={value}"


class _Expansion:
    def __init__(self, definition: SweepDefinition, file: Path) -> None:
        self.definition, self.file = definition, file
        self._tables = cache(TablesModel.chosen)
        self._prompt = cache(lambda prompt: Prompt.load(self._path("prompt", prompt)))

    def _path(self, name: str, value: Any) -> Any:
        return beside(self.file, value) if name in _FILES and value.endswith(_FILES[name]) else value

    def combinations(self) -> Iterator[tuple[Values, int]]:
        for grid in map(given_in, self.definition.grid):
            repeats = max(grid.pop("repeats", [self.definition.repeats]))
            if math.prod(map(len, grid.values())) * repeats > MOST_CELLS:
                raise SotakitError(f"a grid has more than {MOST_CELLS:,} cells. Split the sweep.")
            for chosen in itertools.product(*grid.values()):
                yield self._applicable(dict(zip(grid, chosen, strict=True))), repeats

    def _applicable(self, varied: Values) -> Values:
        """Without what has no effect, so that the embedded extractor runs once and not once for each prompt."""
        fixed = self.definition.fixed
        own = self.definition.models.get((fixed | varied).get("model", ""))
        values = fixed | (given_in(own) if own else {}) | varied
        is_bare = "model" not in values and varied.keys() <= set(_OF_BOTH_EXTRACTORS)
        if values.get("extractor", "embedded" if is_bare or values.get("model") == "embedded" else None) == "embedded":
            return {name: values[name] for name in _OF_BOTH_EXTRACTORS if name in values} | {"extractor": "embedded"}
        if "model" not in values:
            raise SotakitError('prompted cells need a model. Add model = ["NAME"] to the grid.')
        if values.get("backend") == "vllm":
            values.pop("base_url", None)
        prompt = self._prompt(values.get("prompt", LLMOptions.prompt))
        if prompt.labels_tables:
            values = {name: value for name, value in values.items() if name not in NOT_FOR_TABLES}
        else:
            values.pop("ask_below", None)
        if "examples" not in prompt.variables or (prompt.labels_tables and "examples" not in values):
            values = {name: value for name, value in values.items() if name not in ("shots", "examples")}
        return values | {"extractor": "prompted"}

    def cell(self, values: Values, repeat: int) -> Cell:
        options = {name: self._path(name, value) for name, value in values.items() if name != "max_cost"}
        extractor, floor, all_rows, *models = (options.pop(name, None) for name in _OF_BOTH_EXTRACTORS)
        tables = self._tables(*models)
        runner = runner_for(LLMOptions(**options, repeat=repeat), tables, float(floor or 0), bool(all_rows))
        identity = runner.identity()
        named = [_short(n, identity["settings"][n]) for n in ("model", "context", "prompt") if extractor == "prompted"]
        slug = "-".join(re.sub(r"[^A-Za-z0-9_.]+", "-", part)[:40] for part in named or [extractor]).strip(".-")
        return Cell(f"{slug}-{hashlib.sha256(ascii((VERSION, identity)).encode()).hexdigest()[:8]}", runner, tables)


def _names(all_factors: list[Values]) -> Iterator[str]:
    seen: list[str] = []
    for factors in all_factors:
        shown = {name: value for name, value in factors.items() if value not in (None, "prompted")}
        name = " / ".join(itertools.starmap(_short, shown.items())) or "prompted"
        yield f"{name} ({seen.count(name) + 1})" if name in seen else name
        seen.append(name)


def _check_model_tables(definition: SweepDefinition) -> None:
    used = [model for grid in definition.grid for model in grid.model or ()] + [definition.model or ""]
    for name in definition.models.keys() - set(used):
        raise SotakitError(f"models.{name} is not a model of the grid{nearest(name, used)}. Correct the file.")


def configurations(definition: SweepDefinition, file: Path) -> list[Configuration]:
    """Everything is loaded and checked here, so that no mistake in the file shows only after hours."""
    expansion = _Expansion(definition, file)
    found: dict[str, tuple[Values, list[Cell]]] = {}
    try:
        _check_model_tables(definition)
        for values, repeats in expansion.combinations():
            count = repeats if values["extractor"] == "prompted" else 1
            cells = [expansion.cell(values, repeat + 1) for repeat in range(count)]
            found.setdefault(cells[0].name, (values, cells))
    except SotakitError as error:
        raise SotakitError(f"{file}: {error}") from error
    in_grids = dict.fromkeys(["extractor", *(name for grid in definition.grid for name in given_in(grid))])
    rows = [
        {name: values.get(name, _usual(name, cells[0])) for name in in_grids if name != "repeats"}
        for values, cells in found.values()
    ]
    varied = [name for name in rows[0] if len({row[name] for row in rows} - {None}) > 1] or ["extractor"]
    factors = [{name: row[name] for name in varied} for row in rows]
    return list(map(Configuration, _names(factors), factors, (cells for _, cells in found.values())))


def _usual(factor: str, cell: Cell) -> Any:
    """The value of a factor that this cell's grid leaves out."""
    if factor in NOT_FOR_TABLES and cell.config and cell.config.prompt.labels_tables:
        return None
    return None if factor == "shots" else cell.runner.identity()["settings"].get(factor)
