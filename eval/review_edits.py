"""How many edits in the review page turn the embedded extractor's labels of a main table into the dev labels.

An edit is one field saved, or one button pressed, on one selection: the whole table, a header, a range of rows or
of columns, or a cell. Its value is a typed name, or one of the printed headers that the field's list offers. The script
always makes the edit that mends most numbers. It never repeats a correction in another table.
"""

import json
import statistics
import tempfile
from collections import Counter, defaultdict, namedtuple
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from common import arguments, print_table

import sotakit
from sotakit.paper import Table
from sotakit.paper.grid import Grid
from sotakit.paper.result_table import NAME_FACETS, Label, Position, ResultTable, filled
from sotakit.readers.table_labels import ExportedRow, LabelledNumber
from sotakit.runs.corrections import ExtractedPaper
from sotakit.scoring.label_match import is_named, is_same_system, is_same_task, is_stated
from sotakit.tables.gold import ROLE_OF_OWN, aligned

FORMS = ("latex", "html", "markdown")
JUDGED = ("dataset", "subset", "metric", "system", "own")  # what makes a row right for `score`
EVERY = ("dataset", "subset", "metric", "system", "role", "split", "setting", "task")
OF_A_BENCHMARK = ("dataset", "subset", "split", "metric", "setting")
BINS = ((0, 0), (1, 2), (3, 4), (5, 6), (7, 10), (11, 20), (21, 10**6))
_BLANK = ExportedRow(paper="", likely=True, score=None, own=None, dataset=None, metric=None)

Wanted = dict[Position, LabelledNumber]
Spellings = namedtuple("Spellings", ["own", *NAME_FACETS], defaults=[()] * 8)  # far quicker to look up than a label


def bearing_on(facet: str, label: LabelledNumber) -> Spellings:
    names = {"dataset": OF_A_BENCHMARK, "metric": OF_A_BENCHMARK, "role": ("own",)}.get(facet, (facet,))
    return Spellings(**{name: getattr(label, name) for name in names})


@cache
def matches(label: Spellings, facet: str, name: str | None) -> bool:
    """Names match as in `score`. A subset, split or setting that the label lacks must be empty."""
    if facet == "own":
        return (name in ("main", "variant")) == (label.own != "no")
    if facet == "role":
        return (name or "baseline") == ROLE_OF_OWN[label.own]
    if not getattr(label, facet):
        return name is None or facet == "task"
    if name is None or name == getattr(label, facet)[0]:
        return name is not None
    row = _BLANK.model_copy(update={"model" if facet == "system" else facet: name})
    if facet in ("system", "task"):
        return is_same_system(label, row) if facet == "system" else is_same_task(label, row)
    return is_named(label, facet, row) if facet in ("dataset", "metric") else is_stated(label, facet, row)


def printed_headers(table: Table, wanted: Wanted) -> list[str]:
    """As the page's list has them: each header, all of a row's or column's, and the row's with the column's last."""
    head_rows = min([cell.row for cell in table.cells if not cell.header] + [at.row for at in wanted])
    above = [f"{{r{row}}}" for row in range(head_rows)]
    beside = [f"{{c{col}}}" for col in range(min(at.col for at in wanted))]
    return list(filter(None, [*above, *beside, " ".join(above), " ".join(beside), " ".join(beside + above[-1:])]))


def best_edit(places: np.ndarray, gains: np.ndarray) -> tuple[int, Label]:
    """The value and the selection that gain most. `gains` has a row for each value and a column for each number."""
    value, number = np.unravel_index(gains.argmax(), gains.shape)
    row, col, part = map(int, places[number])
    best = 1, int(value), Label([row], [col], part)
    parts = sorted(set(places[:, 2].tolist()))
    for part in [*parts, None] if len(parts) > 1 else [None]:
        chosen = gains if part is None else gains * (places[:, 2] == part)
        for axis, lines in enumerate(("rows", "cols")):
            before = chosen @ (places[:, axis, None] < np.arange(places[:, axis].max() + 2)).astype(np.float32)
            ending = before - np.minimum.accumulate(before, axis=1)
            value, stop = np.unravel_index(ending.argmax(), ending.shape)
            if ending[value, stop] >= best[0]:
                members = list(range(int(before[value, :stop].argmin()), int(stop)))
                best = ending[value, stop], int(value), Label(**{lines: members}, part=part)
        if (whole := chosen.sum(axis=1)).max() >= best[0]:
            best = whole.max(), int(whole.argmax()), Label(part=part)
    return best[1:]


def edits(now: dict[Position, object], values: list, is_right: Callable[[Position, object], bool]) -> Iterator[tuple]:
    """Each a selection and its value, until every number is right."""
    right = np.array([is_right(at, value) for at, value in now.items()], np.float32)
    if right.all():
        return
    suits = np.array([[is_right(at, value) for at in now] for value in values], np.float32)
    while not right.all():
        value, region = best_edit(np.array(list(now)), suits - right)
        right = np.where([region.covers(at) for at in now], suits[value], right)
        yield region, values[value]


def labels_that_mend(table: Table, ours: ResultTable, gold: Wanted, facets: tuple[str, ...]) -> list[Label]:
    grid, stated = Grid(table), {at: (said, skip) for at, _, _, said, skip in ours.stated(table)}
    wanted = {at: label for at, label in gold.items() if label.kind != "other"}
    in_header = {(cell.row, cell.col) for cell in table.cells if cell.header}
    is_skipped = {at: stated[at][1] for at in gold if at in wanted or at[:2] not in in_header}
    spellings = {facet: {at: bearing_on(facet, label) for at, label in wanted.items()} for facet in facets}
    found = []
    for region, skip in edits(is_skipped, [True, False], lambda at, skip: skip == (at not in wanted)):
        rows = region.rows or sorted({at.row for at in is_skipped})  # so that it reaches a header's numbers
        found.append(replace(region, rows=rows if in_header & {at[:2] for at in wanted} else region.rows, skip=skip))
    for facet in facets:
        field = "role" if facet == "own" else facet
        if field == "role":
            values = list(ROLE_OF_OWN.values())
        else:
            names = Counter(getattr(label, facet)[0] for label in wanted.values() if getattr(label, facet))
            values = [None, *printed_headers(table, wanted), *names]

        def is_right(at: Position, name: str | None, facet: str = facet) -> bool:
            return matches(spellings[facet][at], facet, filled(name, grid, at))

        now = {at: stated[at][0].get(field) for at in wanted}
        found += [replace(region, facets={field: name}) for region, name in edits(now, values, is_right)]
    mended = replace(ours, kind="main", labels=ours.labels + found).scores(table)
    meanings = {score.position: score.meaning for score in mended}
    for at in wanted:
        assert all(matches(spellings[f][at], f, getattr(meanings[at], "role" if f == "own" else f)) for f in facets), at
    return found


def counts(run: sotakit.Run, dev: Path) -> dict[str, list[int]]:
    found = defaultdict(list)
    for line in (line for form in FORMS for line in (dev / f"{form}.jsonl").read_text(encoding="utf-8").splitlines()):
        labelled = json.loads(line)
        extracted = ExtractedPaper(run.paper(labelled["paper"]), run.answers[labelled["paper"]])
        for gold in (gold for gold in aligned(extracted.paper, labelled["cells"]) if gold.kind == "main"):
            table, ours = extracted.paper.tables[gold.table], extracted.table(gold.table)
            wanted = {at: LabelledNumber(**record) for at, record in gold.records.items()}
            for name, facets in (("what `score` judges", JUDGED), ("every facet", EVERY)):
                found[name].append(len(labels_that_mend(table, ours, wanted, facets)) + (ours.kind != "main"))
    return found


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--run", type=Path, help="a run of recent/dev's latex, html and markdown, or where to keep one")
    options = parser.parse_args()
    dev = options.data / "recent/dev"
    with tempfile.TemporaryDirectory() as scratch:
        out = options.run or Path(scratch, "run")
        found = counts(sotakit.Run(out) if out.exists() else sotakit.extract([dev / form for form in FORMS], out), dev)
    names = [str(low) if low == high else f"{low}-{high}" if high < 10**6 else f"{low}+" for low, high in BINS]
    rows = [
        [name, len(made), statistics.median(made), *(sum(low <= n <= high for n in made) for low, high in BINS)]
        for name, made in found.items()
    ]
    print_table(["edits until these match", "main tables", "median", *names], rows)


if __name__ == "__main__":
    main()
