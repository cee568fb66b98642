"""The end of a sweep: its ranking, the effect of each factor, and the winner's submission."""

from contextlib import suppress

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.experiments.comparison import Record, compare, counts_for
from sotakit.experiments.sweep.effects import effects
from sotakit.experiments.sweep.running import Standing, system_of
from sotakit.experiments.sweep.setup import PARSE_CACHE, Setup
from sotakit.experiments.systems import System, usage_of
from sotakit.extractors.model import TablesModel
from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.familiarity import is_training_paper
from sotakit.output.codalab import write_submission
from sotakit.runs import Run
from sotakit.runs.parse_cache import parsed
from sotakit.scoring.selection import Selection

WINNER = "winner.zip"
_PAPERS_CHECKED = 20


def _has_training_papers(setup: Setup, tables: TablesModel) -> bool:
    """A few in a hundred other papers are taken for one, so it takes a quarter of those checked."""
    verdicts = []
    for paper in setup.cached(setup.out / PARSE_CACHE)[:_PAPERS_CHECKED]:
        if paper.id in setup.gold_ids and (triples := setup.gold.triples(setup.gold_ids[paper.id])):
            with suppress(UnreadablePaper):
                verdicts.append(is_training_paper(ListingAnalysis(parsed(paper).paper), triples, tables.bundle.corpus))
    return 4 * sum(verdicts) > len(verdicts)


def _row(standing: Standing, system: System, setup: Setup) -> Record:
    papers, statistics = setup.scored(standing.papers), setup.statistics

    def value(of: System) -> float:
        return round(statistics.value(counts_for(of, setup.gold, papers, rouge=statistics.rouge)), 2)

    return {
        "name": system.name,
        "factors": standing.configuration.factors,
        "runs": [str(repeat.path) for repeat in system.repeats],
        "papers": len(papers),
        "value": value(system),
        "repeats": [value(System("", [repeat])) for repeat in system.repeats],
        "dropped": standing.is_dropped,
        "pending": standing.pending,
        "failed": usage_of(system, papers)["failed"],
        "first_error": standing.first_error,
    }


def _submit(winner: Record, setup: Setup, notes: list[str]) -> str | None:
    """Of the first repeat: the best of them would be luck."""
    run = Run(winner["runs"][0])
    selection = Selection(scored_only=setup.selection.scored_only, raw=setup.selection.raw and run.is_prompted)
    papers = [paper.id for paper in setup.papers]
    if not setup.definition.fill_failed and (failed := sum(not run.answers[paper].answered for paper in papers)):
        notes.append(
            f"No submission is written, since the winner failed on {failed} paper(s). Run the sweep again to try "
            "them again, or add --fill-failed unanswerable."
        )
        return None
    try:
        write_submission(run, setup.out / WINNER, selection, setup.definition.fill_failed, papers)
    except SotakitError as error:
        notes.append(f"No submission is written: {error}")
        return None
    return str(setup.out / WINNER)


def rank(standings: list[Standing], setup: Setup) -> Record:
    systems = [system_of(standing, setup) for standing in standings]
    rows = [_row(*pair, setup) for pair in zip(standings, systems, strict=True)]
    order = sorted(range(len(rows)), key=lambda at: (-rows[at]["papers"], -rows[at]["value"], rows[at]["failed"]))
    finalists = [place for place in order if not standings[place].is_dropped]
    tables = standings[0].configuration.cells[0].tables
    papers = setup.scored(standings[order[0]].papers)
    comparison = compare([systems[at] for at in finalists], setup.gold, papers, tables.catalogue, setup.statistics)
    shared = setup.scored(min(standing.papers for standing in standings))
    counts = [counts_for(system, setup.gold, shared, rouge=setup.statistics.rouge) for system in systems]
    notes: list[str] = comparison["notes"]
    if _has_training_papers(setup, tables):
        notes.append(
            "The table model seems to have been trained on these papers, which flatters the embedded extractor, "
            "evidence and hints. Sweep on other papers."
        )
    (setup.out / WINNER).unlink(missing_ok=True)
    winner = submission = None
    if pending := sum(standing.pending for standing in standings):
        notes.append(f"There is no winner yet: {pending} answer(s) wait for a batch or for a higher max_cost.")
    else:
        winner, submission = rows[order[0]]["name"], _submit(rows[order[0]], setup, notes)
    return {
        "winner": winner,
        "submission": submission,
        "ranking": [rows[place] for place in order],
        "effects": effects([standing.configuration.factors for standing in standings], counts, setup.statistics),
        "effect_papers": len(shared),
        "comparison": comparison,
    }
