"""What a sweep works on: its papers in the order of their sampling, its gold, its cells and its folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.experiments.comparison import Statistics
from sotakit.experiments.gold import Gold, read_gold
from sotakit.experiments.sweep.definition import SweepDefinition, beside, load_sweep
from sotakit.experiments.sweep.grid import Cell, Configuration, configurations
from sotakit.readers import PaperInput, discover
from sotakit.readers.annotations import has_annotations
from sotakit.readers.sampling import stratified_order
from sotakit.runs.parse_cache import CachedInput
from sotakit.scoring.scorer import gold_ids
from sotakit.scoring.selection import Selection

CELLS, PARSE_CACHE = "cells", ".papers"


@dataclass(frozen=True, slots=True)
class Setup:
    definition: SweepDefinition
    out: Path
    configurations: list[Configuration]
    papers: list[PaperInput]  # any first part of them is a stratified sample
    gold: Gold
    gold_ids: dict[str, str]
    statistics: Statistics
    selection: Selection

    def folder(self, cell: Cell) -> Path:
        return self.out / CELLS / cell.name

    def cached(self, parse_cache: Path) -> list[PaperInput]:
        return [CachedInput(paper.id, paper.path, parse_cache.absolute(), arxiv=paper.arxiv) for paper in self.papers]

    def scored(self, count: int) -> list[str]:
        """The gold's ids for the first `count` papers."""
        return sorted(self.gold_ids[paper.id] for paper in self.papers[:count] if paper.id in self.gold_ids)


def _place(name: str, definition: SweepDefinition, file: Path, overrides: dict[str, Any]) -> Path | None:
    if name in overrides:
        return Path(overrides[name])
    if (given := getattr(definition, name)) is None:
        return None
    if name == "out":
        return file.parent / Path(given).expanduser()
    if not (path := Path(beside(file, given))).exists():
        raise SotakitError(f"{file}: {name} is {given}, which is not there, seen from the file's folder. Correct it.")
    return path


def set_up(file: Path, overrides: dict[str, Any]) -> Setup:
    """`overrides` are the command's flags, which replace the file's keys of the same name."""
    definition = load_sweep(file)
    source, gold_path, out = (_place(name, definition, file, overrides) for name in ("input", "gold", "out"))
    if source is None:
        raise SotakitError(f'{file}: names no papers. Add input = "FOLDER" above the grid, or give --input.')
    if gold_path is None and source.exists() and not has_annotations(source):
        raise SotakitError(f'{file}: {source} holds no annotations to rank by. Add gold = "FOLDER", or give --gold.')
    definition = definition.model_copy(update=overrides)
    try:
        rouge = "SUMMARY" in (definition.measure or "")
        statistics = Statistics.for_gold(gold_path or source, definition.measure, seed=definition.seed, rouge=rouge)
        if statistics.of_tables and definition.raw:
            raise SotakitError("table labels score what a run shows, and no raw claims. Leave out raw.")
    except SotakitError as error:
        raise SotakitError(f"{file}: {error}") from error
    grid, out = configurations(definition, file), out or Path("runs", file.stem)
    papers = discover([source], arxiv_url=definition.arxiv_url)
    found = {paper.id: paper for paper in papers if not paper.path.resolve().is_relative_to(out.resolve())}
    gold = read_gold(gold_path or source)
    ids = gold_ids(list(found), gold.papers, source)
    order = stratified_order({paper: gold.size(theirs) for paper, theirs in ids.items()}, definition.seed)
    order = order[: definition.sample] if definition.sample else order + [paper for paper in found if paper not in ids]
    selection = Selection(scored_only=definition.scored_only, raw=definition.raw)
    return Setup(definition, out, grid, [found[paper] for paper in order], gold, ids, statistics, selection)
