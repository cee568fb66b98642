"""What the embedded extractor can tell a prompted run: the likely benchmarks, and whether to call at all."""

from sotakit.extractors.naming import Namer
from sotakit.listing.stages import Forests, Ranking
from sotakit.listing.tagged_names import LABELS
from sotakit.names.catalogue import FIELDS, Catalogue, Triple
from sotakit.names.catalogue.metrics import families_of

MOST_HINTS = 40
_MOST_NAMES = 8
_HINT_FLOOR = 0.003
_NO_SIGN_GATE, _NO_SIGN_NUMBER = 0.2, 0.2  # chosen on out-of-fold predictions


def _likeliest(ranking: Ranking) -> list[Triple]:
    """The benchmarks that fit the paper as a whole, or one of its numbers."""
    probabilities = dict[Triple, float](ranking.priors.benchmarks)
    for candidate in ranking.candidates:
        by_number = max(candidate.p_tuple, candidate.p_link * candidate.p_score)
        probabilities[candidate.triple] = max(probabilities.get(candidate.triple, 0), by_number)
    likely = [triple for triple, probability in probabilities.items() if probability >= _HINT_FLOOR]
    return sorted(likely, key=probabilities.__getitem__, reverse=True)


def _has_a_metric(triple: Triple, catalogue: Catalogue) -> bool:
    """Not so where a table's header stands in for one, or where curators list words, such as a backbone."""
    if benchmark := catalogue.find(triple):
        return benchmark.usual is not None
    task, _, metric = triple
    is_known = metric in catalogue.names["metric"].number
    return is_known and (catalogue.pair_uses[task, None, metric] > 1 or bool(families_of(metric)))


def hinted(ranking: Ranking, namer: Namer) -> list[Triple]:
    """The likeliest benchmarks first, each board and metric in one spelling: the catalogue's, where it has one."""
    catalogue = namer.catalogue
    triples = [triple for triple in map(namer.spelled, _likeliest(ranking)) if _has_a_metric(triple, catalogue)]

    def identity(triple: Triple) -> tuple[str, ...]:
        return tuple(namer.benchmarks.key_of(field)(name) for field, name in zip(FIELDS, triple, strict=True))

    boards: dict[tuple[str, ...], tuple[str, str]] = {}
    metrics: dict[tuple[str, ...], str] = {}
    for triple in sorted(triples, key=lambda triple: triple not in catalogue.number):
        boards.setdefault(identity(triple)[:2], triple[:2])
        metrics.setdefault(identity(triple), triple[2])
    return [(*boards[keys[:2]], metrics[keys]) for keys in dict.fromkeys(map(identity, triples))][:MOST_HINTS]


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
