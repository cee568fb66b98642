"""One run behind the server. It reads a paper only when that is asked for, and sees what other commands write."""

import threading
from contextlib import suppress
from typing import Any

from sotakit.errors import SotakitError
from sotakit.output.report.details import details, search_text
from sotakit.output.report.page import in_brief
from sotakit.readers.annotations import without_version
from sotakit.runs import Run
from sotakit.runs.corrections import ExtractedPaper
from sotakit.runs.decisions import Decision, in_force
from sotakit.runs.findings import date_and_link
from sotakit.runs.fitting import Fitter
from sotakit.runs.index import Outline, RunIndex
from sotakit.runs.printed import stored_printed
from sotakit.runs.reviewing import fitted, misfit_entries
from sotakit.runs.reviews import Review, ReviewFile


def _queue(outline: Outline) -> list[list[Any]] | None:
    """The main tables with their certainty. None where only the whole answer tells what there is to review."""
    tables = [[table.key, table.certainty] for table in outline.tables if table.kind == "main"]
    return None if not tables and outline.status == "results" else tables


class ServedRun:
    def __init__(self, run: Run) -> None:
        self.run, self.index, self._file = run, RunIndex(run.path), ReviewFile(run.path)
        self._lock = threading.Lock()  # around the review file's state
        self._words: dict[tuple[str, object], str] = {}  # by paper and its answer's stamp
        self._outlines: dict[str, Outline] = {}
        self.review()  # a damaged one is told in the terminal, at the start

    def review(self) -> Review:
        with self._lock:
            return self._file.read()

    def outlines(self) -> dict[str, Outline]:
        if (outlines := self.index.outlines()) is not self._outlines:
            self._outlines, self.run = outlines, Run(self.run.path)  # `--overwrite` may have changed its settings
        return outlines

    def give_way(self) -> None:
        """Whatever reads all papers calls this between them, so that it does not slow the saving of a decision."""
        with self._lock:
            pass

    def papers(self) -> list[dict[str, Any]]:
        by_work = self.review().by_work()
        return [
            {
                "id": paper,
                "status": outline.status,
                "error": outline.error,
                "title": self.index.title(paper, outline.sha256)[:300] if outline.sha256 else "",
                "queue": _queue(outline),
                "decisions": in_brief(in_force(by_work.get(without_version(paper), ()))),
            }
            for paper, outline in self.outlines().items()
        ]

    def decisions_on(self, extracted: ExtractedPaper) -> list[Decision]:
        review = self.review()
        decisions = in_force(review.by_work().get(without_version(extracted.paper.id), ()))
        return Fitter(extracted, review.tables).take(decisions).decisions

    def paper(self, paper_id: str) -> dict[str, Any]:
        extracted = self.index.extracted(paper_id)
        sha256 = extracted.answer.source["sha256"]
        found = details(extracted, self.decisions_on(extracted), stored_printed(self.run.path, paper_id, sha256))
        return found | {"url": date_and_link(extracted.paper)[1], "sha256": sha256}

    def words(self) -> dict[str, str]:
        """The first call reads every paper."""
        answered = [(paper, outline.stamp) for paper, outline in self.outlines().items() if outline.sha256]
        for copy in answered:
            if copy not in self._words:
                self.give_way()
                with suppress(SotakitError):
                    self._words[copy] = search_text(self.index.extracted(copy[0]))
        return {copy[0]: self._words.get(copy, "") for copy in answered}

    def misfits(self) -> list[dict[str, str]]:
        """Only a decision that was last fitted to another source or another table needs its paper read."""
        review, outlines = self.review(), self.outlines()
        keys = {paper: {table.key for table in outline.tables} for paper, outline in outlines.items()}
        doubted = {
            without_version(d.paper)
            for d in in_force(review.decisions.values())
            if d.table not in keys.get(d.paper, ()) or d.sha256 != outlines[d.paper].sha256
        }
        return misfit_entries(fitted(review, doubted, outlines, self.index.extracted))

    def save(self, incoming: Review) -> list[dict[str, str]]:
        """The file has the decisions when this returns, even those that no longer fit, which it lists."""
        works = incoming.by_work()
        papers = {decision.paper for decision in incoming.decisions.values()}
        with self._lock, self._file.locked():
            found = fitted(self._file.read().joined(incoming), works, papers, self.index.extracted)
            self._file.write(found.review)
        return misfit_entries(found)
