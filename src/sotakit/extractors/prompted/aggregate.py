"""From what the model said to results: the vote among samples, then the shared naming and grounding."""

import json
from collections.abc import Callable
from dataclasses import replace

from sotakit.extractors.claim import Claim
from sotakit.extractors.grounding import Grounder
from sotakit.extractors.naming import Namer
from sotakit.extractors.prompted.conversation import ReplyRow
from sotakit.extractors.voting import Vote, elect, votes_needed
from sotakit.names.catalogue import FIELDS
from sotakit.paper import Result
from sotakit.paper.numbers import first_value

# For claims that the listing model does not weigh. It is an order of trust, and no measurement.
_CONFIDENCE = {"exact": 0.6, "rescaled": 0.5, "missing": 0.3, "elsewhere": 0.2}


def _claim(said: ReplyRow) -> Claim:
    row = said.row
    return Claim(row.task, row.dataset, row.metric, row.score, row.model, cited=said.cited, from_outside=True)


def _vote_for(claim: Claim, namer: Namer) -> Vote[Claim]:
    named, number = namer(claim), first_value(claim.score or "")
    names = tuple(namer.benchmarks.key_of(field)(getattr(named, field)) for field in FIELDS)
    return Vote(claim, names, number.value if number else None)


def agreed_claims(samples: list[list[ReplyRow]], namer: Namer, warnings: list[str]) -> list[Claim]:
    """What at least half of the samples claim, each with its share of the votes as its confidence."""
    if len(samples) == 1:
        return list(map(_claim, samples[0]))
    needed = votes_needed(len(samples))
    if sum(map(bool, samples)) < needed:
        if any(samples):
            warnings.append(f"fewer than {needed} samples found results, so theirs are left out")
        return []
    claims = []
    for elected in elect([[_vote_for(_claim(row), namer) for row in sample] for sample in samples], needed, warnings):
        _, first = elected.items[0]
        score = first.score if elected.has_score else None
        claims.append(replace(first, score=score, confidence=elected.votes / len(samples)))
    return claims


def _is_echo(result: Result, frame: str) -> bool:
    """Whether the tuple was copied from an example. Its number may stand in the paper by chance."""
    assert result.claimed is not None
    parts = [
        f'"{name}": {json.dumps(result.claimed[name], ensure_ascii=False)}' for name in ("dataset", "metric", "score")
    ]
    return ", ".join(parts) in frame


def _by_trust(results: list[Result]) -> list[Result]:
    return [replace(r, confidence=round(r.confidence * _CONFIDENCE[r.grounding], 4)) for r in results]


def grounded_claims(claims: list[Claim], grounder: Grounder, frame: str = "") -> list[Result]:
    """Each with its share of the votes as its confidence. `frame` is the prompt without the paper."""
    results: dict[str, Result] = {}
    for claim in sorted(claims, key=lambda claim: -claim.confidence):
        result = grounder.ground([claim])[0]
        is_borne_out = result.grounding == "exact" and "dataset" in result.wording
        if result.score is not None and not is_borne_out and _is_echo(result, frame):
            result = replace(grounder.ground([replace(claim, score=None)])[0], claimed=result.claimed)
        results.setdefault(result.id, result)
    return list(results.values())


def results_of(
    claims: list[Claim], grounder: Grounder, frame: str = "", weigh: Callable[[list[Result]], list[Result]] = _by_trust
) -> list[Result]:
    """The most confident first."""
    return sorted(weigh(grounded_claims(claims, grounder, frame)), key=lambda result: -result.confidence)
