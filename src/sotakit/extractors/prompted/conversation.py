"""Asks the model for one paper's results, with one repair for a bad reply."""

from dataclasses import dataclass

from sotakit.errors import PaperFailure
from sotakit.extractors.contexts import Context
from sotakit.extractors.prompted.asking import Asking, Exchange
from sotakit.extractors.prompted.plan import Plan
from sotakit.extractors.prompted.prompt_builder import PreparedPaper, PromptBuilder
from sotakit.llm.calls import Reply
from sotakit.llm.client import Client
from sotakit.llm.replies import Reading, read_reply
from sotakit.llm.schema import Row


@dataclass(frozen=True, slots=True)
class ReplyRow:
    row: Row
    cited: tuple[int, int] | None


def _read(reply: Reply, exchange: Exchange) -> Reading:
    reading = read_reply(reply.text)
    if reply.finish_reason == "length" and not reading.rows and reading.problem:
        reading.problem += f", and it was cut off at {exchange.sent[-1].reply_tokens} tokens"
    reading.cut_off |= reply.finish_reason == "length" and not reply.text.rstrip().endswith(("}", "]", "```"))
    return reading


class Conversation(Asking[Context, ReplyRow]):
    def __init__(self, builder: PromptBuilder, client: Client, prepared: PreparedPaper) -> None:
        super().__init__(builder.config, builder.served_model, client, prepared.paper.id)
        self.builder, self.prepared = builder, prepared

    def _plan_for(self, window: int | None) -> Plan[Context] | None:
        return self.builder.prepare(self.prepared.paper, self.prepared.ranking, window).plan

    def _usable(self, exchange: Exchange) -> Reading:
        reply = exchange.ask()
        reading = _read(reply, exchange)
        if reading.problem is None:
            return reading
        repaired = _read(exchange.repair(reply, reading.problem), exchange)
        best = repaired if repaired.problem is None or len(repaired.rows) >= len(reading.rows) else reading
        if best.problem and not best.rows:
            raise PaperFailure(f"the model's reply cannot be used, even after a repair request: {best.problem}")
        if best.problem:
            self.warnings.append(f"a part of the model's reply is invalid and was left out: {best.problem}")
        return best

    def _items_of(self, exchange: Exchange, shown: Context) -> list[ReplyRow]:
        reading = self._usable(exchange)
        if reading.cut_off and reading.rows:
            self.warnings.append(
                f"the model's reply was cut off; its {len(reading.rows)} complete result(s) are kept. "
                "Raise --reply-tokens for the rest"
            )
        return [ReplyRow(row, shown.ids.get((row.source or "").strip("[] ").lower())) for row in reading.rows]
