"""How the readers do on recent papers: scores kept in cells, failures, and the speed and growth of HTML and Markdown.

With --captions, it prints 50 random dev tables instead, to be checked against their files.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from common import arguments, lines_of, print_table
from reading import outcome

from sotakit.paper import Paper
from sotakit.paper.numbers import cell_values
from sotakit.readers import PaperInput, discover, read_paper
from sotakit.readers.builder import Draft, build
from sotakit.readers.html import read_html
from sotakit.readers.markdown import read_markdown

FORMATS = ("html", "markdown", "nougat", "latex", "pdf")
CHECKED_CAPTIONS = 50


def unsigned(score: str) -> str:
    """Some labels lack the minus that their paper prints."""
    return re.sub(r"[^\d.]", "", score).lstrip("0")


def shares_in_cells(paper: Paper, scores: list[str]) -> tuple[float, float]:
    """The share of scores that are a value of a cell, and that are its only one. A value serves one score."""
    cells = [cell_values(cell.text) for table in paper.tables for cell in table.cells]
    wanted = Counter(map(unsigned, scores))
    values = Counter(unsigned(number.text) for numbers in cells for number in numbers)
    alone = Counter(unsigned(numbers[0].text) for numbers in cells if len(numbers) == 1)
    return (wanted & values).total() / len(scores), (wanted & alone).total() / len(scores)


def scores_row(data: Path, name: str) -> list[object]:
    papers = {given.id: given for given in discover([data / "sources"])} if name == "latex" else {}
    papers |= {given.id: given for given in discover([data / "recent/dev" / name])}
    shares, in_file = [], []
    for labels in lines_of(data / f"recent/dev/{name}.jsonl"):
        if scores := [cell["score"] for cell in labels["cells"] if cell["kind"] == "main"]:
            given = papers[labels["paper"]]
            shares.append(shares_in_cells(read_paper(given), scores))
            if name == "nougat":  # it was labelled from another form, and Nougat loses and misreads tables
                printed = Counter(map(unsigned, re.findall(r"\d[\d,]*(?:\.\d+)?|\.\d+", given.path.read_text())))
                in_file.append((Counter(map(unsigned, scores)) & printed).total() / len(scores))
    figures = [f"{mean(column):.1%}" for column in zip(*shares, strict=True)]
    return [name, len(shares), *figures, f"{mean(in_file):.1%}" if in_file else ""]


def outcome_rows(data: Path) -> list[list[object]]:
    rows: list[list[object]] = []
    for name in sorted({folder.name for folder in data.glob("recent/*/*") if folder.is_dir()}):
        paths = sorted(data.glob(f"recent/*/{name}/*"))
        outcomes = [outcome(PaperInput(path.stem, path)) for path in paths]
        seconds = [seconds for kind, seconds in outcomes if kind == "read"]
        failures = "; ".join(kind for kind, _ in outcomes if kind != "read") or "none"
        # A PDF is parsed in another process, whose time is not counted.
        speed = ["", ""] if name == "pdf" else [f"{len(seconds) / sum(seconds):.1f}", f"{max(seconds):.2f}"]
        rows.append([name, len(paths), failures, *speed])
    return rows


def best_seconds(read: Callable[[str], Draft], text: str) -> float:
    times = []
    for _ in range(3):
        started = time.process_time()
        build(read(text), "paper")
        times.append(time.process_time() - started)
    return min(times)


def growth_row(data: Path, name: str, read: Callable[[str], Draft]) -> list[object]:
    """The dev paper of median size, and the same with its sections ten times over."""
    paths = sorted((data / "recent/dev" / name).iterdir(), key=lambda path: path.stat().st_size)
    text = paths[len(paths) // 2].read_text()
    start, end = (text.index("<section"), text.rindex("</article>")) if name == "html" else (0, len(text))
    longer = text[:start] + (text[start:end] + "\n\n") * 10 + text[end:]
    once, tenfold = best_seconds(read, text), best_seconds(read, longer)
    return [name, f"{len(longer) / len(text):.1f}", f"{once:.3f}", f"{tenfold:.3f}", f"{tenfold / once:.1f}"]


def print_captions(data: Path) -> None:
    papers = [read_paper(given) for given in discover([data / "recent/dev" / name for name in FORMATS[:2]])]
    papers += [read_paper(given) for given in discover([data / "recent/dev/nougat"])]  # its ids are HTML papers' too
    tables = [(paper, table) for paper in papers for table in paper.tables if table.cells]
    for paper, table in random.Random(0).sample(tables, CHECKED_CAPTIONS):
        cells = " | ".join(cell.text[:20] for cell in table.cells[:12])
        print(f"{paper.id}, table {table.number}: {table.caption[:200]}\n    {cells}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--captions", action="store_true", help="print the tables whose captions are checked")
    options = parser.parse_args()
    if options.captions:
        print_captions(options.data)
        return
    print_table(
        ["recent/dev", "papers", "main scores that are a cell's value", "its only value", "anywhere in the file"],
        [scores_row(options.data, name) for name in FORMATS],
    )
    print_table(
        ["dev paper", "times the size", "seconds", "seconds, longer", "times the time"],
        [growth_row(options.data, "html", read_html), growth_row(options.data, "markdown", read_markdown)],
    )
    print_table(["recent", "files", "failures", "papers/s", "slowest, seconds"], outcome_rows(options.data))


if __name__ == "__main__":
    main()
