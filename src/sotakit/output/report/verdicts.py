"""A paper's results against its gold: hits, extras and misses, by whole tuples as `score` counts them."""

from typing import Any

from sotakit.extractors.submitting import as_listed
from sotakit.paper import Answer, Paper, Result, find_numbers
from sotakit.paper.numbers import first_value
from sotakit.readers.annotations import Annotation
from sotakit.scoring.measures import whole_tuples
from sotakit.scoring.selection import entry_of


def verdicts(answer: Answer, shown: list[Result], gold: Annotation, paper: Paper | None) -> dict[str, Any]:
    def tuples(result: Result) -> set[Any]:
        """Gold has the catalogue's names, so a result also counts under those."""
        listed = [as_listed(answer.paper, result)] if result.catalogue_names else []
        return whole_tuples([entry_of(named) for named in (result, *listed)])

    wanted = whole_tuples(gold.entries)
    judged = [result for result in shown if result.own and result.score and not result.beside]
    found = set().union(*map(tuples, judged))
    missed = [entry for entry in dict.fromkeys(gold.entries) if not whole_tuples([entry]) & found]
    printed = {number.value for number in find_numbers(paper.text)} if paper and missed else set()
    hits = {result.id for result in answer.results if tuples(result) & wanted}
    by_result = {result.id: "extra" for result in judged} | dict.fromkeys(hits, "hit")
    misses = [
        entry._asdict() | {"printed": bool((number := first_value(entry.score)) and number.value in printed)}
        for entry in missed
    ]
    hit = sum(result.id in hits for result in judged)
    counts = {"hits": hit, "extras": len(judged) - hit, "misses": len(misses)}
    return {"verdicts": by_result, "misses": misses, "counts": counts, "answerable": gold.answerable}
