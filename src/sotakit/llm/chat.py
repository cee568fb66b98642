"""The chat completions format, which a direct call and a batch share."""

import re
from dataclasses import dataclass, replace
from typing import Any

from sotakit.files import clean
from sotakit.llm.calls import BROKEN_OFF, Reply, Request
from sotakit.llm.endpoint import Endpoint
from sotakit.llm.faults import Complaint, Transient, fault_of
from sotakit.llm.presets import Preset

FORMATS = ("schema", "json", "text")  # strictest first
_LIMIT_PARAMETER = re.compile(r"max_(?:completion_)?tokens")
_NOT_TAKEN = re.compile(r"support|unrecogni|unknown|extra|deprecated", re.I)
_FORMAT_FAULT = re.compile(r"response.format|json.?(?:schema|object|mode)|schema|grammar|structured.output", re.I)


@dataclass(frozen=True, slots=True)
class Dialect:
    """The parameters that a server takes. It starts as the preset says, and gives way when the server objects."""

    reply_tokens_parameter: str
    takes_temperature: bool
    strictest_format: str

    @classmethod
    def of(cls, preset: Preset, *, at_openai: bool = False) -> "Dialect":
        """OpenAI's reasoning models refuse `max_tokens`, and Ollama ignores its successor."""
        is_open = at_openai and "reply_tokens_parameter" not in preset.model_fields_set
        parameter = "max_completion_tokens" if is_open else preset.reply_tokens_parameter
        return cls(parameter, preset.takes_temperature, preset.reply_format)

    def format_for(self, request: Request) -> str:
        return max(request.reply_format, self.strictest_format, key=FORMATS.index)

    def conceded(self, request: Request, objection: str) -> "Dialect | None":
        """The dialect without the parameter that the server objects to; None if that is not the trouble."""
        named = _LIMIT_PARAMETER.search(objection)  # the first is refused, and a second is advised
        if named and named[0] == self.reply_tokens_parameter and _NOT_TAKEN.search(objection):
            other = "max_completion_tokens" if named[0] == "max_tokens" else "max_tokens"
            return replace(self, reply_tokens_parameter=other)
        if "temperature" in objection.lower() and self.takes_temperature:
            return replace(self, takes_temperature=False)
        if _FORMAT_FAULT.search(objection) and self.format_for(request) != "text":
            return replace(self, strictest_format=FORMATS[FORMATS.index(self.format_for(request)) + 1])
        return None

    def described(self, request: Request) -> str:
        temperature = "" if self.takes_temperature else ", no temperature"
        return f"{self.reply_tokens_parameter}, reply format {self.format_for(request)}{temperature}"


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


def _usage(usage: dict[str, Any]) -> dict[str, Any]:
    prompt, reply, total = (_count(usage.get(f"{name}_tokens")) for name in ("prompt", "completion", "total"))
    if prompt is not None and total is not None and total > prompt:
        reply = max(reply or 0, total - prompt)  # Gemini counts its thinking only in the total
    details = usage.get("prompt_tokens_details") or {}
    cache = {name: _count(details.get(name)) or 0 for name in ("cached_tokens", "cache_write_tokens")}
    return {"prompt_tokens": prompt, "reply_tokens": reply} | cache


def reply_of(body: Any, reply_format: str, endpoint: Endpoint) -> Reply:
    """Gateways report a provider's failure with status 200, in the body or in its choice."""
    whole = body[0] if isinstance(body, list) and body else body
    if isinstance(whole, dict) and whole.get("error"):
        raise fault_of(None, body, {}, endpoint)
    try:
        choice = body["choices"][0]
        reason = choice.get("finish_reason")
        if choice.get("error") or reason in BROKEN_OFF:
            cause = Complaint.of(None, choice["error"], endpoint) if choice.get("error") else f"finish_reason {reason}"
            raise Transient(f"the provider failed during its reply ({cause})")
        content = choice["message"].get("content") or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        refusal = choice["message"].get("refusal")
        return Reply(
            clean(text),
            reason,
            clean(str(refusal)) if refusal else None,
            reply_format=reply_format,
            **_usage(body.get("usage") or {}),
        )
    except (LookupError, TypeError, AttributeError):
        raise Transient("the server's answer is not a chat completion") from None
