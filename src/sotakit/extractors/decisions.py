"""From a paper's ranking to its claims: whether it has results at all, and which names each number gets."""

from collections.abc import Mapping
from dataclasses import dataclass

from sotakit.extractors.raw_result import Claim
from sotakit.listing.analysis import View
from sotakit.listing.bundle import Calibration
from sotakit.listing.candidates import HOPELESS, Candidate
from sotakit.listing.mentions import Line, Site, digits_of, site_offset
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
    sites: set[Site] = set()
    filled: set[tuple[Line, Triple]] = set()
    stated: set[tuple[Triple, str]] = set()
    long_numbers: set[str] = set()

    def order(candidate: Candidate) -> tuple[bool, float]:
        # A cell is better evidence than a sentence that repeats it.
        return candidate.site.cell is None, -(candidate.listed + 0.3 * candidate.link * candidate.number_listed)

    for candidate in sorted(candidates, key=order):
        site, triple, digits = candidate.site, candidate.triple, digits_of(candidate.site.number)
        floor = _OWN_NUMBER_FLOOR if site.cell and (site.line.is_own or candidate.leads) else _NUMBER_FLOOR
        if candidate.listed < HOPELESS and candidate.number_listed < floor:
            continue
        if site in sites or (site.line, triple) in filled or site.line.is_someone_elses:
            continue
        sites.add(site)
        filled.add((site.line, triple))
        if (triple, digits) not in stated and (site.cell or digits not in long_numbers):
            chosen.append(candidate)
        stated.add((triple, digits))
        long_numbers.update([digits] if len(digits) > 2 else [])
    return chosen


def _speaks_of_results(view: View) -> bool:
    # A fragment may have lost the sentences that claim results; a whole paper has them.
    if not view.has_abstract or view.cues["claims"] or view.cues["findings"]:
        return True
    cited = [site.line.cited for site in view.sites if site.cell]
    return bool(view.cues["result_tables"]) and not (cited and all(cited))


def may_have_results(view: View) -> bool:
    """False where no ranking could change the answer, as for many papers of other fields."""
    return bool(view.sites) or _speaks_of_results(view)


def only_quotes(view: View) -> bool:
    """Whether it is a survey, or claims no result anywhere, as a theory paper does."""
    return view.is_review or not _speaks_of_results(view)


def _has_own_results(ranking: Ranking, scored: list[Candidate], forests: Forests) -> bool:
    """The gate learned from papers whose negatives are mostly not AI, so it is never the only judge."""
    if ranking.view.is_review and not any(candidate.site.cell and candidate.site.line.ours for candidate in scored):
        return False
    if any(candidate.site.line.is_own and candidate.number_listed >= _SURE_OWN_NUMBER for candidate in scored):
        return True
    return ranking.has_results(forests) >= _HAS_RESULTS and (bool(scored) or _speaks_of_results(ranking.view))


@dataclass(frozen=True, slots=True)
class Choice:
    scored: list[Candidate]
    bare: list[Triple]  # the benchmarks that are clear although their score is not
    listed: dict[Triple, float]


def choose(ranking: Ranking, forests: Forests) -> Choice:
    scored = assign(ranking.candidates)
    if max((candidate.number_listed for candidate in scored), default=0) < _BEST_NUMBER:
        scored = []
    if not _has_own_results(ranking, scored, forests):
        return Choice([], [], {})
    covered = {candidate.triple for candidate in scored if candidate.listed >= _CLEAR_SCORE}
    listed = ranking.listed(forests) or dict(ranking.named_benchmarks or ranking.beliefs.benchmarks.most_common(1))
    likeliest = sorted(listed, key=listed.__getitem__, reverse=True)
    bare = [triple for triple in likeliest if listed[triple] >= _CLEAR_BENCHMARK and triple not in covered]
    return Choice(scored, bare if scored or bare else likeliest[:1], listed)


def decide(ranking: Ranking, forests: Forests, calibration: Mapping[str, Calibration]) -> list[Claim]:
    choice, own = choose(ranking, forests), ranking.view.own
    listed = {triple: calibration["benchmark"](chance) for triple, chance in choice.listed.items()}

    def claim(candidate: Candidate) -> Claim:
        site, confidence = candidate.site, calibration["tuple"](candidate.listed)
        return Claim(
            *candidate.triple,
            site.number.text,
            own.model_name(site.line.labels) if site.cell else own.main,
            confidence,
            calibration["number"](candidate.number_listed),
            site_offset(site),
            names_confidence=max(confidence, listed.get(candidate.triple, 0)),
        )

    return [*map(claim, choice.scored), *(Claim(*triple, None, own.main, listed[triple]) for triple in choice.bare)]
