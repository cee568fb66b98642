"""What the page shows of one paper. Marked text is cut into pieces here, as JavaScript counts offsets otherwise."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from sotakit.extractors import showing
from sotakit.listing.tagged_names import LABELS
from sotakit.paper import Cell, Paper, Result, Span, find_numbers
from sotakit.paper.grid import plain_name
from sotakit.paper.result_table import numbers_of
from sotakit.runs.certainty import shown_certainty
from sotakit.runs.corrections import ExtractedPaper
from sotakit.runs.decisions import NAMES, Decision

Pieces = list[list[str]]  # each its text, and its label if it has one
_FIELD_OF = {label: field for field, label in LABELS.items()}
_MOST_CELLS = 4_000  # in a table without results; larger ones are data
_ID_LENGTH = 8  # enough to find a linked result within its paper
_TERM = re.compile(r"\b[A-Z][a-z]*[A-Z\d-][\w+.-]*[\w+]")  # as systems, datasets and metrics are written
_MOST_TERMS = 150


def _pieces(paper: Paper, start: int, end: int, spans: Iterable[Span]) -> Pieces:
    pieces, at = [], start
    for span in sorted((s for s in spans if start <= s.start < s.end <= end), key=lambda span: (span.start, -span.end)):
        if span.start >= at:
            pieces += [[paper.text[at : span.start]], [span.text, _FIELD_OF.get(span.label, span.label)]]
            at = span.end
    return [piece for piece in (*pieces, [paper.text[at:end]]) if piece[0]]


def sentence_with(paper: Paper, start: int, end: int, score: str | None, spans: Sequence[Span] = ()) -> Pieces:
    at = [number for number in find_numbers(paper.text[start:end]) if number.text == score][:1]
    marked = [Span("score", start + number.start, start + number.end, number.text) for number in at]
    others = [span for span in spans if not any(span.start < n.end and n.start < span.end for n in marked)]
    return _pieces(paper, start, end, marked + others)


def _cell(cell: Cell) -> list[Any]:
    """Row, column, their spans, flags, text, and what a label's reference takes from it, if that is not the text."""
    flags = ("h" if cell.header else "") + ("b" if cell.bold else "")
    found, name = [cell.row, cell.col, cell.rowspan, cell.colspan, flags, cell.text], plain_name(cell.text)
    return found if name == cell.text else [*found, name]


def _table(extracted: ExtractedPaper, index: int, shown: set[str], crops: list[dict[str, Any]]) -> dict[str, Any]:
    paper, labelled, stored = extracted.paper, extracted.table(index), extracted.cells(index)
    table, numbers = paper.tables[index], []
    for position, cell, number in numbers_of(table):
        name = stored[position].id if position in stored else labelled.cell_id(paper.id, position)
        probability = labelled.probabilities.get(position)
        box = paper.box_of(cell.start, cell.end) if paper.boxes else None
        text = "" if number.text == cell.text else number.text
        found = [*position, text, name[:_ID_LENGTH], probability and round(probability, 2)]
        numbers.append([*found, list(box if crops else box[:1])] if box else found)
    return {
        "index": index,
        "key": labelled.key,
        "name": paper.table_name(index),
        "caption": table.caption,
        "rules": table.rules,
        "kind": labelled.kind,
        "labels": [label.to_dict() for label in labelled.labels],
        "certainty": shown_certainty(labelled.probabilities.values()),
        "shown": any(result.id in shown for result in stored.values()),
        "cells": list(map(_cell, table.cells)),
        "numbers": numbers,
        "printed": crops,
    }


def _single(paper: Paper, result: Result, is_shown: bool) -> dict[str, Any]:
    names = ("id", "score", "probability", "grounding", "claimed", "beside", *NAMES)
    found = {name: getattr(result, name) for name in names} | {"shown": is_shown}
    if evidence := result.evidence:
        found["evidence"] = evidence.to_dict()
        if evidence.table is None:
            found["sentence"] = sentence_with(paper, evidence.start, evidence.end, result.score, result.mentions)
    return found


def _terms(paper: Paper) -> list[str]:
    tagged = (span.text for span in paper.spans if span.label in _FIELD_OF)
    return [term for term, _ in Counter([*tagged, *_TERM.findall(paper.text)]).most_common(_MOST_TERMS)]


def search_text(extracted: ExtractedPaper) -> str:
    """A line for each header and each name, by which the paper is searched and a header is found again."""
    tables = [table for index, table in enumerate(extracted.paper.tables) if extracted.table(index).kind != "other"]
    names = {plain_name(cell.text) for table in tables for cell in table.cells if any(map(str.isalpha, cell.text))}
    for result in extracted.answer.results:
        if result.likely:
            names.update(filter(None, (result.task, result.dataset, result.metric, result.model)))
    return "\n".join(["", *sorted({name.lower()[:100] for name in names}), ""])


def details(
    extracted: ExtractedPaper,
    decisions: list[Decision],
    crops: list[dict[str, Any]],
    min_confidence: float | None = None,
    *,
    is_public: bool = False,
) -> dict[str, Any]:
    """A public page has only what a board can link to."""
    paper, results = extracted.paper, extracted.answer.results
    shown, decided = {r.id for r in showing.shown(results, min_confidence)}, {d.result for d in decisions}
    needed = {r.evidence.table for r in results if r.evidence and (r.id in shown or r.id in decided)}
    needed |= {extracted.keys.index(decision.table) for decision in decisions if decision.table}
    tables = [
        _table(extracted, index, shown, [crop for crop in crops if crop["table"] == index])
        for index, table in enumerate(paper.tables)
        if index in needed or (not is_public and len(table.cells) <= _MOST_CELLS and next(numbers_of(table), None))
    ]
    in_cells = {result.id for index in range(len(paper.tables)) for result in extracted.cells(index).values()}
    singles = [
        _single(paper, result, result.id in shown)
        for result in results
        if result.id not in in_cells
        and (result.id in shown or result.id in decided or not (is_public or result.beside))
    ]
    queue = [[table["key"], table["certainty"]] for table in tables if table["shown"] or table["kind"] == "main"]
    return {
        "tables": tables,
        "singles": singles,
        "queue": queue + [[single["id"], 1] for single in singles if single["shown"]],
        "keys": extracted.keys,
        "decisions": [decision.to_dict() for decision in decisions],
        "terms": [] if is_public else _terms(paper),
        "warnings": [] if is_public else extracted.answer.warnings,
    }
