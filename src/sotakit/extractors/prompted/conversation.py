"""Asks the model about one paper: every part and sample, one repair for a bad reply, less text after an overflow."""

from dataclasses import dataclass, replace
from functools import partial

from sotakit.errors import PaperFailure
from sotakit.extractors.prompted.briefing import Brief, Briefer, Plan, Question
from sotakit.extractors.prompted.method import Method
from sotakit.llm.asking import answer_to
from sotakit.llm.calls import Overflow, Pending, Reply, Request, all_or_pending
from sotakit.llm.client import Client
from sotakit.llm.replies import Reading, read_reply
from sotakit.llm.schema import Row, reply_schema

_SHRINKINGS = 6
_QUOTED_REPLY = 200  # characters of a bad reply that are sent back when all of it does not fit


@dataclass(frozen=True, slots=True)
class Said:
    row: Row
    cited: tuple[int, int] | None


@dataclass(frozen=True, slots=True)
class Hearing:
    samples: list[list[Said]]  # each with all the parts merged
    frame: str
    warnings: list[str]


def request_for(method: Method, plan: Plan, question: Question, sample: int) -> Request:
    asked = method.temperature, method.options.reply_format, reply_schema()
    return Request(question.messages, plan.reply_tokens, *asked, sample, question.tokens, method.options.repeat)


class Conversation:
    def __init__(self, briefer: Briefer, client: Client, brief: Brief) -> None:
        self.briefer, self.client, self.brief = briefer, client, brief
        self.method = briefer.method
        self.warnings: list[str] = []

    def _read(self, sent: list[Request], part: int, purpose: str, window: int | None) -> tuple[Reply, Reading]:
        """Of the last request in `sent`, to which the one that was answered is added if it is another."""
        about = {"paper": self.brief.paper.id, "part": part, "purpose": purpose}
        may_grow = self.method.options.reply_tokens is None
        request, reply = answer_to(self.client, sent[-1], window=window, may_grow=may_grow, **about)
        if request != sent[-1]:
            sent.append(request)
        reading = read_reply(reply.text)
        if reply.finish_reason == "length" and not reading.rows and reading.problem:
            reading.problem += f", and it was cut off at {request.reply_tokens} tokens"
        reading.cut_off |= reply.finish_reason == "length" and not reply.text.rstrip().endswith(("}", "]", "```"))
        return reply, reading

    def _repair_request(self, request: Request, reply: Reply, problem: str, window: int | None) -> Request:
        count, complaint = self.briefer.hosting.tokenizer, self.method.repair.render(problem=problem)
        for quoted in (reply.text.strip(), reply.text.strip()[:_QUOTED_REPLY]):
            tokens = request.prompt_tokens + count(quoted) + count(complaint) + 16
            if window is None or tokens + request.reply_tokens <= window:
                break
        # Mistral's chat template refuses an empty turn.
        turns = [{"role": "assistant", "content": quoted or "(no reply)"}, {"role": "user", "content": complaint}]
        room = request.reply_tokens if window is None else max(min(request.reply_tokens, window - tokens), 16)
        return replace(request, messages=request.messages + turns, prompt_tokens=tokens, reply_tokens=room)

    def _usable(self, sent: list[Request], part: int, window: int | None) -> Reading:
        reply, reading = self._read(sent, part, "extract", window)
        if reading.problem is None:
            return reading
        sent.append(self._repair_request(sent[-1], reply, reading.problem, window))
        repaired = self._read(sent, part, "repair", window)[1]
        best = repaired if repaired.problem is None or len(repaired.rows) >= len(reading.rows) else reading
        if best.problem and not best.rows:
            raise PaperFailure(f"the model's reply cannot be used, even after a repair request: {best.problem}")
        if best.problem:
            self.warnings.append(f"a part of the model's reply is invalid and was left out: {best.problem}")
        return best

    def _answer(self, plan: Plan, question: Question, part: int, sample: int) -> list[Said]:
        sent = [request_for(self.method, plan, question, sample)]
        try:
            reading = self._usable(sent, part, plan.window)
        except Overflow:
            raise
        except PaperFailure:
            self.client.forget(sent)
            raise
        if reading.cut_off and reading.rows:
            self.warnings.append(
                f"the model's reply was cut off; its {len(reading.rows)} complete result(s) are kept. "
                "Raise --reply-tokens for the rest"
            )
        return [Said(row, question.context.ids.get((row.source or "").strip("[] ").lower())) for row in reading.rows]

    def _samples(self, plan: Plan) -> list[list[Said]]:
        """Asks everything before it gives up on a pending reply, so that one batch holds all of a paper."""
        wanted = self.method.options.samples
        samples, failures, pending = [], [], None
        for sample in range(wanted):
            steps = (partial(self._answer, plan, asked, part, sample) for part, asked in enumerate(plan.questions))
            try:
                samples.append([said for part in all_or_pending(steps) for said in part])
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

    def hear(self, plan: Plan) -> Hearing:
        for tries_left in reversed(range(_SHRINKINGS + 1)):
            self.warnings = list(plan.warnings)
            if plan.window != self.briefer.hosting.window:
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
                    plan = self.briefer.brief(self.brief.paper, window=window).plan or plan
                except PaperFailure:
                    raise PaperFailure(f"{overflow}, and it cannot be shrunk further") from None
        return Hearing(samples, plan.frame, list(dict.fromkeys(self.warnings)))
