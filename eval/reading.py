"""Whether the readers get through every corpus file, and keep the labelled scores of real sources in cells."""

import json
import time
from collections import Counter
from pathlib import Path

from common import arguments, print_table

from sotakit import UnreadablePaper
from sotakit.executors import run_each
from sotakit.paper.numbers import cell_values
from sotakit.readers import PaperInput, discover, read_paper


def outcome(given: PaperInput) -> tuple[str, float]:
    started = time.process_time()
    try:
        read_paper(given)
    except UnreadablePaper as error:
        return "refused: " + str(error).removeprefix(f"{given.path}: ").split(".")[0].split(" (")[0], 0
    except Exception as error:
        return f"crashed: {given.path}: {error!r}", 0
    return "read", time.process_time() - started


def scores_in_own_cells(sources: Path) -> tuple[int, int]:
    found = []
    for paper, labels in json.loads((sources / "labels.json").read_text()).items():
        tables = read_paper(PaperInput(paper, sources / paper)).tables
        values = [cell_values(cell.text) for table in tables for cell in table.cells]
        alone = {numbers[0].text for numbers in values if len(numbers) == 1}
        found += [label["Score"].rstrip("%") in alone for label in labels]
    return sum(found), len(found)


def main() -> None:
    data = arguments(__doc__).parse_args().data
    rows = []
    for corpus in ("latex", "tei"):
        papers = [paper for folder in sorted((data / corpus).iterdir()) for paper in discover([folder])]
        outcomes = list(run_each(outcome, papers, None, lambda given: (f"crashed: {given.path}", 0)))
        slowest = max(seconds for _, seconds in outcomes)
        for kind, count in Counter(kind for kind, _ in outcomes).most_common():
            rows.append([corpus, kind + (f", the slowest in {slowest:.1f} s" if kind == "read" else ""), count])
    print_table(["corpus", "outcome", "papers"], rows)
    print(
        "sources: {} of {} labelled scores are the only value of a cell".format(*scores_in_own_cells(data / "sources"))
    )


if __name__ == "__main__":
    main()
