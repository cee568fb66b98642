"""One `train llm` command, and the folder that lets it resume. docs/fine-tuning.md describes the format."""

import importlib.util
import logging
import time
from dataclasses import asdict
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.extractors.model import TablesModel
from sotakit.llm.presets import preset_for
from sotakit.training.corpus import Example
from sotakit.training.folder import CHECKPOINT, check_free, opening_record, training_in, write_record
from sotakit.training.held_out import corpus_hash
from sotakit.training.llm.instructions import InstructionSet
from sotakit.training.llm.options import TuningOptions
from sotakit.training.llm.table_instructions import instruction_set

INSTRUCTIONS = "instructions.jsonl"
_NOT_SETTINGS = ("merge", "checkpoint_steps")

log = logging.getLogger("sotakit")


def write_jsonl(folders: list[Path], out: Path, options: TuningOptions, tables: TablesModel, jobs: int | None) -> None:
    if out.is_dir() or (out.is_file() and out.stat().st_size and not _is_instruction_set(out)):
        raise SotakitError(f"{out}: exists and is not an instruction set, so it is left alone. Choose another --jsonl.")
    instructions = instruction_set(options, tables, is_local=False)
    corpus = instructions.corpus(folders)
    out.parent.mkdir(parents=True, exist_ok=True)
    instructions.write(corpus, out, jobs)


def _is_instruction_set(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(12) == b'{"messages":'


def _tune_into(out: Path, instructions: InstructionSet, corpus: list[Example], jobs: int | None) -> None:
    options, base = instructions.options, instructions.preset.name
    settings = {name: value for name, value in asdict(options).items() if name not in _NOT_SETTINGS}
    settings |= {"papers": corpus_hash(corpus), "bundle": instructions.tables.fingerprint}
    record = opening_record(out, settings | {"templates": instructions.fingerprints()})

    import torch

    from sotakit.training.llm.base_model import load_tokenizer
    from sotakit.training.llm.lora import Tuner
    from sotakit.training.llm.merging import merge

    load_tokenizer(base)  # a wrong name shows now, not after the papers are read
    if not torch.cuda.is_available():
        log.warning("no GPU was found; a CPU suits only models of a few hundred million parameters")
    write_record(out, record)
    if not (out / INSTRUCTIONS).exists():
        record["instructions"] = instructions.write(corpus, out / INSTRUCTIONS, jobs)
        write_record(out, record)
    torch.set_num_threads(jobs or torch.get_num_threads())
    tuner, started = Tuner(base, options, out / CHECKPOINT), time.monotonic()
    try:
        tuner.train(out / INSTRUCTIONS)
    finally:
        record["seconds"] = round(record["seconds"] + time.monotonic() - started)
        write_record(out, record | {"losses": [round(loss, 4) for loss in tuner.progress.losses]})
    tuner.model.save_pretrained(out / "adapter")
    del tuner
    log.info("serve it with: vllm serve %s --enable-lora --lora-modules tuned=%s", base, out / "adapter")
    if options.merge:
        merge(base, out / "adapter", out / "merged", options.window)
        log.info("or with: ollama create tuned -f %s", out / "Modelfile")


def tune(folders: list[Path], out: Path, options: TuningOptions, tables: TablesModel, jobs: int | None) -> None:
    if (preset := preset_for(options.model)).hosted and preset.prices:
        raise SotakitError(
            f"{options.model}: its weights are OpenAI's, which no longer offers self-serve fine-tuning. Name an open "
            "model. Give --jsonl FILE to write the examples in the usual chat format, for training elsewhere."
        )
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "peft"))):
        raise SotakitError(
            "fine-tuning needs torch, transformers and peft. In a checkout, run: pip install '.[finetune]'. "
            "Or give --jsonl FILE, to train elsewhere."
        )
    check_free(out, "train llm")
    instructions = instruction_set(options, tables, is_local=True)
    corpus = instructions.corpus(folders)
    with training_in(out):
        _tune_into(out, instructions, corpus, jobs)
