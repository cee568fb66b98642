"""A table as the labeller sees it, by system and by benchmark. In a transposed one a `SystemRow` is a column."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field

from sotakit.paper import Table
from sotakit.tables.layout import Header, Layout, Value
from sotakit.tables.words import text_cues

Features = dict[str, float]
Stretch = tuple[int, int]

_NAMES_A_BENCHMARK = 0.2
_NAMES_A_SYSTEM = 0.2
_BENCHMARK_ROLES = ("dataset", "subset", "metric", "setting", "split")


@dataclass(eq=False)
class TableAnalysis:
    index: int
    table: Table
    layout: Layout
    heading: str  # the titles of the sections around it
    sentences: list[Stretch]  # those that refer to it
    paragraphs: list[Stretch]  # around those sentences, or else the one before it
    section: Stretch
    features: Features = field(default_factory=dict)
    phrases: dict[str, tuple[str, Features]] = field(default_factory=dict)  # of its caption, and what each may name
    parts_of: Features = field(default_factory=dict)  # by benchmark, the share of a level's headers that are its parts
    is_transposed: bool = False  # its systems are its columns
    columns: list["ScoreColumn"] = field(default_factory=list)
    rows: list["SystemRow"] = field(default_factory=list)
    kinds: dict[str, float] = field(default_factory=dict)  # the probability that it has `scores`, and that it is `main`

    @property
    def caption(self) -> Stretch:
        return self.table.start, self.table.start + len(self.table.caption)

    @property
    def cues(self) -> list[str]:
        return text_cues(self.table.caption[:600]) + text_cues(self.heading, "in ")


@dataclass(slots=True, eq=False)
class Choice:
    """A name that a column or a row may have."""

    text: str
    key: str
    header: Header | None = None
    rest: str = ""  # of that header
    parts: tuple[Features, ...] = ()
    probability: float = 0


@dataclass(slots=True, eq=False)
class ScoreColumn:
    """The numbers that share a benchmark and a setting."""

    table: TableAnalysis
    line: Hashable  # the printed column; several of these share one where row groups name their benchmarks
    headers: list[Header]
    values: list[Value] = field(default_factory=list)
    features: Features = field(default_factory=dict)
    holds_scores: float = 0
    choices: dict[str, list[Choice]] = field(default_factory=dict)  # by facet, the likeliest first
    qualifiers: dict[str, list[str]] = field(default_factory=dict)  # its subset, split and setting
    qualifier_doubt: float = 0

    def best(self, facet: str) -> Choice:
        choices = self.choices.get(facet)
        return choices[0] if choices else NO_CHOICE


@dataclass(slots=True, eq=False)
class SystemRow:
    """The numbers of one system."""

    table: TableAnalysis
    line: Hashable
    headers: list[Header]
    values: list[Value] = field(default_factory=list)
    features: Features = field(default_factory=dict)
    roles: Features = field(default_factory=dict)  # the probability that it holds `scores`, is `own`, and is `main`
    choices: list[Choice] = field(default_factory=list)
    label: str = field(init=False)  # the header that most likely names the system

    def __post_init__(self) -> None:
        self.label = max(self.headers, key=lambda header: header.roles["system"]).name if self.headers else ""


NO_CHOICE = Choice("", "")


def _names_a_benchmark(header: Header) -> bool:
    return max(header.roles[role] for role in _BENCHMARK_ROLES) > _NAMES_A_BENCHMARK


def _is_transposed(values: list[Value]) -> bool:
    """Whether the headers above the numbers name systems rather than benchmarks, more than those beside them do."""
    lead = 0.0
    for is_above, sign in ((True, 1), (False, -1)):
        paths = Counter(tuple([h for h in value.headers if (h.side == "above") == is_above]) for value in values)
        for headers, count in paths.items():
            system = max((header.roles["system"] for header in headers), default=0)
            benchmark = max((max(header.roles["dataset"], header.roles["metric"]) for header in headers), default=0)
            lead += sign * count * (system - benchmark / 2)
    return lead > 0


def find_lines(table: TableAnalysis) -> None:
    table.is_transposed = _is_transposed(table.layout.values[:500])
    by_system = {header for header in table.layout.headers if (header.side == "above") == table.is_transposed}
    of_benchmarks = {h for h in table.layout.headers if h not in by_system or _names_a_benchmark(h)}
    of_systems = by_system | {header for header in table.layout.headers if header.roles["system"] > _NAMES_A_SYSTEM}
    columns: dict[Hashable, ScoreColumn] = {}
    rows: dict[Hashable, SystemRow] = {}
    for value in table.layout.values:
        row, col, part = value.position
        across, down = (value.block, row), (value.block, col)
        row_line, column_line = (down, (across, part)) if table.is_transposed else (across, (down, part))
        benchmark = [header for header in value.headers if header in of_benchmarks]
        system = [header for header in value.headers if header in of_systems]
        column_key, row_key = (column_line, *[header.name for header in benchmark]), (row_line, *system)
        if column_key not in columns:
            columns[column_key] = ScoreColumn(table, column_line, benchmark)
        if row_key not in rows:
            rows[row_key] = SystemRow(table, row_line, system)
        columns[column_key].values.append(value)
        rows[row_key].values.append(value)
    table.columns, table.rows = list(columns.values()), list(rows.values())
