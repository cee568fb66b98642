"""A trained model on disk: a folder with a manifest, the catalogue, the indexes and the trees."""

import gzip
import io
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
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

_KIND = "tables"
CLAIM_MODELS = ("claim_tuple", "claim_number", "claim_benchmark", "claim_names")
_OPTIONAL = ("names", "listing", *CLAIM_MODELS)


@dataclass(frozen=True, slots=True)
class SubmissionRule:
    """A tuple's worth is a weighted sum of its signs. The least worth that is submitted follows the paper's best,
    since on a benchmark that the catalogue lacks every confidence is low.
    """

    weights: dict[str, float]
    floor: float
    share_of_best: float

    def passes(self, signs: Iterable[Mapping[str, float]]) -> list[bool]:
        worths = [sum(self.weights.get(name, 0) * sign for name, sign in found.items()) for found in signs]
        bar = self.floor + self.share_of_best * max(worths, default=0)
        return [worth >= bar for worth in worths]


# The rule of every bundle of format 1, which stored none.
FIRST_RULE = SubmissionRule(
    {"names": 0.6, "repeated_tuple": 0.6, "bare_names": 0.6, "tuple": 0.3, "number": 0.2},
    floor=0.035,
    share_of_best=0.2,
)


def _from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    return manifest | {"reads_labels": False, "rules": {"trees": asdict(FIRST_RULE)}}


FORMAT = StoredFormat("table bundle", version=2, migrations=(_from_format_1,))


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
    rules: dict[str, SubmissionRule]  # for the tuples of the `trees`, and for an LLM's `claims` if it weighs those
    reads_labels: bool = True  # whether it was trained with table labels

    @property
    def weighs_claims(self) -> bool:
        return "claims" in self.rules


def default_folder() -> Path:
    return shipped("models", _KIND)


def _opened(folder: Path) -> BundleFolder:
    return BundleFolder(folder, _KIND, FORMAT)


def _models_in(manifest: dict[str, Any]) -> list[str]:
    """Where a bundle lacks `listing` or `names`, the earlier stages' probabilities stand in for them."""
    stored = manifest["sha256"]
    return [model for model in (*MODELS, *CLAIM_MODELS) if model not in _OPTIONAL or f"{model}.onnx.gz" in stored]


def fingerprint(folder: Path) -> str:
    stored = _opened(folder)
    graphs = (f"{model}.onnx.gz" for model in _models_in(stored.manifest()))
    return stored.fingerprint(["catalogue.json.gz", "indexes.npz", *graphs])


def reads_labels(folder: Path) -> bool:
    return bool(_opened(folder).manifest().get("reads_labels"))


def load_catalogue(folder: Path) -> Catalogue:
    stored = _opened(folder)
    packed = stored.checked("catalogue.json.gz", stored.manifest()["sha256"])
    return Catalogue.from_dict(json.loads(gzip.decompress(packed)))


def _indexes(arrays: Mapping[str, Any], catalogue: Catalogue) -> Indexes:
    optional = {"translations": len(catalogue.word_uses), "label_rates": 1, "labelled": len(catalogue.benchmarks)}

    def stored(name: str) -> TermIndex:
        parts = {k.partition(".")[2]: arrays[k] for k in arrays if k.startswith(f"{name}.")}
        if name in optional and not parts:  # trees that were fitted without it never ask for its features
            return TermIndex.from_bags([{}] * optional[name])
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
        rules = {name: SubmissionRule(**rule) for name, rule in manifest["rules"].items()}
        return Bundle(CorpusIndex(catalogue, indexes), forests, calibration, rules, manifest["reads_labels"])
    except (KeyError, TypeError) as error:
        raise stored.damaged(f"it lacks {error}") from error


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
        "reads_labels": bundle.reads_labels,
        "rules": {name: asdict(rule) for name, rule in bundle.rules.items()},
        "calibration": {name: {"raw": c.raw, "observed": c.observed} for name, c in bundle.calibration.items()},
        "features": {model: forest.features for model, forest in bundle.forests.items()},
    }
    _opened(folder).save(files, about)
