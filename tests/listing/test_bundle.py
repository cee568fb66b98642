import gzip
import io
import json
import shutil

import numpy as np
from support.papers import write
from support.paths import TAGGER_PAPER
from support.running import only

import sotakit
from sotakit.bundles import checksums
from sotakit.listing import bundle
from sotakit.scoring.selection import Selection


def test_a_bundle_without_its_optional_parts_extracts(tmp_path):
    folder = shutil.copytree(bundle.default_folder(), tmp_path / "tables")
    with np.load(folder / "indexes.npz") as arrays:
        np.savez(packed := io.BytesIO(), **{name: arrays[name] for name in arrays if "translations" not in name})
    catalogue = bundle.load_catalogue(folder).to_dict()
    catalogue["benchmarks"] = [row[:5] for row in catalogue["benchmarks"]]
    files = {"indexes.npz": packed.getvalue(), "catalogue.json.gz": gzip.compress(json.dumps(catalogue).encode())}
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["sha256"] |= checksums(files)
    del manifest["sha256"]["listing.onnx.gz"]
    (write(folder, files | {"manifest.json": json.dumps(manifest)}) / "listing.onnx.gz").unlink()
    run = sotakit.extract(TAGGER_PAPER, tmp_path / "run", bundle=folder)
    assert "93.62" in {result.score for result in Selection().results(only(run))}
