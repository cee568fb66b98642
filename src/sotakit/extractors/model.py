"""The trained bundle that both extractors draw on, for ranking and for the catalogue's names."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sotakit.catalogue import Catalogue
from sotakit.extractors.fit import Chances
from sotakit.extractors.grounding import Grounder
from sotakit.extractors.naming import Namer
from sotakit.files import AnyPath
from sotakit.paper import Paper, Span
from sotakit.ranking import bundle as bundles
from sotakit.ranking.site_features import site_features
from sotakit.ranking.stages import Ranking, rank
from sotakit.ranking.tagged_names import LABELS
from sotakit.ranking.view import View
from sotakit.taggers.entities.bundle import EntityModel
from sotakit.taggers.entities.regions import naming


@lru_cache(maxsize=2)
def _loaded(folder: Path, _fingerprint: str) -> tuple[bundles.Bundle, Namer]:
    """The fingerprint is in the cache's key, so that a bundle retrained in place is loaded anew."""
    bundle = bundles.load(folder)
    return bundle, Namer(bundle.memory.catalogue)


@dataclass(frozen=True, slots=True)
class TablesModel:
    """Only a reference, so that it can be sent to worker processes; each loads the bundle on first use."""

    folder: Path
    fingerprint: str
    entities: EntityModel | None = None

    @classmethod
    def of(cls, folder: Path | None = None, entities: EntityModel | None = None) -> "TablesModel":
        folder = (folder or bundles.default_folder()).absolute()
        return cls(folder, bundles.fingerprint(folder), entities)

    @classmethod
    def chosen(cls, bundle: AnyPath | None, entities: bool | None, tagger: AnyPath | None) -> "TablesModel":
        """From the options of these names. Naming a tagger turns it on."""
        spans = EntityModel.of(Path(tagger) if tagger else None) if entities or tagger else None
        return cls.of(None if bundle is None else Path(bundle), spans)

    @property
    def fingerprints(self) -> dict[str, str]:
        return {"tables": self.fingerprint} | ({"entities": self.entities.fingerprint} if self.entities else {})

    def mark(self, paper: Paper) -> None:
        """Adds the spans of tasks, datasets and models to the paper, if the entity tagger is in use."""
        if self.entities and not any(span.label in LABELS.values() for span in paper.spans):
            found = self.entities(paper.text, naming(paper))
            paper.spans += [Span(e.label, e.start, e.end, e.text) for e in found if e.label in LABELS.values()]

    @property
    def bundle(self) -> bundles.Bundle:
        return _loaded(self.folder, self.fingerprint)[0]

    @property
    def catalogue(self) -> Catalogue:
        """Read alone, which is quicker than the whole bundle."""
        return bundles.load_catalogue(self.folder)

    @property
    def namer(self) -> Namer:
        return _loaded(self.folder, self.fingerprint)[1]

    def chances(self, view: View) -> Chances:
        """What grounding needs of a ranking, for a paper that is not ranked."""
        found = self.bundle.forests["site"].chances(site_features(view, self.bundle.memory))
        return dict(zip(view.sites, found.tolist(), strict=True))

    def grounder(self, paper: Paper, chances: Chances) -> Grounder:
        return Grounder(paper, chances, self.namer, self.bundle.memory.indexes.metric_headers)

    def view(self, paper: Paper) -> View:
        self.mark(paper)
        return View(paper)

    def rank(self, paper: Paper) -> Ranking:
        return rank(self.view(paper), self.bundle.memory, self.bundle.forests)
