"""Chooses and opens the backend that the options ask for."""

import logging
import math
from contextlib import ExitStack, closing
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.llm.batch import BatchBackend
from sotakit.llm.batch_files import FileBackend
from sotakit.llm.calls import Backend
from sotakit.llm.connection import Connection
from sotakit.llm.endpoint import Endpoint, Served
from sotakit.llm.in_process import VllmBackend
from sotakit.llm.options import LLMOptions
from sotakit.llm.presets import Preset
from sotakit.llm.probe import probe
from sotakit.llm.replicas import Replicas
from sotakit.llm.server import ServerBackend

log = logging.getLogger("sotakit")


def _open_replicas(preset: Preset, given: str, endpoint: Endpoint, stack: ExitStack) -> tuple[Backend, Served]:
    found: list[tuple[Connection, Served]] = []
    absent = []
    for replica in endpoint.replicas:
        connection = stack.enter_context(closing(Connection(replica)))
        try:
            found.append((connection, probe(connection, preset, given)))
        except SotakitError as error:
            absent.append(error)
    if not found:
        raise absent[0]
    for cause in absent:
        log.warning("%s The run goes on without it.", cause)
    if len({served.name for _, served in found}) > 1:
        models = ", ".join(f"{connection.endpoint.url} {served.name}" for connection, served in found)
        raise SotakitError(f"the replicas serve different models ({models}). Give only those of one model.")
    smallest = min((served for _, served in found), key=lambda served: served.window or math.inf)
    preset = preset.model_copy(update={"name": smallest.name})
    backends: list[Backend] = [ServerBackend(connection, preset, served.window) for connection, served in found]
    return Replicas(backends, preset.identity(endpoint.url)), smallest


def open_backend(
    options: LLMOptions, preset: Preset, endpoint: Endpoint | None, stack: ExitStack, batches: Path | None = None
) -> tuple[Backend, Served | None]:
    """`batches` is the file that remembers what was sent to the Batch API or written by --requests."""
    if options.uses_files and batches:
        requests, replies = (Path(name).expanduser() if name else None for name in (options.requests, options.replies))
        return FileBackend(preset, requests, replies, batches), None
    if options.backend == "vllm":
        return VllmBackend(preset, options.window), None
    if endpoint is None:
        raise SotakitError(f"{options.model}: where does it run? Give its server's --base-url, or --backend vllm.")
    if endpoint.spares:
        return _open_replicas(preset, str(options.model), endpoint, stack)
    connection = stack.enter_context(closing(Connection(endpoint)))
    served = probe(connection, preset, str(options.model))
    preset = preset.model_copy(update={"name": served.name})
    if options.batch and batches:
        return BatchBackend(connection, preset, batches), served
    return ServerBackend(connection, preset, served.window), served
