"""Windows with their targets, in padded batches of similar length."""

import random
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from sotakit.paper.entity import Entity
from sotakit.taggers.entities.windows import Window

Example = tuple[Window, list[Entity]]
_FORGOTTEN_MARKS = 0.25  # of the windows, so that a name the lexicon lacks is still found


@dataclass(frozen=True, slots=True)
class Batch:
    inputs: dict[str, Tensor]
    mask: Tensor
    spans: Tensor
    roles: Tensor


def grouped(examples: list[Example], batch_tokens: int, dice: random.Random) -> list[list[Example]]:
    groups: list[list[Example]] = []
    longest = 0
    for example in sorted(examples, key=lambda example: -len(example[0].tokens) * dice.uniform(0.97, 1.03)):
        longest = max(longest, len(example[0].tokens))
        if not groups or longest * (len(groups[-1]) + 0.5) > batch_tokens:
            groups.append([])
            longest = len(example[0].tokens)
        groups[-1].append(example)
    return dice.sample(groups, len(groups))


def _targets(window: Window, entities: list[Entity], labels: list[str]) -> tuple[Tensor, Tensor]:
    starts, ends = window.offsets.T
    spans = np.zeros((len(window.first), len(labels)), np.float32)
    roles = np.zeros((len(starts), 3, len(labels)), np.float32)
    for entity in entities:
        inside = np.flatnonzero((starts < entity.end) & (ends > entity.start))
        if len(inside):
            label = labels.index(entity.label)
            opens, closes = starts[inside[0]] <= entity.start, ends[inside[-1]] >= entity.end
            roles[inside[0], 0, label], roles[inside[-1], 1, label], roles[inside, 2, label] = opens, closes, 1
            spans[(window.first == inside[0]) & (window.last == inside[-1]), label] = opens and closes
    return torch.from_numpy(spans), torch.from_numpy(roles).flatten(1)


def batch_of(examples: list[Example], labels: list[str], device: str) -> Batch:
    windows = [window for window, _ in examples]
    inputs = {
        name: pad_sequence([torch.from_numpy(getattr(window, name)) for window in windows], batch_first=True)
        for name in ("tokens", "shapes", "marks")
    }
    inputs["marks"] *= torch.rand(len(windows), 1) >= _FORGOTTEN_MARKS
    width = inputs["tokens"].shape[1]
    for name in ("first", "last"):
        inputs[name] = torch.cat([torch.from_numpy(getattr(w, name)) + row * width for row, w in enumerate(windows)])
    mask = torch.arange(width) < torch.tensor([len(window.tokens) for window in windows])[:, None]
    spans, roles = zip(*(_targets(*example, labels) for example in examples), strict=True)
    targets = torch.cat(spans).to(device), pad_sequence(list(roles), batch_first=True).to(device)
    return Batch({name: tensor.to(device) for name, tensor in inputs.items()}, mask.long().to(device), *targets)
