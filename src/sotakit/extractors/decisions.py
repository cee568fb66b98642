"""From a paper's ranking to its claims: whether it has results at all, and which names each number gets."""

from collections.abc import Mapping
from dataclasses import dataclass

from sotakit.extractors.claim import Claim
from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.bundle import Calibration
from sotakit.listing.candidates import HOPELESS, Candidate
from sotakit.listing.mentions import NumberMention, SystemRow, digits_of, offset_of
from sotakit.listing.stages import Forests, Ranking
from sotakit.names.catalogue import Triple

# Tuned on out-of-fold predictions for the training papers.
_HAS_RESULTS = 0.65
_SURE_OWN_NUMBER = 0.2  # outweighs the gate, which knows only the fields of its training papers
_BEST_NUMBER = 0.1  # a paper whose likeliest number is below this gets no scores at all
_NUMBER_FLOOR, _OWN_NUMBER_FLOOR = 0.1, 0.04
_CLEAR_BENCHMARK = 0.15
_CLEAR_SCORE = 0.15


def assign(candidates: list[Candidate]) -> list[Candidate]:
    """One number gets one benchmark, and one system has one number on a benchmark."""
    chosen = []
    mentions: set[NumberMention] = set()
    filled: set[tuple[SystemRow, Triple]] = set()
    stated: set[tuple[Triple, str]] = set()
    long_numbers: set[str] = set()

    def order(candidate: Candidate) -> tuple[bool, float]:
        # A cell is better evidence than a sentence that repeats it.
        return candidate.mention.cell is None, -(candidate.p_tuple + 0.3 * candidate.p_link * candidate.p_score)

    for candidate in sorted(candidates, key=order):
        mention, triple, digits = candidate.mention, candidate.triple, digits_of(candidate.mention.number)
        floor = _OWN_NUMBER_FLOOR if mention.cell and (mention.is_own or candidate.leads) else _NUMBER_FLOOR
        if candidate.p_tuple < HOPELESS and candidate.p_score < floor:
            continue
        if mention in mentions or (mention.row, triple) in filled or mention.is_someone_elses:
            continue
        mentions.add(mention)
        filled.add((mention.row, triple))
        if (triple, digits) not in stated and (mention.cell or digits not in long_numbers):
            chosen.append(candidate)
        stated.add((triple, digits))
        long_numbers.update([digits] if len(digits) > 2 else [])
    return chosen


def _speaks_of_results(analysis: ListingAnalysis) -> bool:
    # A fragment may have lost the sentences that claim results; a whole paper has them.
    if not analysis.has_abstract or analysis.cues["claims"] or analysis.cues["findings"]:
        return True
    cited = [mention.row.cited for mention in analysis.mentions if mention.cell]
    return bool(analysis.cues["result_tables"]) and not (cited and all(cited))


def may_have_results(analysis: ListingAnalysis) -> bool:
    """False where no ranking could change the answer, as for many papers of other fields."""
    return bool(analysis.mentions) or _speaks_of_results(analysis)


def only_quotes(analysis: ListingAnalysis) -> bool:
    """Whether it is a survey, or claims no result anywhere, as a theory paper does."""
    return analysis.is_review or not _speaks_of_results(analysis)


def _has_own_results(ranking: Ranking, scored: list[Candidate], forests: Forests) -> bool:
    """The gate learned from papers whose negatives are mostly not AI, so it is never the only judge."""
    if ranking.analysis.is_review and not any(
        candidate.mention.cell and candidate.mention.row.ours for candidate in scored
    ):
        return False
    if any(candidate.mention.row.is_own and candidate.p_score >= _SURE_OWN_NUMBER for candidate in scored):
        return True
    return ranking.has_results(forests) >= _HAS_RESULTS and (bool(scored) or _speaks_of_results(ranking.analysis))


@dataclass(frozen=True, slots=True)
class Choice:
    scored: list[Candidate]
    bare: list[Triple]  # the benchmarks that are clear although their score is not
    p_benchmark: dict[Triple, float]


def choose(ranking: Ranking, forests: Forests) -> Choice:
    scored = assign(ranking.candidates)
    if only_quotes(ranking.analysis):  # the labeller tends to call some row a paper's own, even if all cite other work
        scored = [candidate for candidate in scored if not candidate.mention.row.is_someone_elses]
    if max((candidate.p_score for candidate in scored), default=0) < _BEST_NUMBER:
        scored = []
    if not _has_own_results(ranking, scored, forests):
        return Choice([], [], {})
    covered = {candidate.triple for candidate in scored if candidate.p_tuple >= _CLEAR_SCORE}
    p_benchmark = ranking.benchmark_probabilities(forests) or dict(
        ranking.named_benchmarks or ranking.priors.benchmarks.most_common(1)
    )
    likeliest = sorted(p_benchmark, key=p_benchmark.__getitem__, reverse=True)
    bare = [triple for triple in likeliest if p_benchmark[triple] >= _CLEAR_BENCHMARK and triple not in covered]
    return Choice(scored, bare if scored or bare else likeliest[:1], p_benchmark)


def decide(ranking: Ranking, forests: Forests, calibration: Mapping[str, Calibration]) -> list[Claim]:
    choice, own = choose(ranking, forests), ranking.analysis.own
    p_benchmark = {triple: calibration["benchmark"](probability) for triple, probability in choice.p_benchmark.items()}

    def claim(candidate: Candidate) -> Claim:
        mention, confidence = candidate.mention, calibration["tuple"](candidate.p_tuple)
        return Claim(
            *candidate.triple,
            mention.number.text,
            own.model_name(mention.row.labels) if mention.cell else own.main,
            confidence,
            calibration["number"](candidate.p_score),
            offset_of(mention),
            names_confidence=max(confidence, p_benchmark.get(candidate.triple, 0)),
            names_accuracy=round(candidate.name_support, 4) if "names" in forests else None,
        )

    return [
        *map(claim, choice.scored),
        *(Claim(*triple, None, own.main, p_benchmark[triple]) for triple in choice.bare),
    ]
