"""Ties decisions to the cells and sentences of one copy of a paper, whichever copy they were made on."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from sotakit.extractors.submitting import as_listed
from sotakit.paper import Evidence, Result
from sotakit.paper.grid import Grid
from sotakit.paper.result_table import UNKNOWN, Label, Position, filled
from sotakit.runs.corrections import CorrectedPaper, ExtractedPaper, meaning_of, position_of
from sotakit.runs.decisions import NAMES, ON_RESULTS, Decision, Extracted, ReviewedTable, Where, stored_labels
from sotakit.runs.locating import Misfit, located
from sotakit.tables.moving import Move, move_to

Place = tuple[int, Position]  # a table's index, and a number in it

_QUALIFIERS = ("subset", "split", "setting")
_OF_A_BENCHMARK = ("task", "dataset", "metric", *_QUALIFIERS)
_OWN = ("main", "variant")


@dataclass(slots=True)
class Fit:
    decisions: list[Decision] = field(default_factory=list)
    misfits: list[tuple[Decision, Misfit]] = field(default_factory=list)


def _on_cell(position: Position, facets: dict[str, Any] | None = None, skip: bool | None = None) -> Label:
    return Label([position.row], [position.col], position.part, facets or {}, skip)


class Fitter:
    """Takes a paper's decisions in their order, since one on a result's id builds on those before it."""

    def __init__(self, extracted: ExtractedPaper, reviewed: Mapping[str, ReviewedTable]) -> None:
        self.extracted, self.reviewed, self.paper = extracted, reviewed, extracted.paper
        self.sha256 = extracted.answer.source["sha256"]
        self.fit = Fit()
        self._moves: dict[tuple[str, bool], Move | None] = {}

    def take(self, decisions: Iterable[Decision]) -> Fit:
        for decision in decisions:
            try:
                self.fit.decisions.append(self._fitted(decision).changed(paper=self.paper.id, sha256=self.sha256))
            except Misfit as cause:
                self.fit.misfits.append((decision, cause))
        return self.fit

    def tables(self) -> dict[str, ReviewedTable]:
        """The tables that the fitted decisions are on, as far as the review lacks them."""
        keys = {decision.table for decision in self.fit.decisions} - self.reviewed.keys()
        return {
            key: ReviewedTable.of(self.paper.table_name(index), self.paper.tables[index])
            for index, key in enumerate(self.extracted.keys)
            if key in keys
        }

    def _is_same_source(self, decision: Decision) -> bool:
        return decision.sha256 in (None, self.sha256)

    def _fitted(self, decision: Decision) -> Decision:
        if decision.action == "no-results":
            has_new_tables = decision.keys is None or not set(decision.keys) >= set(self.extracted.keys)
            if has_new_tables and not self._is_same_source(decision):
                raise Misfit("it was made on another version of the paper")
            return decision.changed(keys=self.extracted.keys)
        if decision.table and decision.table not in self.extracted.keys:
            decision = self._moved(decision, decision.table)
        return self._placed(decision) if decision.action in ON_RESULTS and not decision.cell else decision

    def _moved(self, decision: Decision, key: str) -> Decision:
        old, is_same_source = self.reviewed.get(key), self._is_same_source(decision)
        if (key, is_same_source) not in self._moves:
            found = move_to(self.paper, old.table, is_same_source=is_same_source) if old else None
            self._moves[key, is_same_source] = found
        if (move := self._moves[key, is_same_source]) is None:
            raise Misfit("its table has changed or is gone")
        values: dict[str, Any] = {"labels": stored_labels(move.labels(stored.label for stored in decision.labels))}
        if seen := decision.extracted:
            labels = stored_labels(move.labels(stored.label for stored in seen.labels))
            values["extracted"] = Extracted(kind=seen.kind, labels=labels)
        if decision.cell:
            if decision.cell not in move.positions:
                raise Misfit("its number is no longer read in its table")
            values["cell"] = move.positions[decision.cell]
        return decision.changed(table=self.extracted.keys[move.table], **values)

    @cached_property
    def _by_id(self) -> dict[str, Result]:
        """Before results had their cells' ids, they had those of their tuples."""
        results = self.extracted.answer.results
        listed = {as_listed(self.paper.id, result).id: result for result in results if result.catalogue_names}
        return listed | {result.id: result for result in results}

    def _cell_of(self, result: Result) -> Place | None:
        """Unless no table's labels speak for it."""
        index, position = result.evidence.table if result.evidence else None, position_of(result)
        if index is None or position is None:
            return None
        return (index, position) if self.extracted.cells(index).get(position) is result else None

    def _place(self, decision: Decision, known: Result | Decision | None) -> tuple[str | None, Evidence | None]:
        """The decision's score and where it stands: as it says itself, or else where its result stands."""
        stored = known.evidence if known else None
        usual = Evidence(**stored.model_dump()) if isinstance(stored, Where) else stored
        is_stated = "score" in decision.model_fields_set and (decision.action in ("edit", "add") or known is None)
        score = decision.score if is_stated or known is None else known.score
        if score is None:
            return None, usual if known and known.score is None else None
        where = decision.evidence if is_stated else None
        if known and usual and score == known.score and (where is None or where.text == usual.text):
            return score, usual
        if where and where.table is not None and decision.table:
            where = where.model_copy(update={"table": self.extracted.keys.index(decision.table)})
        return located(self.paper, score, where, usual, is_same_source=decision.sha256 == self.sha256)

    def _placed(self, decision: Decision) -> Decision:
        """A decision on a result's id becomes labels on its cell, or else holds the whole result."""
        result = self._by_id.get(decision.result)
        name = result.id if result else decision.result
        earlier = next((d for d in reversed(self.fit.decisions) if name and d.result == name), None)
        if not (result or earlier or (decision.dataset and decision.metric)):
            raise Misfit(f"the paper has no result {decision.result}")
        has_stayed = result and earlier and earlier.cell and earlier.score == result.score
        score, evidence = self._place(decision, result if has_stayed else earlier or result)
        if result is None and earlier is None and evidence and evidence.table is None:
            same = (r for r in self.extracted.answer.results if r.score == score and r.evidence)
            result = next((r for r in same if r.evidence and r.evidence.start == evidence.start and r.likely), None)
        name = result.id if result else name or f"added-{evidence and evidence.start}-{score}"
        now = result or Result(name, UNKNOWN, UNKNOWN, UNKNOWN, None, None, True, 1.0, "exact", None)
        changes = decision.stated
        if result and not earlier:  # a file of format 1 states every name, changed or not
            changes = {field: value for field, value in changes.items() if value != getattr(result, field)}
        if earlier:
            now = replace(now, **earlier.stated)
        now = replace(now, score=score, evidence=evidence)
        where = Where(**evidence.to_dict()) if evidence else None
        decision = decision.changed(result=name, score=score, evidence=where)
        index, position = evidence.table if evidence else None, position_of(now)
        if index is None:
            return decision.changed(**{field: getattr(now, field) for field in NAMES} | changes)
        decision = decision.changed(table=self.extracted.keys[index])
        if position is None or (result and result.evidence == evidence and not self._cell_of(result)):
            return decision.changed(**{field: getattr(now, field) for field in NAMES} | changes)
        return self._as_labels(decision, result, now, changes, (index, position))

    def _as_labelled(self, now: Result, index: int, position: Position, *, is_its_own_cell: bool) -> Result:
        """With the names that its cell has by now. A result that comes from elsewhere keeps its own four."""
        table = CorrectedPaper(self.extracted, self.fit.decisions, all_rows=True).table(index)
        printed = self.paper.tables[index]
        facets, is_skipped = next((said, skip) for at, _, _, said, skip in table.stated(printed) if at == position)
        names: dict[str, Any] = {facet: filled(text, Grid(printed), position) for facet, text in facets.items()}
        if not is_its_own_cell:
            names = {} if is_skipped else {facet: names.get(facet) for facet in _QUALIFIERS}
            return replace(now, **names)
        names["model"], names["own"] = names.pop("system", None), names.get("role") in _OWN
        names["task"] = names.get("task") or UNKNOWN
        return replace(now, **names)

    def _as_labels(
        self, decision: Decision, result: Result | None, now: Result, changes: dict[str, Any], place: Place
    ) -> Decision:
        """The baselines beside a result follow its names and its fate, unless they were decided themselves."""
        (index, position), was = place, result and self._cell_of(result)
        now = replace(self._as_labelled(now, index, position, is_its_own_cell=was == place), **changes)
        if now.own != (now.role in _OWN):
            now.role = "main" if now.own else "baseline"
        cells = self.extracted.cells(index).items()
        followers = [at for at, other in cells if result and other.beside == result.id and at != position]
        last = {d.cell: d.action for d in self.fit.decisions if d.table == decision.table}
        undecided = [at for at in followers if at not in last]
        if decision.action == "reject":
            labels = [_on_cell(at, skip=True) for at in (position, *undecided)]
        else:
            labels = [_on_cell(position, asdict(meaning_of(now)), skip=False)]
            if shared := {facet: value for facet, value in changes.items() if facet in _OF_A_BENCHMARK}:
                labels += [_on_cell(at, shared) for at in followers]
            if last.get(position) == "reject":
                labels += [_on_cell(at, skip=False) for at in undecided]
            if was and was != place and was[0] == index:
                labels.append(_on_cell(was[1], skip=True))
        whole = {field: getattr(now, field) for field in NAMES}
        return decision.changed(cell=position, labels=stored_labels(labels), **whole)
