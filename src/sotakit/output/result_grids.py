"""A paper's results as compact tables of systems by benchmarks, cut to the width of a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from rich.cells import cell_len

from sotakit.output.tables import Table
from sotakit.paper import Paper, Result
from sotakit.paper.result_table import UNKNOWN

DOUBT = "?"
_GAP = 3  # between two columns
_LONGEST_CAPTION = 70
_USUAL_LABEL, _NARROW_LABEL = 44, 24  # longer names are wrapped
_HEADER_LINES = 3
_QUOTED_WORDS = 4


class _Benchmark(NamedTuple):
    task: str
    dataset: str  # with its subset and split
    metric: str  # with its setting


class _System(NamedTuple):
    name: str
    repeat: int  # tells apart the scores that have the same names


def _qualified(name: str, *qualifiers: str | None) -> str:
    return f"{name} ({', '.join(stated)})" if (stated := [q for q in qualifiers if q]) else name


def _benchmark(result: Result) -> _Benchmark:
    dataset, metric = _qualified(result.dataset, result.subset, result.split), _qualified(result.metric, result.setting)
    return _Benchmark(result.task, dataset, metric)


def _score(result: Result | None) -> str:
    if result is None:
        return ""
    return f"{result.score}{f'±{result.spread}' if result.spread else ''}{DOUBT if result.is_doubtful else ' '}"


def column_width(header: str, cells: list[str]) -> int:
    """A header may be wrapped between its words, over a few lines."""
    words = [min(cell_len(word), _NARROW_LABEL) for word in header.split()]
    return max(0, *words, min(cell_len(header) // _HEADER_LINES, _NARROW_LABEL), *map(cell_len, cells))


def _widths(table: Table) -> list[int]:
    return [column_width(header, [row[at] for row in table.rows]) + _GAP for at, header in enumerate(table.headers)]


def _split(whole: Table, width: int, last: int) -> list[Table]:
    """Into tables that fit. Each repeats the labels and the `last` columns."""
    widths = _widths(whole)
    labels, ending = list(range(whole.labels)), list(range(len(widths) - last, len(widths)))
    fixed = sum(min(widths[place], _USUAL_LABEL) for place in labels) + sum(widths[place] for place in ending)
    room = max(width - fixed + _GAP, width // 4)
    groups: list[list[int]] = [[]]
    for place in range(whole.labels, len(widths) - last):
        if groups[-1] and sum(widths[other] for other in groups[-1]) + widths[place] > room:
            groups.append([])
        groups[-1].append(place)
    parts: list[Table] = []
    for group in groups:
        kept = labels + group + ending
        rows = [[row[place] for place in kept] for row in whole.rows if any(row[place] for place in group)]
        title = f"{whole.title.partition(':')[0]}, continued" if parts else whole.title
        parts.append(Table(title, [whole.headers[place] for place in kept], rows, labels=whole.labels))
    return parts


class _Grid:
    def __init__(self, results: list[Result], title: str) -> None:
        self.title = title
        self.scores: dict[_Benchmark, dict[_System, Result]] = defaultdict(dict)
        self.systems: dict[_System, None] = {}
        has_own, has_baselines = any(r.own for r in results), not all(r.own for r in results)
        seen: Counter[tuple[_Benchmark, str]] = Counter()
        for result in results:
            name = result.model or UNKNOWN
            if has_baselines and result.own:
                name += " (own)"
            benchmark = _benchmark(result)
            system = _System(name, seen[benchmark, name])
            seen[benchmark, name] += 1
            self.scores[benchmark][system], self.systems[system] = result, None
        self.note = "" if has_own else "Baselines only. "
        self.has_probabilities = any(result.probability is not None for result in results)

    def _probability(self, benchmark: _Benchmark) -> str:
        known = [result.probability for result in self.scores[benchmark].values() if result.probability is not None]
        return f"{fmean(known):.2f} " if known else ""

    def by_benchmark(self, width: int, *, with_tasks: bool = False) -> list[Table]:
        """A row for each benchmark."""
        first, last = 0 if with_tasks else 1, int(self.has_probabilities)
        headers = ["Task", "Dataset", "Metric", *(system.name for system in self.systems), "Prob."]
        rows = [
            [*name, *(_score(scores.get(system)) for system in self.systems), self._probability(name)]
            for name, scores in self.scores.items()
        ]
        kept = slice(first, len(headers) - 1 + last)
        return _split(Table(self.title, headers[kept], [row[kept] for row in rows], labels=3 - first), width, last)

    def by_system(self, width: int) -> list[Table]:
        """A row for each system."""
        headers = ["System", *(f"{name.dataset}\n{name.metric}" for name in self.scores)]
        rows = [[s.name, *(_score(scores.get(s)) for scores in self.scores.values())] for s in self.systems]
        if self.has_probabilities:
            rows.append(["Probability", *map(self._probability, self.scores)])
        return _split(Table(self.title, headers, rows, labels=1), width, 0)

    def tables(self, width: int) -> list[Table]:
        """In the orientation that is cut into fewer parts, and then in the shorter. Tasks get a column if it fits."""
        datasets: dict[str, dict[str, None]] = defaultdict(dict)
        for name, scores in self.scores.items():
            datasets[name.task][next(iter(scores.values())).dataset] = None
        whole, *rest = self.by_benchmark(width, with_tasks=True)
        if len(datasets) > 1 and not rest and sum(_widths(whole)) - _GAP <= width:
            return [replace(whole, note=self.note)]
        ways = self.by_benchmark(width), self.by_system(width)
        *parts, last = min(ways, key=lambda way: (len(way), sum(len(part.rows) for part in way)))
        tasks = [task if len(datasets) == 1 else f"{task} ({', '.join(names)})" for task, names in datasets.items()]
        return [*parts, replace(last, note=f"{self.note}Task: {'; '.join(tasks)}")]


def _title(paper: Paper, index: int, results: list[Result]) -> str:
    page = next((result.evidence.page for result in results if result.evidence and result.evidence.page), None)
    name = paper.table_name(index)
    caption = " ".join(paper.tables[index].caption.removeprefix(name).lstrip(":.| ").split())
    if len(caption) > _LONGEST_CAPTION:
        caption = f"{caption[:_LONGEST_CAPTION].rpartition(' ')[0]}…"
    return f"{name}{f', p. {page}' if page else ''}{f': {caption}' if caption else ''}"


def _sentences(results: list[Result]) -> Table:
    rows = []
    for result in results:
        assert result.evidence is not None
        text, at = result.evidence.text, result.evidence.text.find(result.score or "")
        before, after = text[:at].split(" ")[-_QUOTED_WORDS:], text[at:].split(" ")[:_QUOTED_WORDS]
        quote = f"“…{' '.join(before)[-_NARROW_LABEL * 2 :]}{' '.join(after)[: _NARROW_LABEL * 2]}…”"
        quote += f", p. {result.evidence.page}" if result.evidence.page else ""
        probability = "" if result.probability is None else f"{result.probability:.2f}"
        rows.append([*_benchmark(result)[1:], result.model or UNKNOWN, quote, _score(result), probability])
    tasks = "; ".join(dict.fromkeys(result.task for result in results))
    return Table("In the text", ["Dataset", "Metric", "System", "Where", "Score", "Prob."], rows, f"Task: {tasks}", 4)


def result_tables(paper: Paper, results: list[Result], width: int) -> Iterator[Table]:
    """One or more for each of the paper's tables, and then one for its sentences."""
    by_table: dict[int | None, list[Result]] = defaultdict(list)
    placed = [((r.evidence.start, r.evidence.part or 0), r.evidence.table, r) for r in results if r.evidence]
    for _, table, result in sorted(placed, key=lambda entry: entry[0]):
        by_table[table].append(result)
    for index, found in by_table.items():
        if index is not None:
            yield from _Grid(found, _title(paper, index, found)).tables(width)
    if None in by_table:
        yield _sentences(by_table[None])
