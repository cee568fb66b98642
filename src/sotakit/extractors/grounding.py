"""Checks claims against the paper. Every tuple, whichever extractor claimed it, passes through here."""

import hashlib
import json
from collections.abc import Iterable

from sotakit.extractors.claim import Claim
from sotakit.extractors.evidence_match import EvidenceMatch, Layout, Probabilities
from sotakit.extractors.name_spans import NameSpans
from sotakit.extractors.naming import Namer
from sotakit.extractors.places import Place, Places
from sotakit.extractors.usual_form import usual_form
from sotakit.listing.mentions import NumberMention
from sotakit.listing.term_index import TermIndex
from sotakit.names.catalogue import FIELDS, Triple
from sotakit.paper import Number, Paper, Reference, Result
from sotakit.paper.numbers import first_value, spread_of
from sotakit.paper.result import Grounding
from sotakit.tables.results import on_its_page

_MOST_PLACES = 200


def claimed_by(claim: Claim) -> dict[str, str | None]:
    return {name: getattr(claim, name) for name in (*FIELDS, "score", "model")}


def result_id(paper: str, task: str, dataset: str, metric: str, score: str | None) -> str:
    return hashlib.sha256(f"{paper}\n{json.dumps([task, dataset, metric, score])}".encode()).hexdigest()[:16]


class Grounder:
    def __init__(
        self, paper: Paper, probabilities: Probabilities, namer: Namer, metric_headers: TermIndex | None = None
    ) -> None:
        self.namer = namer
        self.places = Places(paper, probabilities)
        self.name_spans = NameSpans(paper, namer.benchmarks, namer.catalogue)
        self.layout = Layout(probabilities, namer.catalogue, metric_headers)
        self.works = {reference.key: reference for reference in paper.references}

    def cited_by(self, mention: NumberMention) -> list[Reference]:
        return [self.works[key] for key in mention.row.citations if key in self.works]

    def _locate(self, number: Number, claim: Claim, match_of: EvidenceMatch) -> tuple[Grounding, Place | None]:
        known = self.places.at(claim.place) if claim.place is not None else None
        if known and known.number.text == number.text:
            return ("exact" if match_of(known.mention) else "elsewhere"), known

        def best(places: Iterable[Place]) -> tuple[float, Place | None]:
            rated = [(match_of(place.mention), place) for place in places if place.number.unit in (number.unit, "")]
            return max(rated, key=lambda pair: (pair[0] > 0, _is_in(pair[1], claim.cited), pair[0]), default=(0, None))

        equal = [place for place in self.places.with_value(number.value) if place.number.value == number.value]
        fit, literal = best(equal[:_MOST_PLACES])
        if fit:
            return "exact", literal
        for scale in (100, 0.01):
            fit, rescaled = best(self.places.with_value(number.value * scale)[:_MOST_PLACES])
            if fit:
                return "rescaled", rescaled
        return ("elsewhere", literal) if literal else ("missing", None)

    def _result(self, said: Claim) -> Result:
        claim = self.namer(said)
        number = first_value(claim.score) if claim.score else None
        grounding: Grounding = "missing"
        place = None
        if number:
            grounding, place = self._locate(number, claim, EvidenceMatch(self.layout, said, claim))
        mention = place.mention if place else None
        score = place.number.text if place else None
        benchmark = self.namer.catalogue.find((claim.task, claim.dataset, claim.metric))
        mentions, wording = self.name_spans.of(claim, place.evidence if place else None)
        if mention and mention.cell and mention.column.header:
            wording["header"] = mention.column.header
        own = not (mention and self.layout.is_cited_work(mention))
        is_in_cell = place is not None and place.evidence.table is not None
        return Result(
            id=result_id(self.places.paper.id, claim.task, claim.dataset, claim.metric, score),
            task=claim.task,
            dataset=claim.dataset,
            metric=claim.metric,
            score=score,
            model=claim.model,
            own=own,
            confidence=claim.confidence,
            grounding=grounding,
            evidence=on_its_page(self.places.paper, place.evidence) if place else None,
            mentions=mentions,
            wording=wording,
            score_confidence=claim.score_confidence if place else None,
            claimed=claimed_by(said) if said.from_outside else None,
            cites=self.cited_by(mention) if mention else [],
            usual_form=usual_form(place, benchmark) if place else None,
            names_confidence=claim.names_confidence if place else None,
            names_accuracy=claim.names_accuracy if place else None,
            catalogue_names={name: getattr(claim, name) for name in FIELDS} if own else None,
            role="main" if own else "baseline",
            table_kind="main" if is_in_cell else None,  # a tuple is a headline score, unless labels say otherwise
            spread=spread_of(place.evidence.text, place.number, cell=is_in_cell) if place else None,
        )

    def usual_form(self, result: Result, triple: Triple) -> str | None:
        """A grounded score as the curators of another benchmark write it."""
        number = first_value(result.score or "")
        equal = self.places.with_value(number.value) if number else []
        place = next((each for each in equal if result.evidence and each.evidence.start == result.evidence.start), None)
        return usual_form(place, self.namer.catalogue.find(triple)) if place else None

    def ground(self, claims: Iterable[Claim]) -> list[Result]:
        """Results, most confident first. A score is only ever copied from the paper, never from a claim."""
        results: dict[str, Result] = {}
        for claim in sorted(claims, key=lambda claim: -claim.confidence):
            result = self._result(claim)
            results.setdefault(result.id, result)
        return list(results.values())


def _is_in(place: Place, cited: tuple[int, int] | None) -> bool:
    return cited is not None and cited[0] <= place.offset < cited[1]


def confident(results: list[Result], confidence: float) -> list[Result]:
    """A baseline goes with the result that it stands beside."""
    ids = {result.id for result in results if result.confidence >= confidence}
    return [result for result in results if result.id in ids or result.beside in ids]


def at_least(confidence: float, results: list[Result], warnings: list[str]) -> list[Result]:
    kept = confident(results, confidence)
    if len(kept) < len(results):
        warnings.append(f"{len(results) - len(kept)} result(s) below confidence {confidence} are left out")
    return kept
