"""What a paper submits against its gold: hits, extras and misses, by whole tuples as `score` counts them."""

from typing import Any

from sotakit.output.report.details import sentence_with
from sotakit.paper import Answer, Evidence, Paper
from sotakit.readers.annotations import Annotation, Entry
from sotakit.runs.locating import places_of
from sotakit.scoring.measures import whole_tuples
from sotakit.scoring.selection import Selection, entry_of


def _verdict(
    verdict: str, entry: Entry, paper: Paper | None, place: tuple[str | None, Evidence | None]
) -> dict[str, Any]:
    score, evidence = place
    found: dict[str, Any] = entry._asdict() | {"verdict": verdict}
    if paper and evidence and evidence.table is None:
        return found | {"sentence": sentence_with(paper, evidence.start, evidence.end, score)}
    return found | {"evidence": evidence and evidence.to_dict()}


def verdicts(answer: Answer, gold: Annotation, paper: Paper | None, min_confidence: float | None) -> dict[str, Any]:
    ours = Selection(min_confidence).results(answer) if answer.answered else []
    given = {whole: result for result in ours for whole in whole_tuples([entry_of(result)])}
    wanted = {whole: entry for entry in gold.entries for whole in whole_tuples([entry])}
    listed = [
        _verdict("miss", entry, paper, next(places_of(paper, entry.score), (None, None)) if paper else (None, None))
        for whole, entry in wanted.items()
        if whole not in given
    ]
    listed += [
        _verdict("hit" if whole in wanted else "extra", entry_of(result), paper, (result.score, result.evidence))
        for whole, result in given.items()
    ]
    hits = len(given.keys() & wanted.keys())
    counts = {"hits": hits, "misses": len(wanted) - hits, "extras": len(given) - hits}
    return {"verdicts": listed, "counts": counts, "answerable": gold.answerable}
