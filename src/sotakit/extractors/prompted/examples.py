"""Turns a labelled paper into a worked example: its context, and the reply that this context justifies."""

import json
from dataclasses import dataclass

from sotakit.contexts import Context
from sotakit.extractors.claim import Claim
from sotakit.extractors.grounding import Grounder
from sotakit.llm.schema import LONGEST_VALUE, Leaderboard, Row
from sotakit.readers.annotations import Entry

EXAMPLE_TOKENS = 600
_MOST_ROWS = 8


@dataclass(frozen=True, slots=True)
class Example:
    context: str
    reply: str


def _row(entry: Entry, context: Context, grounder: Grounder, model: str | None) -> Row:
    result = grounder.ground([Claim(*entry)])[0]
    score = source = None
    if (evidence := result.evidence) and result.grounding != "elsewhere":
        shown = (piece for piece in context.pieces if piece.start <= evidence.start < piece.end)
        if piece := next((piece for piece in shown if str(result.score) in piece.text), None):
            score = result.score
            source = next((name for name, (start, _) in context.ids.items() if start == piece.start), None)
    return Row(task=entry.task, dataset=entry.dataset, metric=entry.metric, score=score, model=model, source=source)


def example_of(entries: tuple[Entry, ...], context: Context, grounder: Grounder, model: str | None) -> Example:
    """A gold score that the context does not show is left out, or the example would teach the model to invent."""
    named = [entry for entry in entries if all(name.strip() and len(name) <= LONGEST_VALUE for name in entry[:3])]
    rows = list(dict.fromkeys(_row(entry, context, grounder, model) for entry in named))
    rows = [row for row in rows if row.score] or rows
    return Example(context.text, json.dumps(Leaderboard(results=rows[:_MOST_ROWS]).model_dump(), ensure_ascii=False))
