"""Asks the model to label one paper's tables, with one repair for the tables that it leaves unexplained."""

from dataclasses import replace

from sotakit.errors import PaperFailure
from sotakit.extractors.prompted.asking import Asking, Exchange
from sotakit.extractors.prompted.tables.copied import ExampleNames
from sotakit.extractors.prompted.tables.excerpts import Excerpt
from sotakit.extractors.prompted.tables.labels import Labelling, labelling_of, unlabelled
from sotakit.extractors.prompted.tables.prompt_builder import TablesPlan, TablesPromptBuilder
from sotakit.llm.calls import Reply
from sotakit.llm.client import Client
from sotakit.llm.table_replies import TableLabels, read_tables
from sotakit.paper import Paper

_MOST_PROBLEMS = 3  # of a table, in a complaint or a warning
_UNUSABLE = "the model's reply cannot be used, even after a repair request"


def _problems(labellings: list[Labelling]) -> list[str]:
    return [problem for labelling in labellings for problem in labelling.problems[:_MOST_PROBLEMS]]


def _shortfall(labelling: Labelling) -> tuple[bool, int, int]:
    return labelling.kind is None, labelling.unexplained, len(labelling.problems)


class TablesConversation(Asking[list[Excerpt], Labelling]):
    def __init__(
        self, builder: TablesPromptBuilder, client: Client, paper: Paper, tables: list[int], frame: str
    ) -> None:
        super().__init__(builder.config, builder.served_model, client, paper.id)
        self.builder, self.document, self.tables = builder, paper, tables
        self.examples = ExampleNames(frame, paper, builder.config.tables.benchmarks)

    def _plan_for(self, window: int | None) -> TablesPlan | None:
        return self.builder.plan(self.document, self.tables, window)

    def _labelling(self, labels: TableLabels | None, excerpt: Excerpt) -> Labelling:
        table = self.document.tables[excerpt.table]
        if labels is None:
            return unlabelled(table, excerpt)
        if labels.kind != "other" and (copied := self.examples.copied_in(labels)):
            # The regions come from the example too, so none of the labels is kept.
            problem = f"table {labels.table}: {copied[0][:40]!r} is copied from an example, and is not in this paper"
            return replace(unlabelled(table, excerpt), problems=[problem])
        return labelling_of(labels, table, excerpt)

    def _read(self, reply: Reply, exchange: Exchange, shown: list[Excerpt]) -> tuple[list[Labelling], list[str]]:
        """A labelling for each excerpt, and what is wrong with the reply as a whole. A table's last labels count."""
        reading = read_tables(reply.text)
        said = {labels.table - 1: labels for labels in reading.tables}
        labellings = [self._labelling(said.pop(excerpt.table, None), excerpt) for excerpt in shown]
        problems = [f"there is no table {index + 1!s:.10} here" for index in said]
        if any(labelling.kind is None for labelling in labellings):
            problems += reading.problems
            if reply.finish_reason == "length":
                problems.insert(0, f"the reply was cut off at {exchange.sent[-1].reply_tokens} tokens")
        return labellings, problems[:_MOST_PROBLEMS]

    def _items_of(self, exchange: Exchange, shown: list[Excerpt]) -> list[Labelling]:
        reply = exchange.ask()
        first, general = self._read(reply, exchange, shown)
        if not (problems := general + _problems(first)):
            return first
        second, general = self._read(exchange.repair(reply, "; ".join(problems)), exchange, shown)
        best = [min(new, old, key=_shortfall) if old.problems else old for old, new in zip(first, second, strict=True)]
        summary = "; ".join(general + _problems(best))
        if all(labelling.kind is None for labelling in best):
            raise PaperFailure(f"{_UNUSABLE}: {summary}")
        if _problems(best):
            count = sum(labelling.unexplained for labelling in best)
            outcome = f"{count} number(s) stay unexplained and are left out" if count else "some labels are left out"
            self.warnings.append(f"even after a repair request, {outcome}: {summary}")
        return best

    def _judge(self, said: list[Labelling]) -> None:
        """Numbers that are left unexplained must not make a paper seem to have no results."""
        if any(labelling.unexplained for labelling in said) and not any(labelling.scores for labelling in said):
            raise PaperFailure(f"{_UNUSABLE}: {'; '.join(_problems(said)[:_MOST_PROBLEMS])}")
