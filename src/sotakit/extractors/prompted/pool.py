"""A labelled folder as a source of few-shot examples, and the search for those nearest to a paper."""

import hashlib
import logging
import math
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.executors import Workers, run_each
from sotakit.listing.term_index import Floats, TermIndex, hashed
from sotakit.llm.cache import Cache
from sotakit.names.catalogue.words import key, words
from sotakit.paper import Paper
from sotakit.readers import PaperInput, digest, discover, read_paper
from sotakit.readers.annotations import Entry, read_annotations, without_version
from sotakit.readers.table_labels import labels_beside, read_table_labels
from sotakit.resources import VERSION
from sotakit.tables.gold import Record

log = logging.getLogger("sotakit")
_SAME_PAPER = 0.75  # a likeness that only another version of a paper reaches
_SUMMARY = 2000  # characters


@dataclass(frozen=True, slots=True)
class Labelled:
    source: PaperInput
    entries: tuple[Entry, ...]
    cells: tuple[Record, ...] = field(default=(), compare=False)  # the labels of its tables' numbers


def labelled_papers(folder: Path) -> list[Labelled]:
    gold = read_annotations(folder)
    found = [
        Labelled(source, tuple(gold[source.id].entries))
        for source in discover([folder.absolute()])
        if source.id in gold
    ]
    if not found:
        raise SotakitError(f"{folder}: no paper there has gold. Lay it out as <id>/paper.tex, <id>/annotations.json.")
    return sorted(found, key=lambda labelled: labelled.source.id)


def papers_with_table_labels(given: Path) -> list[Labelled]:
    folder, file = labels_beside(given)
    labels = read_table_labels(file)
    found = [
        Labelled(source, (), tuple(cell.model_dump() for cell in labels[source.id]))
        for source in discover([folder.absolute()])
        if source.id in labels
    ]
    if not found:
        raise SotakitError(f"{file}: labels none of the papers in {folder}. Each line's `paper` is a paper's id.")
    return sorted(found, key=lambda labelled: labelled.source.id)


def fingerprint(papers: list[Labelled]) -> str:
    total = hashlib.sha256()
    for paper in papers:
        try:
            total.update(ascii((paper.source.id, digest(paper.source.path, ()), paper.cells or paper.entries)).encode())
        except (OSError, UnreadablePaper):
            continue  # it is left out of the pool, with a warning
    return total.hexdigest()


def _summary(paper: Paper) -> str:
    return " ".join([paper.text[:_SUMMARY], *(table.caption[:150] for table in paper.tables[:6])])


def _described(source: PaperInput) -> tuple[str, tuple[str, str] | None]:
    try:
        paper = read_paper(source)
    except UnreadablePaper:
        return source.id, None
    return source.id, (paper.title, _summary(paper))


def _counts(text: str) -> Counter[str]:
    return Counter(word for word in words(text) if len(word) > 1)


class Pool:
    def __init__(self, papers: list[Labelled], described: dict[str, tuple[str, str] | None]) -> None:
        self.papers = [paper for paper in papers if described[paper.source.id]]
        texts = [found for paper in papers if (found := described[paper.source.id])]
        self.titles = [key(title) for title, _ in texts]
        counts = [_counts(summary) for _, summary in texts]
        self.holders = Counter(word for found in counts for word in found)
        self.index = TermIndex.from_bags([self._vector(found) for found in counts])

    @classmethod
    def of(cls, papers: list[Labelled], name: str, cache: Cache | None, jobs: Workers) -> "Pool":
        """Reading thousands of papers takes minutes, so their summaries are kept in the cache."""
        memo = f"pool {VERSION} {name}"
        described = cache.recall(memo) if cache else None
        if described is None:
            log.info("reading %d example papers", len(papers))
            described = dict(run_each(_described, [p.source for p in papers], jobs, lambda source: (source.id, None)))
            if cache:
                cache.remember(memo, described)
        if unreadable := sorted(paper for paper, found in described.items() if not found):
            log.warning(
                "%d example paper(s) cannot be read and are not used, such as %s", len(unreadable), unreadable[0]
            )
        return cls(papers, described)

    def _vector(self, counts: Counter[str]) -> dict[str, float]:
        size = len(self.papers) + 2
        weights = {word: (1 + math.log(n)) * math.log(size / (1 + self.holders[word])) for word, n in counts.items()}
        length = math.hypot(*weights.values()) or 1
        return {word: weight / length for word, weight in weights.items()}

    def nearest(self, paper: Paper, count: int) -> list[Labelled]:
        """Never the paper itself, whether it has the same id in another version, the same title or the same words."""
        vector = self._vector(_counts(_summary(paper)))
        likeness: Floats = self.index.score(hashed(vector), np.fromiter(vector.values(), np.float32))
        title, found = key(paper.title), []
        for place in np.argsort(-likeness, kind="stable").tolist():
            other = self.papers[place]
            has_its_id = without_version(other.source.id) == without_version(paper.id)
            if not (has_its_id or likeness[place] >= _SAME_PAPER or (title and self.titles[place] == title)):
                found.append(other)
            if len(found) == count:
                break
        return found
