"""From a paper's ranking to its claims: whether it has results at all, and which names each number gets."""

import re
from collections.abc import Mapping

from sotakit.catalogue import Triple
from sotakit.extractors.claim import Claim
from sotakit.ranking.bundle import Calibration
from sotakit.ranking.sites import Line, Scene, Site, digits_of, site_offset
from sotakit.ranking.stages import Candidate, Forests, Ranking
from sotakit.ranking.view import View

# Tuned on out-of-fold predictions for the training papers.
_HAS_RESULTS = 0.65
_SURE_OWN_NUMBER = 0.2  # outweighs the gate, which knows only the fields of its training papers
_BEST_NUMBER = 0.1  # a paper whose likeliest number is below this gets no scores at all
_TUPLE_FLOOR, _NUMBER_FLOOR, _OWN_NUMBER_FLOOR = 0.03, 0.1, 0.04
_CLEAR_BENCHMARK = 0.2
_CLEAR_SCORE = 0.15
_MOST_CITATIONS = 3  # with more, many systems are stacked in one cell
_ONE_EXAMPLE = re.compile(r"(?i)(?:visual|qualitative) (?:comparison|result)")  # its scores are for one picture


def _is_someone_elses(site: Site) -> bool:
    return site.line.cited and not site.line.is_own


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
        floor = _OWN_NUMBER_FLOOR if site.cell and site.line.is_own else _NUMBER_FLOOR
        if candidate.listed < _TUPLE_FLOOR and candidate.number_listed < floor:
            continue
        if site in sites or (site.line, triple) in filled or _is_someone_elses(site):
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


def _has_own_results(ranking: Ranking, scored: list[Candidate], forests: Forests) -> bool:
    """The gate learned from papers whose negatives are mostly not AI, so it is never the only judge."""
    if ranking.view.is_review and not any(candidate.site.cell and candidate.site.line.ours for candidate in scored):
        return False
    if any(candidate.site.line.is_own and candidate.number_listed >= _SURE_OWN_NUMBER for candidate in scored):
        return True
    return ranking.has_results(forests) >= _HAS_RESULTS and (bool(scored) or _speaks_of_results(ranking.view))


def choose(ranking: Ranking, forests: Forests) -> tuple[list[Candidate], list[tuple[Triple, float]]]:
    """The scored results, and the benchmarks that are clear although their score is not."""
    scored = assign(ranking.candidates)
    if max((candidate.number_listed for candidate in scored), default=0) < _BEST_NUMBER:
        scored = []
    if not _has_own_results(ranking, scored, forests):
        return [], []
    covered = {candidate.triple for candidate in scored if candidate.listed >= _CLEAR_SCORE}
    likeliest = ranking.named_benchmarks
    bare = [(triple, chance) for triple, chance in likeliest if chance >= _CLEAR_BENCHMARK and triple not in covered]
    return scored, bare if scored or bare else likeliest[:1] or list(ranking.beliefs.benchmarks.most_common(1))


def _support(candidate: Candidate, with_own_line: set[Scene]) -> float:
    """Curators leave out true results, so what to show is another question than what they would list."""
    site = candidate.site
    row = 1 if site.line.is_own else min(1, (1 if site.scene in with_own_line else 2.5) * candidate.number_listed)
    if len(site.line.citations) > _MOST_CITATIONS or _ONE_EXAMPLE.match(site.scene.caption):
        row = 0
    return max(round(candidate.named * row, 2), 0.01)


def decide(ranking: Ranking, forests: Forests, calibration: Mapping[str, Calibration]) -> list[Claim]:
    scored, bare = choose(ranking, forests)
    own = ranking.view.own
    with_own_line = {site.scene for site in ranking.sites if site.line.is_own}
    claims = [
        Claim(
            *candidate.triple,
            candidate.site.number.text,
            own.model_name(candidate.site.line.labels) if candidate.site.cell else own.main,
            calibration["tuple"](candidate.listed),
            calibration["number"](candidate.number_listed),
            site_offset(candidate.site),
            support=_support(candidate, with_own_line),
        )
        for candidate in scored
    ]
    return claims + [Claim(*triple, None, own.main, calibration["benchmark"](chance)) for triple, chance in bare]
