"""Prints random results that `extract` shows by default, each with its surroundings, for a reader to judge."""

import argparse
import random

import sotakit
from sotakit.output.text import harmless


def surroundings(paper: sotakit.Paper, result: sotakit.Result) -> str:
    evidence = result.evidence
    if evidence.table is None:
        return evidence.text
    table = paper.tables[evidence.table]
    row = " | ".join(cell.text for cell in table.cells if cell.row == evidence.row)
    return f"header: {result.wording.get('header')}; row: {row[:110]}; caption: {table.caption[:170]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=sotakit.Run)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    run = options.run
    shown = [(a.paper, r) for a in run.answers.values() for r in a.results if r.likely and r.score]
    for number, (name, result) in enumerate(random.Random(options.seed).sample(shown, min(100, len(shown))), 1):
        paper, claim = run.paper(name), f"{result.dataset} / {result.metric} = {result.score}"
        print(harmless(f"{number}. {paper.title[:50]}: {claim} ({result.grounding}) {surroundings(paper, result)}"))


if __name__ == "__main__":
    main()
