"""How sure a table's labels are: the mean probability of its scores."""

from collections.abc import Collection
from statistics import fmean

from sotakit.paper.result_table import ResultTable


def _mean(probabilities: Collection[float]) -> float | None:
    return fmean(probabilities) if probabilities else None


def certainty(table: ResultTable) -> float:
    """For --ask-below. The embedded labeller rates scores, so a table in which it finds none counts as a toss-up."""
    mean = _mean(table.probabilities.values())
    return 0.5 if mean is None else mean


def shown_certainty(probabilities: Collection[float]) -> float | None:
    """For the review page, which shows none for a table without rated scores."""
    mean = _mean(probabilities)
    return None if mean is None else round(mean, 2)
