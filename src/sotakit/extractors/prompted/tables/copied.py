"""Finds labels that a model copied from the prompt's examples, as small models do, in place of reading the paper."""

from functools import cached_property

from sotakit.llm.table_replies import TableLabels, read_tables
from sotakit.names import Benchmarks
from sotakit.paper import Paper
from sotakit.paper.result_table import HEADER_REFERENCE, Meaning
from sotakit.tables.unstated import Wording


def _names(labels: TableLabels) -> set[Meaning]:
    """Datasets and systems only: a paper may well mean an example's task or metric without naming it."""
    datasets = {Meaning(dataset=entry.value) for entry in labels.dataset if not HEADER_REFERENCE.search(entry.value)}
    systems = {Meaning(system=entry.value) for entry in labels.system if not HEADER_REFERENCE.search(entry.value)}
    return datasets | systems


class ExampleNames:
    """The names in the replies that `frame`, the prompt without the paper, shows."""

    def __init__(self, frame: str, paper: Paper, benchmarks: Benchmarks) -> None:
        self._paper, self._benchmarks = paper, benchmarks
        self._names = {name for labels in read_tables(frame).tables for name in _names(labels)}

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self._paper, self._benchmarks)

    def copied_in(self, labels: TableLabels) -> list[str]:
        """Those that the labels give and the paper lacks."""
        shared = list(self._names & _names(labels))
        return self._wording.unstated(self._paper.tables[labels.table - 1], shared) if shared else []
