"""Describes a corpus: its size, its commonest labels, and how many of them stand in their papers."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sotakit.errors import UnreadablePaper
from sotakit.executors import run_each
from sotakit.names.catalogue.words import pattern
from sotakit.paper import find_numbers
from sotakit.paper.numbers import first_value
from sotakit.readers import PaperInput, discover, read_paper
from sotakit.readers.annotations import Entry, has_annotations, read_annotations

_NAMES = Entry._fields[:3]


@dataclass(slots=True)
class _Seen:
    counts: Counter[str] = field(default_factory=Counter)
    error: str | None = None


def _look(job: tuple[PaperInput, list[Entry]]) -> _Seen:
    given, entries = job
    try:
        paper = read_paper(given)
    except UnreadablePaper as error:
        return _Seen(error=str(error))
    counts = Counter(read=1, words=len(paper.text.split()), tables=len(paper.tables), looked_for=len(entries))
    for name in _NAMES:
        for label, uses in Counter(getattr(entry, name) for entry in entries).items():
            matcher = pattern(label)
            counts[name] += uses if matcher and matcher.search(paper.text) else 0
    values = {number.value for number in find_numbers(paper.text)} if entries else set()
    counts["score"] = sum(number.value in values for entry in entries if (number := first_value(entry.score)))
    return _Seen(counts)


def describe(folder: Path, top: int, jobs: int | None, arxiv_url: str | None = None) -> dict[str, Any]:
    papers = discover([folder], arxiv_url=arxiv_url)
    annotations = read_annotations(folder) if has_annotations(folder) else {}
    gold = {given.id: annotations[given.id] for given in papers if given.id in annotations}
    work = [(given, gold[given.id].entries if given.id in gold else []) for given in papers]
    seen = list(run_each(_look, work, jobs, lambda job: _Seen(error=f"{job[0].label}: it killed its worker process")))
    totals = sum((paper.counts for paper in seen), Counter[str]())
    entries = [entry for annotation in gold.values() for entry in annotation.entries]
    uses = {
        name: Counter(label for a in gold.values() for label in sorted({getattr(entry, name) for entry in a.entries}))
        for name in _NAMES
    }
    return {
        "papers": len(papers),
        "unreadable": len(papers) - totals["read"],
        "labelled": len(gold),
        "with_results": sum(annotation.answerable for annotation in gold.values()),
        "unanswerable": sum(not annotation.answerable for annotation in gold.values()),
        "tuples": len(entries),
        "benchmarks": len({entry[:3] for entry in entries}),
        **{f"{name}s": len(uses[name]) for name in _NAMES},
        "tables": totals["tables"],
        "mean_words": round(totals["words"] / max(totals["read"], 1)),
        "most_frequent": {name: dict(uses[name].most_common(top)) for name in _NAMES},
        "found_in_paper": {
            name: round(100 * totals[name] / totals["looked_for"], 2) for name in Entry._fields if totals["looked_for"]
        },
        "errors": sorted(paper.error for paper in seen if paper.error),
    }
