"""A training paper with the label of each of its numbers, and how well a name fits a label."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from sotakit.paper import Paper
from sotakit.paper.result_table import NAME_FACETS, Kind, Position
from sotakit.readers.table_labels import ExportedRow, LabelledNumber
from sotakit.scoring.label_match import is_named, is_same_system, is_same_task, words
from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.gold import Record, aligned
from sotakit.tables.layout import Value
from sotakit.tables.lines import TableAnalysis
from sotakit.tables.words import folded, pieces

FOLDS = 4
_LOOSE = 0.65  # the target for a name that the measure accepts, though no label spells it so
_OTHER_SPELLING, _SHORTENED = 0.9, 0.72
_SAMPLE = 6  # numbers that stand for a header, a row or a column


@dataclass(eq=False)
class TrainingPaper:
    paper: Paper
    labels: dict[int, dict[Position, LabelledNumber]]  # by table
    kinds: dict[int, Kind]
    weight: float = 1
    analysis: PaperAnalysis = field(init=False)

    @classmethod
    def of(cls, paper: Paper, records: Sequence[Record], weight: float = 1) -> "TrainingPaper":
        distinct: dict[str, LabelledNumber] = {}

        def label(record: Record) -> LabelledNumber:
            meaning = {name: record.get(name) for name in ("kind", "own", *NAME_FACETS)}
            if (key := repr(meaning)) not in distinct:
                distinct[key] = LabelledNumber.model_validate(meaning | {"score": ""})
            return distinct[key]

        tables = aligned(paper, records)
        labels = {gold.table: {at: label(record) for at, record in gold.records.items()} for gold in tables}
        return cls(paper, labels, {gold.table: gold.kind for gold in tables}, weight)

    @property
    def fold(self) -> int:
        """By title, so that a paper's versions and formats share one."""
        return zlib.crc32(folded(self.paper.title or self.paper.id)[:40].encode()) % FOLDS

    @property
    def scores(self) -> list[LabelledNumber]:
        found = {id(label): label for table in self.labels.values() for label in table.values()}
        return [label for label in found.values() if label.kind != "other"]

    def labels_of(self, table: TableAnalysis, values: Iterable[Value]) -> list[LabelledNumber]:
        labels = self.labels.get(table.index, {})
        return [labels[value.position] for value in values if value.position in labels]

    def scores_of(self, table: TableAnalysis, values: Iterable[Value]) -> list[LabelledNumber]:
        """A few of them, spread evenly."""
        scores = [label for label in self.labels_of(table, values) if label.kind != "other"]
        return scores[:: -(-len(scores) // _SAMPLE) or 1]


def _said(**names: str) -> ExportedRow:
    return ExportedRow.model_construct(**names)  # type: ignore[arg-type]


@lru_cache(maxsize=200_000)
def name_fit(label: LabelledNumber, facet: str, name: str) -> float:
    """1 for the label's best spelling, less for another one or a name that the measure accepts, and else 0."""
    key, keys = folded(name), [folded(spelling) for spelling in getattr(label, facet)]
    if key in keys:
        # Labels often allow `Recall` beside `Recall@10`, which must not teach the model to cut names short.
        return 1 if key == keys[0] else _SHORTENED if key in keys[0] and facet != "task" else _OTHER_SPELLING
    if facet == "system":
        return _LOOSE * is_same_system(label, _said(model=name))
    if facet == "task":
        return _LOOSE * is_same_task(label, _said(task=name))
    if not is_named(label, facet, _said(**{facet: name})):
        return 0
    return _LOOSE if words(name) in map(words, getattr(label, facet)) else _LOOSE / 2


@lru_cache(maxsize=200_000)
def shares_a_name(spellings: tuple[str, ...], header: str) -> float:
    """How plainly a header gives the name, or a part of it: 2 for all of a spelling, 1 for some of one."""
    key, found = folded(header), 0.0
    parts = {folded(piece) for piece, _ in pieces(header)} | {"".join(words(header))}
    for spelling in spellings if key else ():
        own = folded(spelling)
        if own in parts or "".join(words(spelling)) in parts or (len(own) > 3 and own in key):
            return 2
        shared = (Counter(words(spelling)) & Counter(words(header))).total()
        letters = iter(own)
        is_short_for = own[:1] == key[0] and len(key) > 1 and all(letter in letters for letter in key)
        if (len(key) > 2 and key in own) or is_short_for or 2 * shared > len(words(header)):
            found = 1
    return found
