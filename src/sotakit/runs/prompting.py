"""Answers papers with an LLM: worker processes read and brief them while threads wait for the replies."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sotakit.executors import Workers, overlapped
from sotakit.extractors.assembly import assemble
from sotakit.extractors.grounding import claimed_by
from sotakit.extractors.prompted.aggregate import results_of, vote
from sotakit.extractors.prompted.config import Method
from sotakit.extractors.prompted.conversation import Conversation
from sotakit.extractors.prompted.prompt_builder import Brief, Briefer
from sotakit.extractors.prompted.tables.prompt_builder import TablesBriefer
from sotakit.llm.calls import Pending
from sotakit.llm.client import Client
from sotakit.paper import Answer
from sotakit.readers import PaperInput
from sotakit.runs.answering import alone, each_alone, read_into
from sotakit.runs.table_prompting import TablesBrief, tables_answer, tables_brief
from sotakit.runs.writer import RunWriter
from sotakit.tables.renaming import with_claimed_names, with_users_names


@dataclass(frozen=True, slots=True)
class _Briefed:
    given: PaperInput
    source: dict[str, Any]
    brief: Brief


def _briefed(briefer: Briefer, folder: Path, given: PaperInput) -> _Briefed:
    paper, source = read_into(folder, given, briefer.method.tables)
    return _Briefed(given, source, briefer.brief(paper))


def _ask(briefer: Briefer, client: Client, briefed: _Briefed) -> Answer:
    brief, method = briefed.brief, briefer.method
    answer = Answer(brief.paper.id, "unanswerable", None, list(brief.paper.warnings), [], briefed.source, [])
    if brief.plan is None:
        answer.warnings.append("the prefilter found no sign of results, so the model was not asked")
        return answer
    try:
        hearing = Conversation(briefer, client, brief).hear(brief.plan)
    except Pending as waiting:
        return Answer(answer.paper, "pending", str(waiting), source=briefed.source)
    answer.warnings[:0] = hearing.warnings
    if claims := vote(hearing.samples, method.tables.namer, answer.warnings):
        grounder = method.tables.grounder(brief.paper, brief.chances)
        paper, benchmarks, claimed = brief.paper, method.tables.benchmarks, results_of(claims, hearing, grounder)
        for labelled in method.tables.label(paper, answer.warnings) if method.uses_labeller else ():
            answer.tables.append(with_users_names(paper, with_claimed_names(paper, labelled, claimed), benchmarks))
        answer.results = assemble(
            paper, answer.tables, claimed, all_rows=method.all_rows,
            benchmarks=benchmarks, min_confidence=method.min_confidence, warnings=answer.warnings,
        )  # fmt: skip
        answer.status = "results" if answer.results else "unanswerable"
        answer.claims = [claimed_by(claim) for claim in claims]
    return answer


def _answer(ask: Callable[[Any], Answer], briefed: _Briefed | TablesBrief | Answer) -> Answer:
    return briefed if isinstance(briefed, Answer) else alone(briefed.given, partial(ask, briefed))


def _halves(
    briefer: Briefer, client: Client, folder: Path
) -> tuple[Callable[[PaperInput], Any], Callable[..., Answer]]:
    """What a worker process does with a paper, and what a thread then does with that."""
    if briefer.method.prompt.labels_tables:
        of_tables = TablesBriefer(briefer.method, briefer.hosting, briefer.pool)
        return partial(tables_brief, of_tables, folder), partial(tables_answer, of_tables, client)
    return partial(_briefed, briefer, folder), partial(_ask, briefer, client)


@dataclass(frozen=True, slots=True)
class Prompted:
    method: Method

    def identity(self) -> dict[str, Any]:
        return self.method.identity()

    def answers(self, writer: RunWriter, papers: list[PaperInput], jobs: Workers) -> Generator[Answer, None, None]:
        if not papers and not self.method.options.uses_files:  # files are written and checked all the same
            return
        from sotakit.runs.session import session

        with session(self.method, writer, jobs) as (briefer, client):
            _ = self.method.tables.bundle  # loaded once, before the workers fork and the threads start
            brief, ask = _halves(briefer, client, writer.folder.absolute())
            with closing(each_alone(brief, papers, jobs)) as briefs:
                yield from overlapped(partial(_answer, ask), briefs, briefer.hosting.concurrency)
