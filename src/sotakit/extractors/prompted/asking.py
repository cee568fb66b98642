"""What asking about a paper takes with any prompt: every part and sample, a repair, less text after an overflow."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

from sotakit.errors import PaperFailure
from sotakit.extractors.prompted.config import PromptConfig
from sotakit.extractors.prompted.plan import Plan, Shown, request_for
from sotakit.extractors.prompted.served_model import ServedModel
from sotakit.llm.asking import answer_to
from sotakit.llm.calls import Overflow, Pending, Reply, Request, all_or_pending
from sotakit.llm.client import Client

Item = TypeVar("Item")
T = TypeVar("T")

_SHRINKINGS = 6
_QUOTED_REPLY = 200  # characters of a bad reply that are sent back when all of it does not fit


@dataclass(frozen=True)
class Replies(Generic[Item]):
    samples: list[list[Item]]  # each with all the parts merged
    frame: str
    warnings: list[str]


@dataclass
class Exchange:
    """One question's request, and its repair if it needs one."""

    config: PromptConfig
    served_model: ServedModel
    client: Client
    paper: str
    part: int
    window: int | None
    sent: list[Request]

    def _reply(self, purpose: str) -> Reply:
        """To the last request in `sent`, to which the one that was answered is added if it is another."""
        about = {"paper": self.paper, "part": self.part, "purpose": purpose}
        may_grow = self.config.options.reply_tokens is None
        request, reply = answer_to(self.client, self.sent[-1], window=self.window, may_grow=may_grow, **about)
        if request != self.sent[-1]:
            self.sent.append(request)
        return reply

    def ask(self) -> Reply:
        return self._reply("extract")

    def repair(self, reply: Reply, problem: str) -> Reply:
        request, window = self.sent[-1], self.window
        count, complaint = self.served_model.tokenizer, self.config.repair.render(problem=problem)
        for quoted in (reply.text.strip(), reply.text.strip()[:_QUOTED_REPLY]):
            tokens = request.prompt_tokens + count(quoted) + count(complaint) + 16
            if window is None or tokens + request.reply_tokens <= window:
                break
        # Mistral's chat template refuses an empty turn.
        turns = [{"role": "assistant", "content": quoted or "(no reply)"}, {"role": "user", "content": complaint}]
        room = request.reply_tokens if window is None else max(min(request.reply_tokens, window - tokens), 16)
        self.sent.append(replace(request, messages=request.messages + turns, prompt_tokens=tokens, reply_tokens=room))
        return self._reply("repair")


class Asking(ABC, Generic[Shown, Item]):
    def __init__(self, config: PromptConfig, served_model: ServedModel, client: Client, paper: str) -> None:
        self.config, self.served_model, self.client, self.paper = config, served_model, client, paper
        self.warnings: list[str] = []

    @abstractmethod
    def _items_of(self, exchange: Exchange, shown: Shown) -> list[Item]:
        """What the model says of one part of the paper. Raises `PaperFailure` if that is of no use."""

    @abstractmethod
    def _plan_for(self, window: int | None) -> Plan[Shown] | None:
        """The same paper in a smaller window."""

    def _judge(self, said: list[Item]) -> None:
        """Raises `PaperFailure` if the parts together are of no use."""

    def _forgetting(self, exchanges: list[Exchange], step: Callable[[], T]) -> T:
        """Replies that were no use leave the cache, so that the same command asks again."""
        try:
            return step()
        except Overflow:
            raise
        except PaperFailure:
            self.client.forget(request for exchange in exchanges for request in exchange.sent)
            raise

    def _sample(self, plan: Plan[Shown], sample: int) -> list[Item]:
        exchanges, steps = [], []
        for part, question in enumerate(plan.questions):
            sent = [request_for(self.config, plan, question, sample)]
            exchanges.append(Exchange(self.config, self.served_model, self.client, self.paper, part, plan.window, sent))
            steps.append(
                partial(self._forgetting, exchanges[-1:], partial(self._items_of, exchanges[-1], question.context))
            )
        said = [item for part in all_or_pending(steps) for item in part]
        self._forgetting(exchanges, partial(self._judge, said))
        return said

    def _samples(self, plan: Plan[Shown]) -> list[list[Item]]:
        """Asks everything before it gives up on a pending reply, so that one batch holds all of a paper."""
        wanted = self.config.options.samples
        samples, failures, pending = [], [], None
        for sample in range(wanted):
            try:
                samples.append(self._sample(plan, sample))
            except Pending as waiting:
                pending = waiting
            except Overflow:
                raise
            except PaperFailure as failure:
                failures.append(failure)
                if 2 * len(failures) >= wanted:
                    raise
        if pending:
            raise pending
        if failures:
            self.warnings.append(f"{len(failures)} of {wanted} samples failed and had no vote: {failures[0]}")
        return samples

    def ask(self, plan: Plan[Shown]) -> Replies[Item]:
        for tries_left in reversed(range(_SHRINKINGS + 1)):
            self.warnings = list(plan.warnings)
            if plan.window != self.served_model.window:
                self.warnings.insert(
                    0, f"the prompt was too long for the server, so it was shrunk to {plan.window} tokens"
                )
            try:
                samples = self._samples(plan)
                break
            except Overflow as overflow:
                used = max(question.tokens for question in plan.questions) + plan.reply_tokens
                is_explained = overflow.window and overflow.window < used
                window = overflow.window if is_explained else used * (3 if overflow.window else 2) // 4
                try:
                    if not tries_left:
                        raise
                    plan = self._plan_for(window) or plan
                except PaperFailure:
                    raise PaperFailure(f"{overflow}, and it cannot be shrunk further") from None
        return Replies(samples, plan.frame, list(dict.fromkeys(self.warnings)))
