"""The vote of runs that have labelled tables: on each cell's meaning, and on what each run would submit."""

from collections import Counter

from sotakit.extractors.assembly import assemble
from sotakit.paper import Answer, Paper, Result
from sotakit.paper.result_table import ResultTable
from sotakit.tables.vote import vote


def have_tables(answers: list[Answer]) -> bool:
    return all(answer.tables for answer in answers if answer.status == "results")


def elect_tables(
    paper: Paper, answers: list[Answer], listed: list[Result], needed: int, warnings: list[str], *, all_rows: bool
) -> tuple[list[ResultTable], list[Result]]:
    """`listed` are the submitted results that won their own vote."""
    tables = vote(paper, [answer.tables for answer in answers], needed, warnings)
    index_of = {table.key: table.table for table in tables}
    votes = Counter(
        table.cell_id(paper.id, score.position)
        for answer in answers
        for table in answer.tables
        if table.key in index_of
        for score in table.scores(paper.tables[index_of[table.key]])
    )
    results = assemble(paper, tables, listed, all_rows=all_rows)
    for result in results:
        result.votes = votes[result.id] or result.votes
    return tables, results
