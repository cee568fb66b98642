"""Extractors: a paper in, grounded and named results out."""

from typing import Any, NamedTuple, Protocol

from sotakit.extractors.model import TablesModel
from sotakit.paper import Paper, Result
from sotakit.paper.result_table import ResultTable


class Extraction(NamedTuple):
    results: list[Result]
    tables: list[ResultTable]


class Extractor(Protocol):
    """Sent to worker processes, so it holds only settings and loads its models on first use."""

    @property
    def model(self) -> TablesModel: ...

    def identity(self) -> dict[str, Any]:
        """Everything that changes an answer, as the `settings` and `models` of `run.json`."""

    def __call__(self, paper: Paper, warnings: list[str]) -> Extraction:
        """No results means unanswerable. A failure is raised, never returned."""
