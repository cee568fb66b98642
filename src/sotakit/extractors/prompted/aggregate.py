"""From what the model said to results: the vote among samples, then the shared naming and grounding."""

import json
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

from sotakit.extractors.claim import Claim
from sotakit.extractors.grounding import Grounder
from sotakit.extractors.naming import Namer
from sotakit.extractors.prompted.conversation import ReplyRow
from sotakit.names.catalogue import FIELDS
from sotakit.paper import Result
from sotakit.paper.numbers import first_value

# An order of trust, not a measurement: calibrating these would take a labelled run of the user's own model.
_CONFIDENCE = {"exact": 0.6, "rescaled": 0.5, "missing": 0.3, "elsewhere": 0.2}


def _claim(said: ReplyRow) -> Claim:
    row = said.row
    return Claim(row.task, row.dataset, row.metric, row.score, row.model, cited=said.cited, from_outside=True)


def _ballot(claim: Claim, namer: Namer) -> Hashable:
    named, number = namer(claim), first_value(claim.score or "")
    return *(namer.benchmarks.key_of(field)(getattr(named, field)) for field in FIELDS), number and number.value


def vote(samples: list[list[ReplyRow]], namer: Namer, warnings: list[str]) -> list[Claim]:
    """The claims that at least half of the samples make, each with its share of the votes as its confidence."""
    claims = [[_claim(said) for said in sample] for sample in samples]
    if len(samples) == 1:
        return claims[0]
    ballots = [{_ballot(claim, namer): claim for claim in reversed(sample)} for sample in claims]
    votes = Counter(ballot for cast in ballots for ballot in reversed(cast))
    needed = len(samples) / 2
    if sum(map(bool, samples)) >= needed > max(votes.values(), default=0):
        needed = max(votes.values())  # they agree that there are results, so it would be wrong to report none
        warnings.append("the samples agree on no result; those with the most votes are kept")
    if outvoted := sum(count < needed for count in votes.values()):
        warnings.append(f"{outvoted} result(s) had too few votes and are left out")
    first = {ballot: claim for cast in reversed(ballots) for ballot, claim in cast.items()}
    return [replace(first[ballot], confidence=n / len(samples)) for ballot, n in votes.items() if n >= needed]


def _is_echo(result: Result, frame: str) -> bool:
    """Whether the tuple was copied from an example. Its number may stand in the paper by chance."""
    assert result.claimed is not None
    parts = [
        f'"{name}": {json.dumps(result.claimed[name], ensure_ascii=False)}' for name in ("dataset", "metric", "score")
    ]
    return ", ".join(parts) in frame


def results_of(claims: list[Claim], grounder: Grounder, frame: str = "") -> list[Result]:
    """`frame` is the prompt without the paper."""
    results: dict[str, Result] = {}
    for claim in sorted(claims, key=lambda claim: -claim.confidence):
        result = grounder.ground([claim])[0]
        is_borne_out = result.grounding == "exact" and "dataset" in result.wording
        if result.score is not None and not is_borne_out and _is_echo(result, frame):
            result = replace(grounder.ground([replace(claim, score=None)])[0], claimed=result.claimed)
        result.confidence = round(claim.confidence * _CONFIDENCE[result.grounding], 4)
        results.setdefault(result.id, result)
    return sorted(results.values(), key=lambda result: -result.confidence)
