"""Labelled numbers, as in a file of table labels, found again in the tables that today's readers give."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from sotakit.paper import Paper
from sotakit.paper.result_table import NAME_FACETS, Kind, Meaning, Position, ResultTable, Role, numbers_of, table_keys
from sotakit.tables.regions import labels_for

Record = Mapping[str, Any]  # `table`, `row`, `col`, `score`, `kind`, and for a score `own` and the facets' spellings

ROLE_OF_OWN: dict[str, Role] = {"main": "main", "variant": "variant", "no": "baseline"}
_LEAST_SHARED = 0.5  # of a table's numbers; with fewer it is another table


@dataclass(slots=True)
class GoldTable:
    """A number that is not among the `records` was not labelled."""

    table: int
    records: dict[Position, Record] = field(default_factory=dict)

    @property
    def scores(self) -> dict[Position, Record]:
        return {position: record for position, record in self.records.items() if record["kind"] != "other"}

    @property
    def kind(self) -> Kind:
        kinds = Counter(record["kind"] for record in self.scores.values())
        return kinds.most_common(1)[0][0] if kinds else "other"


def _digits(score: str) -> str:
    return re.sub(r"\D", "", score).lstrip("0")


def aligned(paper: Paper, records: Sequence[Record]) -> list[GoldTable]:
    """Goes by the order of the numbers, since a change of a reader moves tables, rows and columns."""
    labelled: dict[Any, list[Record]] = defaultdict(list)
    for record in records:
        labelled[record["table"]].append(record)
    theirs = {name: [_digits(record["score"]) for record in members] for name, members in labelled.items()}
    read = [[(position, _digits(number.text)) for position, _, number in numbers_of(table)] for table in paper.tables]
    counts = {name: Counter(digits) for name, digits in theirs.items()}
    pairs = []
    for index, numbers in enumerate(read):
        ours = Counter(digits for _, digits in numbers)
        for order, (name, count) in enumerate(counts.items()):
            shared = (ours & count).total()
            if shared and shared >= _LEAST_SHARED * min(len(numbers), count.total()):
                pairs.append((-shared / max(len(numbers), count.total()), abs(index - order), index, name))
    found: dict[int, GoldTable] = {}
    used: dict[Any, set[int]] = defaultdict(set)
    for _, _, index, name in sorted(pairs, key=lambda pair: pair[:3]):
        gold = found.setdefault(index, GoldTable(index))
        free = [number for number in read[index] if number[0] not in gold.records]
        left = [at for at in range(len(theirs[name])) if at not in used[name]]
        matcher = SequenceMatcher(None, [digits for _, digits in free], [theirs[name][at] for at in left], False)
        blocks = matcher.get_matching_blocks()
        if sum(block.size for block in blocks) < _LEAST_SHARED * max(min(len(read[index]), len(theirs[name])), 1):
            continue
        for start, other, size in blocks:
            for step in range(size):
                gold.records[free[start + step][0]] = labelled[name][left[other + step]]
                used[name].add(left[other + step])
    return [found[index] for index in sorted(found) if found[index].records]


def meaning_of(record: Record) -> Meaning:
    """By the best spelling of each facet."""
    names = {facet: record[facet][0] for facet in NAME_FACETS if record.get(facet)}
    return Meaning(**names, role=ROLE_OF_OWN[record["own"]])


def result_tables(paper: Paper, records: Sequence[Record], source: str) -> list[ResultTable]:
    keys, tables = table_keys(paper), []
    for gold in aligned(paper, records):
        meanings = {position: meaning_of(record) for position, record in gold.scores.items()}
        labels = labels_for(paper.tables[gold.table], meanings)
        tables.append(ResultTable(gold.table, keys[gold.table], gold.kind, labels, source))
    return tables
