"""The reference tagger on the papers kept for the test: from given lines, from PDFs, and the graph's speed."""

import json
import re
import statistics
import time
import unicodedata
from pathlib import Path

from common import arguments, print_table

import sotakit
from sotakit.readers.reference_lines import Listed
from sotakit.scoring.entries import Tally, total
from sotakit.taggers.references import bundle
from sotakit.taggers.references.features import matrix
from sotakit.taggers.references.rules import by_rules
from sotakit.taggers.references.tagger import ReferenceTagger, entries_of
from sotakit.training.references.corpus import load_corpus

SOURCES = ("anchors", "excite", "grobid")


def ends(entry: str) -> tuple[str, str]:
    """Without accents, which the gold often has beside their letters."""
    letters = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", entry).casefold().replace("ı", "i"))
    return letters[:15], letters[-15:]


def from_pdf(folder: Path, tagger: Path | None) -> Tally:
    gold = map(ends, json.loads((folder / "references.json").read_text(encoding="utf-8")))
    try:
        entries = sotakit.references(folder / "paper.pdf", tagger=tagger)["entries"]
    except sotakit.UnreadablePaper:
        entries = []
    return Tally.of((ends(entry["text"]) for entry in entries), gold)


def from_lines(papers: list[Listed], tagger: ReferenceTagger) -> list[str]:
    def tally(found: list[list[range]]) -> list[Tally]:
        return [Tally.of(entries, entries_of(paper.starts)) for entries, paper in zip(found, papers, strict=True)]

    splits = [tagger(paper.lines) for paper in papers]
    gated = tally([split.entries for split in splits])
    network = tally([entries_of(tagger.probabilities(paper.lines) > 0.5) for paper in papers])
    rules = tally([entries_of(by_rules(paper.lines)[1]) for paper in papers])
    accepted = [counts for counts, split in zip(gated, splits, strict=True) if split.method == "tagger"]
    figures = [total(gated).f1, total(network).f1, total(rules).f1, len(accepted) / len(papers)]
    return [f"{figure:.4f}" for figure in (*figures, total(accepted).precision)]


def graph_milliseconds(papers: list[Listed], tagger: ReferenceTagger) -> list[float]:
    times = []
    for rows in [matrix(paper.lines, tagger.features) for paper in papers] * 5:
        started = time.perf_counter()
        tagger.network(rows)
        times.append(1000 * (time.perf_counter() - started))
    return times


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--tagger", type=Path, help="a bundle other than the shipped one")
    options = parser.parse_args()
    root, tagger, rows = options.data / "references", bundle.load(options.tagger), []
    test = load_corpus([root]).test
    for source in SOURCES:
        papers = [paper for name, paper in test.items() if name.startswith(source)]
        pdfs = [from_pdf(pdf.parent, options.tagger) for pdf in sorted(root.glob(f"{source}-*/paper.pdf"))]
        rows.append([source, len(papers), *from_lines(papers, tagger), len(pdfs), f"{total(pdfs).f1:.4f}"])
    headers = ["", "papers", "entry F1", "network alone", "rules alone", "accepted", "their precision"]
    print_table([*headers, "PDFs", "entry F1 from PDF"], rows)
    times = graph_milliseconds(list(test.values()), tagger)
    print(f"graph, one thread: mean {statistics.mean(times):.2f} ms a paper, median {statistics.median(times):.2f}")


if __name__ == "__main__":
    main()
