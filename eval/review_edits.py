"""How many edits in the review page turn the embedded extractor's labels of a main table into the dev labels.

An edit is one field saved, or one button pressed, on one selection: the whole table, a header, a range of rows or
of columns, or a cell. Its value is a typed name, or one of the printed headers that the field's list offers. The script
always makes the edit that mends most numbers. It never repeats a correction in another table.
"""

import statistics
import tempfile
from collections import defaultdict, namedtuple
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from common import arguments, lines_of, print_table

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


def edits(positions: list[Position], right: np.ndarray, suits: np.ndarray) -> Iterator[tuple[int, Label]]:
    """Each a value and its selection, until every number is `right`. `suits` tells which value would make it so."""
    while not right.all():
        value, region = best_edit(np.array(positions), suits.astype(np.float32) - right)
        right = np.where([region.covers(at) for at in positions], suits[value], right)
        yield value, region


def skips_that_mend(table: Table, ours: ResultTable, gold: Wanted) -> list[Label]:
    is_score = {at: label.kind != "other" for at, label in gold.items()}
    now = {
        at: skip for at, cell, _, _, skip in ours.stated(table) if is_score.get(at) or (at in gold and not cell.header)
    }
    wanted = np.array([is_score[at] for at in now])
    found = edits(list(now), wanted != list(now.values()), np.array([wanted, ~wanted]))
    return [replace(region, skip=bool(value)) for value, region in found]


def names_that_mend(table: Table, ours: ResultTable, wanted: Wanted, facet: str) -> list[Label]:
    grid, field = Grid(table), "role" if facet == "own" else facet
    spellings = {at: bearing_on(facet, label) for at, label in wanted.items()}

    def is_right(labels: list[Label]) -> np.ndarray:
        said = {at: facets.get(field) for at, _, _, facets, _ in replace(ours, labels=labels).stated(table)}
        return np.array([matches(spellings[at], facet, filled(said[at], grid, at)) for at in wanted])

    def suits(name: str | None) -> np.ndarray:
        if name and "{" in name:
            return np.array([matches(spellings[at], facet, filled(name, grid, at)) for at in wanted])
        return np.array([matches(each, facet, name) for each in distinct])[places]

    if (right := is_right(ours.labels)).all():
        return []
    distinct = {each: place for place, each in enumerate(dict.fromkeys(spellings.values()))}
    places = [distinct[each] for each in spellings.values()]
    if field == "role":
        values = list(ROLE_OF_OWN.values())
    else:
        typed = dict.fromkeys(getattr(each, facet)[0] for each in distinct if getattr(each, facet))
        values = [None, *printed_headers(table, wanted), *typed]
    made = edits(list(wanted), right, np.array(list(map(suits, values))))
    found = [replace(region, facets={field: values[value]}) for value, region in made]
    assert is_right(ours.labels + found).all()
    return found


def counts(run: sotakit.Run, dev: Path) -> dict[str, list[int]]:
    found = defaultdict(list)
    for labelled in (line for form in FORMS for line in lines_of(dev / f"{form}.jsonl")):
        extracted = ExtractedPaper(run.paper(labelled["paper"]), run.answers[labelled["paper"]])
        for gold in (gold for gold in aligned(extracted.paper, labelled["cells"]) if gold.kind == "main"):
            table, ours = extracted.paper.tables[gold.table], extracted.table(gold.table)
            numbers = {at: LabelledNumber(**record) for at, record in gold.records.items()}
            wanted = {at: numbers[at] for at in gold.scores}
            first = len(skips_that_mend(table, ours, numbers)) + (ours.kind != "main")
            by_facet = {facet: len(names_that_mend(table, ours, wanted, facet)) for facet in {*JUDGED, *EVERY}}
            for name, facets in (("what `score` judges", JUDGED), ("every facet", EVERY)):
                found[name].append(first + sum(by_facet[facet] for facet in facets))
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
