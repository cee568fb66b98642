"""From a reply to a table's labels, with what is wrong in it; and from labels to the reply that would give them."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from sotakit.extractors.prompted.tables.excerpts import Excerpt, size_of
from sotakit.extractors.prompted.tables.places import Region, from_one, from_zero, region_of, spans, written
from sotakit.llm.table_replies import LabelledTables, TableLabels
from sotakit.paper import Paper, Table
from sotakit.paper.grid import Grid
from sotakit.paper.result_table import FACETS, Kind, Label, Position, ResultTable, filled, numbers_of
from sotakit.tables.regions import labels_for

_MOST_PLACES = 6  # that a complaint names


@dataclass(slots=True)
class Labelling:
    """What the model said of one excerpt. `kind` is None if it said nothing that could be read."""

    excerpt: Excerpt
    kind: Kind | None = None
    labels: list[Label] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unexplained: int = 0  # numbers that are neither skipped nor named
    scores: int = 0


def unlabelled(table: Table, excerpt: Excerpt) -> Labelling:
    count = sum(position.row in excerpt.rows for position, _, _ in numbers_of(table))
    rows = "" if len(excerpt.rows) == size_of(table).rows else f" for {spans('r', excerpt.rows)[0]}"
    return Labelling(excerpt, problems=[f"table {excerpt.table + 1} has no labels{rows}"], unexplained=count)


def _label_at(region: Region, rows: range, is_whole: bool) -> Label:
    """An excerpt's labels hold for its own rows only."""
    inside = None if region.rows is None and is_whole else [row for row in region.rows or rows if row in rows]
    return Label(inside, None if region.cols is None else list(region.cols), region.part)


def _labels(said: TableLabels, table: Table, rows: range, problems: list[str]) -> list[Label]:
    size, labels = size_of(table), []
    for facet in ("skip", *FACETS):
        for entry in getattr(said, facet):
            for at in entry.at.split(","):
                subject = at.strip()
                try:
                    region = region_of(at, size)
                    label = _label_at(region, rows, len(rows) == size.rows)
                    if facet == "skip":
                        label.skip = entry.value
                    else:
                        subject = entry.value
                        label.facets[facet] = from_zero(" ".join(entry.value.split()), size) or None
                except ValueError as error:
                    problems.append(f"{facet} {subject[:40]!r} {error}")
                else:
                    if label.skip is False and region.rows is None and label.rows:  # headers stay skipped
                        label.rows = sorted({cell.row for cell in table.cells if not cell.header} & set(label.rows))
                    labels.append(label)
    return labels


def _blocks(positions: list[Position]) -> list[Label]:
    cols: dict[int, set[int]] = defaultdict(set)
    for position in positions:
        cols[position.row].add(position.col)
    rows: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for row, members in cols.items():
        rows[tuple(sorted(members))].append(row)
    return [Label(members, list(in_cols)) for in_cols, members in rows.items()]


def _named(positions: list[Position]) -> str:
    places = [place for block in _blocks(positions) for place in written(block).split(",")]
    return ", ".join(places[:_MOST_PLACES]) + (" and more" if len(places) > _MOST_PLACES else "")


def labelling_of(said: TableLabels, table: Table, excerpt: Excerpt) -> Labelling:
    """A number that a name refers to, as `{c1}` does to a column of sizes, is a header and no score."""
    if said.kind == "other":
        return Labelling(excerpt, "other")
    problems: list[str] = []
    labels, grid = _labels(said, table, excerpt.rows, problems), Grid(table)
    scores = 0
    headers: list[Position] = []
    lacking: dict[str, list[Position]] = defaultdict(list)
    for position, _, _, facets, skip in ResultTable(excerpt.table, "", said.kind, labels).stated(table):
        if skip or position.row not in excerpt.rows:
            continue
        names = " ".join(filter(None, facets.values()))
        if f"{{r{position.row}}}" in names or f"{{c{position.col}}}" in names:
            headers.append(position)
        elif absent := [name for name in ("dataset", "metric") if not filled(facets.get(name), grid, position)]:
            lacking[" and no ".join(absent)].append(position)
        else:
            scores += 1
    labels += [replace(block, skip=True) for block in _blocks(headers)]
    gaps = [f"the numbers at {_named(places)} have no {names}" for names, places in lacking.items()]
    problems = [f"table {excerpt.table + 1}: {problem}" for problem in dict.fromkeys(gaps + problems)]
    return Labelling(excerpt, said.kind, labels, problems, sum(map(len, lacking.values())), scores)


def _reply_for(table: Table, labelled: ResultTable, rows: range) -> TableLabels:
    meanings = {score.position: score.meaning for score in labelled.scores(table) if score.position.row in rows}
    # The numbers of other rows are left out, so that no label is spent on skipping them.
    shown = replace(table, cells=[cell for cell in table.cells if cell.row < rows.stop])
    lists: dict[str, list[dict[str, object]]] = defaultdict(list)
    for label in labels_for(shown, meanings):
        if label.rows is not None:
            label.rows = [row for row in label.rows if row in rows]
        if label.rows == []:
            continue
        if label.skip is not None:
            lists["skip"].append({"at": written(label), "value": label.skip})
        for facet, name in label.facets.items():
            lists[facet].append({"at": written(label), "value": from_one(name or "")})
    return TableLabels.of({"table": labelled.table + 1, "kind": labelled.kind if meanings else "other", **lists})


def perfect_reply(paper: Paper, excerpts: list[Excerpt], labelled: dict[int, ResultTable]) -> str:
    """For worked examples and for fine-tuning. `labelled` is by a table's index."""
    tables = [_reply_for(paper.tables[excerpt.table], labelled[excerpt.table], excerpt.rows) for excerpt in excerpts]
    return LabelledTables(tables=tables).model_dump_json()
