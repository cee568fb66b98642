"""The prompted tagger: an LLM lists a paragraph's entities, and its strings are aligned to offsets."""

import logging
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sotakit.errors import PaperFailure
from sotakit.extractors.prompted.config import checked_preset, endpoint_of
from sotakit.extractors.prompted.served_model import ServedModel
from sotakit.llm.asking import answer_to
from sotakit.llm.backends import open_backend
from sotakit.llm.cache import Cache, default_path
from sotakit.llm.calls import Pending, Request
from sotakit.llm.client import Client, Tariff
from sotakit.llm.entity_replies import entity_schema, read_entities
from sotakit.llm.options import LLMOptions
from sotakit.llm.spending import Allowance
from sotakit.llm.templates import Prompt
from sotakit.paper.entity import Entity
from sotakit.resources import shipped
from sotakit.taggers.entities.alignment import aligned
from sotakit.taggers.entities.regions import Region

_REPLY_TOKENS = 1024

log = logging.getLogger("sotakit")


@dataclass
class PromptedTagger:
    options: LLMOptions
    prompt: Prompt
    client: Client
    served_model: ServedModel
    tally: Counter[str] = field(default_factory=Counter)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def count(self, **amounts: Any) -> None:
        with self._lock:
            self.tally.update(amounts)

    def _entities(self, text: str, region: Region) -> list[Entity]:
        options, prompt = self.options, self.prompt.render(text=text[slice(*region)])
        room = options.reply_tokens or min(_REPLY_TOKENS, (self.served_model.window or 4 * _REPLY_TOKENS) // 4)
        asked = room, options.temperature or 0, options.reply_format, entity_schema()
        messages = [{"role": "user", "content": prompt}]
        request = Request(messages, *asked, prompt_tokens=self.served_model.tokenizer(messages[0]["content"]))
        if self.served_model.window and request.prompt_tokens + room > self.served_model.window:
            raise PaperFailure(f"a paragraph does not fit the model's window of {self.served_model.window} tokens")
        sent, may_grow = [request], options.reply_tokens is None
        try:
            answered, reply = answer_to(self.client, request, window=self.served_model.window, may_grow=may_grow)
            sent.append(answered)
            said, invalid = read_entities(reply)
        except Pending as waiting:
            raise PaperFailure(str(waiting)) from waiting
        except PaperFailure:
            self.client.forget(sent)
            raise
        entities, absent = aligned(text, region, ((entity.label, entity.text) for entity in said))
        self.count(left_out=invalid + absent)
        return entities

    def __call__(self, text: str, regions: list[Region]) -> list[Entity]:
        return [entity for region in regions if region[0] < region[1] for entity in self._entities(text, region)]


@contextmanager
def prompted_tagger(options: LLMOptions, template: Path | None) -> Iterator[PromptedTagger]:
    preset, prompt = (
        checked_preset(options),
        Prompt.load(template or shipped("prompts", "entities", "tag.j2"), ("text",)),
    )
    endpoint = endpoint_of(options, preset)

    def record(call: dict[str, Any]) -> None:
        tagger.count(calls=not call["cached"], cached=call["cached"], cost=call["cost"] or 0)

    with ExitStack() as stack:
        backend, served = open_backend(options, preset, endpoint, stack)
        stack.callback(backend.close)
        if options.no_cache:
            path = Path(stack.enter_context(TemporaryDirectory()), "replies.sqlite")
        else:
            path = Path(options.cache or default_path()).expanduser()
        cache = stack.enter_context(closing(Cache(path)))
        client = Client(backend, cache, Tariff(preset.prices), Allowance(options.max_cost, 0), record, {})
        tagger = PromptedTagger(options, prompt, client, ServedModel.of(options, preset, endpoint, served))
        yield tagger
    tally = tagger.tally
    cost = f", ${tally['cost']:.4f}" if preset.prices else ""
    log.info("%d call(s), %d more from the cache%s", tally["calls"], tally["cached"], cost)
    if tally["left_out"]:
        log.warning("%d of the model's entities are left out: not in the text, or of no known label", tally["left_out"])
