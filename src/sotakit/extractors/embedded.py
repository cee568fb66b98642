"""The embedded extractor: ranks a paper's numbers and benchmarks with trained trees, and needs no LLM."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from sotakit.extractors.decisions import decide
from sotakit.extractors.grounding import Grounder
from sotakit.extractors.naming import Namer
from sotakit.paper import Paper, Result
from sotakit.ranking import bundle as bundles
from sotakit.ranking.stages import rank
from sotakit.ranking.view import MAX_SITES, View


@lru_cache(maxsize=2)
def _loaded(folder: Path, _fingerprint: str) -> tuple[bundles.Bundle, Namer]:
    """The fingerprint is in the cache's key, so that a bundle retrained in place is loaded anew."""
    bundle = bundles.load(folder)
    return bundle, Namer(bundle.memory.catalogue)


@dataclass(frozen=True, slots=True)
class EmbeddedExtractor:
    folder: Path
    fingerprint: str
    min_confidence: float

    @classmethod
    def of(cls, folder: Path | None = None, min_confidence: float | None = None) -> "EmbeddedExtractor":
        folder = (folder or bundles.default_folder()).absolute()
        return cls(folder, bundles.fingerprint(folder), float(min_confidence or 0))

    def identity(self) -> dict[str, Any]:
        return {
            "settings": {"extractor": "embedded", "min_confidence": self.min_confidence},
            "models": {"tables": self.fingerprint},
        }

    def __call__(self, paper: Paper, warnings: list[str]) -> list[Result]:
        bundle, namer = _loaded(self.folder, self.fingerprint)
        view = View(paper)
        if view.has_too_many_sites:
            warnings.append(f"only the first {MAX_SITES:,} numbers of the paper were considered")
        ranking = rank(view, bundle.memory, bundle.forests)
        claims = decide(ranking, ranking.has_results(bundle.forests), bundle.calibration)
        results = Grounder(paper, view, namer).ground(claims)
        kept = [result for result in results if result.confidence >= self.min_confidence]
        if len(kept) < len(results):
            warnings.append(f"{len(results) - len(kept)} result(s) below confidence {self.min_confidence} are left out")
        return kept
