"""One labelling of a paper's tables from several, by a vote for each cell and facet."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from sotakit.names.identity import KEYS
from sotakit.paper import Paper, Table
from sotakit.paper.result_table import Kind, Meaning, Position, ResultTable, table_keys
from sotakit.tables.regions import labels_for

_KEYS = KEYS | {"role": str}
_RATED = ("dataset", "subset", "metric")  # with `own`, what a probability is about


def _majority(names: list[str | None], key: Callable[[str], str]) -> tuple[str | None, int]:
    """The name with the most votes in any of its spellings, and their count. A tie goes to the earliest voter."""
    keys = [name and key(name) for name in names]
    winner, votes = Counter(keys).most_common(1)[0]
    return names[keys.index(winner)], votes


def _elected(meanings: list[Meaning]) -> tuple[Meaning, int]:
    """With the votes of its least agreed facet. Whose a score is comes first, and its role among those who agree."""
    own, own_votes = Counter(meaning.own for meaning in meanings).most_common(1)[0]
    outcomes = {
        facet: _majority([getattr(m, facet) for m in meanings if facet != "role" or m.own == own], key)
        for facet, key in _KEYS.items()
    }
    names: dict[str, Any] = {facet: name for facet, (name, _) in outcomes.items()}
    return Meaning(**names), min(own_votes, *(outcomes[facet][1] for facet in _RATED))


def _voted(table: Table, cast: list[ResultTable], electorate: int, needed: int) -> tuple[ResultTable, int]:
    """With the count of numbers that too few took for scores."""
    said: dict[Position, list[tuple[Meaning, float | None]]] = defaultdict(list)
    for labelled in cast:
        for score in labelled.scores(table):
            said[score.position].append((score.meaning, labelled.probabilities.get(score.position)))
    meanings, probabilities = {}, {}
    for position, votes in sorted(said.items()):
        if len(votes) >= needed:
            meanings[position], agreeing = _elected([meaning for meaning, _ in votes])
            if rated := [probability for _, probability in votes if probability is not None]:
                probabilities[position] = round(sum(rated) / len(rated) * agreeing / electorate, 4)
    kinds: Counter[Kind] = Counter(labelled.kind for labelled in cast if labelled.kind != "other")
    used = {getattr(meaning, facet) for meaning in meanings.values() for facet in _KEYS}
    unstated = sorted(used.intersection(name for labelled in cast for name in labelled.unstated))
    kind = kinds.most_common(1)[0][0] if meanings else "other"
    source = Counter(labelled.source for labelled in cast).most_common(1)[0][0]
    labels = labels_for(table, meanings)
    return ResultTable(0, "", kind, labels, source, probabilities, unstated), len(said) - len(meanings)


def vote(paper: Paper, ballots: Sequence[list[ResultTable]], needed: int, warnings: list[str]) -> list[ResultTable]:
    """A number is a score if `needed` voters say so. Labels of a table that `paper` lacks are passed over."""
    by_key: dict[str, list[ResultTable]] = defaultdict(list)
    for ballot in ballots:
        for labelled in ballot:
            by_key[labelled.key].append(labelled)
    tables, outvoted = [], 0
    for index, key in enumerate(table_keys(paper)):
        if key in by_key:
            labelled, lost = _voted(paper.tables[index], by_key[key], len(ballots), needed)
            labelled.table, labelled.key = index, key
            tables.append(labelled)
            outvoted += lost
    if outvoted:
        warnings.append(f"{outvoted} number(s) of tables had fewer than {needed} votes as scores and are left out")
    return tables
