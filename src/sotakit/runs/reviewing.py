"""The `review` command: checks decisions against the run's papers, and stores them beside its answers."""

import logging
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.files import locked, unwritable
from sotakit.paper import Evidence, Paper, Result, find_numbers
from sotakit.paper.numbers import first_value
from sotakit.paper.sentences import Sentences
from sotakit.runs.reviews import (
    DamagedReview,
    Decision,
    Where,
    read_decisions,
    set_aside,
    store_decisions,
    stored_decisions,
)
from sotakit.runs.store import Run

log = logging.getLogger("sotakit")

_FIELDS = ("task", "dataset", "metric", "score", "model", "own")


def _places(paper: Paper, where: Where | None, usual: Evidence | None) -> list[Evidence]:
    cells = [
        Evidence(cell.start, cell.end, cell.text, number, cell.row, cell.col)
        for number, table in enumerate(paper.tables)
        for cell in table.cells
    ]
    if where and where.table is not None:
        return [cell for cell in cells if (cell.table, cell.row, cell.col) == (where.table, where.row, where.col)]
    sentences = [Evidence(start, end, paper.text[start:end]) for start, end in Sentences(paper).bounds]
    if where and where.start is not None:
        return [sentence for sentence in sentences if sentence.start <= where.start < sentence.end]
    return [usual] * (usual is not None) + cells + sentences  # type: ignore[return-value]


def _located(paper: Paper, score: str, where: Where | None, usual: Evidence | None) -> tuple[str, Where]:
    """A reviewer's number must stand in the paper too, and is copied from it."""
    wanted = first_value(score)
    for place in _places(paper, where, usual):
        for number in find_numbers(place.text, cell=place.table is not None):
            if wanted and number.value == wanted.value and wanted.unit in (number.unit, ""):
                box = paper.box_of(place.start, place.end)
                on_page = {"page": box.page, "box": box[1:]} if box else {}
                return number.text, Where.model_validate(place.to_dict() | on_page)
    raise ValueError(f"the score {score} does not stand {'at its evidence' if where else 'in the paper'}")


def _completed(decision: Decision, result: Result | None, paper: Paper) -> Decision:
    """It holds the whole tuple, so that it outlives a new extraction."""
    if decision.action in ("reject", "undo", "no-results"):
        return decision
    values: dict[str, Any] = {name: getattr(result, name, None) for name in _FIELDS}
    values["own"] = result.own if result else True
    if decision.action != "accept" or result is None:
        values |= {name: getattr(decision, name) for name in _FIELDS if name in decision.model_fields_set}
    if not all(values[name] for name in ("task", "dataset", "metric")):
        raise ValueError("it leaves the task, the dataset or the metric empty")
    where, usual = None, result.evidence if result else None
    if result and usual and values["score"] == result.score and decision.evidence is None:
        where = Where(**usual.to_dict())
    elif values["score"]:
        values["score"], where = _located(paper, values["score"], decision.evidence, usual)
    identity = decision.result or f"added-{where and where.start}-{values['score']}"
    return decision.model_copy(update=values | {"evidence": where, "result": identity})


def review(run: Run, file: Path) -> dict[str, int]:
    """All of the file is stored, or none of it. Of two decisions on one result, the later counts."""
    paper_of, counts = lru_cache(maxsize=4)(run.paper), Counter[str]()
    with locked(run.path, "another command is writing this run. Wait for it."):
        try:
            stored, is_damaged = {decision.key: decision for decision in stored_decisions(run.path)}, False
        except DamagedReview:
            stored, is_damaged = {}, True
        for number, decision in enumerate(read_decisions(file), 1):
            answer, earlier = run.answers.get(decision.paper), stored.get(decision.key)
            try:
                if answer is None or not answer.answered:
                    raise ValueError(f"{run.path} has no answer for this paper")
                if decision.sha256 not in (None, answer.source["sha256"]):
                    raise ValueError("it was made on another version of the paper")
                result = next((result for result in answer.results if result.id == decision.result), None)
                if decision.action in ("accept", "reject", "edit") and not (result or earlier):
                    raise ValueError(f"the paper has no result {decision.result}")
                decision = _completed(decision, result, paper_of(decision.paper))
            except ValueError as error:
                raise SotakitError(
                    f"{file}: decision {number}, on {decision.paper}, cannot be used: {error}. Nothing was stored. "
                    "Check that the file is from this run's report, or remove that decision."
                ) from error
            is_outdated = earlier and earlier.at and decision.at and decision.at < earlier.at
            counts["outdated" if is_outdated else decision.action] += 1
            if not is_outdated:
                stored[decision.key] = decision.model_copy(update={"sha256": answer.source["sha256"]})
        try:
            if is_damaged:
                log.warning(
                    "the run's earlier review is damaged and no longer counts; it is kept as %s", set_aside(run.path)
                )
            store_decisions(run.path, list(stored.values()))
        except OSError as error:
            raise unwritable(run.path, error) from error
    return dict(counts)
