"""Why a number takes no rank."""

import re
from functools import lru_cache

from sotakit.leaderboards.quotes import Quote
from sotakit.names.directions import Direction

_SHARE = re.compile(
    r"""(?<![a-z])(?:[mo]?acc|accuracy|precision|recall|f-?1|f-(?:measure|score)|em|exact\ match|m?ap|m?iou|dice
    |au(?:ro|pr)?c|bleu|rouge|ssim|ndcg|mrr|top-?\ ?\d+|(?:pass|hits?|r)@\d+|(?:win|success|pass)\ rate)(?![a-z])""",
    re.IGNORECASE | re.VERBOSE,
)
_CHANGE = re.compile(r"[Δ∆/]|(?<![a-z])(?:delta|gain|gap|drop|diff\w*|relative|sum|total|normali[sz]ed)\b", re.I)
_ERROR = re.compile(r"\berr(?:ors?)?\b", re.IGNORECASE)


@lru_cache(maxsize=10_000)
def is_a_share(metric: str) -> bool:
    return bool(_SHARE.search(metric)) and not _CHANGE.search(metric)


def impossibility(metric: str, value: float) -> str | None:
    if 0 <= value <= 100 or not is_a_share(metric):
        return None
    return f"{metric} lies between 0 and 100, so this is some other number."


def doubt(quote: Quote, direction: Direction | None, *, is_outlier: bool, among_counts: bool) -> str | None:
    """A person's review ends every doubt. `direction` is the column's, unless the user has set it."""
    if quote.review:
        return None
    if quote.result.is_doubtful:
        if quote.result.probability is None:
            return "The number stands in the paper, but the words around it do not confirm these names."
        return f"The extractor gives its labels a probability of only {int(quote.result.probability * 100)}%."
    if quote.number.unit and is_outlier and not among_counts:
        return "It counts thousands or more, unlike the rest of its column, so it may be a size."
    if direction == "higher" and _ERROR.search(quote.header):
        return "Its header calls it an error, so it may be another metric."
    said = quote.arrow or (quote.bold if is_outlier else None)
    if direction and said and said != direction:
        return f"In its table {said} is better, so it may be another metric."
    return None
