"""The embedded labeller: a paper in, its labelled tables out. Structure is decided first, and then names."""

from collections.abc import Mapping
from dataclasses import dataclass

from sotakit.names.benchmarks import Benchmarks
from sotakit.paper import Paper
from sotakit.paper.result_table import ResultTable, table_keys
from sotakit.tables.agreement import DATASETS_AGAIN, METRICS_AGAIN
from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.benchmark_names import DATASETS, METRICS
from sotakit.tables.columns import COLUMNS
from sotakit.tables.header_roles import HEADERS, HEADERS_AGAIN
from sotakit.tables.kinds import KINDS
from sotakit.tables.lexicon import Lexicon
from sotakit.tables.meanings import PROBABILITIES, kind_of, meaning_of, readings
from sotakit.tables.ownership import ROWS, ROWS_AGAIN
from sotakit.tables.qualifiers import QUALIFIERS
from sotakit.tables.regions import labels_for
from sotakit.tables.system_names import SYSTEMS
from sotakit.tables.tasks import TASKS
from sotakit.tables.term_roles import TERMS
from sotakit.trees import Trees

STAGES = (
    *(TERMS, HEADERS, HEADERS_AGAIN, COLUMNS),
    *(DATASETS, METRICS, DATASETS_AGAIN, METRICS_AGAIN),
    *(ROWS, KINDS, ROWS_AGAIN, SYSTEMS, QUALIFIERS, TASKS, PROBABILITIES),
)


def result_tables(analysis: PaperAnalysis) -> list[ResultTable]:
    """One for each table that holds numbers, after the last stage."""
    keys, found = table_keys(analysis.paper), []
    for table in analysis.tables:
        scores = list(readings(table))
        meanings = {reading.value.position: meaning_of(reading) for reading in scores}
        labelled = ResultTable(table.index, keys[table.index], kind_of(table) if scores else "other")
        labelled.labels = labels_for(table.table, meanings)
        labelled.probabilities = {reading.value.position: round(reading.value.probability, 2) for reading in scores}
        found.append(labelled)
    return found


@dataclass(frozen=True)
class Labeller:
    lexicon: Lexicon
    trees: Mapping[str, Mapping[str, Trees]]  # by stage and output

    def analyse(self, paper: Paper, benchmarks: Benchmarks) -> PaperAnalysis:
        analysis = PaperAnalysis(paper, self.lexicon, benchmarks)
        for stage in STAGES if analysis.tables else ():
            examples, trees = stage.examples(analysis), self.trees[stage.name]
            matrix = examples.matrix(trees[stage.outputs[0]].features)
            stage.answer(analysis, examples.items, matrix, [trees[output].probabilities for output in stage.outputs])
        return analysis

    def label(self, paper: Paper, benchmarks: Benchmarks) -> list[ResultTable]:
        return result_tables(self.analyse(paper, benchmarks))
