"""A labelled table's results: one for each score, copied from its cell."""

from collections import defaultdict
from dataclasses import replace

from sotakit.paper import Evidence, Paper, Reference, Result
from sotakit.paper.numbers import spread_of
from sotakit.paper.result_table import NAME_FACETS, UNKNOWN, ResultTable, Score


def on_its_page(paper: Paper, evidence: Evidence) -> Evidence:
    box = paper.box_of(evidence.start, evidence.end)
    return replace(evidence, page=box.page, box=list(box[1:])) if box else evidence


class _Citations:
    """The works that a score's row cites, or its column where the systems are columns."""

    def __init__(self, paper: Paper, labelled: ResultTable, scores: list[Score]) -> None:
        self.works = {reference.key: reference for reference in paper.references}
        by_row = {(score.position.row, score.meaning.system) for score in scores}
        by_column = {(score.position.col, score.meaning.system) for score in scores}
        extra_by_row = len(by_row) - len({row for row, _ in by_row})
        self.in_columns = len(by_column) - len({col for col, _ in by_column}) < extra_by_row
        self.keys: dict[int, list[str]] = defaultdict(list)
        for cell in paper.tables[labelled.table].cells:
            if cell.citations and cell.header == self.in_columns:
                first, span = (cell.col, cell.colspan) if self.in_columns else (cell.row, cell.rowspan)
                for line in range(first, first + span):
                    self.keys[line] += cell.citations

    def of(self, score: Score) -> list[Reference]:
        keys = self.keys.get(score.position.col if self.in_columns else score.position.row, [])
        return [self.works[key] for key in dict.fromkeys(keys) if key in self.works]


def results_of(paper: Paper, labelled: ResultTable) -> list[Result]:
    """Baselines too. What a curator would list, and what is shown, are not decided here."""
    scores = labelled.scores(paper.tables[labelled.table])
    citations, results = _Citations(paper, labelled, scores), []
    for score in scores:
        position, cell, number, meaning = score
        evidence = Evidence(cell.start, cell.end, cell.text, labelled.table, cell.row, cell.col)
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
            evidence=on_its_page(paper, replace(evidence, part=position.part or None)),
            cites=citations.of(score),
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
