"""Finds where a paper names a result's task, dataset, metric and model."""

from rapidfuzz import fuzz

from sotakit.extractors.claim import Claim
from sotakit.listing.tagged_names import LABELS
from sotakit.names import Benchmarks
from sotakit.names.catalogue import FIELDS, Catalogue, Field
from sotakit.names.catalogue.words import pattern, words
from sotakit.paper import Evidence, Paper, Result, Span

Region = tuple[int, int]

_ALIKE = 75
_MOST_SPELLINGS = 5
_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())


def _letters(text: str) -> bytes:
    """Only its ASCII letters and digits."""
    return text.encode("ascii", "ignore").translate(None, _SIGNS)


class NameSpans:
    def __init__(self, paper: Paper, benchmarks: Benchmarks, catalogue: Catalogue | None = None) -> None:
        self.paper, self.benchmarks, self.catalogue = paper, benchmarks, catalogue
        self._spans = [span for span in paper.spans if span.label in LABELS.values()]
        self._lower = paper.text.replace("İ", "I").lower()  # the one letter whose lower case is longer
        self._letters = _letters(self._lower)
        self._found: dict[tuple[str, int, int], tuple[int, int] | None] = {}
        self._named: dict[tuple[str, str, Region | None], list[Span]] = {}

    def _match(self, name: str, start: int, end: int) -> tuple[int, int] | None:
        """Plain searches come first, as compiling a pattern and scanning with it are both slow."""
        parts = words(name)[:30]
        places = [self._lower.find(word, start, end) for word in parts[:3]]
        if not places or min(places) < 0 or _letters("".join(parts)) not in self._letters:
            return None
        matcher, at = pattern(name), places[0]
        while matcher and at >= 0:
            if match := matcher.match(self.paper.text, at, end):
                return match.span()
            at = self._lower.find(parts[0], at + 1, end)
        return None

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

    def _spellings(self, field: Field, name: str) -> list[str]:
        known = self.benchmarks.find(name) if field == "dataset" else None
        listed = self.catalogue.other_spellings(field, name) if self.catalogue else []
        return [*listed[:_MOST_SPELLINGS], *(known.names[:_MOST_SPELLINGS] if known else ())]

    def _of_benchmark(self, field: Field, name: str, near: list[Region]) -> list[Span]:
        # "Cityscapes val" and "CoNLL 2003 (English)" are seldom written out.
        shorter = [name.partition(" (")[0], *([name.split()[0]] if field == "dataset" and " " in name else [])]
        forms = list(dict.fromkeys([name, *shorter]))
        return (
            self._first(field, forms + self._spellings(field, name), near)
            or self._first(field, forms, [] if field == "metric" else [(0, len(self.paper.text))])
            or self._tagged(field, name, near)
        )

    def _of_model(self, name: str, near: list[Region]) -> list[Span]:
        return self._first("model", [name], [*near, (0, len(self.paper.text))]) or self._tagged("model", name, near)

    def _of_name(self, label: Field | None, name: str, near: Region | None) -> list[Span]:
        """Of the model, without a `label`. It is remembered, since the cells of a table share their names."""
        if (known := (label or "model", name, near)) not in self._named:
            regions = [near] if near else []
            self._named[known] = self._of_benchmark(label, name, regions) if label else self._of_model(name, regions)
        return self._named[known]

    def of(self, named: Claim | Result, evidence: Evidence | None) -> tuple[list[Span], dict[str, str]]:
        """A result's `mentions` and `wording`. One in its own table or sentence goes before the first in the paper."""
        table = self.paper.tables[evidence.table] if evidence and evidence.table is not None else None
        holder = table or evidence
        near = (holder.start, holder.end) if holder else None
        spans = [span for field in FIELDS for span in self._of_name(field, getattr(named, field), near)]
        wording = {span.label: span.text for span in spans}
        if named.model:
            row = [self._line(evidence.start)] if table and evidence else []
            spans += self._first("model", [named.model], row) or self._of_name(None, named.model, near)
        return [span for span in spans if span.label != "metric"], wording

    def _line(self, at: int) -> Region:
        end = self.paper.text.find("\n", at)
        return self.paper.text.rfind("\n", 0, at) + 1, len(self.paper.text) if end < 0 else end
