"""A mention is a number that might be a result, with the words that say what it measures and for which system."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from sotakit.paper import Cell, Number
from sotakit.paper.result_table import Role


@dataclass(slots=True, eq=False)
class TableContext:
    """A table, or one sentence."""

    caption: str
    start: int
    end: int
    table: int | None = None
    heading: str = ""  # the titles of the sections around it
    discussion: str = ""  # the sentences that refer to it, or the ones before it
    transposed: bool = False
    references: int = 0


@dataclass(slots=True, eq=False)
class SystemRow:
    """One system's numbers: a row, or a column of a transposed table."""

    labels: list[str]
    group: str = ""
    cited: bool = False
    ours: bool = False
    own_name: int = 0
    segment: int = 0  # which stretch between two rules it lies in
    size: int = 0
    citations: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return " ".join(self.labels)

    @property
    def is_own(self) -> bool:
        return self.ours or self.own_name > 0

    @property
    def is_someone_elses(self) -> bool:
        return self.cited and not self.is_own


@dataclass(slots=True, eq=False)
class ScoreColumn:
    """The numbers that compete on one benchmark: a column, or a row of a transposed table."""

    headers: list[str]  # outermost first
    entries: list[tuple[str, Number]] = field(default_factory=list)  # each with its row's label
    after: str = ""  # where its header is blank or a repeat, as when subscripts are lost: the header that came before
    repeat: int = 0  # how many columns after that header it stands

    @property
    def header(self) -> str:
        return " ".join(self.headers)

    @property
    def leaf(self) -> str:
        return self.headers[-1] if self.headers else ""


class LabelledNames(NamedTuple):
    """A score's benchmark, as its table's labels name it. A name that they lack is empty."""

    task: str = ""
    dataset: str = ""
    subset: str = ""
    split: str = ""
    metric: str = ""
    setting: str = ""

    @property
    def text(self) -> str:
        return " . ".join(filter(None, self))


class CellLabels(NamedTuple):
    """What a table's labels say of a number. Without a `role` they say that it is no score, or there are none."""

    names: LabelledNames = LabelledNames()
    system: str = ""
    role: Role | None = None
    in_main_table: bool = False
    probability: float = 0

    @property
    def own(self) -> bool:
        return self.role in ("main", "variant")


NO_LABELS = CellLabels()
ROLE_RANKS = {None: 0, "baseline": 1, "variant": 2, "main": 3}


@dataclass(slots=True, eq=False)
class NumberMention:
    number: Number
    context: TableContext
    row: SystemRow
    column: ScoreColumn
    cell: Cell | None = None
    part: int = 0  # its place among the values of a cell such as 74.9/74.2, or of a sentence
    labels: CellLabels = NO_LABELS

    @property
    def is_own(self) -> bool:
        return self.labels.own or self.row.is_own

    @property
    def is_someone_elses(self) -> bool:
        """Its row cites other work, and neither the labels nor its words say that it is the paper's own."""
        return self.row.cited and not self.is_own


def offset_of(mention: NumberMention) -> int:
    return (mention.cell.start if mention.cell else mention.context.start) + mention.number.start


@lru_cache(maxsize=20_000)
def _significant(text: str) -> str:
    return "".join(filter(str.isdigit, text)).strip("0")


def digits_of(number: Number) -> str:
    """The significant digits, which 0.934, 93.4 and 93.40 share."""
    return _significant(number.text)
