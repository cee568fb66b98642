"""Asks a server what it serves, before any paper is sent."""

from typing import Any

from sotakit.errors import SotakitError
from sotakit.llm.connection import Connection
from sotakit.llm.endpoint import Served
from sotakit.llm.faults import Transient, Unreachable, unreachable
from sotakit.llm.presets import Preset

_KINDS = {"vllm": "vllm", "llamacpp": "llama.cpp", "library": "ollama"}  # by `owned_by`
_PROBE_SECONDS = 15


def _listed(connection: Connection) -> list[dict[str, Any]]:
    timeout = min(connection.endpoint.timeout, _PROBE_SECONDS)
    try:
        answer: Any = connection.call(
            lambda: connection.client.get("/models", cast_to=object, options={"timeout": timeout}),
            min(connection.endpoint.retries, 3),
        )
        return [entry for entry in answer["data"] if isinstance(entry["id"], str)]
    except Unreachable as fault:
        raise unreachable(connection.endpoint, fault) from None
    except (Transient, SotakitError, LookupError, TypeError):
        return []  # the list is optional, and some keys may not read it; the first call will tell


def probe(connection: Connection, preset: Preset, given: str) -> Served:
    """A preset goes by whichever of its names the server lists."""
    listed = {} if connection.endpoint.is_openai else {entry["id"]: entry for entry in _listed(connection)}
    names = (given, preset.name, *preset.aliases)
    name = next((name for name in names if name in listed or f"{name}:latest" in listed), preset.name)
    entry = listed.get(name) or listed.get(f"{name}:latest") or {}
    if not entry and len(listed) == 1:
        entry = next(iter(listed.values()))  # llama.cpp serves its one model under any name
    meta = entry.get("meta")
    window = entry.get("max_model_len") or (meta.get("n_ctx") if isinstance(meta, dict) else None)
    return Served(name, _KINDS.get(str(entry.get("owned_by"))), window if isinstance(window, int) else None)
