"""What a reader is shown. It is decided when a paper is extracted, and stored as each result's `likely`."""

from sotakit.extractors.grounding import confident
from sotakit.extractors.prose import WORTH_SHOWING
from sotakit.paper import Result


def _own_scores(cells: list[Result]) -> list[Result]:
    """Those of main tables. A paper that has none there is shown by its full system in its other tables."""
    own = [result for result in cells if result.own]
    return (
        [result for result in own if result.table_kind == "main"]
        or [result for result in own if result.role == "main"]
        or own
    )


def mark_shown(cells: list[Result], tuples: list[Result], *, all_rows: bool) -> None:
    """`cells` are the scores of labelled tables, and `tuples` the results that stand in none of those cells."""
    shown = _own_scores(cells) + [result for result in (*cells, *tuples) if result.claimed]
    if all_rows:
        leads = {result.id for result in shown}
        shown += [result for result in cells if result.table_kind == "main" or result.beside in leads]
    shown += [result for result in tuples if (result.probability or 0) >= WORTH_SHOWING]
    if not shown:  # as where the table is a picture
        shown = [result for result in tuples if result.listed_as and result.score is None]
    ids = {result.id for result in shown}
    for result in (*cells, *tuples):
        result.likely = result.id in ids


def shown(results: list[Result], min_confidence: float | None = None) -> list[Result]:
    """`min_confidence` replaces the stored choice."""
    return [r for r in results if r.likely] if min_confidence is None else confident(results, min_confidence)
