"""One `train llm` command, and the folder that lets it resume. docs/fine-tuning.md describes the format."""

import importlib.util
import json
import logging
import os
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sotakit.errors import SotakitError
from sotakit.extractors.model import TablesModel
from sotakit.files import decode, is_occupied, replacing
from sotakit.llm.presets import preset_for
from sotakit.resources import VERSION
from sotakit.training.corpus import Example, load_examples
from sotakit.training.held_out import corpus_hash
from sotakit.training.llm.instructions import InstructionSet
from sotakit.training.llm.options import TuningOptions

FORMAT_VERSION = 1
RECORD, INSTRUCTIONS, CHECKPOINT = "training.json", "instructions.jsonl", "checkpoint.safetensors"
_NOT_SETTINGS = ("merge", "checkpoint_steps")

log = logging.getLogger("sotakit")


def write_jsonl(folders: list[Path], out: Path, options: TuningOptions, tables: TablesModel, jobs: int | None) -> None:
    if out.is_dir() or (out.is_file() and out.stat().st_size and not _is_instruction_set(out)):
        raise SotakitError(f"{out}: exists and is not an instruction set, so it is left alone. Choose another --jsonl.")
    instructions, corpus = InstructionSet(options, tables, is_local=False), load_examples(folders, fewest=1)
    out.parent.mkdir(parents=True, exist_ok=True)
    instructions.write(corpus, out, jobs)


def _is_instruction_set(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(12) == b'{"messages":'


def _opening_record(out: Path, settings: dict[str, Any]) -> dict[str, Any]:
    if not (out / RECORD).exists():
        return {"format_version": FORMAT_VERSION, "sotakit": VERSION, "settings": settings, "seconds": 0}
    try:
        record: dict[str, Any] = json.loads(decode((out / RECORD).read_bytes()))
        version, earlier = record["format_version"], dict(record["settings"])
    except (ValueError, KeyError, TypeError) as error:
        raise SotakitError(f"{out / RECORD}: damaged ({error}). Restore it, or choose another --out.") from error
    if version != FORMAT_VERSION:
        raise SotakitError(f"{out}: has format {version}, and this sotakit reads {FORMAT_VERSION}. Upgrade sotakit.")
    if changed := [name for name, value in settings.items() if earlier.get(name) != value]:
        raise SotakitError(f"{out}: was trained with other settings ({', '.join(changed)}). Choose another --out.")
    return record


def _write_record(out: Path, record: dict[str, Any]) -> None:
    with replacing(out / RECORD) as temporary:
        temporary.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def _tune_into(out: Path, instructions: InstructionSet, corpus: list[Example], jobs: int | None) -> None:
    options, base = instructions.options, instructions.preset.name
    settings = {name: value for name, value in asdict(options).items() if name not in _NOT_SETTINGS}
    settings |= {"papers": corpus_hash(corpus), "bundle": instructions.tables.fingerprint}
    record = _opening_record(out, settings | {"templates": instructions.fingerprints()})

    import torch

    from sotakit.training.llm.base_model import load_tokenizer
    from sotakit.training.llm.lora import Tuner
    from sotakit.training.llm.merging import merge

    load_tokenizer(base)  # a wrong name shows now, not after the papers are read
    if not torch.cuda.is_available():
        log.warning("no GPU was found; a CPU suits only models of a few hundred million parameters")
    _write_record(out, record)
    if not (out / INSTRUCTIONS).exists():
        record["instructions"] = instructions.write(corpus, out / INSTRUCTIONS, jobs)
        _write_record(out, record)
    torch.set_num_threads(jobs or torch.get_num_threads())
    tuner, started = Tuner(base, options, out / CHECKPOINT), time.monotonic()
    try:
        tuner.train(out / INSTRUCTIONS)
    finally:
        record["seconds"] = round(record["seconds"] + time.monotonic() - started)
        _write_record(out, record | {"losses": [round(loss, 4) for loss in tuner.losses]})
    tuner.model.save_pretrained(out / "adapter")
    del tuner
    log.info("serve it with: vllm serve %s --enable-lora --lora-modules tuned=%s", base, out / "adapter")
    if options.merge:
        merge(base, out / "adapter", out / "merged", options.window)
        log.info("or with: ollama create tuned -f %s", out / "Modelfile")


def tune(folders: list[Path], out: Path, options: TuningOptions, tables: TablesModel, jobs: int | None) -> None:
    if (preset := preset_for(options.model)).hosted and preset.prices:
        raise SotakitError(f"{options.model}: is trained at its host. Give --jsonl FILE, and upload that file there.")
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "peft"))):
        raise SotakitError(
            "fine-tuning needs torch, transformers and peft. In a checkout, run: pip install '.[finetune]'. "
            "Or give --jsonl FILE, to train elsewhere."
        )
    if is_occupied(out) and not (out / RECORD).is_file():
        raise SotakitError(f"{out}: exists and was not made by `train llm`. Choose a new or empty folder for --out.")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    corpus, instructions = load_examples(folders, fewest=1), InstructionSet(options, tables, is_local=True)
    out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / ".lock", timeout=0):
            _tune_into(out, instructions, corpus, jobs)
    except Timeout as error:
        raise SotakitError(
            f"{out}: another command is training there. Wait for it, or choose another --out."
        ) from error
