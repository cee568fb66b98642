"""A paper's tables and results as a person's decisions leave them. The review page does the same in `model.js`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from sotakit.paper import Answer, Evidence, Paper, Result
from sotakit.paper.numbers import cell_values
from sotakit.paper.result_table import UNKNOWN, Label, Meaning, Position, ResultTable, numbers_of, table_keys
from sotakit.runs.decisions import MARKS, NAMES, Decision
from sotakit.tables.regions import labels_for
from sotakit.tables.results import results_of

Marked = tuple[Result, str | None]  # with `accepted`, `edited` or `added`

_BENCHMARK = ("task", "dataset", "metric")


def position_of(result: Result) -> Position | None:
    """Of a result whose score is one of a cell's values."""
    at = result.evidence
    if at is None or at.row is None or at.col is None:
        return None
    if at.part or at.text == result.score:
        return Position(at.row, at.col, at.part or 0)
    values = [number.text for number in cell_values(at.text)]
    return Position(at.row, at.col, values.index(result.score)) if result.score in values else None


def meaning_of(result: Result) -> Meaning:
    role = result.role or ("main" if result.own else "baseline")
    task = None if result.task == UNKNOWN else result.task
    return Meaning(task, result.dataset, result.subset, result.split, result.metric, result.setting, result.model, role)


class ExtractedPaper:
    """A paper with its answer. Where a table has results but no labels, as in format 1, they are made from those."""

    def __init__(self, paper: Paper, answer: Answer) -> None:
        self.paper, self.answer = paper, answer
        self._labelled = {table.table: table for table in answer.tables if table.kind != "other"}
        self._cells: dict[int, dict[Position, Result]] = {}

    @cached_property
    def keys(self) -> list[str]:
        return table_keys(self.paper)

    @cached_property
    def _in_tables(self) -> dict[int, list[Result]]:
        found = defaultdict(list)
        for result in self.answer.results:
            if result.evidence and result.evidence.table is not None:
                found[result.evidence.table].append(result)
        return found

    def _is_of(self, labelled: ResultTable, position: Position, result: Result) -> bool:
        """Only a tuple, which has the catalogue's names, can stand in a cell without being that cell's result."""
        return not result.catalogue_names or result.id == labelled.cell_id(self.paper.id, position)

    def cells(self, index: int) -> dict[Position, Result]:
        """The stored results that the table's labels speak for. Any other is decided on its own."""
        if index not in self._cells:
            labelled = self._labelled.get(index)
            found: dict[Position, Result] = {}
            for result in self._in_tables.get(index, ()):
                position = position_of(result)
                if position and (self._is_of(labelled, position, result) if labelled else result.likely):
                    found.setdefault(position, result)
            self._cells[index] = found
        return self._cells[index]

    def table(self, index: int) -> ResultTable:
        if index in self._labelled:
            return replace(self._labelled[index], key=self.keys[index])
        meanings = {position: meaning_of(result) for position, result in self.cells(index).items()}
        labels = labels_for(self.paper.tables[index], meanings)
        return ResultTable(index, self.keys[index], "main" if labels else "other", labels)


def _as_seen(extracted: ResultTable, decisions: Sequence[Decision]) -> ResultTable:
    """An accepted table keeps the labels that were accepted. So does a corrected one that an extractor passes over."""
    seen = [(d.action, d.extracted) for d in decisions if d.extracted]
    kept = [labels for action, labels in seen if action == "accept-table"]
    if not kept and extracted.kind == "other":
        kept = [labels for _, labels in seen]
    return replace(extracted, kind=kept[-1].kind, labels=[s.label for s in kept[-1].labels]) if kept else extracted


def corrected_table(extracted: ResultTable, decisions: Sequence[Decision]) -> ResultTable:
    seen = _as_seen(extracted, decisions)
    kind, labels = seen.kind, list(seen.labels)
    for decision in decisions:
        labels += [stored.label for stored in decision.labels]
        if decision.kind:
            kind = decision.kind
        elif kind == "other" and decision.cell and decision.action in MARKS:
            kind = "main"
    return replace(extracted, kind=kind, labels=labels, source="review")


def is_accepted(decisions: Sequence[Decision]) -> bool:
    return any(decision.action == "accept-table" for decision in decisions)


def _vouches(label: Label) -> bool:
    """Whether its maker has looked at what its numbers measure. A new task or role for many does not show that."""
    is_one_cell = len(label.rows or ()) == len(label.cols or ()) == 1
    return is_one_cell or label.skip is False or not label.facets.keys().isdisjoint(("dataset", "subset", "metric"))


def _marks(positions: list[Position], decisions: Sequence[Decision]) -> dict[Position, str]:
    accepted = is_accepted(decisions)
    marks = dict.fromkeys(positions if accepted else (), "accepted")
    for decision in decisions:
        if decision.action == "label" and not decision.repeated:
            for label in (stored.label for stored in decision.labels if not stored.skip):
                if accepted or _vouches(label):
                    marks |= dict.fromkeys(filter(label.covers, positions), "edited")
        elif decision.cell and decision.action == "accept":
            marks.setdefault(decision.cell, "accepted")
        elif decision.cell and decision.action in MARKS:
            marks[decision.cell] = MARKS[decision.action]
    return marks


def _renamed(stored: Result, names: dict[str, Any]) -> Result:
    """What was estimated about the old names does not hold for new ones."""
    changed = {name: value for name, value in names.items() if value != getattr(stored, name)}
    result = replace(stored, **changed)
    result.unstated = [facet for facet in stored.unstated if {"system": "model"}.get(facet, facet) not in changed]
    if "own" in changed and "role" not in names:
        result.role = "main" if result.own else "baseline"
    if changed.keys() & {*_BENCHMARK, "score"}:
        result.usual_form = result.catalogue_names = result.listed_as = None
    return result


class CorrectedPaper:
    """`decisions` are in force and fit this copy of the paper; see `fitting`."""

    def __init__(self, extracted: ExtractedPaper, decisions: Sequence[Decision], *, all_rows: bool) -> None:
        self.extracted, self.decisions, self.all_rows = extracted, decisions, all_rows
        self.has_no_results = any(decision.action == "no-results" for decision in decisions)
        self.on_tables: dict[int, list[Decision]] = defaultdict(list)
        for decision in decisions:
            if decision.table:
                self.on_tables[extracted.keys.index(decision.table)].append(decision)

    def table(self, index: int) -> ResultTable:
        return corrected_table(self.extracted.table(index), self.on_tables.get(index, ()))

    def _of_table(self, index: int) -> Iterator[Marked]:
        paper, decisions, stored = self.extracted.paper, self.on_tables[index], self.extracted.cells(index)
        before, table = self.extracted.table(index), self.table(index)
        were_scores = {score.position for score in _as_seen(before, decisions).scores(paper.tables[index])}
        marks = _marks([position for position, _, _ in numbers_of(paper.tables[index])], decisions)
        singles = {d.cell: d for d in decisions if d.cell and d.action in MARKS}
        is_shown = table.kind == "main" or (table.kind == before.kind and any(r.likely for r in stored.values()))
        for fresh in results_of(paper, table):
            position = position_of(fresh)
            assert position is not None
            old, single, mark = stored.get(position), singles.get(position), marks.get(position)
            if old:
                result = _renamed(old, {name: getattr(fresh, name) for name in (*NAMES, "role", "table_kind")})
            else:
                result = replace(fresh, id=(single and single.result) or fresh.id, confidence=1.0 if single else 0.0)
            is_wanted = result.own or self.all_rows
            if old is None or old.own != result.own or table.kind != before.kind:
                result.likely, result.beside = is_shown and is_wanted, None
            if mark and position not in were_scores and not (single and single.action != "add" and single.result):
                mark = "added"
            if mark:
                result.grounding = "exact"
                result.probability = result.probability if mark == "accepted" else None
            if single or (mark and table.kind == "main" and is_wanted):
                result.likely = True  # even if it was too improbable to be shown
            if single or (not self.has_no_results and (old or is_wanted)):
                yield result, mark

    def _single(self, stored: Result | None, decisions: list[Decision]) -> Marked | None:
        """A result that no table's labels speak for. Its last decision holds all of it."""
        last = decisions[-1]
        if last.action == "reject" or last.cell:
            return None
        evidence = Evidence(**last.evidence.model_dump()) if last.evidence else None
        if stored is None:
            stored = Result(last.result, UNKNOWN, UNKNOWN, UNKNOWN, None, None, True, 1.0, "exact", None, role="main")
        result = _renamed(stored, last.stated | {"score": last.score, "evidence": evidence})
        result.likely, result.grounding = True, "exact" if evidence else "missing"
        mark = next((MARKS[d.action] for d in reversed(decisions) if d.action in ("edit", "add")), "accepted")
        if mark != "accepted":
            result.probability = None
        return result, mark

    def results(self) -> list[Marked]:
        """Those that were decided singly come first, and the rest keep their order."""
        answer, by_result = self.extracted.answer, defaultdict(list)
        for decision in self.decisions:
            if decision.result:
                by_result[decision.result].append(decision)
        stored = {result.id: result for result in answer.results}
        in_tables = {result.id for index in self.on_tables for result in self.extracted.cells(index).values()}
        found = {marked[0].id: marked for index in self.on_tables for marked in self._of_table(index)}
        for name, decisions in by_result.items():
            is_in_a_cell = name in in_tables and decisions[-1].cell
            if not is_in_a_cell and (marked := self._single(stored.get(name), decisions)):
                found[name] = marked
        for result in () if self.has_no_results else answer.results:
            if result.id not in in_tables and result.id not in by_result:
                on_lead = by_result.get(result.beside or "")
                if not on_lead:
                    found[result.id] = result, None
                elif on_lead[-1].action != "reject":
                    names = {name: value for name, value in on_lead[-1].stated.items() if name in _BENCHMARK}
                    found[result.id] = replace(result, **names, likely=True), None
        return [found[name] for name in dict.fromkeys((*by_result, *stored, *found)) if name in found]
