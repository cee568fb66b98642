"""A trained model on disk: a folder with a manifest, the catalogue, the indexes and the trees."""

import gzip
import hashlib
import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sotakit.catalogue import Catalogue
from sotakit.errors import SotakitError
from sotakit.files import replacing
from sotakit.ranking.forest import Forest
from sotakit.ranking.index import TermIndex
from sotakit.ranking.memory import Indexes, Memory
from sotakit.ranking.stages import MODELS
from sotakit.resources import shipped

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_KIND = "tables"
_NEXT_STEP = "Reinstall sotakit, or rebuild the bundle with `sotakit train tables`."


@dataclass(frozen=True, slots=True)
class Calibration:
    """A monotone map from a model's output to the share of such answers that curators listed."""

    raw: list[float]
    observed: list[float]

    def __call__(self, chance: float) -> float:
        return round(float(np.interp(chance, self.raw, self.observed)), 4)


@dataclass(frozen=True)
class Bundle:
    memory: Memory
    forests: dict[str, Forest]
    calibration: dict[str, Calibration]


def default_folder() -> Path:
    return shipped("models", _KIND)


def _damaged(folder: Path, cause: str) -> SotakitError:
    return SotakitError(f"{folder}: not a usable model bundle: {cause}. {_NEXT_STEP}")


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError) as error:
        raise _damaged(folder, f"{MANIFEST} is missing or unreadable") from error
    if not isinstance(manifest, dict) or manifest.get("kind") != _KIND or "sha256" not in manifest:
        raise _damaged(folder, f"{MANIFEST} does not describe a {_KIND} model")
    if manifest.get("format_version") != FORMAT_VERSION:
        raise SotakitError(
            f"{folder}: the bundle has format {manifest.get('format_version')}, and this sotakit reads format "
            f"{FORMAT_VERSION}. Upgrade sotakit."
        )
    return manifest


def _checked(folder: Path, manifest: dict[str, Any], name: str) -> bytes:
    try:
        data = (folder / name).read_bytes()
    except OSError as error:
        raise _damaged(folder, f"{name} is missing") from error
    if hashlib.sha256(data).hexdigest() != manifest["sha256"].get(name):
        raise _damaged(folder, f"{name} does not match its checksum")
    return data


def _file_names() -> list[str]:
    return ["catalogue.json.gz", "indexes.npz", *(f"{model}.onnx.gz" for model in MODELS)]


def fingerprint(folder: Path) -> str:
    """Checks every file, and returns one hash for the whole bundle."""
    manifest = _manifest(folder)
    for name in _file_names():
        _checked(folder, manifest, name)
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()


def load_catalogue(folder: Path) -> Catalogue:
    return Catalogue.from_dict(json.loads(gzip.decompress(_checked(folder, _manifest(folder), "catalogue.json.gz"))))


def load(folder: Path) -> Bundle:
    manifest = _manifest(folder)
    try:
        with np.load(io.BytesIO(_checked(folder, manifest, "indexes.npz")), allow_pickle=False) as arrays:
            indexes = {
                name: TermIndex.from_arrays(
                    {k.partition(".")[2]: arrays[k] for k in arrays if k.startswith(f"{name}.")}
                )
                for name in Indexes.names()
            }
        forests = {
            model: Forest(gzip.decompress(_checked(folder, manifest, f"{model}.onnx.gz")), manifest["features"][model])
            for model in MODELS
        }
        calibration = {name: Calibration(**points) for name, points in manifest["calibration"].items()}
    except (KeyError, TypeError) as error:
        raise _damaged(folder, f"it lacks {error}") from error
    return Bundle(Memory(load_catalogue(folder), Indexes(**indexes)), forests, calibration)


def save(bundle: Bundle, folder: Path, training: dict[str, Any]) -> None:
    arrays = io.BytesIO()
    named: dict[str, Any] = {
        f"{name}.{part}": array
        for name in Indexes.names()
        for part, array in getattr(bundle.memory.indexes, name).to_arrays().items()
    }
    np.savez_compressed(arrays, **named)
    catalogue = json.dumps(bundle.memory.catalogue.to_dict(), ensure_ascii=False).encode()
    files = {"catalogue.json.gz": gzip.compress(catalogue, mtime=0), "indexes.npz": arrays.getvalue()}
    files |= {f"{model}.onnx.gz": gzip.compress(bundle.forests[model].graph, mtime=0) for model in MODELS}
    manifest = {
        "kind": _KIND,
        "format_version": FORMAT_VERSION,
        "training": training,
        "sha256": {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
        "calibration": {name: {"raw": c.raw, "observed": c.observed} for name, c in bundle.calibration.items()},
        "features": {model: bundle.forests[model].features for model in MODELS},
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in (files | {MANIFEST: json.dumps(manifest, indent=1).encode() + b"\n"}).items():
        with replacing(folder / name) as temporary:
            temporary.write_bytes(data)
