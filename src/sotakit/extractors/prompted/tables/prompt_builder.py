"""Deals a paper's tables into calls, so that each call and its reply fit the window."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.extractors.contexts.budget import NoRoom
from sotakit.extractors.prompted.config import PromptConfig
from sotakit.extractors.prompted.examples import Example
from sotakit.extractors.prompted.plan import CHAT_TEMPLATE, Plan, Question, reply_room
from sotakit.extractors.prompted.pool import Labelled, Pool
from sotakit.extractors.prompted.served_model import ServedModel
from sotakit.extractors.prompted.tables.background import Background
from sotakit.extractors.prompted.tables.excerpts import Excerpt, Lines, may_hold_scores
from sotakit.extractors.prompted.tables.labels import perfect_reply
from sotakit.extractors.prompted.tables.places import spans
from sotakit.paper import Paper
from sotakit.readers import read_paper
from sotakit.tables.gold import result_tables

TablesPlan = Plan[list[Excerpt]]

_USUAL_CONTEXT = 24_000  # tokens for a call; a window may hold more, but a long prompt is read less closely
_BACKGROUND = 1200
_SMALLEST_CONTEXT = 150
_TIGHT_CONTEXT = 3000  # with less, captions are shortened
_EXAMPLE = 700
_REPAIR = 200  # kept free for a complaint
_REPLY_MARGIN = 1.5  # a reply may be that much longer than usual before it is cut off
_REPLY_OF_ANY_EXCERPT = 100  # more than its first rows need, where the columns alone fill a small reply


def worth_asking(paper: Paper) -> list[int]:
    return [index for index, table in enumerate(paper.tables) if may_hold_scores(table)]


@dataclass
class TablesPromptBuilder:
    config: PromptConfig
    served_model: ServedModel
    pool: Pool | None = None
    _examples: dict[Labelled, Example | None] = field(default_factory=dict)

    def _example_of(self, labelled: Labelled) -> Example | None:
        """The paper's first main table, or its first rows."""
        try:
            paper = read_paper(labelled.source)
        except UnreadablePaper as error:
            raise SotakitError(f"an example cannot be used: {error}") from error
        count, background = self.served_model.tokenizer, Background(paper)

        def fits(excerpt: Excerpt) -> bool:
            return count(excerpt.text) <= _EXAMPLE

        for table in sorted(result_tables(paper, labelled.cells, "gold"), key=lambda table: table.kind != "main"):
            index, head = table.table, background.head(table.table, is_brief=True)
            excerpt = next(Lines(paper.tables[index]).cut(index, head, fits), None)
            if table.kind != "other" and excerpt and fits(excerpt):
                text = f"{background.about([index], _EXAMPLE // 3, count)}\n{excerpt.text}"
                return Example(text, perfect_reply(paper, [excerpt], {index: table}))
        return None

    def _examples_for(self, paper: Paper) -> list[Example]:
        nearest = self.pool.nearest(paper, self.config.shots) if self.pool else []
        for labelled in nearest:
            if labelled not in self._examples:
                self._examples[labelled] = self._example_of(labelled)
        return [example for labelled in nearest if (example := self._examples[labelled])]

    def _render(self, about: str, excerpts: list[Excerpt], examples: list[Example]) -> str:
        tables = "\n\n".join(excerpt.text for excerpt in excerpts)
        numbers = [excerpt.table + 1 for excerpt in excerpts]
        return self.config.prompt.render(context=about, tables=tables, numbers=numbers, examples=examples)

    def _room(self, examples: list[Example], window: int | None, reply_tokens: int) -> int:
        """For the paper's text in one call. In a small window, examples are taken out to make it."""
        wanted = self.config.options.context_tokens or _USUAL_CONTEXT
        while window is not None:
            room = window - reply_tokens - self.served_model.tokenizer(self._render("", [], examples)) - CHAT_TEMPLATE
            room -= _REPAIR
            if room >= min(wanted, window // 4) or not examples:
                if room < _SMALLEST_CONTEXT:
                    raise NoRoom(f"a window of {window} tokens has no room for it beside the prompt. Use a larger one")
                return min(wanted, room)
            examples.pop()
        return wanted

    def _calls(self, excerpts: Iterable[Excerpt], room: int, reply: float) -> list[list[Excerpt]]:
        """In the paper's order. A reply tells tables apart by number, so a call has one excerpt of a table at most."""
        calls: list[list[Excerpt]] = []
        tokens = replies = 0
        for excerpt in excerpts:
            cost = self.served_model.tokenizer(excerpt.text) + 6  # with its number in the question
            tokens, replies = tokens + cost, replies + excerpt.usual_reply
            if not calls or tokens > room or replies > reply or calls[-1][-1].table == excerpt.table:
                calls.append([])
                tokens, replies = cost, excerpt.usual_reply
            calls[-1].append(excerpt)
        return calls

    def plan(self, paper: Paper, tables: list[int], window: int | None = None) -> TablesPlan | None:
        """Asks about the tables with these indexes; None if there are none. `window` overrides the model's."""
        if not tables:
            return None
        count, window = self.served_model.tokenizer, window or self.served_model.window
        reply_tokens = reply_room(self.config, window, is_shrunk=window != self.served_model.window)
        background, examples = Background(paper), self._examples_for(paper)
        room = self._room(examples, window, reply_tokens)
        for_background = min(_BACKGROUND, room // 4)
        for_tables, reply = room - for_background, reply_tokens / _REPLY_MARGIN
        excerpts, too_wide = [], []
        for index in tables:
            lines, head = Lines(paper.tables[index]), background.head(index, is_brief=room < _TIGHT_CONTEXT)
            longest = max(reply, lines.excerpt(index, range(1), head).usual_reply + _REPLY_OF_ANY_EXCERPT)

            def fits(excerpt: Excerpt, longest: float = longest) -> bool:
                return excerpt.usual_reply <= longest and count(excerpt.text) <= for_tables

            cut = {excerpt: fits(excerpt) for excerpt in lines.cut(index, head, fits)}
            excerpts += [excerpt for excerpt in cut if cut[excerpt]]
            if rows := [row for excerpt in cut if not cut[excerpt] for row in excerpt.rows]:
                too_wide.append(f"table {index + 1} ({', '.join(spans('r', rows)[:6])})")
        warnings = []
        if too_wide:
            lack = f"{room} tokens leave no room for a row of {', '.join(too_wide)} under its headers"
            if not excerpts:
                raise NoRoom(f"{lack}. Use a larger window or --context-tokens")
            warnings.append(f"{lack}, so those rows are left out; use a larger window or --context-tokens")
        if len(examples) < self.config.shots:
            warnings.append(f"only {len(examples)} of the {self.config.shots} examples could be shown")
        questions = []
        for call in self._calls(excerpts, for_tables, reply):
            prompt = self._render(background.about([e.table for e in call], for_background, count), call, examples)
            usual = sum(excerpt.usual_reply for excerpt in call)
            questions.append(Question(prompt, count(prompt) + CHAT_TEMPLATE, call, usual))
        return Plan(questions, window, reply_tokens, self._render("", [], examples), warnings)
