"""Finds where a paper names a result's task, dataset, metric and model."""

from rapidfuzz import fuzz

from sotakit.catalogue import FIELDS, Catalogue
from sotakit.catalogue.words import pattern, words
from sotakit.extractors.claim import Claim
from sotakit.extractors.places import Place
from sotakit.paper import Paper, Span
from sotakit.ranking.tagged_names import LABELS

_ALIKE = 75


class Mentions:
    def __init__(self, paper: Paper, catalogue: Catalogue) -> None:
        self.paper, self.catalogue = paper, catalogue
        self._spans = [span for span in paper.spans if span.label in LABELS.values()]
        self._lower = paper.text.replace("İ", "I").lower()  # the one letter whose lower case is longer
        self._found: dict[tuple[str, int, int], tuple[int, int] | None] = {}

    def _match(self, name: str, start: int, end: int) -> tuple[int, int] | None:
        """Plain searches come first, as compiling a pattern and scanning with it are both slow."""
        places = [self._lower.find(word, start, end) for word in words(name)[:3]]
        matcher = pattern(name) if places and min(places) >= 0 else None
        match = matcher.search(self.paper.text, places[0], end) if matcher else None
        return match.span() if match else None

    def _search(self, name: str, start: int, end: int) -> tuple[int, int] | None:
        if (name, start, end) not in self._found:
            self._found[name, start, end] = self._match(name, start, end)
        return self._found[name, start, end]

    def _first(self, label: str, forms: list[str], regions: list[tuple[int, int]]) -> list[Span]:
        for region in regions:
            for form in forms:
                if found := self._search(form, *region):
                    return [Span(label, *found, self.paper.text[found[0] : found[1]])]
        return []

    def _tagged(self, label: str, name: str, near: list[tuple[int, int]]) -> list[Span]:
        """The tagger's span that is most like the name, where the paper does not write the name itself."""

        def merit(span: Span) -> tuple[float, bool]:
            likeness = fuzz.token_set_ratio(" ".join(words(name)), " ".join(words(span.text)))
            return likeness, any(start <= span.start < end for start, end in near)

        best = max((span for span in self._spans if span.label == LABELS.get(label)), key=merit, default=None)
        return [Span(label, best.start, best.end, best.text)] if best and merit(best)[0] >= _ALIKE else []

    def of(self, claim: Claim, place: Place | None) -> list[Span]:
        """A mention in the result's own table or sentence is preferred to the first one in the paper."""
        everywhere = (0, len(self.paper.text))
        near, line = [], []
        if place:
            evidence = place.evidence
            table = None if evidence.table is None else self.paper.tables[evidence.table]
            near = [(table.start, table.end) if table else (evidence.start, evidence.end)]
            line = [(self.paper.text.rfind("\n", 0, evidence.start) + 1, evidence.end)] * bool(table)
        spans = []
        for field in FIELDS:
            name: str = getattr(claim, field)
            # "Cityscapes val" and "CoNLL 2003 (English)" are seldom written out.
            shorter = [name.partition(" (")[0], *([name.split()[0]] if field == "dataset" and " " in name else [])]
            forms = list(dict.fromkeys([name, *shorter]))
            local = self._first(field, forms + self.catalogue.other_spellings(field, name)[:5], near)
            spans += (
                local
                or self._first(field, forms, [everywhere] * (field != "metric"))
                or self._tagged(field, name, near)
            )
        if claim.model:
            spans += self._first("model", [claim.model], [*line, *near, everywhere]) or self._tagged(
                "model", claim.model, near
            )
        return spans
