"""The instruction set: each paper's prompts, made by the extractor's own builder, with the gold as the reply."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from sotakit.errors import PaperFailure, SotakitError
from sotakit.executors import run_each
from sotakit.extractors.model import TablesModel
from sotakit.extractors.prompted.config import PromptConfig
from sotakit.extractors.prompted.examples import gold_rows, reply_text
from sotakit.extractors.prompted.prompt_builder import PromptBuilder
from sotakit.extractors.prompted.served_model import ServedModel
from sotakit.files import replacing
from sotakit.listing.own_names import OwnNames
from sotakit.llm.calls import Message
from sotakit.llm.options import LLMOptions
from sotakit.llm.schema import Row
from sotakit.llm.tokens import Count
from sotakit.readers import read_paper
from sotakit.readers.annotations import Entry
from sotakit.readers.sampling import stratified_order
from sotakit.training.corpus import Example, load_examples
from sotakit.training.held_out import held_out_models
from sotakit.training.llm.options import FRAMES, TuningOptions

log = logging.getLogger("sotakit")


@dataclass(slots=True)
class Made:
    """One paper's part of the set."""

    place: int
    lines: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    error: str | None = None

    def add(self, messages: list[Message], reply: str, tokens: int) -> None:
        self.lines.append(json.dumps({"messages": [*messages, {"role": "assistant", "content": reply}]}))
        self.counts.update(examples=1, tokens=tokens)


def _within(rows: list[Row], tokens: int, count: Count) -> list[Row]:
    """The first rows that fit into a reply, and at least one: a paper with results must not be taught as without."""
    kept = rows[:1]
    for row in rows[1:]:
        if count(reply_text([*kept, row])) >= tokens:
            break
        kept.append(row)
    return kept


class InstructionSet:
    def __init__(self, options: TuningOptions, tables: TablesModel, *, is_local: bool) -> None:
        """`is_local` says that the model is trained here, so that its own tokenizer is in reach."""
        self.options, self.tables = options, tables
        shared = LLMOptions(
            model=options.model, backend="vllm" if is_local else "server", context_tokens=options.context_tokens,
            window=options.window, reply_tokens=options.reply_tokens, tokenizer=options.tokenizer, shots=0,
        )  # fmt: skip
        self.configs = {
            (context, prompt): PromptConfig.of(replace(shared, context=context, prompt=prompt), tables)
            for context in options.context or ()
            for prompt in self._prompts(list(FRAMES))
        }
        self.preset = next(iter(self.configs.values())).preset
        self.served_model = ServedModel.of(shared, self.preset, None, None)

    def _prompts(self, frames: list[str]) -> list[str]:
        named = (name for given in self.options.prompt or () for name in (frames if given == "frames" else [given]))
        return list(dict.fromkeys(named))

    def corpus(self, folders: list[Path]) -> list[Example]:
        return load_examples(folders, fewest=1)

    def fingerprints(self) -> list[list[str]]:
        return [[config.context.fingerprint, config.prompt.fingerprint] for config in self.configs.values()]

    def _dealt(self, place: int) -> Iterator[PromptConfig]:
        """The frames go round, so that each is used equally often."""
        count = self.options.frames
        for context in self.options.context or ():
            frames = [FRAMES[(place * count + turn) % len(FRAMES)] for turn in range(count)]
            yield from (self.configs[context, prompt] for prompt in self._prompts(frames))

    def _taught(self, rows: list[tuple[Row, Entry]]) -> list[Row]:
        """Shown scores come first, so that they are the last to go from a reply that is too long."""
        if self.options.only_shown_scores:
            unshown = [row for row, _ in rows if not row.score]
        else:
            unshown = [Row(**row.model_dump() | {"score": entry.score}) for row, entry in rows if not row.score]
        return list(dict.fromkeys([row for row, _ in rows if row.score] + unshown))

    def _add(self, made: Made, example: Example, tables: TablesModel) -> None:
        paper = read_paper(example.source)
        ranking, model = tables.rank_for_training(paper), OwnNames(paper).main
        grounder = tables.grounder(paper, ranking.probabilities())
        for config in self._dealt(made.place):
            plan = PromptBuilder(replace(config, tables=tables), self.served_model).prepare(paper, ranking).plan
            assert plan is not None
            (question,) = plan.questions
            rows = gold_rows(example.entries, question.context, grounder, model)
            taught = self._taught(rows)
            kept = _within(taught, plan.reply_tokens, self.served_model.tokenizer)
            reply = reply_text(kept)
            made.add(question.messages, reply, question.tokens + self.served_model.tokenizer(reply))
            made.counts.update(
                gold_scores=sum(bool(entry.score.strip()) for _, entry in rows),
                shown_scores=sum(bool(row.score) for row, _ in rows),
                cut_replies=len(kept) < len(taught),
            )

    def _made(self, papers: list[tuple[Example, TablesModel]], place: int) -> Made:
        made = Made(place)
        try:
            self._add(made, *papers[place])
        except PaperFailure as error:
            path = str(papers[place][0].source.path)
            return Made(place, error=str(error) if path in str(error) else f"{path}: {error}")
        return made

    def _sample(self, corpus: list[Example]) -> list[Example]:
        sizes = {example.source.id: len(example.entries) for example in corpus}
        chosen = set(stratified_order(sizes, self.options.seed)[: self.options.sample])
        return [example for example in corpus if example.source.id in chosen]

    def write(self, corpus: list[Example], out: Path, jobs: int | None) -> Counter[str]:
        """Chat JSONL, with nothing but `messages` on a line. Returns counts of what it holds."""
        wanted = sorted(
            self._sample(corpus), key=lambda example: example.fold
        )  # so that one bundle is loaded at a time
        models = [self.tables] * len(wanted)
        if any(config.is_ranked for config in self.configs.values()):
            models = held_out_models(wanted, corpus, self.tables, jobs)
        papers = list(zip(wanted, models, strict=True))

        def died(place: int) -> Made:
            return Made(place, error=f"{wanted[place].source.path}: it killed its worker process")

        counts: Counter[str] = Counter()
        early: dict[int, Made] = {}
        with replacing(out) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
            for made in run_each(partial(self._made, papers), range(len(papers)), jobs, died):
                early[made.place] = made
                while ready := early.pop(counts["papers"], None):
                    if ready.error:
                        log.warning("left out: %s", ready.error)
                    file.writelines(f"{line}\n" for line in ready.lines)
                    counts.update(ready.counts, papers=1, left_out=bool(ready.error))
            if not counts["examples"]:
                raise SotakitError(f"{wanted[0].source.path}: neither it nor another paper gave an example. See above.")
        self._report(counts)
        return counts

    def _report(self, counts: Counter[str]) -> None:
        papers = counts["papers"] - counts["left_out"]
        log.info(f"{counts['examples']:,} examples from {papers:,} papers, {counts['tokens']:,} tokens")
        if counts["cut_replies"]:
            log.warning("%d replies leave out results that did not fit; raise --reply-tokens", counts["cut_replies"])
        unshown = counts["gold_scores"] - counts["shown_scores"]
        if unshown and not self.options.only_shown_scores:
            log.warning(
                "%d of %d gold scores are not in their context and teach the model to invent; see --only-shown-scores",
                unshown, counts["gold_scores"],
            )  # fmt: skip
