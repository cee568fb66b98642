"""The PDF reader on pdf/dev: results against the same papers in LaTeX, scores in cells, and speed beside pdfplumber."""

import os
import re
import shutil
import tempfile
import time
from pathlib import Path
from statistics import mean

import pdfplumber
from accuracy import HEADLINE, headline, misplaced
from common import arguments, lines_of, print_table

import sotakit
from sotakit.paper.numbers import cell_values, first_value
from sotakit.readers.annotations import read_annotations, without_version


def values_in_cells(paper: sotakit.Paper, *, alone: bool) -> set[float]:
    """A cell such as 74.9/74.2 counts as a score's own; one that holds a row's numbers side by side does not."""
    cells = (cell.text for table in paper.tables for cell in table.cells)
    kept = (text for text in cells if not (alone and len(cell_values(text)) > 1 and not re.search("[/(,|]", text)))
    return {number.value for text in kept for number in cell_values(text)}


def scores_in_cells(pdfs: list[Path], twins: Path) -> tuple[int, int]:
    """A gold score stands in a PDF's table if it is in a cell of the LaTeX, and pdfplumber finds it in the PDF."""
    gold, found, wanted = read_annotations(twins), 0, 0
    for pdf in pdfs:
        with pdfplumber.open(pdf) as document:
            printed = " ".join("".join(char["text"] for char in page.chars) for page in document.pages)
        in_latex = values_in_cells(sotakit.read(twins / pdf.parent.name), alone=False)
        numbers = filter(None, (first_value(entry.score) for entry in gold[pdf.parent.name].entries))
        scores = {number.value for number in numbers if number.value in in_latex and number.text in printed}
        found += len(scores & values_in_cells(sotakit.read(pdf), alone=True))
        wanted += len(scores)
    return found, wanted


def recent_scores_in_cells(labels: Path) -> list[float]:
    """For each recent paper, the share of its main tables' labelled scores that have a cell of their own."""
    shares = []
    for labelled in lines_of(labels):
        numbers = (first_value(cell["score"]) for cell in labelled["cells"] if cell["kind"] == "main")
        if scores := [number.value for number in numbers if number]:
            found = values_in_cells(sotakit.read(labels.with_suffix("") / f"{labelled['paper']}.pdf"), alone=True)
            shares.append(sum(score in found for score in scores) / len(scores))
    return shares


def speed_rows(pdfs: list[Path]) -> list[list[object]]:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # PDFium's process inherits it
    seconds, pages = {"sotakit": 0.0, "pdfplumber, words and tables": 0.0}, 0
    for pdf in pdfs:
        started = time.perf_counter()
        sotakit.read(pdf)
        middle = time.perf_counter()
        with pdfplumber.open(pdf) as document:
            pages += len([(page.extract_words(), page.extract_tables()) for page in document.pages])
        for name, spent in zip(seconds, (middle - started, time.perf_counter() - middle), strict=True):
            seconds[name] += spent
    return [[name, f"{pages / spent:.1f}"] for name, spent in seconds.items()]


def main() -> None:
    data = arguments(__doc__).parse_args().data
    pdfs = sorted((data / "pdf/dev").glob("*/*.pdf"))
    sources = {without_version(folder.name): folder for folder in sorted((data / "latex/twins").iterdir())}
    print_table(["one core", "pages/s"], speed_rows(pdfs))
    recent = recent_scores_in_cells(data / "recent/dev/pdf.jsonl")
    print(f"main scores with a cell of their own: {100 * mean(recent):.1f}%, the mean of {len(recent)} recent papers")
    with tempfile.TemporaryDirectory() as scratch:
        twins = Path(scratch, "twins")
        for pdf in pdfs:
            shutil.copytree(sources[without_version(pdf.parent.name)], twins / pdf.parent.name)
            shutil.copy(pdf.with_name("annotations.json"), twins / pdf.parent.name)
        runs = [sotakit.extract(folder, Path(scratch, f"run-{folder.name}")) for folder in (data / "pdf/dev", twins)]
        ours, theirs = (sotakit.score(run, twins) for run in runs)
        shares = [f"{100 * ours[measure] / theirs[measure]:.0f}%" for measure in HEADLINE]
        rows = [headline("pdf/dev", ours), headline("in LaTeX", theirs), ["PDF as a share of LaTeX", *shares, ""]]
        print_table(["", *HEADLINE, "failed"], rows)
        print("gold scores of tables that have a cell of their own: {} of {}".format(*scores_in_cells(pdfs, twins)))
        print("scores not at their offsets: {} of {}".format(*misplaced(runs[0])))


if __name__ == "__main__":
    main()
