"""An entity tagger on disk. docs/entities.md describes the format."""

import gzip
import json
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sotakit.bundles import BundleFolder, onnx_session
from sotakit.paper.entity import Entity
from sotakit.resources import shipped
from sotakit.taggers.entities.regions import Region
from sotakit.versions import StoredFormat

if TYPE_CHECKING:
    from sotakit.taggers.entities.tagger import Tagger

FORMAT = StoredFormat("entity bundle", version=1)
SMALLEST_WINDOW = 128
GRAPH, TOKENIZER, LEXICON, CARD = "tagger.onnx", "tokenizer.json", "lexicon.json.gz", "README.md"


def _opened(folder: Path) -> BundleFolder:
    return BundleFolder(folder, "entities", FORMAT)


def save(folder: Path, graph: bytes, tagger: "Tagger", training: dict[str, Any]) -> None:
    windows = tagger.windows
    lexicon = gzip.compress(json.dumps(windows.lexicon.keys).encode(), mtime=0)
    files = {GRAPH: graph, TOKENIZER: windows.tokenizer.to_str().encode(), LEXICON: lexicon}
    about = {"labels": tagger.labels, "threshold": tagger.threshold, "window": windows.size, "training": training}
    _opened(folder).save(files, about)


@lru_cache(maxsize=8)
def _fingerprint(folder: Path, _stamp: Hashable) -> str:
    return _opened(folder).fingerprint([GRAPH, TOKENIZER, LEXICON])


@lru_cache(maxsize=2)
def _loaded(folder: Path, _fingerprint: str) -> "Tagger":
    from tokenizers import Tokenizer

    from sotakit.taggers.entities.lexicon import Lexicon
    from sotakit.taggers.entities.tagger import Tagger, run_by
    from sotakit.taggers.entities.windows import Windows

    stored = _opened(folder)
    manifest = stored.manifest()
    graph, vocabulary, names = (stored.checked(name, manifest["sha256"]) for name in (GRAPH, TOKENIZER, LEXICON))
    try:
        session, lexicon = onnx_session(graph), Lexicon(json.loads(gzip.decompress(names)))
        windows = Windows(Tokenizer.from_buffer(vocabulary), lexicon, int(manifest["window"]))
        tagger = Tagger(run_by(session), windows, list(map(str, manifest["labels"])), float(manifest["threshold"]))
    except Exception as error:  # onnxruntime and tokenizers raise nothing narrower
        raise stored.damaged(f"it cannot be loaded ({error!r:.200})") from error
    is_sound = 0 < tagger.threshold <= 1 and windows.size >= SMALLEST_WINDOW
    if not is_sound or session.get_outputs()[0].shape[1] != len(tagger.labels):
        raise stored.damaged("the manifest's labels, threshold or window do not suit its graph")
    return tagger


@dataclass(frozen=True, slots=True)
class EntityModel:
    """Only a reference, so that it can be sent to worker processes; each loads the bundle on first use."""

    folder: Path
    fingerprint: str

    @classmethod
    def of(cls, folder: Path | None = None) -> "EntityModel":
        folder = (folder or shipped("models", "entities")).absolute()
        return cls(folder, _fingerprint(folder, _opened(folder).stamp()))

    @property
    def tagger(self) -> "Tagger":
        return _loaded(self.folder, self.fingerprint)

    def __call__(self, text: str, regions: list[Region]) -> list[Entity]:
        return self.tagger(text, regions)
