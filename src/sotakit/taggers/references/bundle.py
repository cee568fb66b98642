"""A reference tagger on disk, in the layout of bibr's. docs/references.md describes it."""

from collections.abc import Hashable
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from sotakit.bundles import BundleFolder, checksums, json_bytes, onnx_session, write_files
from sotakit.errors import SotakitError
from sotakit.resources import shipped
from sotakit.taggers.references.features import FEATURES
from sotakit.taggers.references.tagger import Gate, Network, ReferenceTagger
from sotakit.versions import StoredFormat

FORMAT = StoredFormat("reference bundle", version=1)
GATE, MANIFEST, GRAPH, CHECKSUMS = "gate.json", "onnx/tagger.json", "onnx/tagger.onnx", "checksums.json"
INPUT, OUTPUTS, LABELS = "features", ["logits", "start_prob"], ["continuation", "start"]


def run_by(session: Any) -> Network:
    return lambda features: session.run(OUTPUTS[:1], {INPUT: features})[0]


def save(folder: Path, graph: bytes, tagger: ReferenceTagger, training: dict[str, Any]) -> None:
    manifest = FORMAT.stamped({"input": INPUT, "outputs": OUTPUTS, "feature_keys": tagger.features})
    manifest |= {"labels": LABELS, "layout": "[lines, features]", "training": training}
    files = {GATE: json_bytes(asdict(tagger.gate)), MANIFEST: json_bytes(manifest), GRAPH: graph}
    write_files(folder, files | {CHECKSUMS: json_bytes(checksums(files))})


def _gate(stored: dict[str, Any]) -> Gate:
    xs, ys = (list(map(float, stored[name])) for name in ("isotonic_x", "isotonic_y"))
    gate = Gate(float(stored["temperature"]), xs, ys, float(stored["threshold"]), stored.get("rule_precision", {}))
    if not (gate.temperature > 0 and 0 < len(xs) == len(ys) and xs == sorted(xs)):
        raise ValueError(f"{GATE} needs a positive temperature, and an isotonic_y for each rising isotonic_x")
    return gate


@lru_cache(maxsize=2)
def _loaded(stored: BundleFolder, _stamp: Hashable) -> ReferenceTagger:
    sha256, manifest = stored.read_json(CHECKSUMS), stored.read_json(MANIFEST)
    manifest = FORMAT.opened({"format_version": 1} | manifest, stored.path)  # the published bundles state none
    features = list(map(str, manifest.get("feature_keys") or ()))
    if lacking := [name for name in features if name not in FEATURES]:
        raise SotakitError(
            f"{stored.path}: the bundle asks for {', '.join(lacking)}, which this sotakit cannot compute. "
            "Upgrade sotakit, or rebuild the bundle with `sotakit train references`."
        )
    *_, graph = (stored.checked(name, sha256) for name in (MANIFEST, GATE, GRAPH))
    try:
        session, gate = onnx_session(graph), _gate(stored.read_json(GATE))
        (given,), outputs = session.get_inputs(), [output.name for output in session.get_outputs()]
    except Exception as error:  # onnxruntime raises nothing narrower
        raise stored.damaged(f"it cannot be loaded ({error!r:.200})") from error
    if (given.name, given.shape[1:]) != (INPUT, [len(features)]) or OUTPUTS[0] not in outputs:
        raise stored.damaged(f"its graph does not map {len(features)} {INPUT} a line to {OUTPUTS[0]}")
    return ReferenceTagger(run_by(session), features, gate)


def load(folder: Path | None = None) -> ReferenceTagger:
    stored = BundleFolder((folder or shipped("models", "references")).absolute(), "references", FORMAT)
    return _loaded(stored, stored.stamp())
