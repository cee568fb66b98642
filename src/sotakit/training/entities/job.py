"""One `train entities` command. The bundle is written into the folder that lets it resume."""

import hashlib
import importlib.util
import logging
import random
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.extractors.model import TablesModel
from sotakit.paper.entity import TaggedText
from sotakit.training.entities.options import EntityOptions
from sotakit.training.folder import CHECKPOINT, check_free, opening_record, training_in, write_record

_NOT_SETTINGS = ("device", "checkpoint_steps")

log = logging.getLogger("sotakit")


def settings_of(options: EntityOptions, texts: list[TaggedText]) -> dict[str, Any]:
    settings = {name: value for name, value in asdict(options).items() if name not in _NOT_SETTINGS}
    return settings | {"texts": hashlib.sha256(ascii([text.to_dict() for text in texts]).encode()).hexdigest()}


def _without(texts: list[TaggedText], test: list[TaggedText]) -> list[TaggedText]:
    held_out = {text.paper for text in test}
    kept = [text for text in texts if text.paper not in held_out]
    if failed := next((text for text in kept if text.error), None):
        raise SotakitError(f"the text {failed.id!r} was never tagged ({failed.error}). Tag it, or remove its line.")
    return kept


def train(texts: list[TaggedText], test: list[TaggedText], out: Path, options: EntityOptions, jobs: int | None) -> None:
    """No paper of `test` is trained on, even if it is among `texts`."""
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "onnx"))):
        raise SotakitError("this needs torch, transformers and onnx. In a checkout, run: pip install '.[finetune]'")
    check_free(out, "train entities")
    texts = _without(texts, test)
    papers = sorted({text.paper for text in texts})
    dev = set(random.Random(options.seed).sample(papers, round(options.dev_share * len(papers))))
    if not any(text.entities for text in texts if text.paper not in dev):
        raise SotakitError("no entity is left to train on. Give tagged papers that are not also in --test.")
    settings = settings_of(options, texts)

    import torch

    from sotakit.training.entities.bundling import Split, Trainer

    torch.set_num_threads(jobs or torch.get_num_threads())
    split = Split([text for text in texts if text.paper not in dev], [t for t in texts if t.paper in dev], test)
    with training_in(out):
        record = opening_record(out, settings)
        log.info("training on %d papers, with %d more to set the threshold", len(papers) - len(dev), len(dev))
        trainer, started = Trainer(split, options, TablesModel.of().catalogue), time.monotonic()
        write_record(out, record)
        try:
            trainer.fit(out / CHECKPOINT)
        finally:
            write_record(out, record | {"seconds": round(record["seconds"] + time.monotonic() - started)})
        trainer.save(out, settings)
