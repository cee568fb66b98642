"""What both extractors draw on: the table labeller, the listing model with its catalogue, and the known benchmarks."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from sotakit.bundles import MANIFEST, BundleFolder
from sotakit.errors import SotakitError
from sotakit.extractors.evidence_match import Probabilities
from sotakit.extractors.grounding import Grounder
from sotakit.extractors.naming import Namer
from sotakit.files import AnyPath
from sotakit.listing import bundle as bundles
from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.mention_features import mention_features
from sotakit.listing.stages import Ranking, rank
from sotakit.listing.tagged_names import LABELS
from sotakit.names import Benchmark, Benchmarks
from sotakit.names.catalogue import Catalogue
from sotakit.paper import Paper, Span
from sotakit.paper.result_table import ResultTable, numbers_of
from sotakit.readers.annotations import without_version
from sotakit.tables import bundle as labellers
from sotakit.tables.analysis import MOST_VALUES
from sotakit.tables.labeller import Labeller
from sotakit.tables.renaming import with_users_names
from sotakit.taggers.entities.bundle import EntityModel
from sotakit.taggers.entities.regions import naming


@lru_cache(maxsize=2)
def _loaded(folder: Path, _fingerprint: str) -> tuple[bundles.Bundle, Namer]:
    """The fingerprint is in the cache's key, so that a bundle retrained in place is loaded anew."""
    bundle = bundles.load(folder)
    return bundle, Namer(bundle.corpus.catalogue)


@lru_cache(maxsize=2)
def _loaded_labeller(folder: Path, _fingerprint: str) -> Labeller:
    return labellers.load(folder)


@lru_cache(maxsize=2)
def _training_papers(folder: Path, _fingerprint: str) -> frozenset[str]:
    return labellers.training_papers(folder)


@lru_cache(maxsize=2)
def _known(user: tuple[Benchmark, ...]) -> Benchmarks:
    return Benchmarks.load().with_user(user)


def _by_kind(given: AnyPath | Iterable[AnyPath] | None) -> tuple[Path | None, Path | None]:
    """The listing bundle and the labeller among the folders. One of any other kind is refused as a listing bundle."""
    found: dict[bool, Path] = {}
    for folder in map(Path, [given] if isinstance(given, str | os.PathLike) else given or ()):
        manifest = BundleFolder(folder, "tables", bundles.FORMAT).read_json(MANIFEST)
        earlier = found.setdefault(manifest.get("kind") == labellers.KIND, folder)
        if earlier.resolve() != folder.resolve():
            raise SotakitError(f"{earlier} and {folder} are bundles of one kind. Give --bundle only one of them.")
    return found.get(False), found.get(True)


@dataclass(frozen=True, slots=True)
class TablesModel:
    """Only references, so that it can be sent to worker processes; each loads the bundles on first use."""

    folder: Path  # of the listing model
    fingerprint: str
    labeller_folder: Path
    labeller_fingerprint: str
    entities: EntityModel | None = None
    user_benchmarks: tuple[Benchmark, ...] = ()

    @classmethod
    def of(
        cls, folder: Path | None = None, entities: EntityModel | None = None, labeller: Path | None = None
    ) -> "TablesModel":
        folder = (folder or bundles.default_folder()).absolute()
        labeller = (labeller or labellers.default_folder()).absolute()
        return cls(folder, bundles.fingerprint(folder), labeller, labellers.fingerprint(labeller), entities)

    @classmethod
    def chosen(
        cls,
        bundle: AnyPath | Iterable[AnyPath] | None,
        entities: bool | None,
        tagger: AnyPath | None,
        benchmarks: AnyPath | None = None,
    ) -> "TablesModel":
        """From the options of these names. Naming a tagger turns it on."""
        spans = EntityModel.of(Path(tagger) if tagger else None) if entities or tagger else None
        listing, labeller = _by_kind(bundle)
        user = () if benchmarks is None else Benchmarks.load(benchmarks).user
        return replace(cls.of(listing, spans, labeller), user_benchmarks=user)

    @property
    def settings(self) -> dict[str, Any]:
        """The user's benchmarks are stored whole, since boards need them too."""
        return {"benchmarks": [entry.to_dict() for entry in self.user_benchmarks]} if self.user_benchmarks else {}

    @property
    def fingerprints(self) -> dict[str, str]:
        return {"tables": self.fingerprint} | ({"entities": self.entities.fingerprint} if self.entities else {})

    @property
    def labeller_fingerprints(self) -> dict[str, str]:
        return {"labeller": self.labeller_fingerprint, "known benchmarks": Benchmarks.load().fingerprint}

    @property
    def benchmarks(self) -> Benchmarks:
        return _known(self.user_benchmarks)

    @property
    def labeller(self) -> Labeller:
        return _loaded_labeller(self.labeller_folder, self.labeller_fingerprint)

    def label(self, paper: Paper, warnings: list[str]) -> list[ResultTable]:
        """The embedded labeller's labels for each table that holds numbers."""
        sizes = [sum(not cell.header for _, cell, _ in numbers_of(table)) for table in paper.tables]
        tables = self.labeller.label(paper, self.benchmarks) if paper.tables else []
        labelled = {table.table for table in tables}
        unread = [index for index, size in enumerate(sizes) if size and index not in labelled]
        if unread and sum(sizes) > MOST_VALUES:
            warnings.append(
                f"the paper's tables hold over {MOST_VALUES:,} numbers, so {len(unread)} table(s) were not read, "
                f"from {paper.table_name(unread[0])} on"
            )
        return [with_users_names(paper, table, self.benchmarks) for table in tables]

    def unbiased_labels(self, paper: Paper) -> list[ResultTable] | None:
        """None for a paper that the labeller was trained on, whose labels would be too good to learn from."""
        known = _training_papers(self.labeller_folder, self.labeller_fingerprint)
        return None if without_version(paper.id) in known else self.label(paper, [])

    def mark(self, paper: Paper) -> None:
        """Adds the spans of tasks, datasets and models to the paper, if the entity tagger is in use."""
        if self.entities and not any(span.label in LABELS.values() for span in paper.spans):
            found = self.entities(paper.text, naming(paper))
            paper.spans += [Span(e.label, e.start, e.end, e.text) for e in found if e.label in LABELS.values()]

    @property
    def bundle(self) -> bundles.Bundle:
        return _loaded(self.folder, self.fingerprint)[0]

    @property
    def reads_labels(self) -> bool:
        """Told without loading the bundle."""
        return bundles.reads_labels(self.folder)

    @property
    def catalogue(self) -> Catalogue:
        """Read alone, which is quicker than the whole bundle."""
        return bundles.load_catalogue(self.folder)

    @property
    def namer(self) -> Namer:
        return _loaded(self.folder, self.fingerprint)[1]

    def probabilities(self, paper: Paper) -> Probabilities:
        """What grounding needs of a ranking, for a paper that is neither ranked nor labelled."""
        analysis = self.analysis(paper, None)
        found = self.bundle.forests["site"].predict(mention_features(analysis, self.bundle.corpus))
        return dict(zip(analysis.mentions, found.tolist(), strict=True))

    def grounder(self, paper: Paper, probabilities: Probabilities) -> Grounder:
        return Grounder(paper, probabilities, self.namer, self.bundle.corpus.indexes.metric_headers)

    def analysis(self, paper: Paper, tables: Sequence[ResultTable] | None) -> ListingAnalysis:
        self.mark(paper)
        return ListingAnalysis(paper, tables if self.bundle.reads_labels else None)

    def rank(self, paper: Paper, tables: Sequence[ResultTable] | None = None) -> Ranking:
        """With the embedded labeller's labels, unless `tables` are given."""
        if tables is None and self.bundle.reads_labels:
            tables = self.label(paper, [])
        return rank(self.analysis(paper, tables), self.bundle.corpus, self.bundle.forests)

    def rank_for_training(self, paper: Paper) -> Ranking:
        return rank(self.analysis(paper, self.unbiased_labels(paper)), self.bundle.corpus, self.bundle.forests)
