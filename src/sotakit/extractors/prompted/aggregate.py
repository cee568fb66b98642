"""From what the model said to results: the vote among samples, then the shared naming and grounding."""

import json
from dataclasses import replace

from sotakit.extractors.claim import Claim
from sotakit.extractors.grounding import Grounder
from sotakit.extractors.naming import Namer
from sotakit.extractors.prompted.conversation import ReplyRow
from sotakit.extractors.voting import Vote, elect, votes_needed
from sotakit.names.catalogue import FIELDS
from sotakit.paper import Result
from sotakit.paper.numbers import first_value

# An order of trust, not a measurement: calibrating these would take a labelled run of the user's own model.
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
