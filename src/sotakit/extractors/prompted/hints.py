"""What the embedded extractor can tell a prompted run: the likely benchmarks, and whether to call at all."""

from collections import Counter

from sotakit.listing.stages import Forests, Ranking
from sotakit.listing.tagged_names import LABELS
from sotakit.names.catalogue import Triple

MOST_HINTS = 40
_MOST_NAMES = 8
_HINT_FLOOR = 0.003
_NO_SIGN_GATE, _NO_SIGN_NUMBER = 0.2, 0.2  # chosen on out-of-fold predictions


def hinted(ranking: Ranking) -> list[Triple]:
    """Benchmarks that fit the paper as a whole, or one of its numbers; likeliest first."""
    probabilities = Counter(ranking.priors.benchmarks)
    for candidate in ranking.candidates:
        by_number = max(candidate.p_tuple, candidate.p_link * candidate.p_score)
        probabilities[candidate.triple] = max(probabilities[candidate.triple], by_number)  # type: ignore[assignment]
    return [triple for triple, probability in probabilities.most_common(MOST_HINTS) if probability >= _HINT_FLOOR]


def named(ranking: Ranking) -> dict[str, list[str]]:
    """What the entity tagger found, most mentioned first."""
    found = {field: ranking.analysis.tagged.of(label).most_common(_MOST_NAMES) for field, label in LABELS.items()}
    return {field: [name for name, _ in names] for field, names in found.items() if names}


def by_leaderboard(triples: list[Triple]) -> list[tuple[tuple[str, str], list[str]]]:
    boards: dict[tuple[str, str], list[str]] = {}
    for task, dataset, metric in triples:
        boards.setdefault((task, dataset), []).append(metric)
    return list(boards.items())


def has_sign_of_results(ranking: Ranking, forests: Forests) -> bool:
    """Far more lenient than the embedded extractor's own decision, since the LLM may know better."""
    return ranking.has_results(forests) >= _NO_SIGN_GATE or ranking.best_mention >= _NO_SIGN_NUMBER
