"""The reply that a labelled paper's context justifies, for worked examples and for fine-tuning."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from sotakit.extractors.claim import Claim
from sotakit.extractors.contexts import Context
from sotakit.extractors.contexts.pieces import Piece
from sotakit.extractors.grounding import Grounder
from sotakit.llm.schema import LONGEST_VALUE, Leaderboard, Row
from sotakit.readers.annotations import Entry

EXAMPLE_TOKENS = 600
_MOST_ROWS = 8


@dataclass(frozen=True, slots=True)
class Example:
    context: str
    reply: str


def _holder(entry: Entry, context: Context, grounder: Grounder) -> tuple[str, Piece] | None:
    """The score as the paper prints it, and the row or sentence of the context that shows it."""
    result = grounder.ground([Claim(*entry)])[0]
    if result.score is None or result.evidence is None:
        return None
    is_telling = sum(map(str.isdigit, result.score)) > 2  # a shorter number may stand anywhere by chance
    whole = re.compile(rf"(?<![\d.]){re.escape(result.score)}(?!\.?\d)")
    holders = sorted((piece for piece in context.pieces if whole.search(piece.text)), key=lambda piece: piece.start)
    grounded = [p for p in holders if result.grounding != "elsewhere" and p.start <= result.evidence.start < p.end]
    pieces = grounded + holders if is_telling else grounded
    return (result.score, pieces[0]) if pieces else None


def gold_rows(
    entries: Iterable[Entry], context: Context, grounder: Grounder, model: str | None
) -> list[tuple[Row, Entry]]:
    """A row for each entry, with a null score where the context does not show it."""
    ids = {start: name for name, (start, _) in context.ids.items()}
    rows = []
    for entry in entries:
        if all(name.strip() for name in entry[:3]) and max(map(len, entry)) <= LONGEST_VALUE:
            score, piece = _holder(entry, context, grounder) or (None, None)
            names = {"task": entry.task, "dataset": entry.dataset, "metric": entry.metric}
            rows.append((Row(**names, score=score, model=model, source=ids.get(piece.start) if piece else None), entry))
    return rows


def reply_text(rows: list[Row]) -> str:
    return json.dumps(Leaderboard(results=rows).model_dump(), ensure_ascii=False)


def example_of(entries: tuple[Entry, ...], context: Context, grounder: Grounder, model: str | None) -> Example:
    """A gold score that the context does not show is left out, or the example would teach the model to invent."""
    rows = list(dict.fromkeys(row for row, _ in gold_rows(entries, context, grounder, model)))
    return Example(context.text, reply_text(([row for row in rows if row.score] or rows)[:_MOST_ROWS]))
