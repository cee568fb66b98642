"""Prepares all that the model may be told about a paper, and fits it into the window."""

from dataclasses import dataclass, field, replace

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.extractors.contexts import Context, Selection, fit, select
from sotakit.extractors.contexts.budget import NoRoom
from sotakit.extractors.evidence_match import Probabilities
from sotakit.extractors.prompted.config import PromptConfig
from sotakit.extractors.prompted.examples import EXAMPLE_TOKENS, Example, example_of
from sotakit.extractors.prompted.hints import by_leaderboard, has_sign_of_results, hinted, named
from sotakit.extractors.prompted.plan import CHAT_TEMPLATE, Plan, Question, reply_room
from sotakit.extractors.prompted.pool import Labelled, Pool
from sotakit.extractors.prompted.served_model import ServedModel
from sotakit.listing.own_names import OwnNames
from sotakit.listing.stages import Ranking
from sotakit.llm.options import SMALLEST_CONTEXT
from sotakit.names.catalogue import Triple
from sotakit.paper import Paper
from sotakit.readers import read_paper

_USUAL_REPLY = 300  # tokens: about five results


@dataclass(frozen=True, slots=True)
class PreparedPaper:
    """What a worker process hands over, so it holds no more than asking, grounding and weighing need."""

    paper: Paper
    probabilities: Probabilities
    plan: Plan[Context] | None  # None if the prefilter found no sign of results
    ranking: Ranking | None = None


@dataclass(frozen=True, slots=True)
class _Material:
    selection: Selection
    hints: list[Triple]
    names: dict[str, list[str]]
    examples: list[Example]

    def lessened(self) -> "_Material":
        if self.hints or self.names:
            return replace(self, hints=self.hints[: len(self.hints) // 2], names=self.names if self.hints else {})
        return replace(self, examples=self.examples[:-1])


@dataclass
class PromptBuilder:
    config: PromptConfig
    served_model: ServedModel
    pool: Pool | None = None
    _examples: dict[Labelled, Example] = field(default_factory=dict)

    def _example(self, labelled: Labelled) -> Example:
        if labelled not in self._examples:
            config = self.config
            try:
                paper = read_paper(labelled.source)
            except UnreadablePaper as error:
                raise SotakitError(f"an example cannot be used: {error}") from error
            ranking = config.tables.rank(paper) if config.context.is_ranked else None
            (context,) = fit(select(paper, config.context, ranking), EXAMPLE_TOKENS, self.served_model.tokenizer)
            grounder = config.tables.grounder(
                paper, ranking.probabilities() if ranking else config.tables.probabilities(paper)
            )
            self._examples[labelled] = example_of(labelled.entries, context, grounder, OwnNames(paper).main)
        return self._examples[labelled]

    def prepare(self, paper: Paper, ranking: Ranking | None = None, window: int | None = None) -> PreparedPaper:
        """`ranking` saves time where a paper is prepared in several ways. `window` overrides the model's."""
        config = self.config
        if ranking is None and (config.is_ranked or config.tables.bundle.weighs_claims):
            ranking = config.tables.rank(paper)
        if ranking and config.options.prefilter and not has_sign_of_results(ranking, config.tables.bundle.forests):
            return PreparedPaper(paper, {}, None)
        examples = self.pool.nearest(paper, config.shots) if self.pool else config.examples
        material = _Material(
            select(paper, config.context, ranking),
            hinted(ranking, config.tables.namer) if ranking and config.has_hints else [],
            named(ranking) if ranking and config.has_hints else {},
            [self._example(labelled) for labelled in examples],
        )
        probabilities = ranking.probabilities() if ranking else config.tables.probabilities(paper)
        plan = self._plan(material, self.served_model.window if window is None else window)
        return PreparedPaper(paper, probabilities, plan, ranking)

    def _render(self, context: str, material: _Material) -> str:
        values = {"context": context, "has_ids": self.config.context.ids, "hints": by_leaderboard(material.hints)}
        return self.config.prompt.render(**values, names=material.names, examples=material.examples)

    def _notes(self, material: _Material, contexts: list[Context], budget: int | None, examples: int) -> list[str]:
        notes = list(material.selection.warnings)
        if contexts[-1].truncated and not (self.config.context.is_ranked and not notes):
            notes.append(f"the context was cut to {len(contexts)} part(s) of {budget} tokens; --parts reads more")
        if examples < self.config.shots:
            notes.append(f"only {examples} of the {self.config.shots} examples could be shown")
        return notes

    def _plan(self, material: _Material, window: int | None) -> Plan[Context]:
        """In a small window the paper comes first: hints give way to it, and then examples."""
        count, options = self.served_model.tokenizer, self.config.options
        budget = options.context_tokens or self.config.context.tokens
        reply_tokens = reply_room(self.config, window, is_shrunk=window != self.served_model.window)
        while True:
            overhead = count(self._render("", material)) + CHAT_TEMPLATE
            if window is None:
                break
            room = window - reply_tokens - overhead
            if room >= min(budget or window, window // 4) or not (
                material.hints or material.names or material.examples
            ):
                budget = min(budget or room, room)
                break
            material = material.lessened()
        if budget is not None and budget < SMALLEST_CONTEXT:
            raise NoRoom(f"a window of {window} tokens has no room for it beside the prompt. Use a larger window")
        contexts = fit(material.selection, budget, count, options.parts)
        questions = [Question(self._render(c.text, material), overhead + c.tokens, c, _USUAL_REPLY) for c in contexts]
        notes = self._notes(material, contexts, budget, len(material.examples))
        return Plan(questions, window, reply_tokens, self._render("", replace(material, hints=[], names={})), notes)
