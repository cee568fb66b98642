"""How many of a paper's gold scores each context holds, by budget in Mistral tokens; and how many hints are right.

Only decimal scores that stand in the paper count. A number in a table counts only if its row is shown with the words
of its label, under a line with the words of its column's header.
"""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import mean

from common import arguments, print_table

from sotakit import UnreadablePaper
from sotakit.executors import run_each
from sotakit.extractors.contexts import Context, fit, load_context, select
from sotakit.extractors.model import TablesModel
from sotakit.extractors.prompted.hints import has_sign_of_results, hinted
from sotakit.extractors.prompted.pool import Labelled, labelled_papers
from sotakit.llm.tokens import Tokenizer, estimate
from sotakit.paper import Cell, Paper, Table
from sotakit.readers import read_paper

CONTEXTS = ("evidence", "docrec", "zones", "docfull", "doctaet")
BUDGETS = (500, 1000, 2000, 3000, 4000, 8000)
MISTRAL = Tokenizer("mistral:v3")


def whole(score: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\d.]){re.escape(score)}(?!\.?\d)")


def is_labelled(cell: Cell, table: Table, row_text: str, context: Context) -> bool:
    label = next((c.text for c in table.cells if c.col < cell.col and c.row <= cell.row < c.row + c.rowspan), "")
    above = [c for c in table.cells if c.header and c.row < cell.row and c.col <= cell.col < c.col + c.colspan]
    head = " ".join(piece.text for piece in context.pieces if table.start <= piece.start < cell.start)
    return all(word in row_text for word in re.findall(r"[^\W\d]+", label)) and all(
        word in head for word in re.findall(r"\w+", above[-1].text if above else "")
    )


def holds(context: Context, paper: Paper, score: str) -> bool:
    pattern = whole(score)
    for piece in context.pieces:
        if not pattern.search(piece.text):
            continue
        table = next((t for t in paper.tables if t.start + len(t.caption) <= piece.start < t.end), None)
        if table is None:
            return True
        cells = [cell for cell in table.cells if piece.start <= cell.start < piece.end and pattern.search(cell.text)]
        if any(is_labelled(cell, table, piece.text, context) for cell in cells):
            return True
    return False


def measure(contexts: list[str], labelled: Labelled) -> dict[object, list[float]]:
    try:
        paper = read_paper(labelled.source)
    except UnreadablePaper:
        return {"hinted": [0] * len(labelled.entries)}
    model = TablesModel.of()
    ranking = model.rank(paper)
    hints = {tuple(name.lower() for name in triple) for triple in hinted(ranking, model.namer)}
    in_hints = [tuple(name.strip().lower() for name in entry[:3]) in hints for entry in labelled.entries]
    found: dict[object, list[float]] = {"hinted": list(in_hints)}
    found["skipped", bool(labelled.entries)] = [not has_sign_of_results(ranking, model.bundle.forests)]
    scores = {match[0] for entry in labelled.entries if (match := re.search(r"\d+\.\d+", entry.score))}
    if scores := {score for score in scores if whole(score).search(paper.text)}:
        found["estimate"] = []
        for name in contexts:
            selection = select(paper, load_context(name), ranking)
            for budget in BUDGETS:
                (context,) = fit(selection, budget, MISTRAL)
                assert MISTRAL(context.text) <= budget
                found[name, budget] = [mean(holds(context, paper, score) for score in scores)]
                found["estimate"].append(estimate(context.text) / context.tokens)
    return found


def plot(recall: dict[str, list[float]], path: Path) -> None:
    import matplotlib

    matplotlib.use("agg")
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(6, 3.6), layout="constrained")
    for (name, shares), marker in zip(recall.items(), "osD^v", strict=False):
        axes.plot(BUDGETS, shares, marker=marker, markersize=4, label=name)
    axes.set(xscale="log", xlabel="budget (Mistral tokens)", ylabel="gold scores in the context (%)", ylim=(0, 100))
    axes.set_xticks(BUDGETS, [f"{budget:,}" for budget in BUDGETS])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    figure.legend(frameon=False, loc="outside upper center", ncols=len(recall), columnspacing=1)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--set", default="dev-seen", help="a folder under DATA/latex")
    parser.add_argument("--contexts", nargs="+", default=CONTEXTS)
    parser.add_argument("--plot", type=Path, metavar="FILE.png")
    options = parser.parse_args()
    papers = labelled_papers(options.data / "latex" / options.set)
    totals: dict[object, list[float]] = defaultdict(list)
    for found in run_each(partial(measure, options.contexts), papers, None, lambda _: {}):
        for name, values in found.items():
            totals[name] += values
    recall = {name: [100 * mean(totals[name, budget]) for budget in BUDGETS] for name in options.contexts}
    print_table(
        ["", *(f"{b:,}" for b in BUDGETS)], [[name, *(f"{x:.1f}" for x in row)] for name, row in recall.items()]
    )
    print(f"averaged over {len(totals[options.contexts[0], BUDGETS[0]])} papers")
    print(f"hints hold the triple of {100 * mean(totals['hinted']):.1f}% of {len(totals['hinted'])} gold tuples")
    for has_results, kind in ((True, "with"), (False, "without")):
        skipped = totals["skipped", has_results]
        print(f"the prefilter skips {sum(skipped)} of {len(skipped)} papers {kind} results")
    ratio, below = mean(totals["estimate"]), mean(ratio < 1 for ratio in totals["estimate"])
    print(f"the estimate is {ratio:.2f} times Mistral's count, and below it in {100 * below:.1f}%")
    if options.plot:
        plot(recall, options.plot)


if __name__ == "__main__":
    main()
