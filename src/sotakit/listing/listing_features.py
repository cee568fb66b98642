"""Features for the question: now that its numbers are linked, which benchmarks would a curator list for the paper?

The answer counts even where the score is wrong or stands nowhere, as a third of the curators' scores do.
"""

from dataclasses import dataclass

import numpy as np

from sotakit.listing.candidates import Candidate
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.features import Columns, group_max, group_rank, group_sum
from sotakit.listing.link_features import PaperPriors
from sotakit.listing.term_index import Floats, numbered
from sotakit.names.catalogue import Triple
from sotakit.names.catalogue.words import key

_FAINT = 0.02


@dataclass(slots=True)
class BenchmarkFeatures:
    triples: list[Triple]
    columns: Columns


def _evidence(candidates: list[Candidate], triples: list[Triple]) -> tuple[Columns, Columns]:
    """For each triple, the best and the sum of what its numbers say."""
    number = {triple: place for place, triple in enumerate(triples)}
    linked = [candidate for candidate in candidates if candidate.triple in number]
    rows = np.array([number[candidate.triple] for candidate in linked], int)
    signs = {
        "tuple": [each.p_tuple for each in linked],
        "linked_number": [each.p_link * each.p_score for each in linked],
        "own_link": [each.p_link * each.mention.row.is_own for each in linked],
        "labelled_link": [each.p_link * each.mention.labels.own * each.mention.labels.in_main_table for each in linked],
        "link": [each.p_link for each in linked],
        "named": [each.name_support for each in linked],
    }

    def best(values: list[float]) -> Floats:
        peaks = np.zeros(len(triples), np.float32)
        np.maximum.at(peaks, rows, values)
        return peaks

    sums = {name: np.bincount(rows, signs[name], len(triples)) for name in ("tuple", "linked_number")}
    return {name: best(values) for name, values in signs.items()}, sums


def listing_features(
    candidates: list[Candidate], named: list[tuple[Triple, float]], priors: PaperPriors, corpus: CorpusIndex
) -> BenchmarkFeatures:
    """`named` are the likely benchmarks whose dataset the paper mentions."""
    proposed = [triple for triple, probability in named if probability > _FAINT]
    linked = [each.triple for each in candidates if max(each.p_tuple, each.p_score) > _FAINT]
    triples = list(dict.fromkeys(proposed + linked))
    if not triples:
        return BenchmarkFeatures([], {})
    best, sums = _evidence(candidates, triples)
    best["benchmark"] = sums["benchmark"] = np.array([priors.benchmarks.get(triple, 0) for triple in triples])
    best["likeliest"] = likeliest = np.maximum(best["benchmark"], best["tuple"])
    rows = np.array([corpus.catalogue.number.get(triple, -1) for triple in triples])
    columns = best | {f"{name}_sum": column for name, column in sums.items()} | corpus.habits(triples)
    columns["papers"] = np.append(corpus.papers, 0)[rows]
    columns["task_chance"] = np.array([priors.tasks.get(triple[0], 0) for triple in triples])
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
    return BenchmarkFeatures(triples, columns)
