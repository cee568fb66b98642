"""The chat completions format, which a direct call and a batch share."""

from dataclasses import dataclass
from typing import Any

from sotakit.files import clean
from sotakit.llm.calls import Reply, Request
from sotakit.llm.faults import Transient
from sotakit.llm.presets import Preset

FORMATS = ("schema", "json", "text")  # strictest first


@dataclass(frozen=True, slots=True)
class Dialect:
    """The parameters that a server takes. It starts as the preset says, and gives way when the server objects."""

    reply_tokens_parameter: str
    takes_temperature: bool
    strictest_format: str

    @classmethod
    def of(cls, preset: Preset) -> "Dialect":
        return cls(preset.reply_tokens_parameter, preset.takes_temperature, preset.reply_format)

    def format_for(self, request: Request) -> str:
        return max(request.reply_format, self.strictest_format, key=FORMATS.index)


def chat_body(request: Request, preset: Preset, dialect: Dialect) -> dict[str, Any]:
    body: dict[str, Any] = {"model": preset.name, "messages": request.messages}
    body[dialect.reply_tokens_parameter] = request.reply_tokens
    if dialect.takes_temperature and request.temperature is not None:
        body["temperature"] = request.temperature
    if dialect.format_for(request) == "schema":
        schema = {"name": "leaderboard", "strict": True, "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    elif dialect.format_for(request) == "json":
        body["response_format"] = {"type": "json_object"}
    return preset.parameters | body


def _count(value: Any) -> int | None:
    return value if isinstance(value, int) and value >= 0 else None


def reply_of(body: Any, reply_format: str) -> Reply:
    try:
        choice = body["choices"][0]
        content = choice["message"].get("content") or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        usage = body.get("usage") or {}
        refusal = choice["message"].get("refusal")
        return Reply(
            clean(text),
            choice.get("finish_reason"),
            clean(str(refusal)) if refusal else None,
            _count(usage.get("prompt_tokens")),
            _count(usage.get("completion_tokens")),
            _count((usage.get("prompt_tokens_details") or {}).get("cached_tokens")) or 0,
            reply_format,
        )
    except (LookupError, TypeError, AttributeError):
        raise Transient("the server's answer is not a chat completion") from None
