"""Asks a server what it serves, before any paper is sent."""

from collections.abc import Callable
from typing import Any

from sotakit.errors import SotakitError
from sotakit.llm.connection import Connection
from sotakit.llm.endpoint import Served
from sotakit.llm.faults import Transient, Unreachable, unreachable
from sotakit.llm.presets import Preset

Card = dict[str, Any]

_KINDS = {"vllm": "vllm", "llamacpp": "llama.cpp", "library": "ollama"}  # by `owned_by`
_PROBE_SECONDS = 15


def _told(connection: Connection, ask: Callable[[], Any]) -> Card:
    """Empty if the server does not say. Some keys may not ask, and the first real call will tell what is wrong."""
    try:
        answer = ask()
    except Unreachable as fault:
        raise unreachable(connection.endpoint, fault) from None
    except (Transient, SotakitError):
        return {}
    return answer if isinstance(answer, dict) else {}


def _got(connection: Connection, path: str, retries: int = 0) -> Card:
    return _told(connection, lambda: connection.get(path, _PROBE_SECONDS, min(connection.endpoint.retries, retries)))


def _by(key: str, cards: Any) -> dict[str, Card]:
    cards = cards if isinstance(cards, list) else []
    return {card[key]: card for card in cards if isinstance(card, dict) and isinstance(card.get(key), str)}


def _card_of(name: str, cards: dict[str, Card]) -> Card:
    return cards.get(name) or cards.get(f"{name}:latest") or {}


def _window_in(card: Card) -> Any:
    meta = card.get("meta")
    return card.get("max_model_len") or (meta.get("n_ctx") if isinstance(meta, dict) else None)


def _ollamas_window(connection: Connection, name: str) -> Any:
    """Ollama tells the window only of a model that is loaded, and loads one that is sent no prompt."""
    root = connection.endpoint.root

    def loaded() -> Card:
        return _card_of(name, _by("name", _got(connection, f"{root}/api/ps").get("models")))

    if not (card := loaded()):
        _told(connection, lambda: connection.post(f"{root}/api/generate", {"model": name, "stream": False}, retries=0))
        card = loaded()
    return card.get("context_length")


def probe(connection: Connection, preset: Preset, given: str) -> Served:
    """A preset goes by whichever of its names the server lists."""
    if connection.endpoint.is_openai:
        return Served(preset.name)
    listed = _by("id", _got(connection, "/models", retries=3).get("data"))
    name = next((name for name in (given, preset.name, *preset.aliases) if _card_of(name, listed)), preset.name)
    card = _card_of(name, listed)
    if not card and len(listed) == 1:
        card = next(iter(listed.values()))  # llama.cpp serves its one model under any name
    kind = _KINDS.get(str(card.get("owned_by")))
    # To Ollama, `owned_by` is the model's namespace.
    if kind is None and "version" in _got(connection, f"{connection.endpoint.root}/api/version"):
        kind = "ollama"
    if kind == "ollama":
        window = _ollamas_window(connection, name)
    else:
        window = _window_in(card) or _window_in(listed.get(str(card.get("parent")), {}))  # a LoRA adapter's parent
    return Served(name, kind, window if isinstance(window, int) and window > 0 else None)
