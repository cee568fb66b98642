"""What is shown and what is submitted, for labels and tuples that are given here and owe nothing to a model."""

import pytest

import sotakit
from sotakit.extractors.assembly import as_chosen, assemble
from sotakit.paper import Answer, Evidence
from sotakit.paper.result_table import Label, ResultTable, table_keys
from sotakit.runs.format_1 import migrated
from sotakit.scoring.selection import Selection

MAIN = r"Model & Rooms & Halls \\ Old~\cite{a} & 70.1 & 61.5 \\ Heron-S & 71.2 & 61.5 \\ Heron-L & 71.2 & 63.4"
ABLATION = r"Model & Rooms \\ Without gates & 69.9 \\ Full & 71.2"


def bare(dataset, score, confidence, **more):
    return sotakit.Result(score, "Task", dataset, "F1", score, None, True, confidence, "exact", None, **more)


@pytest.fixture
def paper(latex):
    tables = "".join(
        rf"\begin{{table}}\begin{{tabular}}{{lll}}{grid}\end{{tabular}}\end{{table}}" for grid in (MAIN, ABLATION)
    )
    prose = "We reach 63.4 on Halls. It rounds to 70 there. On Attics we reach 55.5. We improve by up to 3.0 and 10.3."
    works = r"\begin{thebibliography}{9}\bibitem{a} Old. 2020.\end{thebibliography}"
    return latex(rf"{prose} It gives a 2.31\% accuracy lift. That is all. {tables}{works}")


def labelled(paper, index, kind, roles):
    labels = [Label(facets={"task": "Tidying", "dataset": "{r0}", "metric": "F1", "system": "{c0}"})]
    labels += [Label(rows=[row], facets={"role": role}) for row, role in roles.items()]
    return ResultTable(index, table_keys(paper)[index], kind, labels)


@pytest.fixture
def tables(paper):
    return [
        labelled(paper, 0, "main", {2: "main", 3: "main"}),
        labelled(paper, 1, "analysis", {1: "variant", 2: "main"}),
    ]


def weighed(paper, dataset, score, table=None, confidence=0.5):
    """A tuple of the listing model, found in the last cell of a table that has its number, or in a sentence."""
    if table is None:
        at = paper.text.index(score)
        start, end = paper.text.rfind(". ", 0, at) + 1, paper.text.index(". ", at + len(score) - 1) + 1
        evidence = Evidence(start, end, paper.text[start:end])
    else:
        cell = [cell for cell in paper.tables[table].cells if cell.text == score][-1]
        evidence = Evidence(cell.start, cell.end, cell.text, table, cell.row, cell.col)
    result = bare(dataset, score, confidence, score_confidence=0.6)
    result.evidence = evidence
    return result


def shown(results):
    return sorted((result.model or "", result.dataset, result.score) for result in results if result.likely)


def test_own_scores_of_main_tables_are_shown_and_equal_scores_do_not_collide(paper, tables):
    results = assemble(paper, tables, [], all_rows=False)
    assert shown(results) == [
        ("Heron-L", "Halls", "63.4"), ("Heron-L", "Rooms", "71.2"),
        ("Heron-S", "Halls", "61.5"), ("Heron-S", "Rooms", "71.2"),
    ]  # fmt: skip
    assert len({result.id for result in results}) == len(results) == 6


@pytest.mark.parametrize(
    ("best", "other", "kept"),
    [(0.9, 0.36, {"own", "baseline"}), (0.9, 0.3, {"baseline"}), (0.9, 0.19, set()), (0.3, 0.19, {"own", "baseline"})],
)
def test_a_score_far_less_probable_than_the_papers_best_is_kept_but_not_shown(paper, tables, best, other, kept):
    scores = tables[0].scores(paper.tables[0])
    tables[0].probabilities = {score.position: best if score.position.col == 1 else other for score in scores}
    halls = [result for result in assemble(paper, tables[:1], [], all_rows=True) if result.dataset == "Halls"]
    assert len(halls) == 3
    assert {"own" if result.own else "baseline" for result in halls if result.likely} == kept


def test_all_rows_adds_the_baselines_beside_the_papers_own(paper, tables):
    results = assemble(paper, tables, [weighed(paper, "Halls val", "63.4", 0)], all_rows=True)
    old = {result.dataset: result for result in results if result.role == "baseline"}
    assert (old["Halls"].beside, old["Halls"].likely, old["Halls"].confidence) == (results[0].id, True, 0)
    assert ([work.key for work in old["Rooms"].cites], old["Rooms"].wording["header"]) == (["a"], "Rooms")
    assert {span.label: span.text for span in old["Rooms"].mentions} == {"dataset": "Rooms", "model": "Old"}
    kept = assemble(paper, tables, [weighed(paper, "Halls val", "63.4", 0)], all_rows=True, min_confidence=0.3)
    assert shown(kept) == [("Heron-L", "Halls", "63.4"), ("Old", "Halls", "61.5")]


def test_a_paper_with_only_analysis_tables_shows_its_full_system(paper, tables):
    assert shown(assemble(paper, tables[1:], [], all_rows=False)) == [("Full", "Rooms", "71.2")]


@pytest.mark.parametrize(("dataset", "score", "table"), [("Rooms val", "71.2", 1), ("Halls val", "63.4", None)])
def test_a_tuple_that_was_found_in_a_repeat_is_listed_from_the_main_table(paper, tables, dataset, score, table):
    results = assemble(paper, tables, [weighed(paper, dataset, score, table)], all_rows=False)
    (listed,) = (result for result in results if result.listed_as)
    assert (listed.evidence.table, listed.likely, listed.confidence, len(results)) == (0, True, 0.5, 6)
    assert (listed.dataset, listed.listed_as["dataset"]) == (dataset.removesuffix(" val"), dataset)


@pytest.mark.parametrize(("score", "is_shown"), [("55.5", True), ("70", False), ("10.3", False), ("2.31", False)])
def test_a_sentence_is_shown_unless_it_repeats_a_table_or_gives_a_gain(paper, tables, score, is_shown):
    result = assemble(paper, tables, [weighed(paper, "Attics", score)], all_rows=False)[0]
    assert (result.score, result.likely, result.probability is not None) == (score, is_shown, is_shown)
    assert result.listed_as


def test_a_tuple_on_a_baselines_cell_is_submitted_and_not_shown(paper, tables):
    results = assemble(paper, tables, [weighed(paper, "Rooms val", "70.1", 0)], all_rows=False)
    assert (results[0].own, results[0].likely) == (False, False)
    assert Selection().annotation(Answer("p", "results", results=results)).entries == [
        ("Task", "Rooms val", "F1", "70.1")
    ]


def test_a_paper_with_shown_results_and_no_tuple_is_submitted_as_unanswerable(paper, tables):
    answer = Answer("p", "results", results=assemble(paper, tables, [], all_rows=False))
    assert Selection().annotation(answer).text == Selection(min_confidence=0).annotation(answer).text == "unanswerable"


def test_a_likely_benchmark_is_submitted_once_even_if_its_score_is_doubtful():
    rated = [
        ("Rooms", "1.1", 0.6, 0.9),
        ("Halls", "2.2", 0.04, 0.7),
        ("Halls", "3.3", 0.05, 0.7),
        ("Attics", "4.4", 0.05, 0.06),
    ]
    results = as_chosen([bare(*tuple_, names_confidence=names) for *tuple_, names in rated])
    assert [result.score for result in results if result.listed_as] == ["1.1", "3.3"]


def test_a_run_of_format_1_is_shown_by_support_and_not_only_confidence():
    rated = [
        ("Rooms", "1.1", 0.6, 0.9), ("Guessed", "2.2", 0.4, 0.05), ("New", "3.3", 0.02, 0.5), ("New", "4.4", 0.01, 0.5),
        ("Faint", "5.5", 0.01, 0.2),
    ]  # fmt: skip
    line = Answer("p", "results", results=[bare(*tuple_, support=support) for *tuple_, support in rated]).to_dict()
    assert [result["score"] for result in migrated(line)["results"] if result["likely"]] == ["1.1", "3.3"]
