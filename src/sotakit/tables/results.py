"""A labelled table's results: one for each score, copied from its cell."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace

from sotakit.paper import Evidence, Paper, Reference, Result, Table
from sotakit.paper.numbers import cell_values, spread_of
from sotakit.paper.result_table import NAME_FACETS, UNKNOWN, Position, ResultTable, Score

_MOST_HEADERS = 6


def on_its_page(paper: Paper, evidence: Evidence) -> Evidence:
    box = paper.box_of(evidence.start, evidence.end)
    return replace(evidence, page=box.page, box=list(box[1:])) if box else evidence


def _has_systems_in_columns(scores: list[Score]) -> bool:
    by_row = {(score.position.row, score.meaning.system) for score in scores}
    by_column = {(score.position.col, score.meaning.system) for score in scores}
    return len(by_column) - len({col for col, _ in by_column}) < len(by_row) - len({row for row, _ in by_row})


class _Lines:
    """What a table prints along a score's row and column: its system's citations, and its benchmark's headers."""

    def __init__(self, paper: Paper, table: Table, scores: list[Score]) -> None:
        self.works = {reference.key: reference for reference in paper.references}
        self.in_columns = _has_systems_in_columns(scores)
        self.keys: dict[int, list[str]] = defaultdict(list)
        self.headers: dict[int, list[str]] = defaultdict(list)
        for cell in table.cells:
            rows, cols = range(cell.row, cell.row + cell.rowspan), range(cell.col, cell.col + cell.colspan)
            of_systems, of_benchmarks = (cols, rows) if self.in_columns else (rows, cols)
            if cell.header == self.in_columns:
                for line in of_systems if cell.citations else ():
                    self.keys[line] += cell.citations
            elif any(map(str.isalnum, cell.text)) and (cell.header or not cell_values(cell.text)):
                for line in of_benchmarks:
                    self.headers[line].append(cell.text)

    def cites(self, position: Position) -> list[Reference]:
        keys = self.keys.get(position.col if self.in_columns else position.row, [])
        return [self.works[key] for key in dict.fromkeys(keys) if key in self.works]

    def wording(self, position: Position) -> dict[str, str]:
        headers = self.headers.get(position.row if self.in_columns else position.col)
        return {"header": " ".join(headers[:_MOST_HEADERS])} if headers else {}


def results_of(paper: Paper, labelled: ResultTable, baselines: Container[str | None] | None = None) -> list[Result]:
    """All of them, or of the baselines only those with these scores. What is listed or shown is not decided here."""
    scores = labelled.scores(paper.tables[labelled.table])
    lines, results = _Lines(paper, paper.tables[labelled.table], scores), []
    for position, cell, number, meaning in scores:
        if baselines is not None and not meaning.own and number.text not in baselines:
            continue
        part = position.part or None
        evidence = Evidence(cell.start, cell.end, cell.text, labelled.table, cell.row, cell.col, part=part)
        result = Result(
            id=labelled.cell_id(paper.id, position),
            task=meaning.task or UNKNOWN,
            dataset=meaning.dataset or UNKNOWN,
            metric=meaning.metric or UNKNOWN,
            score=number.text,
            model=meaning.system,
            own=meaning.own,
            confidence=0.0,
            grounding="exact",
            evidence=on_its_page(paper, evidence),
            wording=lines.wording(position),
            cites=lines.cites(position),
            subset=meaning.subset,
            split=meaning.split,
            setting=meaning.setting,
            role=meaning.role,
            table_kind=labelled.kind,
            spread=spread_of(cell.text, number, cell=True),
            probability=labelled.probabilities.get(position),
            unstated=[facet for facet in NAME_FACETS if getattr(meaning, facet) in labelled.unstated],
        )
        results.append(result)
    return results
