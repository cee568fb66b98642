"""What `score` and `stats` return."""

from sotakit.api.records.shown import as_html
from sotakit.paper.record import Record


class TableScores(Record):
    precision: float
    recall: float
    f1: float
    f1_by_paper: float
    wanted: int
    judged: int
    wrong: dict[str, int]
    shares: dict[str, int]
    calibration_error: float  # only where the results have probabilities


class Scores(Record):
    """In percent. Against table labels it has `own` and `whole`, and against tuples the measures in capitals."""

    papers: int
    gold_papers: int
    failed_papers: int
    own: TableScores
    whole: TableScores
    CLASSIFY_GeneralAcc: float
    SUMMARY_R1: float
    SUMMARY_R2: float
    SUMMARY_RL: float
    SUMMARY_RLsum: float
    TASK_EXACT_f1: float
    TASK_EXACT_precision: float
    TASK_EXACT_recall: float
    TASK_INEXACT_f1: float
    TASK_INEXACT_precision: float
    TASK_INEXACT_recall: float
    DATASET_EXACT_f1: float
    DATASET_EXACT_precision: float
    DATASET_EXACT_recall: float
    DATASET_INEXACT_f1: float
    DATASET_INEXACT_precision: float
    DATASET_INEXACT_recall: float
    METRIC_EXACT_f1: float
    METRIC_EXACT_precision: float
    METRIC_EXACT_recall: float
    METRIC_INEXACT_f1: float
    METRIC_INEXACT_precision: float
    METRIC_INEXACT_recall: float
    SCORE_EXACT_f1: float
    SCORE_EXACT_precision: float
    SCORE_EXACT_recall: float
    SCORE_INEXACT_f1: float
    SCORE_INEXACT_precision: float
    SCORE_INEXACT_recall: float
    OVERALL_EXACT_f1: float
    OVERALL_EXACT_precision: float
    OVERALL_EXACT_recall: float
    OVERALL_INEXACT_f1: float
    OVERALL_INEXACT_precision: float
    OVERALL_INEXACT_recall: float
    TUPLE_f1: float
    TUPLE_precision: float
    TUPLE_recall: float

    def _repr_html_(self) -> str:
        from sotakit.output.label_tables import label_tables

        return as_html(label_tables(self)) if "own" in self else super()._repr_html_()


class CorpusStats(Record):
    papers: int
    unreadable: int
    labelled: int
    with_results: int
    unanswerable: int
    tuples: int
    benchmarks: int
    tasks: int
    datasets: int
    metrics: int
    tables: int
    mean_words: int
    most_frequent: dict[str, dict[str, int]]
    found_in_paper: dict[str, float]
    errors: list[str]
