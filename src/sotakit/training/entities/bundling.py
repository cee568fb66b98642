"""From texts to a finished bundle: fit, export, set the threshold, measure."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from sotakit.bundles import onnx_session
from sotakit.errors import SotakitError
from sotakit.files import write_whole
from sotakit.names.catalogue import Catalogue
from sotakit.paper.entity import Entity, TaggedText
from sotakit.scoring.spans import Record, scores
from sotakit.taggers.entities import bundle
from sotakit.taggers.entities.lexicon import Lexicon, short_names
from sotakit.taggers.entities.tagger import Tagger, run_by
from sotakit.taggers.entities.windows import Windows
from sotakit.training.entities.card import card
from sotakit.training.entities.encoder import load_encoder
from sotakit.training.entities.export import in_torch, int8_graph
from sotakit.training.entities.fitting import fit, plan
from sotakit.training.entities.network import Network
from sotakit.training.entities.options import EntityOptions
from sotakit.training.entities.swapping import Swapper

_USUAL_THRESHOLD = 0.4
_THRESHOLDS = (0.25, 0.3, 0.35, 0.4, 0.45, 0.5)
_TOLERATED_LOSS = 0.5  # points of F1

log = logging.getLogger("sotakit")


@dataclass(frozen=True, slots=True)
class Split:
    train: list[TaggedText]
    dev: list[TaggedText]
    test: list[TaggedText]


def _scores(tagger: Tagger, texts: list[TaggedText], found: list[list[Entity]] | None = None) -> Record:
    found = found or [tagger.candidates(text.text) for text in texts]
    pairs = zip(texts, found, strict=True)
    return scores([(TaggedText(text.id, text.text, tagger.decide(spans)), text) for text, spans in pairs])


def _tuned(tagger: Tagger, dev: list[TaggedText]) -> Tagger:
    found = [tagger.candidates(text.text) for text in dev]
    choices = [replace(tagger, threshold=t) for t in sorted(_THRESHOLDS, key=lambda t: abs(t - _USUAL_THRESHOLD))]
    return max(choices, key=lambda choice: _scores(choice, dev, found)["exact_f1"])


def _measured(tagger: Tagger, network: Network, texts: list[TaggedText], part: str) -> Record:
    int8, original = _scores(tagger, texts), _scores(replace(tagger, network=in_torch(network)), texts)["exact_f1"]
    log.info("exact F1 on the %s papers: %.1f in int8, %.1f in torch", part, int8["exact_f1"], original)
    if original - int8["exact_f1"] > _TOLERATED_LOSS:
        log.warning("quantising cost more than %s F1 on the %s papers", _TOLERATED_LOSS, part)
    return {"int8": int8, "torch_exact_f1": original}


class Trainer:
    def __init__(self, split: Split, options: EntityOptions, catalogue: Catalogue) -> None:
        self.split, self.options = split, options
        if options.device == "cuda" and not torch.cuda.is_available():
            raise SotakitError("--device is cuda, and torch finds no GPU. Install its CUDA build, or leave it out.")
        self.labels = sorted({entity.label for text in split.train + split.dev for entity in text.entities})
        torch.manual_seed(options.seed)
        encoder, tokenizer = load_encoder(options.encoder, options.window)
        self.network = Network(encoder, len(self.labels))
        self.windows = Windows(tokenizer, Lexicon.of(catalogue), options.window)
        datasets = [name for name in short_names(catalogue.names["dataset"].names) if " " not in name]
        self.steps = plan(split.train, self.windows, Swapper(split.train, datasets, options.swap_names), options)

    def graph(self) -> bytes:
        windows = [step[0][0] for step in self.steps[:8]]
        return int8_graph(self.network.eval(), windows + self.windows("A short one."), self.options.encoder)

    def fit(self, checkpoint: Path) -> None:
        if not checkpoint.exists():
            self.graph()  # an encoder that cannot be exported shows now, not after hours
        fit(self.network, self.steps, self.labels, self.options, checkpoint)

    def save(self, out: Path, settings: dict[str, Any]) -> None:
        split, graph = self.split, self.graph()
        tagger = _tuned(Tagger(run_by(onnx_session(graph)), self.windows, self.labels, _USUAL_THRESHOLD), split.dev)
        parts = {"dev": split.dev, "test": split.test}
        training = {
            "settings": settings,
            "texts": len(split.train),
            "papers": len({text.paper for text in split.train}),
            "dev_papers": len({text.paper for text in split.dev}),
            "measured": {part: _measured(tagger, self.network, texts, part) for part, texts in parts.items() if texts},
        }
        write_whole(out / bundle.CARD, card(training))
        bundle.save(out, graph, tagger, training)
