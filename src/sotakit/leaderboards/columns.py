"""Which of a benchmark's metrics are one column of its page, and what that is called."""

from collections import defaultdict

from sotakit.leaderboards.aliases import Aliases
from sotakit.leaderboards.quotes import Quote
from sotakit.leaderboards.spellings import by_paper, usual_spellings
from sotakit.names.identity import metric_key, with_acronyms

# The first is often short for the second.
_SHORT_FOR = (("Accuracy", "Top-1 Accuracy"), ("Error", "Top-1 Error"), ("Resolved", "Resolved Rate"))


def _tables(quotes: list[Quote]) -> set[tuple[str, str]]:
    return {(quote.source.id, quote.place) for quote in quotes}


def columns_of(quotes: list[Quote], aliases: Aliases) -> dict[str, list[Quote]]:
    """Accuracy joins Top-1 Accuracy on a benchmark that has both, unless one table prints them side by side."""
    metrics = by_paper(quotes, lambda quote: quote.metric)
    usual, columns = usual_spellings(metrics, with_acronyms(metric_key, metrics), aliases), defaultdict(list)
    for quote in quotes:
        columns[usual[quote.metric]].append(quote)
    names = {metric_key(name): name for name in columns}
    for pair in _SHORT_FOR:
        short, long = (names.get(metric_key(name)) for name in pair)
        if short and long and _tables(columns[short]).isdisjoint(_tables(columns[long])):
            columns[long] += columns.pop(short)
    return columns
