"""Answers papers with an LLM: worker processes read and prepare them while threads wait for the replies."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sotakit.executors import Workers, overlapped
from sotakit.extractors.assembly import assemble
from sotakit.extractors.claim import Claim
from sotakit.extractors.grounding import claimed_by
from sotakit.extractors.model import TablesModel
from sotakit.extractors.prompted.aggregate import agreed_claims, results_of
from sotakit.extractors.prompted.config import PromptConfig
from sotakit.extractors.prompted.conversation import Conversation
from sotakit.extractors.prompted.prompt_builder import PreparedPaper, PromptBuilder
from sotakit.extractors.prompted.tables.prompt_builder import TablesPromptBuilder
from sotakit.extractors.weighing import weighed_claims
from sotakit.listing.bundle import FIRST_RULE
from sotakit.llm.calls import Pending
from sotakit.llm.client import Client
from sotakit.paper import Answer, Result
from sotakit.readers import PaperInput
from sotakit.runs.runner import alone, each_alone, read_into
from sotakit.runs.table_prompting import PreparedTables, prepare_tables, tables_answer
from sotakit.runs.writer import RunWriter
from sotakit.tables.renaming import with_claimed_names, with_users_names


@dataclass(frozen=True, slots=True)
class _Work:
    given: PaperInput
    source: dict[str, Any]
    prepared: PreparedPaper


def _prepare(builder: PromptBuilder, folder: Path, given: PaperInput) -> _Work:
    paper, source = read_into(folder, given, builder.config.tables)
    return _Work(given, source, builder.prepare(paper))


def _results(claims: list[Claim], model: TablesModel, prepared: PreparedPaper, frame: str) -> list[Result]:
    bundle, grounder, ranking = model.bundle, model.grounder(prepared.paper, prepared.probabilities), prepared.ranking
    if ranking is None or not bundle.weighs_claims:
        return results_of(claims, grounder, frame)
    weigh = partial(weighed_claims, ranking=ranking, corpus=bundle.corpus, forests=bundle.forests, grounder=grounder)
    return results_of(claims, grounder, frame, weigh)


def _ask(builder: PromptBuilder, client: Client, work: _Work) -> Answer:
    prepared, config = work.prepared, builder.config
    answer = Answer(prepared.paper.id, "unanswerable", None, list(prepared.paper.warnings), [], work.source, [])
    if prepared.plan is None:
        answer.warnings.append("the prefilter found no sign of results, so the model was not asked")
        return answer
    try:
        replies = Conversation(builder, client, prepared).ask(prepared.plan)
    except Pending as waiting:
        return Answer(answer.paper, "pending", str(waiting), source=work.source)
    answer.warnings[:0] = replies.warnings
    if claims := agreed_claims(replies.samples, config.tables.namer, answer.warnings):
        paper, benchmarks = prepared.paper, config.tables.benchmarks
        claimed = _results(claims, config.tables, prepared, replies.frame)
        for labelled in config.tables.label(paper, answer.warnings) if config.all_rows else ():
            answer.tables.append(with_users_names(paper, with_claimed_names(paper, labelled, claimed), benchmarks))
        answer.results = assemble(
            paper, answer.tables, claimed, all_rows=config.all_rows,
            benchmarks=benchmarks, min_confidence=config.min_confidence, warnings=answer.warnings,
            rule=config.tables.bundle.rules.get("claims", FIRST_RULE),
        )  # fmt: skip
        answer.status = "results" if answer.results else "unanswerable"
        answer.claims = [claimed_by(claim) for claim in claims]
    return answer


def _answer(ask: Callable[[Any], Answer], work: _Work | PreparedTables | Answer) -> Answer:
    return work if isinstance(work, Answer) else alone(work.given, partial(ask, work))


def _halves(
    builder: PromptBuilder, client: Client, folder: Path
) -> tuple[Callable[[PaperInput], Any], Callable[..., Answer]]:
    """What a worker process does with a paper, and what a thread then does with that."""
    if builder.config.prompt.labels_tables:
        of_tables = TablesPromptBuilder(builder.config, builder.served_model, builder.pool)
        return partial(prepare_tables, of_tables, folder), partial(tables_answer, of_tables, client)
    return partial(_prepare, builder, folder), partial(_ask, builder, client)


@dataclass(frozen=True, slots=True)
class Prompted:
    config: PromptConfig

    def identity(self) -> dict[str, Any]:
        return self.config.identity()

    def answers(self, writer: RunWriter, papers: list[PaperInput], jobs: Workers) -> Generator[Answer, None, None]:
        if not papers and not self.config.options.uses_files:  # files are written and checked all the same
            return
        from sotakit.runs.session import session

        with session(self.config, writer, jobs) as (builder, client):
            _ = self.config.tables.bundle  # loaded once, before the workers fork and the threads start
            prepare, ask = _halves(builder, client, writer.folder.absolute())
            with closing(each_alone(prepare, papers, jobs)) as to_ask:
                yield from overlapped(partial(_answer, ask), to_ask, builder.served_model.concurrency)
