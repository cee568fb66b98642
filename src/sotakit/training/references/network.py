"""The published BiGRU, and its training."""

import logging
import random

import numpy as np
import torch
from torch import Tensor, nn

from sotakit.readers.reference_lines import Listed
from sotakit.taggers.references.features import matrix
from sotakit.training.references.typesetting import typeset

_CHUNK, _BATCH, _PEAK_RATE = 128, 8, 0.002
_TYPESET_COPIES = 2

log = logging.getLogger("sotakit")
Example = tuple[Tensor, Tensor]


class BiGru(nn.Module):
    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        # Without asinh, the jump to the next column would shrink an indent to nothing.
        self.mean, self.deviation = sample.asinh().mean(0), sample.asinh().std(0).clamp(min=0.1)
        self.project = nn.Sequential(nn.Linear(sample.shape[1], 256), nn.GELU(), nn.Dropout(0.1))
        self.gru = nn.GRU(256, 128, num_layers=2, bidirectional=True, dropout=0.1)
        self.out = nn.Sequential(nn.Dropout(0.1), nn.Linear(256, 2))

    def embedded(self, features: Tensor) -> Tensor:
        squashed = features.sign() * torch.log(features.abs() + torch.sqrt(features * features + 1))
        embedded: Tensor = self.project((squashed - self.mean) / self.deviation)
        return embedded

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.out(self.gru(self.embedded(features)[:, None])[0][:, 0])
        return logits, logits.softmax(-1)[:, 1]


def _example(listed: Listed, features: list[str]) -> Example:
    return torch.from_numpy(matrix(listed.lines, features)), torch.tensor(listed.starts).long()


def _batches(examples: list[Example], dice: random.Random) -> list[list[Example]]:
    chunks: list[Example] = []
    for features, starts in examples:
        phase = dice.randrange(_CHUNK) if len(starts) > _CHUNK else 0
        cuts = [cut for cut in range(phase, len(starts), _CHUNK) if cut]
        chunks += zip(features.tensor_split(cuts), starts.tensor_split(cuts), strict=True)
    chunks.sort(key=lambda chunk: len(chunk[1]) + dice.random())
    batches = [chunks[start : start + _BATCH] for start in range(0, len(chunks), _BATCH)]
    return dice.sample(batches, len(batches))


def _loss(model: BiGru, batch: list[Example]) -> Tensor:
    """A batch's chunks are of like length, and are cut to the shortest, as padding would reach the backward GRU."""
    length = min(len(starts) for _, starts in batch)
    features, starts = (torch.stack([part[:length] for part in parts], 1) for parts in zip(*batch, strict=True))
    logits = model.out(model.gru(model.embedded(features))[0])
    return nn.functional.cross_entropy(logits.flatten(0, 1), starts.flatten(), reduction="sum") / (_CHUNK * _BATCH)


def fit(papers: list[Listed], features: list[str], epochs: int, seed: int) -> BiGru:
    """Each epoch has every list as printed, and in new layouts."""
    dice, printed, batches = random.Random(seed), [_example(listed, features) for listed in papers], []
    for _ in range(epochs):
        reset = [_example(typeset(listed, dice), features) for listed in papers * _TYPESET_COPIES]
        batches += _batches(printed + reset, dice)
    torch.manual_seed(seed)
    model = BiGru(torch.cat([rows for rows, _ in printed + reset])).train()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _PEAK_RATE, max(len(batches), 5))
    losses = []
    for step, batch in enumerate(batches, 1):
        loss = _loss(model, batch)
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if step % 200 == 0:
            log.info("step %d of %d: loss %.4f", step, len(batches), np.mean(losses[-200:]))
    return model.eval()
