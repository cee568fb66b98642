"""The embedded extractor: ranks a paper's numbers and benchmarks with trained trees, and needs no LLM."""

from dataclasses import dataclass
from typing import Any

from sotakit.extractors.decisions import decide, may_have_results
from sotakit.extractors.grounding import at_least
from sotakit.extractors.model import TablesModel
from sotakit.extractors.other_rows import with_other_rows
from sotakit.paper import Paper, Result
from sotakit.ranking.stages import rank
from sotakit.ranking.view import MAX_SITES


@dataclass(frozen=True, slots=True)
class EmbeddedExtractor:
    model: TablesModel
    min_confidence: float = 0.0
    all_rows: bool = False

    def identity(self) -> dict[str, Any]:
        return {
            "settings": {"extractor": "embedded", "min_confidence": self.min_confidence}
            | ({"all_rows": True} if self.all_rows else {}),
            "models": self.model.fingerprints,
        }

    def __call__(self, paper: Paper, warnings: list[str]) -> list[Result]:
        bundle, view = self.model.bundle, self.model.view(paper)
        if not may_have_results(view):
            return []
        ranking = rank(view, bundle.memory, bundle.forests)
        if view.has_too_many_sites:
            warnings.append(f"only the first {MAX_SITES:,} numbers of the paper were considered")
        claims = decide(ranking, bundle.forests, bundle.calibration)
        grounder = self.model.grounder(paper, ranking.chances())
        results = at_least(self.min_confidence, grounder.ground(claims), warnings)
        return with_other_rows(results, grounder) if self.all_rows else results
