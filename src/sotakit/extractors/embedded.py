"""The embedded extractor: ranks a paper's numbers and benchmarks with trained trees, and needs no LLM."""

from dataclasses import dataclass
from typing import Any

from sotakit.extractors.decisions import decide
from sotakit.extractors.grounding import at_least
from sotakit.extractors.model import TablesModel
from sotakit.paper import Paper, Result
from sotakit.ranking.view import MAX_SITES


@dataclass(frozen=True, slots=True)
class EmbeddedExtractor:
    model: TablesModel
    min_confidence: float = 0.0

    def identity(self) -> dict[str, Any]:
        return {
            "settings": {"extractor": "embedded", "min_confidence": self.min_confidence},
            "models": {"tables": self.model.fingerprint},
        }

    def __call__(self, paper: Paper, warnings: list[str]) -> list[Result]:
        bundle, ranking = self.model.bundle, self.model.rank(paper)
        if ranking.view.has_too_many_sites:
            warnings.append(f"only the first {MAX_SITES:,} numbers of the paper were considered")
        claims = decide(ranking, ranking.has_results(bundle.forests), bundle.calibration)
        results = self.model.grounder(paper, ranking.chances()).ground(claims)
        return at_least(self.min_confidence, results, warnings)
