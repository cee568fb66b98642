"""A trained model on disk: a folder with a manifest, the catalogue, the indexes and the trees."""

import gzip
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sotakit.bundles import BundleFolder
from sotakit.listing.corpus_index import CorpusIndex, Indexes
from sotakit.listing.forest import Forest
from sotakit.listing.stages import MODELS
from sotakit.listing.term_index import TermIndex
from sotakit.names.catalogue import Catalogue
from sotakit.resources import shipped
from sotakit.versions import StoredFormat

FORMAT = StoredFormat("table bundle", version=1)
_KIND = "tables"


@dataclass(frozen=True, slots=True)
class Calibration:
    """A monotone map from a model's output to the share of such answers that curators listed."""

    raw: list[float]
    observed: list[float]

    def __call__(self, probability: float) -> float:
        return round(float(np.interp(probability, self.raw, self.observed)), 4)


@dataclass(frozen=True)
class Bundle:
    corpus: CorpusIndex
    forests: dict[str, Forest]
    calibration: dict[str, Calibration]


def default_folder() -> Path:
    return shipped("models", _KIND)


def _opened(folder: Path) -> BundleFolder:
    return BundleFolder(folder, _KIND, FORMAT)


def _models_in(manifest: dict[str, Any]) -> list[str]:
    """A bundle may lack `listing`; the earlier stages' probabilities then stand in for it."""
    return [model for model in MODELS if model != "listing" or "listing.onnx.gz" in manifest["sha256"]]


def fingerprint(folder: Path) -> str:
    stored = _opened(folder)
    graphs = (f"{model}.onnx.gz" for model in _models_in(stored.manifest()))
    return stored.fingerprint(["catalogue.json.gz", "indexes.npz", *graphs])


def load_catalogue(folder: Path) -> Catalogue:
    stored = _opened(folder)
    packed = stored.checked("catalogue.json.gz", stored.manifest()["sha256"])
    return Catalogue.from_dict(json.loads(gzip.decompress(packed)))


def _indexes(arrays: Mapping[str, Any], catalogue: Catalogue) -> Indexes:
    def stored(name: str) -> TermIndex:
        parts = {k.partition(".")[2]: arrays[k] for k in arrays if k.startswith(f"{name}.")}
        if name == "translations" and not parts:  # trees that were fitted without it never ask for its features
            return TermIndex.from_bags([{}] * len(catalogue.word_uses))
        return TermIndex.from_arrays(parts)

    return Indexes(**{name: stored(name) for name in Indexes.names()})


def load(folder: Path) -> Bundle:
    stored = _opened(folder)
    manifest = stored.manifest()
    sha256, catalogue = manifest["sha256"], load_catalogue(folder)
    try:
        with np.load(io.BytesIO(stored.checked("indexes.npz", sha256)), allow_pickle=False) as arrays:
            indexes = _indexes(arrays, catalogue)
        forests = {
            model: Forest(gzip.decompress(stored.checked(f"{model}.onnx.gz", sha256)), manifest["features"][model])
            for model in _models_in(manifest)
        }
        calibration = {name: Calibration(**points) for name, points in manifest["calibration"].items()}
    except (KeyError, TypeError) as error:
        raise stored.damaged(f"it lacks {error}") from error
    return Bundle(CorpusIndex(catalogue, indexes), forests, calibration)


def save(bundle: Bundle, folder: Path, training: dict[str, Any]) -> None:
    arrays = io.BytesIO()
    named: dict[str, Any] = {
        f"{name}.{part}": array
        for name in Indexes.names()
        for part, array in getattr(bundle.corpus.indexes, name).to_arrays().items()
    }
    np.savez_compressed(arrays, **named)
    catalogue = json.dumps(bundle.corpus.catalogue.to_dict(), ensure_ascii=False).encode()
    files = {"catalogue.json.gz": gzip.compress(catalogue, mtime=0), "indexes.npz": arrays.getvalue()}
    files |= {f"{model}.onnx.gz": gzip.compress(forest.graph, mtime=0) for model, forest in bundle.forests.items()}
    about = {
        "training": training,
        "calibration": {name: {"raw": c.raw, "observed": c.observed} for name, c in bundle.calibration.items()},
        "features": {model: forest.features for model, forest in bundle.forests.items()},
    }
    _opened(folder).save(files, about)
