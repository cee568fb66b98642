"""The embedded extractor, which needs no LLM: the labeller reads the tables, and the listing model weighs tuples."""

from dataclasses import dataclass
from typing import Any

from sotakit.extractors import Extraction
from sotakit.extractors.assembly import assemble
from sotakit.extractors.decisions import decide, may_have_results, only_quotes
from sotakit.extractors.model import TablesModel
from sotakit.listing.analysis import MAX_MENTIONS, ListingAnalysis
from sotakit.listing.stages import rank
from sotakit.paper import Paper, Result
from sotakit.tables.renaming import without_own_rows


def weighed_tuples(model: TablesModel, paper: Paper, analysis: ListingAnalysis, warnings: list[str]) -> list[Result]:
    """What a curator might list, by the listing model: grounded, and the most confident first."""
    bundle = model.bundle
    if not may_have_results(analysis):
        return []
    ranking = rank(analysis, bundle.corpus, bundle.forests)
    if analysis.has_too_many_mentions:
        warnings.append(f"only the first {MAX_MENTIONS:,} numbers of the paper were considered for a submission")
    return model.grounder(paper, ranking.probabilities()).ground(decide(ranking, bundle.forests, bundle.calibration))


@dataclass(frozen=True, slots=True)
class EmbeddedExtractor:
    model: TablesModel
    min_confidence: float = 0.0
    all_rows: bool = False

    def identity(self) -> dict[str, Any]:
        return {
            "settings": {"extractor": "embedded", "min_confidence": self.min_confidence}
            | ({"all_rows": True} if self.all_rows else {})
            | self.model.settings,
            "models": self.model.fingerprints | self.model.labeller_fingerprints,
        }

    def __call__(self, paper: Paper, warnings: list[str]) -> Extraction:
        tables = self.model.label(paper, warnings)
        analysis = self.model.analysis(paper, tables)
        weighed = weighed_tuples(self.model, paper, analysis, warnings)
        if tables and not weighed and only_quotes(analysis):
            tables = [without_own_rows(paper, table) for table in tables]
        results = assemble(
            paper, tables, weighed, all_rows=self.all_rows,
            benchmarks=self.model.benchmarks, min_confidence=self.min_confidence, warnings=warnings,
            rule=self.model.bundle.rules["trees"],
        )  # fmt: skip
        return Extraction(results, tables)
