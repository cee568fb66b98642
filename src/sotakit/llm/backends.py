"""Chooses and opens the backend that the options ask for."""

from contextlib import ExitStack, closing
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.llm.batch import BatchBackend
from sotakit.llm.calls import Backend
from sotakit.llm.connection import Connection
from sotakit.llm.endpoint import Endpoint, Served
from sotakit.llm.in_process import VllmBackend
from sotakit.llm.options import LLMOptions
from sotakit.llm.presets import Preset
from sotakit.llm.probe import probe
from sotakit.llm.server import ServerBackend


def open_backend(
    options: LLMOptions, preset: Preset, endpoint: Endpoint | None, stack: ExitStack, batches: Path | None = None
) -> tuple[Backend, Served | None]:
    """`batches` is the file that remembers what was sent to the Batch API, if that is to be used."""
    if options.backend == "vllm":
        return VllmBackend(preset, options.window), None
    if endpoint is None:
        raise SotakitError(f"{options.model}: where does it run? Give its server's --base-url, or --backend vllm.")
    connection = stack.enter_context(closing(Connection(endpoint)))
    served = probe(connection, preset, str(options.model))
    preset = preset.model_copy(update={"name": served.name})
    if batches:
        return BatchBackend(connection, preset, batches), served
    return ServerBackend(connection, preset, served.window), served
