"""Renders any one page of the boards by its path. Pages link to each other by bare file names."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import quote_plus

from sotakit.leaderboards.benchmark import Benchmark
from sotakit.leaderboards.collection import Leaderboards
from sotakit.leaderboards.quotes import Conditions, date_and_link_of, is_benchmark
from sotakit.output.board_tables import SIGNS, metric_name
from sotakit.output.figures import counted
from sotakit.output.pages import asset, render
from sotakit.output.site import addresses
from sotakit.output.site.directory import Directory, Paper, dataset_name, task_name
from sotakit.output.site.numbers import NumberCells
from sotakit.output.site.sections import sections_of

EvidenceLink = Callable[[str, str, str | None], str]  # of a run's path, a paper's id and perhaps a result's

_HTML, _CSS, _SCRIPT = (f"text/{kind}; charset=utf-8" for kind in ("html", "css", "javascript"))
_LISTS = ("index.html", "tasks.html", "systems.html", "papers.html")
_ASSETS = {
    "site.css": (_CSS, ("_base.css", "site/site.css")),
    "site.js": (_SCRIPT, tuple(f"site/{name}.js" for name in ("address", "search", "plot", "board"))),
}
_SEARCH_INDEX = "search-index.js"
_MOST_RELATED = 8
_HELPERS = {
    "addresses": addresses,
    "counted": counted,
    "dataset_name": dataset_name,
    "date_and_link_of": date_and_link_of,
    "is_benchmark": is_benchmark,
    "metric_name": metric_name,
    "task_name": task_name,
}
_quoted = cache(quote_plus)


class Page(NamedTuple):
    text: str
    media_type: str


def report_link(page_of: Callable[[str], str]) -> EvidenceLink:
    """Links to `#paper=ID&result=ID` on the report whose address `page_of` gives for a run's path."""

    def link(run: str, paper: str, result: str | None) -> str:
        start = f"{page_of(run)}#paper={_quoted(paper)}"
        return start if result is None else f"{start}&result={result if result.isalnum() else quote_plus(result)}"

    return link


def _family(name: str) -> str:
    """`AIME` for AIME 2024 and AIME25."""
    return re.split(r"[\W\d_]", name.lower(), maxsplit=1)[0]


class Site:
    """Its pages follow `leaderboards`. `review` is the address of a page on which results can be decided, if any."""

    def __init__(self, leaderboards: Leaderboards, evidence: EvidenceLink, review: str | None = None) -> None:
        self.leaderboards = leaderboards
        self._shared: dict[str, Any] = _HELPERS | {"evidence": evidence, "review": review}
        self._revision = leaderboards.revision
        self._kept: dict[str, Any] = {}

    def _current(self, name: str, make: Callable[[], Any]) -> Any:
        if self._revision != self.leaderboards.revision:
            self._revision, self._kept = self.leaderboards.revision, {}
        if name not in self._kept:
            self._kept[name] = make()
        return self._kept[name]

    @property
    def _directory(self) -> Directory:
        boards = self.leaderboards
        found: Directory = self._current("all", lambda: Directory(boards.benchmarks(), boards.aliases.chosen_names))
        return found

    def paths(self) -> Iterator[str]:
        directory = self._directory
        yield from (*_LISTS, *_ASSETS, _SEARCH_INDEX, *directory.tasks, *directory.systems, *directory.papers)
        yield from (addresses.benchmark_page(benchmark.key) for benchmark in directory.benchmarks)

    def page(self, path: str) -> Page | None:
        """None if there is no such page. A benchmark's page ranks that benchmark and its namesakes alone."""
        path = path or "index.html"
        if path in _ASSETS:
            return Page("\n".join(map(asset, _ASSETS[path][1])), _ASSETS[path][0])
        if path == _SEARCH_INDEX:
            return Page(f"const searchIndex = {json.dumps(self._directory.search_index())};\n", _SCRIPT)
        if path in _LISTS:
            return self._render(path.removesuffix(".html"), all=self._directory, missing=self.leaderboards.missing)
        kind = path.partition("-")[0]
        if kind == "board":
            return self._benchmark(path)
        if kind == "task" and (task := self._directory.tasks.get(path)):
            return self._render("task", task=task)
        if kind == "system" and (system := self._directory.systems.get(path)):
            return self._render("system", system=system)
        if kind == "paper" and (paper := self._directory.papers.get(path)):
            return self._paper(paper)
        return None

    def _render(self, template: str, **values: Any) -> Page:
        number = self._current("numbers", lambda: cache(NumberCells(self._shared["evidence"])))
        return Page(render(f"site/{template}.html.j2", **self._shared, number=number, **values), _HTML)

    def _families(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key, names in sorted(self.leaderboards.spellings.items()):
            for family in set(map(_family, names)) - {""}:
                found.setdefault(family, []).append(key)
        return found

    def _related(self, benchmark: Benchmark) -> list[Benchmark]:
        keys = self._current("families", self._families).get(_family(benchmark.name), ())
        others = [key for key in keys if key != benchmark.key][:_MOST_RELATED]
        return list(filter(None, map(self.leaderboards.benchmark, others)))

    def _benchmark(self, path: str) -> Page | None:
        keys = self._current("keys", lambda: {addresses.benchmark_page(k): k for k in self.leaderboards.spellings})
        if path not in keys or not (benchmark := self.leaderboards.benchmark(keys[path])):
            return None
        sections = sections_of(benchmark)
        choices = {
            facet: list(dict.fromkeys(section.conditions[at] or "" for section in sections))
            for at, facet in enumerate(Conditions._fields)
        }
        about = {"sections": sections, "choices": choices, "related": self._related(benchmark), "signs": SIGNS}
        return self._render("board", benchmark=benchmark, **about)

    def _paper(self, paper: Paper) -> Page:
        own = [(b, *placed) for b in paper.benchmarks for placed in b.own_rows.get(paper.source.id, ())]
        return self._render("paper", source=paper.source, benchmarks=paper.benchmarks, own=own)
