"""A user's own extractor. What it claims is named and grounded as an LLM's claims are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sotakit.extractors import Extraction
from sotakit.extractors.assembly import assemble
from sotakit.extractors.claim import Claim
from sotakit.extractors.model import TablesModel
from sotakit.extractors.prompted.aggregate import results_of
from sotakit.paper import Paper
from sotakit.readers.custom import checked_copy
from sotakit.tables.renaming import with_claimed_names, with_users_names


@dataclass(frozen=True, slots=True)
class CustomExtractor:
    claims_about: Callable[[Paper], list[dict[str, Any]]]  # each with a task, dataset, metric, score and model
    description: dict[str, Any]
    model: TablesModel
    min_confidence: float
    all_rows: bool

    def identity(self) -> dict[str, Any]:
        settings = {"extractor": "custom", "custom": self.description, "min_confidence": self.min_confidence}
        return {
            "settings": settings | {"all_rows": self.all_rows} | self.model.settings,
            "models": self.model.fingerprints | (self.model.labeller_fingerprints if self.all_rows else {}),
        }

    def __call__(self, paper: Paper, warnings: list[str]) -> Extraction:
        # It gets a copy, so that it cannot change the paper that its claims are checked against.
        claims = [Claim(**claim, from_outside=True) for claim in self.claims_about(checked_copy(paper, paper.id))]
        if not claims:
            return Extraction([], [])
        model, benchmarks = self.model, self.model.benchmarks
        claimed = results_of(claims, model.grounder(paper, model.probabilities(paper)))
        labelled = model.label(paper, warnings) if self.all_rows else []
        tables = [with_users_names(paper, with_claimed_names(paper, table, claimed), benchmarks) for table in labelled]
        results = assemble(
            paper, tables, claimed, all_rows=self.all_rows,
            benchmarks=benchmarks, min_confidence=self.min_confidence, warnings=warnings,
        )  # fmt: skip
        return Extraction(results, tables)
