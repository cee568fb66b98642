"""Features for the question: would a curator list this result of an LLM, and under which names?"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz

from sotakit.listing.candidates import Candidate
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.features import Columns, behind, columns_of, group_max, group_rank, group_sum
from sotakit.listing.mentions import NO_LABELS, ROLE_RANKS, digits_of
from sotakit.listing.stages import Forests, Ranking
from sotakit.listing.term_index import Ints, numbered
from sotakit.names.catalogue import FIELDS, Triple
from sotakit.names.catalogue.words import key
from sotakit.paper import Result
from sotakit.paper.numbers import first_value

_OTHER_SPELLINGS = 3
_OF_A_LINK = ("p_tuple", "p_link", "p_dataset", "p_metric", "name_support")


@dataclass(slots=True)
class Spellings:
    """A row for each result under each triple that it might be listed under."""

    result: Ints
    triples: list[Triple]
    columns: Columns


def _rivals(result: Result, by_digits: Mapping[str, list[Candidate]]) -> list[Candidate]:
    """The trees' candidates for its cell or sentence, or else for its number elsewhere. The likeliest come first."""
    number = first_value(result.score or "")
    if number is None or result.evidence is None:
        return []
    equal, start = by_digits.get(digits_of(number), []), result.evidence.start
    here = [each for each in equal if (each.mention.cell or each.mention.context).start == start]
    return sorted(here or equal, key=lambda each: -(each.p_tuple + 0.15 * each.name_support * each.p_score))


def _result_features(result: Result, rivals: list[Candidate]) -> dict[str, float]:
    labels = rivals[0].mention.labels if rivals else NO_LABELS
    return {
        "has_score": result.score is not None,
        "claims_a_score": bool(result.claimed and result.claimed["score"]),
        "is_confirmed": result.is_confirmed,
        "is_own": result.own,
        "is_prose": bool(result.evidence and result.evidence.table is None),
        "p_score": max((each.p_score for each in rivals), default=0),
        "role": ROLE_RANKS[labels.role],
        "in_main_table": labels.in_main_table,
        "has_subset": bool(labels.names.subset),
        "p_labels": labels.probability,
    }


def _triple_features(triple: Triple, claimed: Triple, ranking: Ranking, corpus: CorpusIndex) -> dict[str, float]:
    (task, dataset, metric), catalogue = triple, corpus.catalogue
    known, found = catalogue.find(triple), {}
    for field, name, said in zip(FIELDS, triple, claimed, strict=True):
        found[f"{field}_as_claimed"] = fuzz.ratio(key(name), key(said))
        found[f"{field}_uses"] = catalogue.names[field].uses[name]
    return found | {
        "is_as_claimed": triple == claimed,
        "claim_is_known": claimed in catalogue.number,
        "p_proposed": ranking.priors.benchmarks[triple],
        "p_task": ranking.priors.tasks[task],
        "papers": known.papers if known else 0,
        "task_with_dataset": catalogue.pair_uses[task, dataset, None],
        "task_with_metric": catalogue.pair_uses[task, None, metric],
    }


def _among_all(columns: Columns, result: Ints, triples: list[Triple]) -> Columns:
    """How each spelling stands against the result's others, and against the paper's other results."""
    found = behind(columns, ("p_tuple", "p_benchmark", "p_task", "name_support"), result)
    as_claimed = columns["is_as_claimed"] > 0
    for name, size in (("triple", 3), ("board", 2), ("task", 1), ("paper", 0)):
        group = numbered([triple[:size] for triple in triples])[1]
        found[f"{name}_claims"] = group_sum(as_claimed, group)
        found[f"{name}_score_rank"] = group_rank(columns["p_score"], group * 2 + as_claimed)
        for sign in ("p_tuple", "p_score", "p_benchmark"):
            values = np.nan_to_num(columns[sign])
            found[f"{name}_best_{sign}"] = best = group_max(values, group)
            found[f"{name}_share_{sign}"] = values / (best + 1e-6)
    return found


def spellings(claimed: Sequence[Result], ranking: Ranking, corpus: CorpusIndex, forests: Forests) -> Spellings:
    """Each result under its own names, under those that the trees give its number, and under their task."""
    by_digits: dict[str, list[Candidate]] = defaultdict(list)
    for candidate in ranking.candidates:
        by_digits[digits_of(candidate.mention.number)].append(candidate)
    p_benchmark, said = ranking.benchmark_probabilities(forests), [(r.task, r.dataset, r.metric) for r in claimed]
    places, triples, rows = [], [], []
    for place, (result, own) in enumerate(zip(claimed, said, strict=True)):
        rivals = _rivals(result, by_digits)
        linked, of_result = {each.triple: each for each in reversed(rivals)}, _result_features(result, rivals)
        others = [each.triple for each in rivals[:_OTHER_SPELLINGS]]
        for triple in dict.fromkeys([own, *others, *((task, *own[1:]) for task, _, _ in others[:1])]):
            places.append(place)
            triples.append(triple)
            rows.append(
                of_result
                | _triple_features(triple, own, ranking, corpus)
                | {name: getattr(linked[triple], name) if triple in linked else np.nan for name in _OF_A_LINK}
                | {"p_benchmark": p_benchmark.get(triple, 0), "is_another_claims": triple != own and triple in said}
            )
    of_row = np.array(places)
    columns = columns_of(rows) | corpus.habits(triples) | {"place": of_row}
    return Spellings(of_row, triples, columns | _among_all(columns, of_row, triples))
