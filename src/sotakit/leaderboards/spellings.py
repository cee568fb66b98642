"""Which of a name's spellings a board shows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from sotakit.leaderboards.aliases import Aliases
from sotakit.leaderboards.quotes import Quote
from sotakit.names.identity import Key


def usual_name(names: Iterable[str], preferred: frozenset[str] = frozenset()) -> str:
    """One that the user chose, or else the most frequent, and of those the shortest."""
    uses = Counter(names)
    return min(uses, key=lambda name: (name not in preferred, -uses[name], len(name), name))


def by_paper(quotes: Iterable[Quote], name_of: Callable[[Quote], str | None]) -> list[str]:
    """Each paper counts once for a spelling, however large its tables are."""
    return [name for _, name in {(quote.source.id, name_of(quote)) for quote in quotes} if name]


def usual_spellings(names: list[str], key: Key, aliases: Aliases) -> dict[str | None, str]:
    alike = defaultdict(list)
    for name in names:
        alike[key(name)].append(name)
    usual = {shared: usual_name(group, aliases.chosen_names) for shared, group in alike.items()}
    return {name: usual[key(name)] for name in set(names)}
