"""The boards of the served runs. Before each page, the papers whose answers or decisions have changed are read anew."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress

from sotakit.errors import SotakitError
from sotakit.leaderboards.aliases import Aliases
from sotakit.leaderboards.collection import Leaderboards
from sotakit.output.serving.served_run import ServedRun
from sotakit.output.site import Page, Site, report_link
from sotakit.readers.annotations import without_version
from sotakit.runs.decisions import in_force
from sotakit.runs.findings import Finding, reviewed

log = logging.getLogger("sotakit")

_MANY_PAPERS = 100  # which take seconds
Stamp = tuple[object, ...]  # differs once a paper's findings may


def review_address(number: int) -> str:
    """Of the run with this number, from 1. A static site has its evidence under the same name."""
    return f"evidence-{number}.html"


class _Following(Leaderboards):
    def __init__(self, served: Sequence[ServedRun], aliases: Aliases) -> None:
        super().__init__([each.run for each in served], aliases)
        self._served = served
        self._stamps: dict[ServedRun, dict[str, Stamp]] = {each: {} for each in served}

    @property
    def missing(self) -> int:
        outlines = [entry for served in self._served for entry in served.index.outlines().items()]
        return len({paper for paper, _ in outlines} - {paper for paper, outline in outlines if outline.sha256})

    def _read(self, served: ServedRun, paper: str) -> None:
        found: list[Finding] = []
        decisions = []
        with suppress(SotakitError):  # it has no answer, or no longer
            extracted = served.index.extracted(paper)
            decisions = served.decisions_on(extracted)
            found = reviewed(served.run, extracted.paper, extracted.answer, decisions)
        self.put(served.run, paper, found, is_reviewed=bool(decisions))

    def catch_up(self) -> None:
        for served, known in self._stamps.items():
            by_work = served.review().by_work()
            now: dict[str, Stamp] = {
                paper: (outline.stamp, *(d.id for d in in_force(by_work.get(without_version(paper), ()))))
                for paper, outline in served.outlines().items()
            }
            changed = [paper for paper in known | now if known.get(paper) != now.get(paper)]
            if len(changed) >= _MANY_PAPERS:
                log.info("reading %d papers for the boards; after this, only those that change are read", len(changed))
            for paper in changed:
                served.give_way()
                self._read(served, paper)
            self._stamps[served] = now


class ServedBoards:
    def __init__(self, runs: Sequence[ServedRun], aliases: Aliases) -> None:
        self._runs, self._aliases = runs, aliases
        self._lock = threading.Lock()
        self._made: tuple[_Following, Site] | None = None

    def page(self, name: str) -> Page | None:
        """The first call reads every paper."""
        with self._lock:
            if self._made is None:
                pages = {str(each.run.path): review_address(number) for number, each in enumerate(self._runs, 1)}
                boards = _Following(self._runs, self._aliases)
                self._made = boards, Site(boards, report_link(pages.__getitem__), review_address(1))
            boards, site = self._made
            boards.catch_up()
            return site.page(name)
