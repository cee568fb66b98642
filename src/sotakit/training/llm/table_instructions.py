"""The instruction set for a prompt that labels tables: `extract`'s own prompts, with table labels as the replies."""

import logging
from collections import Counter
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.extractors.model import TablesModel
from sotakit.extractors.prompted.pool import papers_with_table_labels
from sotakit.extractors.prompted.tables.labels import perfect_reply
from sotakit.extractors.prompted.tables.prompt_builder import TablesPromptBuilder, worth_asking
from sotakit.llm.templates import Prompt
from sotakit.readers import read_paper
from sotakit.tables.gold import result_tables
from sotakit.training.corpus import Example
from sotakit.training.llm.instructions import InstructionSet, Made
from sotakit.training.llm.options import TuningOptions

log = logging.getLogger("sotakit")


class TableInstructionSet(InstructionSet):
    def corpus(self, folders: list[Path]) -> list[Example]:
        papers = (paper for folder in folders for paper in papers_with_table_labels(folder))
        return [Example(paper.source, [], 0, False, paper.cells) for paper in papers]

    def _add(self, made: Made, example: Example, tables: TablesModel) -> None:
        """A table that has no labels is not shown, since nothing says that it holds no scores."""
        paper = read_paper(example.source)
        labelled = {table.table: table for table in result_tables(paper, example.cells, "gold")}
        asked = [index for index in worth_asking(paper) if index in labelled]
        for config in self._dealt(made.place):
            if (plan := TablesPromptBuilder(config, self.served_model).plan(paper, asked)) is None:
                return
            for question in plan.questions:
                reply = perfect_reply(paper, question.context, labelled)
                if (tokens := self.served_model.tokenizer(reply)) < plan.reply_tokens:
                    made.add(question.messages, reply, question.tokens + tokens)
                else:
                    made.counts.update(long_replies=1)

    def _report(self, counts: Counter[str]) -> None:
        super()._report(counts)
        if counts["long_replies"]:
            log.warning("%d example(s) with too long a reply are left out; raise --window", counts["long_replies"])


def instruction_set(options: TuningOptions, tables: TablesModel, *, is_local: bool) -> InstructionSet:
    """Of the kind that the prompts ask for."""
    kinds = {name != "frames" and Prompt.load(name).labels_tables for name in options.prompt or ()}
    if len(kinds) > 1:
        raise SotakitError("a prompt that labels tables needs other gold than the rest. Train on one kind at a time.")
    return (TableInstructionSet if True in kinds else InstructionSet)(options, tables, is_local=is_local)
