"""Sorts the whole tuples that a prediction and its gold do not share into kinds of error."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable

from sotakit.readers.annotations import Entry
from sotakit.scoring.measures import whole_tuples

Whole = tuple[str, str, str, float]

KINDS = ("right", "missed", "wrong_number", "wrong_name", "extra")


def _paired_off(missed: set[Whole], extra: set[Whole], shared: Callable[[Whole], Hashable]) -> int:
    """Takes out, one for one, the tuples that share something."""
    waiting: dict[Hashable, list[Whole]] = defaultdict(list)
    for ours in sorted(extra):
        waiting[shared(ours)].append(ours)
    pairs = [(theirs, waiting[shared(theirs)].pop()) for theirs in sorted(missed) if waiting[shared(theirs)]]
    for theirs, ours in pairs:
        missed.remove(theirs)
        extra.remove(ours)
    return len(pairs)


def mistakes(gold: list[Entry], predicted: list[Entry]) -> Counter[str]:
    """A wrong number has the gold's three names. A wrong name has the gold's number."""
    theirs, ours = whole_tuples(gold), whole_tuples(predicted)
    missed, extra = theirs - ours, ours - theirs
    numbers = _paired_off(missed, extra, lambda whole: whole[:3])
    names = _paired_off(missed, extra, lambda whole: whole[3])
    return Counter(dict(zip(KINDS, (len(theirs & ours), len(missed), numbers, names, len(extra)), strict=True)))
