"""What an LLM would be shown and what that would cost, with no call to it and no run."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from sotakit.executors import in_order
from sotakit.extractors.contexts import ContextDefinition, fit, load_context, select
from sotakit.extractors.model import TablesModel
from sotakit.extractors.prompted.config import PromptConfig, endpoint_of
from sotakit.extractors.prompted.plan import Plan, Question, request_for
from sotakit.extractors.prompted.pool import Pool
from sotakit.extractors.prompted.prompt_builder import PromptBuilder
from sotakit.extractors.prompted.served_model import ServedModel
from sotakit.extractors.prompted.tables.prompt_builder import TablesPromptBuilder
from sotakit.llm.options import LLMOptions
from sotakit.llm.presets import Preset, preset_for
from sotakit.llm.tokens import Tokenizer
from sotakit.paper import Answer
from sotakit.readers import PaperInput, read_paper
from sotakit.runs.parse_cache import parsed
from sotakit.runs.runner import each_alone
from sotakit.runs.table_prompting import divided

_USUAL_PROMPT = 1000  # tokens beside the context


@dataclass(frozen=True, slots=True)
class _Showing:
    definition: ContextDefinition
    budget: int | None
    tokenizer: Tokenizer
    tables: TablesModel

    def __call__(self, given: PaperInput) -> dict[str, Any]:
        paper = read_paper(given)
        selection = select(paper, self.definition, self.tables.rank(paper) if self.definition.is_ranked else None)
        (context,) = fit(selection, self.budget, self.tokenizer)
        shown = {"paper": paper.id, "text": context.text, "tokens": context.tokens, "truncated": context.truncated}
        return shown | {"tokenizer": self.tokenizer.name, "warnings": selection.warnings, "error": None}


def _served_model(options: LLMOptions) -> tuple[Preset, ServedModel]:
    """A server is asked only if the user names one."""
    preset = preset_for(options.model) if options.model else Preset(name="any")
    endpoint, served = endpoint_of(options, preset), None
    if endpoint and options.base_url:
        from sotakit.llm.connection import Connection
        from sotakit.llm.probe import probe

        with closing(Connection(endpoint)) as connection:
            served = probe(connection, preset, options.model or "")
    return preset, ServedModel.of(options, preset, endpoint, served)


def contexts_of(
    papers: list[PaperInput], options: LLMOptions, tables: TablesModel, jobs: int | None
) -> Iterator[dict[str, Any]]:
    definition = load_context(options.context)
    preset, served_model = _served_model(options)
    budgets = [options.context_tokens or definition.tokens]
    if window := served_model.window:
        budgets.append(max(window - min(preset.reply_tokens, window // 4) - _USUAL_PROMPT, window // 4))
    showing = _Showing(definition, min(filter(None, budgets), default=None), served_model.tokenizer, tables)
    nothing: dict[str, Any] = {"text": None, "tokens": 0, "truncated": False, "tokenizer": None, "warnings": []}
    outcomes = (
        {"paper": outcome.paper, **nothing, "error": outcome.error} if isinstance(outcome, Answer) else outcome
        for outcome in each_alone(showing, papers, jobs)
    )
    numbers = {given.id: number for number, given in enumerate(papers)}
    return in_order((numbers[outcome["paper"]], outcome) for outcome in outcomes)


def _planned(builder: PromptBuilder | TablesPromptBuilder, given: PaperInput) -> tuple[str, Plan[Any] | None]:
    paper = parsed(given).paper
    if isinstance(builder, TablesPromptBuilder):
        return given.id, builder.plan(paper, divided(builder.config, paper, [])[0])
    return given.id, builder.prepare(paper).plan


def _request_keys(config: PromptConfig, plan: Plan[Any]) -> Iterator[tuple[Question[Any], str]]:
    options = config.options
    backend = config.preset.identity(config.endpoint and config.endpoint.url)
    for question in plan.questions:
        for sample in range(options.samples):
            yield question, request_for(config, plan, question, sample).key(backend)


def dry_run(
    papers: list[PaperInput], config: PromptConfig, jobs: int | None, sent: set[str] | None = None
) -> dict[str, Any]:
    """Equal requests count once. `sent` carries them from one forecast to the next."""
    sent = set() if sent is None else sent
    options, prices = config.options, config.preset.prices
    served_model = ServedModel.of(options, config.preset, config.endpoint, None)
    pool = Pool.of(config.examples, "", None, jobs) if options.examples and config.examples else None
    totals = dict.fromkeys(("prefiltered", "calls", "prompt_tokens", "usual_reply_tokens", "max_reply_tokens"), 0)
    failures: dict[str, str | None] = {}
    first: tuple[str, str] | None = None
    builder = (TablesPromptBuilder if config.prompt.labels_tables else PromptBuilder)(config, served_model, pool)
    for outcome in each_alone(partial(_planned, builder), papers, jobs):
        if isinstance(outcome, Answer):
            failures[outcome.paper] = outcome.error
            continue
        paper, plan = outcome
        if plan is None:
            totals["prefiltered"] += 1
            continue
        first = min(filter(None, (first, (paper, plan.questions[0].prompt))))
        for question, key in _request_keys(config, plan):
            if key not in sent:
                sent.add(key)
                totals["calls"] += 1
                totals["prompt_tokens"] += question.tokens
                totals["usual_reply_tokens"] += min(question.usual_reply, plan.reply_tokens)
                totals["max_reply_tokens"] += plan.reply_tokens
    asked, batch = totals["prompt_tokens"], options.is_batched
    costs = {
        name: round(prices.cost(asked, totals[replies], batch=batch), 6) if prices else None
        for name, replies in (("cost", "usual_reply_tokens"), ("max_cost", "max_reply_tokens"))
    }
    about = {"papers": len(papers), "tokenizer": served_model.tokenizer.name, "window": served_model.window}
    paper_id, prompt = first or (None, None)
    return about | totals | costs | {"failed": failures, "paper": paper_id, "prompt": prompt}
