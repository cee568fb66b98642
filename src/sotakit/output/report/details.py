"""What the page shows of one paper. Marked text is cut into pieces here, as JavaScript counts offsets otherwise."""

from collections.abc import Iterable
from typing import Any

from sotakit.paper import Answer, Cell, Paper, Result, Span, Table, find_numbers
from sotakit.paper.numbers import cell_values
from sotakit.ranking.tagged_names import LABELS

Pieces = list[list[str]]  # each its text, and its label if it has one
_FIELD_OF = {label: field for field, label in LABELS.items()}
_AROUND = 60  # characters of context for a mention
_MOST_CELLS = 4_000  # in a table without results; larger ones are data


def _pieces(paper: Paper, start: int, end: int, spans: Iterable[Span]) -> Pieces:
    pieces, at = [], start
    for span in sorted((s for s in spans if start <= s.start < s.end <= end), key=lambda span: (span.start, -span.end)):
        if span.start >= at:
            pieces += [[paper.text[at : span.start]], [span.text, _FIELD_OF.get(span.label, span.label)]]
            at = span.end
    return [piece for piece in (*pieces, [paper.text[at:end]]) if piece[0]]


def _cell(paper: Paper, cell: Cell, spans: list[Span]) -> list[Any]:
    """Row, column, their spans, flags, text, and the scores in it where those are not simply the text."""
    values = [] if cell.header else [number.text for number in cell_values(cell.text)]
    flags = "h" * cell.header + "b" * cell.bold + "v" * bool(values)
    pieces = [] if values else _pieces(paper, cell.start, cell.end, spans)
    text = pieces if any(len(piece) > 1 for piece in pieces) else cell.text
    return [
        cell.row,
        cell.col,
        cell.rowspan,
        cell.colspan,
        flags,
        text,
        *([values] if values and values != [cell.text] else []),
    ]


def _table(paper: Paper, table: Table, spans: list[Span], is_needed: bool) -> dict[str, Any]:
    inside = [span for span in spans if table.start <= span.start < table.end]
    cells = table.cells if is_needed or len(table.cells) <= _MOST_CELLS else []
    caption = _pieces(paper, table.start, table.start + len(table.caption), inside)
    return {"caption": caption, "rules": table.rules, "cells": [_cell(paper, cell, inside) for cell in cells]}


def _mention(paper: Paper, span: Span) -> Pieces:
    """In whole words, so that no number is cut short."""
    before = paper.text[max(span.start - _AROUND, 0) : span.start]
    after = paper.text[span.end : span.end + _AROUND]
    start = span.start - len(before.rpartition("\n")[2] if "\n" in before else before.partition(" ")[2])
    end = span.end + len(after.partition("\n")[0] if "\n" in after else after.rpartition(" ")[0])
    return _pieces(paper, start, end, [span])


def certainty(result: Result) -> float:
    """What the page orders results by. An LLM's tuples and older runs have no probability."""
    return result.confidence if result.probability is None else result.probability


def _result(paper: Paper, result: Result, entities: list[Span], is_shown: bool) -> dict[str, Any]:
    names = ("id", "task", "dataset", "metric", "score", "model", "own", "confidence", "grounding", "claimed", "beside")
    found = {name: getattr(result, name) for name in names} | {
        "shown": is_shown,
        "probability": result.probability,
        "certainty": certainty(result),
        "qualifiers": [name for name in (result.subset, result.split, result.setting) if name],
        "cites": [w.text for w in result.cites],
    }
    place = result.evidence
    seen = place and (place if place.table is None else paper.tables[place.table])
    unseen = [span for span in result.mentions if not (seen and seen.start <= span.start < seen.end)]
    found["mentions"] = [] if result.beside else [[span.label, _mention(paper, span)] for span in unseen]
    if evidence := result.evidence:
        found["evidence"] = {
            name: value for name, value in evidence.to_dict().items() if name not in ("text", "box", "end")
        }
        if evidence.table is None:
            numbers = find_numbers(evidence.text)
            at = [n for n in numbers if n.text == result.score][:1]
            score = [Span("score", evidence.start + n.start, evidence.start + n.end, n.text) for n in at]
            others = [
                s for s in (*result.mentions, *entities) if not any(s.start < n.end and n.start < s.end for n in score)
            ]
            found["sentence"] = _pieces(paper, evidence.start, evidence.end, score + others)
            found["numbers"] = [number.text for number in numbers]
    return found


def details(paper: Paper, answer: Answer, shown: set[str]) -> dict[str, Any]:
    entities = [span for span in paper.spans if span.label in _FIELD_OF]
    mentions = {(span.start, span.end): span for result in answer.results for span in result.mentions}
    needed = {result.evidence.table for result in answer.results if result.evidence}
    return {
        "results": [_result(paper, result, entities, result.id in shown) for result in answer.results],
        "tables": [
            _table(paper, table, [*mentions.values(), *entities], n in needed) | {"name": paper.table_name(n)}
            for n, table in enumerate(paper.tables)
        ],
    }
