"""A table's numbers by system and by benchmark. In a transposed table a `SystemRow` is printed as a column."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from sotakit.tables.analysis import Features, TableAnalysis
from sotakit.tables.layout import Header, Value

_NAMES_A_BENCHMARK = 0.2
_NAMES_A_SYSTEM = 0.2
_BENCHMARK_ROLES = ("dataset", "subset", "metric", "setting", "split")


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
        return next(iter(self.choices.get(facet, ())), NO_CHOICE)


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

    @property
    def label(self) -> str:
        """The header that most likely names the system."""
        return max(self.headers, key=lambda header: header.roles["system"]).name if self.headers else ""


NO_CHOICE = Choice("", "")


def _names_a_benchmark(header: Header) -> bool:
    return max(header.roles[role] for role in _BENCHMARK_ROLES) > _NAMES_A_BENCHMARK


def _is_transposed(values: list[Value]) -> bool:
    """Whether the headers above the numbers name systems rather than benchmarks, more than those beside them do."""
    lead = 0.0
    for value in values:
        for is_above, sign in ((True, 1), (False, -1)):
            roles = [header.roles for header in value.headers if (header.side == "above") == is_above]
            lead += sign * max((role["system"] for role in roles), default=0)
            lead -= sign * max((max(role["dataset"], role["metric"]) for role in roles), default=0) / 2
    return lead > 0


def find_lines(table: TableAnalysis) -> None:
    table.is_transposed = _is_transposed(table.layout.values[:500])
    of_benchmarks = {header for header in table.layout.headers if _names_a_benchmark(header)}
    columns: dict[Hashable, ScoreColumn] = {}
    rows: dict[Hashable, SystemRow] = {}
    for value in table.layout.values:
        row, col, part = value.position
        across, down = (value.block, row), (value.block, col)
        row_line, column_line = (down, (across, part)) if table.is_transposed else (across, (down, part))
        by_system = {header: (header.side == "above") == table.is_transposed for header in value.headers}
        benchmark = [header for header in value.headers if not by_system[header] or header in of_benchmarks]
        system = [header for header in value.headers if by_system[header] or header.roles["system"] > _NAMES_A_SYSTEM]
        column_key, row_key = (column_line, *(header.name for header in benchmark)), (row_line, *system)
        if column_key not in columns:
            columns[column_key] = ScoreColumn(table, column_line, benchmark)
        if row_key not in rows:
            rows[row_key] = SystemRow(table, row_line, system)
        columns[column_key].values.append(value)
        rows[row_key].values.append(value)
    table.columns, table.rows = list(columns.values()), list(rows.values())
