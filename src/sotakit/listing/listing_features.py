"""Features for the question: now that its numbers are linked, which benchmarks would a curator list for the paper?

The answer counts even where the score is wrong or stands nowhere, as a third of the curators' scores do.
"""

from dataclasses import dataclass

import numpy as np

from sotakit.listing.candidates import Candidate
from sotakit.listing.corpus_index import Memory
from sotakit.listing.features import Columns, group_max, group_rank, group_sum
from sotakit.listing.link_features import Beliefs
from sotakit.listing.term_index import Floats, numbered
from sotakit.names.catalogue import Triple
from sotakit.names.catalogue.words import key

_FAINT = 0.02


@dataclass(slots=True)
class Listings:
    triples: list[Triple]
    columns: Columns


def _evidence(candidates: list[Candidate], triples: list[Triple]) -> tuple[Columns, Columns]:
    """For each triple, the best and the sum of what its numbers say."""
    number = {triple: place for place, triple in enumerate(triples)}
    linked = [candidate for candidate in candidates if candidate.triple in number]
    rows = np.array([number[candidate.triple] for candidate in linked], int)
    signs = {
        "tuple": [each.listed for each in linked],
        "linked_number": [each.link * each.number_listed for each in linked],
        "own_link": [each.link * each.site.line.is_own for each in linked],
        "link": [each.link for each in linked],
        "named": [each.named for each in linked],
    }

    def best(values: list[float]) -> Floats:
        peaks = np.zeros(len(triples), np.float32)
        np.maximum.at(peaks, rows, values)
        return peaks

    sums = {name: np.bincount(rows, signs[name], len(triples)) for name in ("tuple", "linked_number")}
    return {name: best(values) for name, values in signs.items()}, sums


def listing_features(
    candidates: list[Candidate], named: list[tuple[Triple, float]], beliefs: Beliefs, memory: Memory
) -> Listings:
    """`named` are the likely benchmarks whose dataset the paper mentions."""
    proposed = [triple for triple, chance in named if chance > _FAINT]
    linked = [each.triple for each in candidates if max(each.listed, each.number_listed) > _FAINT]
    triples = list(dict.fromkeys(proposed + linked))
    if not triples:
        return Listings([], {})
    best, sums = _evidence(candidates, triples)
    best["benchmark"] = sums["benchmark"] = np.array([beliefs.benchmarks.get(triple, 0) for triple in triples])
    best["likeliest"] = likeliest = np.maximum(best["benchmark"], best["tuple"])
    rows = np.array([memory.catalogue.number.get(triple, -1) for triple in triples])
    columns = best | {f"{name}_sum": column for name, column in sums.items()} | memory.habits(triples)
    columns["papers"] = np.append(memory.papers, 0)[rows]
    columns["task_chance"] = np.array([beliefs.tasks.get(triple[0], 0) for triple in triples])
    groups: dict[str, list[object]] = {
        "board": [triple[:2] for triple in triples],
        "task": [triple[0] for triple in triples],
        "dataset": [key(triple[1]) for triple in triples],
        "measure": [(key(triple[1]), key(triple[2])) for triple in triples],
        "paper": [None] * len(triples),
    }
    for kind, members in groups.items():
        group = numbered(members)[1]
        columns |= {f"{kind}_best_{name}": group_max(column, group) for name, column in best.items()}
        columns |= {f"{kind}_others_{name}": group_sum(column, group) - column for name, column in sums.items()}
        columns[f"{kind}_rank"] = group_rank(likeliest, group)
        columns[f"{kind}_relative"] = likeliest / (columns[f"{kind}_best_likeliest"] + 1e-6)
    return Listings(triples, columns)
