"""Replays gold tuples as an LLM's claims: true, with invented scores, and with other numbers of the same paper.

No row is cited and no model is named, so grounding has only the gold's names to go by.
"""

import random
import re
from collections import Counter
from decimal import Decimal

from common import arguments, print_table

from sotakit import UnreadablePaper
from sotakit.executors import run_each
from sotakit.extractors.claim import Claim
from sotakit.extractors.model import TablesModel
from sotakit.extractors.prompted.pool import Labelled, labelled_papers
from sotakit.readers import read_paper

NUMBER = re.compile(r"\d*\.\d+|\d+")
DECIMAL = re.compile(r"(?<![\w.])\d+\.\d+(?!\.?\d)")
GROUNDINGS = ("exact", "rescaled", "elsewhere", "missing")


def invented(score: str, in_paper: set[Decimal], dice: random.Random) -> str:
    """A near miss: the last digits differ, and the paper has it in no scale."""
    value = Decimal(score)
    step = Decimal(1).scaleb(-len(score.partition(".")[2]))
    while not in_paper.isdisjoint((value, value * 100, value / 100)) or value == Decimal(score):
        value += step * dice.randint(1, 3)
    return str(value)


def replay(labelled: Labelled) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    try:
        paper = read_paper(labelled.source)
    except UnreadablePaper:
        return counts
    model = TablesModel.of()
    grounder = model.grounder(paper, model.probabilities(paper))
    forms = f"{paper.text} {paper.text.replace(',', '')} {paper.text.replace(',', '.')}"
    in_paper = {Decimal(number) for number in NUMBER.findall(forms)}
    decimals = DECIMAL.findall(paper.text)
    in_cells = [number for table in paper.tables for cell in table.cells for number in DECIMAL.findall(cell.text)]
    dice = random.Random(len(paper.text))
    for entry in labelled.entries:
        if not (score := DECIMAL.search(entry.score)):
            continue
        claims = {"invented": invented(score[0], in_paper, dice)}
        if score[0] in decimals:
            claims["true"] = score[0]
        for kind, numbers in (("swapped for any decimal of the paper", decimals), ("swapped for a cell", in_cells)):
            if others := [number for number in numbers if Decimal(number) != Decimal(score[0])]:
                claims[kind] = dice.choice(others)
        for kind, number in claims.items():
            counts[kind, grounder.ground([Claim(*entry[:3], number, from_outside=True)])[0].grounding] += 1
    return counts


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="+", default=["dev-seen", "dev-unseen"], help="folders under DATA/latex")
    options = parser.parse_args()
    rows = []
    for name in options.sets:
        papers = [paper for paper in labelled_papers(options.data / "latex" / name) if paper.entries]
        counts = sum(run_each(replay, papers, None, lambda _: Counter()), Counter())
        for kind in sorted({kind for kind, _ in counts}):
            total = sum(counts[kind, grounding] for grounding in GROUNDINGS)
            rows.append([name, kind, total, *(f"{100 * counts[kind, g] / total:.2f}" for g in GROUNDINGS)])
    print_table(["set", "scores", "claims", *(f"`{grounding}` %" for grounding in GROUNDINGS)], rows)


if __name__ == "__main__":
    main()
