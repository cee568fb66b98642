"""The trained bundle that both extractors draw on, for ranking and for the catalogue's names."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sotakit.catalogue import Catalogue
from sotakit.extractors.fit import Chances
from sotakit.extractors.grounding import Grounder
from sotakit.extractors.naming import Namer
from sotakit.paper import Paper
from sotakit.ranking import bundle as bundles
from sotakit.ranking.site_features import site_features
from sotakit.ranking.stages import Ranking, rank
from sotakit.ranking.view import View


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

    @classmethod
    def of(cls, folder: Path | None = None) -> "TablesModel":
        folder = (folder or bundles.default_folder()).absolute()
        return cls(folder, bundles.fingerprint(folder))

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

    def rank(self, paper: Paper) -> Ranking:
        return rank(View(paper), self.bundle.memory, self.bundle.forests)
