"""What every trained model on disk shares: a folder of files with checksums and a format version, run by ONNX."""

import hashlib
import json
import os
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.files import write_whole
from sotakit.versions import StoredFormat

MANIFEST = "manifest.json"


def checksums(files: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}


def json_bytes(data: Any) -> bytes:
    return json.dumps(data, indent=1).encode() + b"\n"


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(folder / name, data)


@dataclass(frozen=True, slots=True)
class BundleFolder:
    path: Path
    kind: str
    format: StoredFormat
    command: str | None = None  # what follows `sotakit train`, where that is not the kind

    def damaged(self, cause: str) -> SotakitError:
        return SotakitError(
            f"{self.path}: not a usable model bundle: {cause}. "
            f"Reinstall sotakit, or rebuild the bundle with `sotakit train {self.command or self.kind}`."
        )

    def read_json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.path / name).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise self.damaged(f"{name} is missing or unreadable") from error

    def manifest(self) -> dict[str, Any]:
        manifest = self.read_json(MANIFEST)
        if manifest.get("kind") != self.kind or not isinstance(manifest.get("sha256"), dict):
            raise self.damaged(f"{MANIFEST} does not describe a {self.kind} model")
        return self.format.opened(manifest, self.path)

    def checked(self, name: str, sha256: dict[str, str]) -> bytes:
        try:
            data = (self.path / name).read_bytes()
        except OSError as error:
            raise self.damaged(f"{name} is missing") from error
        if hashlib.sha256(data).hexdigest() != sha256.get(name):
            raise self.damaged(f"{name} does not match its checksum")
        return data

    def stamp(self) -> Hashable:
        """Changes when a file does, and is far quicker than a checksum."""
        found = (
            (file, file.stat()) for file in sorted([*self.path.glob("*"), *self.path.glob("*/*")]) if file.is_file()
        )
        return tuple((file, status.st_size, status.st_mtime_ns, status.st_ino) for file, status in found)

    def fingerprint(self, names: list[str]) -> str:
        """Checks every file, and returns one hash for the whole bundle."""
        manifest = self.manifest()
        for name in names:
            self.checked(name, manifest["sha256"])
        as_stored = self.read_json(MANIFEST)  # a migration must not make it another bundle to the runs that used it
        return hashlib.sha256(json.dumps(as_stored, sort_keys=True).encode()).hexdigest()

    def save(self, files: dict[str, bytes], about: dict[str, Any]) -> None:
        manifest = self.format.stamped({"kind": self.kind, "sha256": checksums(files), **about})
        write_files(self.path, files | {MANIFEST: json_bytes(manifest)})


def onnx_session(graph: bytes) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # papers run in parallel, not graphs
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
