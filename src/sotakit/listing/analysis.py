"""A paper as the listing model sees it. It holds no id and no file name, and needs no trained model."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from sotakit.listing.grid import values_of
from sotakit.listing.mentions import (
    NO_LABELS,
    CellLabels,
    LabelledNames,
    NumberMention,
    TableContext,
    digits_of,
    offset_of,
)
from sotakit.listing.new_names import DatasetCues
from sotakit.listing.own_names import OwnNames
from sotakit.listing.prose_mentions import mentions_of_sentence
from sotakit.listing.result_cues import cue_counts, is_review
from sotakit.listing.table_mentions import mentions_of_table
from sotakit.listing.tagged_names import TaggedNames
from sotakit.names.catalogue.words import chunks, runs_of, words
from sotakit.paper import Paper, find_numbers
from sotakit.paper.result_table import UNKNOWN, ResultTable
from sotakit.paper.sentences import Sentences

MAX_MENTIONS = 40_000
ZONES = ("title", "abstract", "captions", "labels", "headings", "body", "main_results", "other_results")
_HAS_SCORE = re.compile(r"\d(?:\.\d| ?%)")
_CLOSING = re.compile(r"conclu|summary|future work", re.IGNORECASE)
_CITATION = re.compile(r"\[\d|\([A-Z][^()]{0,40}(?:19|20)\d\d")
_LONGEST_SENTENCE = 1500


def _cell_labels(paper: Paper, tables: Sequence[ResultTable]) -> dict[int, CellLabels]:
    """By the offset of each score."""
    found = {}
    for table in tables:
        for position, cell, number, meaning in table.scores(paper.tables[table.table]):
            stated = (getattr(meaning, facet) for facet in LabelledNames._fields)
            names = LabelledNames._make("" if name in (None, UNKNOWN) else name[:100] for name in stated)
            found[cell.start + number.start] = CellLabels(
                names, meaning.system or "", meaning.role, table.kind == "main", table.probabilities.get(position, 1)
            )
    return found


class ListingAnalysis:
    def __init__(self, paper: Paper, tables: Sequence[ResultTable] | None = None) -> None:
        """`tables` is None if the paper has not been labelled."""
        self.is_labelled = tables is not None
        self.tagged = TaggedNames(paper)
        self.own = OwnNames(paper, self.tagged)
        self.length = len(paper.text)
        self.front_end = len(paper.title) + len(paper.abstract) + 4
        closing = [section for section in paper.sections if section.level == 1 and _CLOSING.search(section.title)]
        self.closing = (closing[0].start, closing[0].end) if closing else (self.length, self.length)
        self.has_abstract = bool(paper.abstract)
        self.table_count = len(paper.tables)
        labels = {c.text: None for table in paper.tables for c in table.cells if not c.text[:1].isdigit() or c.header}
        self.texts = {
            "title": paper.title,
            "abstract": paper.abstract or paper.text[len(paper.title) :][:1500],
            "captions": " . ".join(table.caption for table in paper.tables),
            "labels": " . ".join(labels),
            "headings": " . ".join(section.title for section in paper.sections),
            "body": self._prose(paper),
        }
        self.quoted: dict[str, list[int]] = defaultdict(list)  # digits -> where the prose has them
        sentences, headings = Sentences(paper), _Headings(paper)
        self.mentions = self._table_mentions(paper, sentences, headings) + self._prose_mentions(
            paper, sentences, headings
        )
        self.has_too_many_mentions = len(self.mentions) > MAX_MENTIONS
        del self.mentions[MAX_MENTIONS:]
        by_offset = _cell_labels(paper, tables or ())
        for mention in self.mentions if by_offset else ():
            mention.labels = by_offset.get(offset_of(mention), NO_LABELS)
        own = dict.fromkeys((found.names, found.in_main_table) for found in by_offset.values() if found.own)
        self.own_benchmarks = list(dict.fromkeys(names for names, _ in own))
        for zone, wanted in (("main_results", True), ("other_results", False)):
            self.texts[zone] = " . ".join(names.text for names, in_main_table in own if in_main_table == wanted)

    @cached_property
    def words(self) -> dict[str, list[str]]:
        return {zone: words(text) for zone, text in self.texts.items()}

    @cached_property
    def keys(self) -> dict[str, Counter[str]]:
        return {zone: Counter(runs_of(found, 4 if zone == "body" else 5)) for zone, found in self.words.items()}

    @cached_property
    def cues(self) -> dict[str, float]:
        return cue_counts(self.texts)

    @property
    def is_review(self) -> bool:
        return is_review(self.texts["title"], self.texts["abstract"] if self.has_abstract else "")

    @cached_property
    def dataset_cues(self) -> DatasetCues:
        return DatasetCues(f"{self.texts['body']} . {self.texts['captions']}", self.tagged.of("Dataset"))

    @cached_property
    def cited_names(self) -> Counter[str]:
        """How often the prose follows a name with a citation, as it does for other people's systems."""
        body = self.texts["body"]
        before = (body[max(0, mark.start() - 40) : mark.start()].split()[-1:] for mark in _CITATION.finditer(body))
        return Counter(lead for found in before for word in found for lead in chunks(word)[:1])

    def __getstate__(self) -> dict[str, Any]:
        # These are large and quick to rebuild, so they do not travel between training processes.
        return {name: value for name, value in vars(self).items() if name not in ("words", "keys")}

    @staticmethod
    def _prose(paper: Paper) -> str:
        starts = [0, *(table.end for table in paper.tables)]
        ends = [*(table.start for table in paper.tables), len(paper.text)]
        return "".join(paper.text[start:end] for start, end in zip(starts, ends, strict=True))

    def _table_mentions(self, paper: Paper, sentences: Sentences, headings: "_Headings") -> list[NumberMention]:
        referring: dict[str | None, list[int]] = defaultdict(list)
        for span in paper.spans:
            if span.label == "cross-reference":
                referring[span.target].append(span.start)
        mentions: list[NumberMention] = []
        for index, table in enumerate(paper.tables):
            if len(mentions) > MAX_MENTIONS or not (values := values_of(table)):
                continue
            places = sorted(at for label in table.labels for at in referring[label][:20])
            around = [bounds for at in places[:3] if (bounds := sentences.around(at))]
            context = TableContext(table.caption[:1000], table.start, table.end, index, references=len(places))
            context.discussion = " ".join(paper.text[start:end][:400] for start, end in around)
            context.discussion = context.discussion or paper.text[max(0, table.start - 300) : table.start]
            near = [at for at in places if abs(at - table.start) < 6000]
            context.heading = headings.at(near[0] if near else table.start)
            corner = table.cells[0].text if table.cells[0].col == 0 and table.cells[0].header else ""
            context.caption = f"{context.caption} {corner[:100]}".strip()
            mentions += mentions_of_table(values, context, corner, self.own)
        return mentions

    def _prose_mentions(self, paper: Paper, sentences: Sentences, headings: "_Headings") -> list[NumberMention]:
        mentions = []
        for start, end in sentences.bounds:
            if end - start > _LONGEST_SENTENCE or not _HAS_SCORE.search(paper.text, start, end):
                continue
            context = TableContext(paper.text[start:end], start, end, heading=headings.at(start))
            context.discussion = paper.text[max(0, start - 300) : start]
            numbers = find_numbers(context.caption)
            for number in numbers:
                self.quoted[digits_of(number)].append(start)
            mentions += mentions_of_sentence(context, numbers, self.own)
        return mentions


class _Headings:
    def __init__(self, paper: Paper) -> None:
        self.starts = [section.start for section in paper.sections]
        self.paths: list[str] = []
        trail: dict[int, str] = {}
        for section in paper.sections:
            trail = {level: title for level, title in trail.items() if level < section.level}
            trail[section.level] = section.title[:100]
            self.paths.append(" . ".join(trail.values()))

    def at(self, offset: int) -> str:
        index = bisect_right(self.starts, offset) - 1
        return self.paths[index] if index >= 0 else ""
