"""What the model is to be asked about one paper, whatever the prompt."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from sotakit.extractors.prompted.config import PromptConfig
from sotakit.llm.calls import Message, Request

Shown = TypeVar("Shown")

CHAT_TEMPLATE = 48  # tokens that a server wraps around a message


@dataclass(frozen=True)
class Question(Generic[Shown]):
    prompt: str
    tokens: int
    context: Shown  # what the prompt shows of the paper
    usual_reply: int  # tokens, for a forecast

    @property
    def messages(self) -> list[Message]:
        return [{"role": "user", "content": self.prompt}]  # one turn suits every chat template


@dataclass(frozen=True)
class Plan(Generic[Shown]):
    questions: list[Question[Shown]]  # one for each part of the paper
    window: int | None
    reply_tokens: int
    frame: str  # the prompt without the paper and the hints
    warnings: list[str]


def reply_room(config: PromptConfig, window: int | None, *, is_shrunk: bool) -> int:
    given, usual = config.options.reply_tokens, config.preset.reply_tokens
    if window is None:
        return given or usual
    if given:
        return min(given, window // 2) if is_shrunk else given
    return min(usual, window // 4)


def request_for(config: PromptConfig, plan: Plan[Shown], question: Question[Shown], sample: int) -> Request:
    asked = config.temperature, config.options.reply_format, config.schema
    return Request(question.messages, plan.reply_tokens, *asked, sample, question.tokens, config.options.repeat)
