"""What a reader is shown. It is decided when a paper is extracted, and stored as each result's `likely`."""

from sotakit.extractors.grounding import confident
from sotakit.extractors.prose import WORTH_SHOWING
from sotakit.paper import Result

# The least probability that is shown: a share of the paper's best, kept within two bounds. Own scores are shown
# unasked, so they need more than baselines.
_OWN_BAR, _BASELINE_BAR = (0.6, 0.15, 0.35), (0.5, 0.1, 0.2)


def _own_scores(cells: list[Result]) -> list[Result]:
    """Those of main tables. A paper that has none there is shown by its full system in its other tables."""
    own = [result for result in cells if result.own]
    return (
        [result for result in own if result.table_kind == "main"]
        or [result for result in own if result.role == "main"]
        or own
    )


def _without_guesses(results: list[Result]) -> list[Result]:
    """A score is left out if it is far less probable than the paper's best, or improbable in any case."""
    best = max((result.probability or 0 for result in results), default=0)
    own, baseline = (min(max(share * best, low), high) for share, low, high in (_OWN_BAR, _BASELINE_BAR))
    return [r for r in results if r.claimed or r.probability is None or r.probability >= (own if r.own else baseline)]


def mark_shown(cells: list[Result], tuples: list[Result], *, all_rows: bool) -> None:
    """`cells` are the scores of labelled tables, and `tuples` the results that stand in none of those cells."""
    shown = _own_scores(cells) + [result for result in (*cells, *tuples) if result.claimed]
    if all_rows:
        leads = {result.id for result in shown}
        shown += [result for result in cells if result.table_kind == "main" or result.beside in leads]
    shown = _without_guesses(shown)
    shown += [result for result in tuples if (result.probability or 0) >= WORTH_SHOWING]
    if not shown:  # as where the table is a picture
        shown = [result for result in tuples if result.listed_as and result.score is None]
    ids = {result.id for result in shown}
    for result in (*cells, *tuples):
        result.likely = result.id in ids


def shown(results: list[Result], min_confidence: float | None = None) -> list[Result]:
    """`min_confidence` replaces the stored choice."""
    return [r for r in results if r.likely] if min_confidence is None else confident(results, min_confidence)
