"""A trained labeller on disk: a folder with a manifest, the lexicon, the word models' weights and the trees."""

import gzip
import io
import json
from pathlib import Path
from typing import Any

import numpy as np

from sotakit.bundles import BundleFolder
from sotakit.resources import shipped
from sotakit.tables.labeller import STAGES, Labeller
from sotakit.tables.lexicon import WORD_MODELS, Lexicon
from sotakit.tables.words import WordModel
from sotakit.trees import Trees
from sotakit.versions import StoredFormat

FORMAT = StoredFormat("labeller bundle", version=1)
KIND = "labeller"
_LEXICON, _WEIGHTS = "lexicon.json.gz", "words.npz"
_GRAPHS = {(stage.name, output): f"{stage.name}.{output}.onnx.gz" for stage in STAGES for output in stage.outputs}


def default_folder() -> Path:
    return shipped("models", KIND)


def _opened(folder: Path) -> BundleFolder:
    return BundleFolder(folder, KIND, FORMAT, command="tables --labels")


def fingerprint(folder: Path) -> str:
    return _opened(folder).fingerprint([_LEXICON, _WEIGHTS, *_GRAPHS.values()])


def training_papers(folder: Path) -> frozenset[str]:
    """Their ids, without versions. They only keep those papers out of other models' training."""
    return frozenset(_opened(folder).manifest().get("training", {}).get("ids", ()))


def load(folder: Path) -> Labeller:
    stored = _opened(folder)
    manifest = stored.manifest()
    sha256 = manifest["sha256"]
    try:
        lexicon = json.loads(gzip.decompress(stored.checked(_LEXICON, sha256)))
        with np.load(io.BytesIO(stored.checked(_WEIGHTS, sha256)), allow_pickle=False) as weights:
            models = {
                name: WordModel(
                    outputs,
                    {cue: row for row, cue in enumerate(lexicon["cues"][name])},
                    weights[name].astype(np.float32),
                )
                for name, outputs in WORD_MODELS.items()
            }
        trees: dict[str, dict[str, Trees]] = {stage.name: {} for stage in STAGES}
        for (stage, output), name in _GRAPHS.items():
            trees[stage][output] = Trees(gzip.decompress(stored.checked(name, sha256)), manifest["features"][stage])
        return Labeller(Lexicon(lexicon["names"], lexicon["pairs"], lexicon["ranges"], models), trees)
    except (KeyError, TypeError) as error:
        raise stored.damaged(f"it lacks {error}") from error


def save(labeller: Labeller, folder: Path, training: dict[str, Any]) -> None:
    lexicon, arrays = labeller.lexicon, io.BytesIO()
    weights: dict[str, Any] = {name: model.weights.astype(np.float16) for name, model in lexicon.models.items()}
    np.savez_compressed(arrays, **weights)
    cues = {name: list(model.vocabulary) for name, model in lexicon.models.items()}
    record = {"names": lexicon.names, "pairs": lexicon.pairs, "ranges": lexicon.ranges, "cues": cues}
    files = {
        _LEXICON: gzip.compress(json.dumps(record, ensure_ascii=False).encode(), mtime=0),
        _WEIGHTS: arrays.getvalue(),
    }
    files |= {
        name: gzip.compress(labeller.trees[stage][output].graph, mtime=0) for (stage, output), name in _GRAPHS.items()
    }
    features = {stage.name: labeller.trees[stage.name][stage.outputs[0]].features for stage in STAGES}
    _opened(folder).save(files, {"training": training, "features": features})
