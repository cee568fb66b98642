"""Checks claims against the paper. Every result, whichever extractor found it, passes through here."""

import hashlib
import json
from collections.abc import Iterable
from functools import lru_cache

from sotakit.catalogue import FIELDS, Catalogue, Field
from sotakit.catalogue.words import chunks, key, key_counts
from sotakit.extractors.claim import Claim
from sotakit.extractors.mentions import Mentions
from sotakit.extractors.naming import Namer
from sotakit.extractors.places import Place, Places
from sotakit.paper import Number, Paper, Result
from sotakit.paper.numbers import first_value
from sotakit.paper.result import Grounding
from sotakit.ranking.view import View

_VAGUE = frozenset({"the", "of", "and", "on", "to", "with", "score", "rate", "mean", "average", "test", "val", "set"})
_MOST_PLACES = 200


@lru_cache(maxsize=2_000)
def _keys_in(text: str) -> frozenset[str]:
    return frozenset(key_counts(text))


class _Wanted:
    """The words that would show a number to be this claim's."""

    def __init__(self, said: Claim, named: Claim, catalogue: Catalogue) -> None:
        self.keys: dict[Field, set[str]] = {}
        for field in FIELDS[1:]:
            names = [getattr(said, field), getattr(named, field)]
            parts = [[part for part in chunks(name) if part not in _VAGUE and not part.isdigit()] for name in names]
            self.keys[field] = {*map(key, names + catalogue.aliases_of(field, names[1]))}
            self.keys[field].update(part for found in parts for part in found[: 1 if field == "dataset" else 3])

    def found(self, field: Field, text: str) -> bool:
        return not self.keys[field].isdisjoint(_keys_in(text))


class Grounder:
    def __init__(self, paper: Paper, view: View, namer: Namer) -> None:
        self.namer = namer
        self.places = Places(paper, view)
        self.mentions = Mentions(paper, namer.catalogue)
        self._rival_headers: dict[int, set[str]] = {}
        for site in view.sites:
            if site.scene.table is not None:
                self._rival_headers.setdefault(site.scene.table, set()).add(site.lane.header)

    def _fit(self, place: Place, wanted: _Wanted) -> int:
        """0 where the number is not this claim's; otherwise higher the more of its surroundings agree."""
        site = place.site
        if site is None or (site.line.cited and not site.line.is_own):
            return 0
        fit = 0
        for field in FIELDS[1:]:
            if wanted.found(field, f"{site.lane.header} . {site.line.label} . {site.line.group}"):
                fit += 3
            elif site.scene.table is not None and any(
                wanted.found(field, header) for header in self._rival_headers[site.scene.table]
            ):
                return 0  # the table has a column for this name, and the number is in another
            elif wanted.found(field, site.scene.caption):
                fit += 2
            elif site.cell and wanted.found(field, f"{site.scene.discussion} . {site.scene.heading}"):
                fit += 1
        return fit and fit + 2 * site.line.is_own + bool(site.cell)

    def _locate(self, number: Number, cited: int | None, wanted: _Wanted) -> tuple[Grounding, Place | None]:
        known = self.places.at(cited) if cited is not None else None
        if known and known.number.text == number.text:
            return ("exact" if self._fit(known, wanted) else "elsewhere"), known

        def best(places: Iterable[Place]) -> tuple[int, Place | None]:
            rated = [(self._fit(place, wanted), place) for place in places if place.number.unit in (number.unit, "")]
            return max(rated, key=lambda pair: (pair[0] > 0, _holds(pair[1], cited), pair[0]), default=(0, None))

        fit, literal = best(self.places.with_value(number.value)[:_MOST_PLACES])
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
            grounding, place = self._locate(number, claim.place, _Wanted(said, claim, self.namer.catalogue))
        site = place.site if place else None
        score = place.number.text if place else None
        identity = json.dumps([claim.task, claim.dataset, claim.metric, score])
        mentions = self.mentions.of(claim, place)
        wording = {span.label: span.text for span in mentions if span.label != "model"}
        if site and site.cell and site.lane.header:
            wording["header"] = site.lane.header
        return Result(
            id=hashlib.sha256(f"{self.places.paper.id}\n{identity}".encode()).hexdigest()[:16],
            task=claim.task,
            dataset=claim.dataset,
            metric=claim.metric,
            score=score,
            model=claim.model,
            own=not (site and site.line.cited and not site.line.is_own),
            confidence=claim.confidence,
            grounding=grounding,
            evidence=place.evidence if place else None,
            mentions=[span for span in mentions if span.label != "metric"],
            wording=wording,
            score_confidence=claim.score_confidence if place else None,
            claimed={name: getattr(said, name) for name in (*FIELDS, "score", "model")} if said.from_outside else None,
        )

    def ground(self, claims: Iterable[Claim]) -> list[Result]:
        """Results, most confident first. A score is only ever copied from the paper, never from a claim."""
        results: dict[str, Result] = {}
        for claim in sorted(claims, key=lambda claim: -claim.confidence):
            result = self._result(claim)
            results.setdefault(result.id, result)
        return list(results.values())


def _holds(place: Place, offset: int | None) -> bool:
    return offset is not None and place.evidence.start <= offset < place.evidence.end
