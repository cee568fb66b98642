import pytest

from sotakit.paper.result_table import Position, ResultTable
from sotakit.runs.certainty import certainty, shown_certainty


@pytest.mark.parametrize(
    ("probabilities", "compared", "shown"), [([0.9, 0.692], 0.796, 0.8), ([0.0], 0.0, 0.0), ([], 0.5, None)]
)
def test_a_tables_certainty_is_its_mean_probability_and_is_rounded_only_to_be_shown(probabilities, compared, shown):
    table = ResultTable(0, "key", "main", probabilities={Position(1, col): p for col, p in enumerate(probabilities)})
    assert certainty(table) == pytest.approx(compared)
    assert shown_certainty(probabilities) == shown
