import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sotakit.paper import Cell, Table
from sotakit.paper.grid import plain_name
from sotakit.paper.result_table import Label, Meaning, Position, ResultTable, numbers_of, table_keys
from sotakit.tables.gold import aligned
from sotakit.tables.regions import labels_for
from sotakit.tables.results import results_of

TABLE = r"""\begin{table}\caption{Knot tying.}\begin{tabular}{lrcc}
Model & Params & Ropes & Knots+ \\ \hline
Bowline \cite{bow} & 12 & 60.3/70.1 & 61.4 \\
Hitch (ours) & 14 & 71.2/80.5 & 61.4 $\pm$ 0.2 \\
\end{tabular}\end{table}"""
BIBLIOGRAPHY = r"\begin{thebibliography}{1}\bibitem{bow} A. Sailor. Bowlines. 2020.\end{thebibliography}"
LABELS = [
    Label(facets={"task": "Tying", "dataset": "{r0}", "metric": "Top-1", "system": "{c0}"}),
    Label(cols=[1], skip=True),
    Label(cols=[2], part=1, facets={"metric": "Top-5"}),
    Label(rows=[2], facets={"system": "Hitch", "role": "main"}),
]


def labelled(paper, labels=LABELS):
    return results_of(paper, ResultTable(0, table_keys(paper)[0], "main", labels))


def test_numbers_take_their_meaning_from_the_labels_over_them(latex):
    results = labelled(latex(TABLE + BIBLIOGRAPHY))
    assert [(r.model, r.role, r.dataset, r.metric, r.score, r.spread) for r in results] == [
        ("Bowline", "baseline", "Ropes", "Top-1", "60.3", None),
        ("Bowline", "baseline", "Ropes", "Top-5", "70.1", None),
        ("Bowline", "baseline", "Knots+", "Top-1", "61.4", None),
        ("Hitch", "main", "Ropes", "Top-1", "71.2", None),
        ("Hitch", "main", "Ropes", "Top-5", "80.5", None),
        ("Hitch", "main", "Knots+", "Top-1", "61.4", "0.2"),
    ]
    assert [[work.key for work in r.cites] for r in results] == [["bow"]] * 3 + [[]] * 3


def test_a_cell_keeps_its_identity_through_edits_elsewhere_and_other_labels(latex):
    before = [result.id for result in labelled(latex(TABLE))]
    assert len(set(before)) == 6
    edited = latex(r"See \cite{other}. " + TABLE.replace("Knot tying.", "Tying knots."))
    assert [result.id for result in labelled(edited, [*LABELS, Label(facets={"metric": "F1"})])] == before
    assert not {result.id for result in labelled(latex(TABLE.replace("60.3", "60.4")))} & set(before)


def test_two_equal_tables_have_keys_of_their_own(latex):
    assert len(set(table_keys(latex(TABLE + TABLE)))) == 2


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("Bowline [12]", "Bowline"),
        ("Bowline† (Sailor et al., 2020a)", "Bowline"),
        ("Bowline Sailor et al. (2020)", "Bowline"),
        ("Acc. (%) ↑", "Acc."),
        ("KNOTS (2024)", "KNOTS (2024)"),
        ("Knots+", "Knots+"),
    ],
)
def test_a_name_has_no_citation_or_mark(header, name):
    assert plain_name(header) == name


meanings = st.builds(
    Meaning,
    dataset=st.sampled_from(["A1", "B1", "A1 x"]),
    metric=st.sampled_from(["F1", "EM"]),
    subset=st.sampled_from([None, "hard"]),
    system=st.sampled_from(["One", "Two", "One (A1)"]),
    role=st.sampled_from(["main", "baseline"]),
)


@given(st.lists(st.none() | meanings, min_size=9, max_size=9))
def test_labels_made_from_any_meanings_give_those_meanings_again(chosen):
    texts = [["Model", "A1", "B1", "5"], ["One", "1.1", "1.2/1.3", "1.4"], ["Two", "2.1", "2.2/2.3", "2.4"]]
    table = Table("", [Cell(t, r, c, header=r == 0) for r, row in enumerate(texts) for c, t in enumerate(row)])
    wanted = {at: meaning for (at, _, _), meaning in zip(numbers_of(table), chosen, strict=True) if meaning}
    stored = json.dumps(ResultTable(0, "", "main", labels_for(table, wanted)).to_dict())
    found = ResultTable.from_dict(json.loads(stored)).scores(table)
    assert {score.position: score.meaning for score in found} == wanted


def test_labelled_numbers_are_found_again_after_a_reader_has_moved_them(latex):
    scores = ["60.3", "70.1", "61.4", "71.2", "80.5", "61.4"]
    records = [{"table": 7, "row": 9, "col": 9, "score": score, "kind": "main"} for score in scores]
    (gold,) = aligned(latex(TABLE), records)
    assert list(gold.records) == [Position(row, *at) for row in (1, 2) for at in ((2, 0), (2, 1), (3, 0))]
