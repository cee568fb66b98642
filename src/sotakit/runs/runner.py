"""What every extractor's work on one paper has in common: reading it, storing it, and failing alone."""

import os
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from sotakit.errors import PaperFailure, SotakitError, UnreadablePaper
from sotakit.executors import Executor, Workers, run_each
from sotakit.extractors import Extractor
from sotakit.extractors.model import TablesModel
from sotakit.paper import Answer, Paper
from sotakit.paper.result import Status
from sotakit.readers import PaperInput
from sotakit.runs.parse_cache import parsed
from sotakit.runs.printed import store_printed
from sotakit.runs.store import is_run, store_paper
from sotakit.runs.writer import RunWriter

T = TypeVar("T")


class Runner(Protocol):
    def identity(self) -> dict[str, Any]:
        """Everything that changes an answer, as the `settings` and `models` of `run.json`."""

    def answers(self, writer: RunWriter, papers: list[PaperInput], jobs: Workers) -> Generator[Answer, None, None]:
        """One for each paper, as they finish."""


def _origin(given: PaperInput) -> dict[str, Any]:
    if given.paper:
        return {}
    origin = {"path": os.path.abspath(given.path)}
    return origin | {"arxiv": given.arxiv.id} if given.arxiv else origin


def failed(given: PaperInput, error: str) -> Answer:
    return Answer(given.id, "failed", error, source=_origin(given))


def died(given: PaperInput) -> Answer:
    return failed(given, f"{given.label}: it killed its worker process, perhaps for lack of memory. Use fewer workers.")


def alone(given: PaperInput, work: Callable[[], T]) -> T | Answer:
    """The outcome of `work`, or the paper's failure."""
    try:
        return work()
    except UnreadablePaper as error:
        return failed(given, str(error))
    except PaperFailure as error:
        return failed(given, f"{given.label}: {str(error).rstrip('.')}. The same command tries it again.")
    except (SotakitError, OSError):
        raise  # not this paper's fault, so it stops the run
    except Exception as error:
        return failed(
            given, f"{given.label}: sotakit failed on it ({error!r:.200}). Please report this, with the file."
        )


def read_into(folder: Path, given: PaperInput, model: TablesModel) -> tuple[Paper, dict[str, Any]]:
    """Reads a paper and stores it in the run. Returns it with its answer's `source`."""
    if not is_run(folder):
        raise SotakitError(f"{folder}: the run is gone, or a worker cannot see it. Put --out where all workers can.")
    paper, sha256, parts = parsed(given)
    model.mark(paper)
    store_paper(folder, paper, sha256)
    store_printed(folder, paper, sha256, given.path, parts)
    return paper, _origin(given) | {"sha256": sha256, "parts": parts}


@dataclass(frozen=True, slots=True)
class ParallelRunner:
    """For an extractor that needs nothing but the paper."""

    extractor: Extractor

    def identity(self) -> dict[str, Any]:
        return self.extractor.identity()

    def _answer(self, folder: Path, given: PaperInput) -> Answer:
        paper, source = read_into(folder, given, self.extractor.model)
        warnings = list(paper.warnings)
        results, tables = self.extractor(paper, warnings)
        status: Status = "results" if results else "unanswerable"
        return Answer(given.id, status, None, warnings, results, source, tables=tables)

    def answers(self, writer: RunWriter, papers: list[PaperInput], jobs: Workers) -> Generator[Answer, None, None]:
        return each_alone(partial(self._answer, writer.folder.absolute()), papers, jobs)


def _alone_on(work: Callable[[PaperInput], T], given: PaperInput) -> T | Answer:
    return alone(given, partial(work, given))


def each_alone(
    work: Callable[[PaperInput], T], papers: list[PaperInput], jobs: Workers
) -> Generator[T | Answer, None, None]:
    if isinstance(jobs, Executor):  # its workers have another working folder
        papers = [replace(given, path=given.path.absolute()) for given in papers]
    return run_each(partial(_alone_on, work), papers, jobs, died)
