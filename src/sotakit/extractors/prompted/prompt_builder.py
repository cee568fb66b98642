"""Prepares all that the model may be told about a paper, and fits it into the window."""

from dataclasses import dataclass, field, replace

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.extractors.contexts import Context, Selection, fit, select
from sotakit.extractors.contexts.budget import NoRoom
from sotakit.extractors.evidence_match import Chances
from sotakit.extractors.prompted.config import Method
from sotakit.extractors.prompted.examples import EXAMPLE_TOKENS, Example, example_of
from sotakit.extractors.prompted.hints import by_leaderboard, has_sign_of_results, hinted, named
from sotakit.extractors.prompted.plan import CHAT_TEMPLATE, Plan, Question, reply_room
from sotakit.extractors.prompted.pool import Labelled, Pool
from sotakit.extractors.prompted.served_model import Hosting
from sotakit.listing.analysis import View
from sotakit.listing.stages import Ranking
from sotakit.llm.options import SMALLEST_CONTEXT
from sotakit.names.catalogue import Triple
from sotakit.paper import Paper
from sotakit.readers import read_paper

_USUAL_REPLY = 300  # tokens: about five results


@dataclass(frozen=True, slots=True)
class Brief:
    """What a worker process hands over, so it holds no more than asking and grounding need."""

    paper: Paper
    chances: Chances
    plan: Plan[Context] | None  # None if the prefilter found no sign of results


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
class Briefer:
    method: Method
    hosting: Hosting
    pool: Pool | None = None
    _examples: dict[Labelled, Example] = field(default_factory=dict)

    def _example(self, labelled: Labelled) -> Example:
        if labelled not in self._examples:
            method = self.method
            try:
                paper = read_paper(labelled.source)
            except UnreadablePaper as error:
                raise SotakitError(f"an example cannot be used: {error}") from error
            ranking = method.tables.rank(paper) if method.context.is_ranked else None
            view = ranking.view if ranking else View(paper)
            (context,) = fit(select(paper, method.context, ranking), EXAMPLE_TOKENS, self.hosting.tokenizer)
            grounder = method.tables.grounder(paper, ranking.chances() if ranking else method.tables.chances(view))
            self._examples[labelled] = example_of(labelled.entries, context, grounder, view.own.main)
        return self._examples[labelled]

    def brief(self, paper: Paper, ranking: Ranking | None = None, window: int | None = None) -> Brief:
        """`ranking` saves time where a paper is briefed in several ways. `window` overrides the hosting's."""
        method = self.method
        ranking = ranking or (method.tables.rank(paper) if method.is_ranked else None)
        if ranking and method.options.prefilter and not has_sign_of_results(ranking, method.tables.bundle.forests):
            return Brief(paper, {}, None)
        examples = self.pool.nearest(paper, method.shots) if self.pool else method.examples
        material = _Material(
            select(paper, method.context, ranking),
            hinted(ranking) if ranking and method.has_hints else [],
            named(ranking) if ranking and method.has_hints else {},
            [self._example(labelled) for labelled in examples],
        )
        chances = ranking.chances() if ranking else method.tables.chances(View(paper))
        return Brief(paper, chances, self._plan(material, self.hosting.window if window is None else window))

    def _render(self, context: str, material: _Material) -> str:
        values = {"context": context, "has_ids": self.method.context.ids, "hints": by_leaderboard(material.hints)}
        return self.method.prompt.render(**values, names=material.names, examples=material.examples)

    def _notes(self, material: _Material, contexts: list[Context], budget: int | None, examples: int) -> list[str]:
        notes = list(material.selection.warnings)
        if contexts[-1].truncated and not (self.method.context.is_ranked and not notes):
            notes.append(f"the context was cut to {len(contexts)} part(s) of {budget} tokens; --parts reads more")
        if examples < self.method.shots:
            notes.append(f"only {examples} of the {self.method.shots} examples could be shown")
        return notes

    def _plan(self, material: _Material, window: int | None) -> Plan[Context]:
        """In a small window the paper comes first: hints give way to it, and then examples."""
        count, options = self.hosting.tokenizer, self.method.options
        budget = options.context_tokens or self.method.context.tokens
        reply_tokens = reply_room(self.method, window, is_shrunk=window != self.hosting.window)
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
