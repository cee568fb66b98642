"""A prompted run's settings, loaded and checked before any paper is read or any server is asked."""

import logging
import os
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.extractors.contexts import ContextDefinition, load_context
from sotakit.extractors.model import TablesModel
from sotakit.extractors.prompted.pool import Labelled, fingerprint, labelled_papers, papers_with_table_labels
from sotakit.llm.calls import Backend
from sotakit.llm.endpoint import Endpoint
from sotakit.llm.options import LLMOptions
from sotakit.llm.presets import Preset, preset_for
from sotakit.llm.schema import reply_schema
from sotakit.llm.table_replies import tables_schema
from sotakit.llm.templates import Prompt
from sotakit.options import flag
from sotakit.resources import shipped

log = logging.getLogger("sotakit")
NOT_FOR_TABLES = ("context", "parts")
_USUAL_SHOTS = 2
_SAMPLING_TEMPERATURE = 0.7
_SETTINGS = ("model", "backend", "context", "context_tokens", "parts", "prompt", "examples", "prefilter", "samples")
_LIMITS = ("repeat", "reply_tokens", "reply_format", "window", "tokenizer")


def checked_preset(options: LLMOptions) -> Preset:
    preset = preset_for(str(options.model))
    if preset.shutdown:
        advice = f"; a current model is {preset.successor}" if preset.successor else ""
        state = "retired" if preset.shutdown <= date.today() else "to be retired"
        log.warning("%s: %s by OpenAI on %s%s", preset.name, state, preset.shutdown, advice)
    if options.reasoning_effort:
        parameters = preset.parameters | {"reasoning_effort": options.reasoning_effort}
        preset = preset.model_copy(update={"parameters": parameters})
    if options.max_cost is not None and preset.prices is None:
        raise SotakitError(
            f"--max-cost needs the prices of {options.model}, which are not known. Write them in a preset file, "
            "like those in models/llm/, and give its path as --model."
        )
    return preset


def endpoint_of(options: LLMOptions, preset: Preset) -> Endpoint | None:
    """None if the model runs in this process or behind files, or if nothing says where it runs."""
    url = options.base_url or os.environ.get("OPENAI_BASE_URL")
    if options.uses_files and not options.base_url:
        return None
    if options.backend == "vllm" or not (url or preset.hosted):
        return None
    return Endpoint.of(url, options.api_key_env, options.timeout, options.retries)


def _check_for_tables(options: LLMOptions) -> None:
    if unused := [flag(name) for name in NOT_FOR_TABLES if flag(name) in options.changed]:
        raise SotakitError(f"--prompt {options.prompt} shows every table, so {unused[0]} has no use. Leave it out.")
    if options.shots and options.examples is None:
        raise SotakitError("no papers with table labels are shipped. Give --shots its papers with --examples DIR.")


def _shots(options: LLMOptions, prompt: Prompt) -> int:
    wants_examples = options.examples is not None or options.prompt == "few-shot"
    shots = _USUAL_SHOTS * wants_examples if options.shots is None else options.shots
    if shots and "examples" not in prompt.variables:
        raise SotakitError(
            f"{options.prompt}: this prompt shows no examples. Leave out --shots and --examples, "
            "or give --prompt few-shot or hints."
        )
    return shots


def _examples(options: LLMOptions, shots: int, prompt: Prompt) -> list[Labelled]:
    if not shots:
        return []
    if options.examples:
        return (papers_with_table_labels if prompt.labels_tables else labelled_papers)(Path(options.examples))
    papers = labelled_papers(shipped("prompts", "examples"))
    if shots > len(papers):
        raise SotakitError(
            f"--shots is {shots}, and {len(papers)} examples are shipped. Give more with --examples DIR."
        )
    return papers[:shots]


@dataclass(frozen=True)
class PromptConfig:
    options: LLMOptions
    preset: Preset
    endpoint: Endpoint | None
    context: ContextDefinition
    prompt: Prompt
    repair: Prompt
    shots: int
    examples: list[Labelled]
    examples_fingerprint: str | None
    tables: TablesModel
    min_confidence: float
    all_rows: bool
    backend: Backend | None  # a user's own, which takes the place of a server

    @classmethod
    def of(
        cls,
        options: LLMOptions,
        tables: TablesModel,
        min_confidence: float = 0,
        all_rows: bool = False,
        backend: Backend | None = None,
    ) -> "PromptConfig":
        preset, context, prompt = checked_preset(options), load_context(options.context), Prompt.load(options.prompt)
        if prompt.labels_tables:
            _check_for_tables(options)
        elif options.ask_below is not None:
            raise SotakitError("--ask-below chooses among a paper's tables. Add --prompt tables, or leave it out.")
        shots = _shots(options, prompt)
        examples = _examples(options, shots, prompt)
        repair = Prompt.load(
            shipped("prompts", "_repair-tables.j2" if prompt.labels_tables else "_repair.j2"), ("problem",)
        )
        return cls(
            options, preset, None if backend else endpoint_of(options, preset), context, prompt, repair,
            shots, examples, fingerprint(examples) if examples else None, tables, min_confidence, all_rows, backend,
        )  # fmt: skip

    @property
    def has_hints(self) -> bool:
        return "hints" in self.prompt.variables

    @property
    def uses_labeller(self) -> bool:
        if self.prompt.labels_tables:
            return self.options.ask_below is not None or (self.options.prefilter and self.tables.reads_labels)
        return self.all_rows or self.tables.reads_labels

    @property
    def schema(self) -> dict[str, Any]:
        return tables_schema() if self.prompt.labels_tables else reply_schema()

    @property
    def is_ranked(self) -> bool:
        if self.prompt.labels_tables:
            return self.options.prefilter
        return self.has_hints or self.context.is_ranked or self.options.prefilter

    @property
    def temperature(self) -> float | None:
        if not self.preset.takes_temperature:
            return None
        if self.options.temperature is not None:
            return float(self.options.temperature)
        return _SAMPLING_TEMPERATURE if self.options.samples > 1 else 0.0

    def identity(self) -> dict[str, Any]:
        """Prices, keys, concurrency and the like change no answer, so a run may resume with others."""
        settings = {name: getattr(self.options, name) for name in _SETTINGS + _LIMITS}
        settings |= {"base_url": self.endpoint.url if self.endpoint else None, "shots": self.shots}
        settings |= {"temperature": self.temperature, "min_confidence": self.min_confidence}
        if self.options.ask_below is not None:
            settings["ask_below"] = self.options.ask_below
        settings |= {"all_rows": True} if self.all_rows else {}
        if self.options.reasoning_effort:  # absent otherwise, so that older runs keep their folders
            settings["reasoning_effort"] = self.options.reasoning_effort
        if self.backend:
            settings["backend"] = self.backend.identity()
        settings |= self.tables.settings
        models = self.tables.fingerprints | {"preset": self.preset.fingerprint}
        if self.uses_labeller:
            models |= self.tables.labeller_fingerprints
        models |= {"context": self.context.fingerprint, "prompt": self.prompt.fingerprint}
        return {
            "settings": {"extractor": "prompted", **settings},
            "models": models | {"examples": self.examples_fingerprint},
        }
