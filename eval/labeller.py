"""Trains the table labeller on labels/, and sorts what it gets wrong in training papers that it has not seen.

With --older N it takes only the first N of the older papers, which gives a point of the learning curve.
"""

import gc
from collections import Counter
from pathlib import Path

from common import arguments, print_table

from sotakit.extractors.assembly import assemble
from sotakit.names import Benchmarks
from sotakit.readers.table_labels import ExportedRow, read_table_labels
from sotakit.scoring.label_match import is_named, is_same_system, is_stated
from sotakit.scoring.table_measures import table_counts, table_scores
from sotakit.tables.labeller import result_tables
from sotakit.tables.meanings import kind_of, meaning_of, readings
from sotakit.training.labeller.fitting import Fitting
from sotakit.training.labeller.job import labelled_papers, save
from sotakit.training.labeller.papers import name_fit

LABELS = Path(__file__).parents[1] / "labels"
FORMS = ("latex", "html", "markdown", "pdf")
OTHER_FORMS = ("latex", "html", "markdown", "docling-json", "mathpix", "nougat")


def cause(label, reading, is_main):
    """The first thing that is wrong with a labelled score of a main table."""
    if reading is None:
        return "it is taken for no score"
    if not is_main:
        return "its table is taken for an analysis"
    meaning = meaning_of(reading)
    names = {facet: getattr(meaning, facet) for facet in ("dataset", "metric", "subset", "split", "setting")}
    row = ExportedRow.model_construct(model=meaning.system, **names)
    for facet in ("dataset", "metric"):
        if not is_named(label, facet, row):
            offered = any(name_fit(label, facet, choice.text) for choice in reading.column.choices.get(facet, ()))
            return f"the wrong {facet} is chosen" if offered else f"its {facet} is not among the last candidates"
    if label.subset and not is_stated(label, "subset", row):
        return "its subset is missed"
    if not is_same_system(label, row):
        return "its system is misnamed"
    if (label.own != "no") != meaning.own:
        return "a baseline is taken for the paper's own" if meaning.own else "an own row is taken for a baseline"
    return "right"


def causes(paper):
    found = Counter()
    for table in paper.analysis.tables:
        read = {reading.value.position: reading for reading in readings(table)}
        for position, label in paper.labels.get(table.index, {}).items():
            if label.kind == "main":
                found[cause(label, read.get(position), kind_of(table) == "main")] += 1
    return found


def report(papers, train):
    rows, shares = [], []
    for form in FORMS:
        labels, counts = read_table_labels(train / f"{form}.jsonl"), 0
        for paper in (paper for paper in papers if paper.paper.id in labels):
            results = assemble(paper.paper, result_tables(paper.analysis), [], all_rows=True)
            said = [ExportedRow.model_validate(r.to_dict() | {"paper": paper.paper.id}) for r in results]
            counts += table_counts(labels[paper.paper.id], said)
            if found := causes(paper):
                shares.append({name: count / found.total() for name, count in found.items()})
        rows.append((form, counts))
    rows.append(("all", sum(counts for _, counts in rows)))
    views = [(name, table_scores(counts)) for name, counts in rows]
    print_table(
        [
            f"held out, from {len(papers)} papers",
            "own F1 by paper",
            "whole F1 by paper",
            "own precision",
            "calibration error",
        ],
        [
            [
                n,
                s["own"]["f1 by paper"],
                s["whole"]["f1 by paper"],
                s["own"]["precision"],
                s["own"]["calibration error"],
            ]
            for n, s in views
        ],
    )
    total = sum(map(Counter, shares), Counter())
    lost = [[name, f"{100 * share / len(shares):.1f}"] for name, share in total.most_common()]
    print_table(["of a paper's scores in main tables", "%"], lost)


def training_papers(data, older=None):
    recent = [data / "recent/train" / form for form in FORMS] + [data / "recent/unlabelled" / f for f in OTHER_FORMS]
    files = [LABELS / "older.jsonl.xz", LABELS / "recent.jsonl.xz"]
    left_out = set() if older is None else set(list(read_table_labels(files[0]))[older:])
    return [p for p in labelled_papers([*recent, data / "latex/train"], files) if p.paper.id not in left_out]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--older", type=int)
    parser.add_argument("--out", type=Path, help="write the bundle into this folder")
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    papers = training_papers(given.data, given.older)
    gc.freeze()
    labeller = Fitting(papers, Benchmarks.load(), given.jobs, print, shipped=bool(given.out)).labeller()
    if given.out:
        save(labeller, papers, given.out)
    report(papers, given.data / "recent/train")


if __name__ == "__main__":
    main()
