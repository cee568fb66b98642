"""One encoder with a span head: every candidate span gets a probability for each label, so entities may nest."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, softplus

from sotakit.taggers.entities.windows import LONGEST_SPAN, MARKS, SHAPES

_WIDTH = 128
_RARE = -4.0  # most tokens and spans are no entity, and starting near that saves the first steps


class Cues(nn.Module):
    """Starts at zero, so that the pretrained encoder is undisturbed."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.shapes = nn.Parameter(torch.zeros(SHAPES, width))
        self.marks = nn.Parameter(torch.zeros(MARKS, width))

    def forward(self, shapes: Tensor, marks: Tensor) -> Tensor:
        return nn.functional.embedding(shapes, self.shapes) + nn.functional.embedding(marks, self.marks)


def _sums(values: Tensor, first: Tensor, last: Tensor) -> Tensor:
    running = values.cumsum(1).flatten(0, 1)
    return running.index_select(0, last) - (running - values.flatten(0, 1)).index_select(0, first)


class SpanHead(nn.Module):
    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.cues = Cues(width)
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(0.15)
        self.neighbours = nn.Linear(3 * width, 3 * _WIDTH)
        self.roles = nn.Linear(3 * _WIDTH, 3 * labels)
        self.parts = nn.Linear(3 * _WIDTH, 3 * _WIDTH)
        self.length = nn.Parameter(torch.zeros(LONGEST_SPAN, _WIDTH))
        self.inside_weight = nn.Parameter(torch.full((labels,), 0.3))
        self.out = nn.Linear(_WIDTH, labels)
        nn.init.constant_(self.roles.bias, _RARE)

    def forward(self, states: Tensor, shapes: Tensor, marks: Tensor, first: Tensor, last: Tensor) -> tuple[Tensor, ...]:
        """Logits of each span's labels, and of each token's roles: it opens, closes or is inside each label."""
        states = self.dropout(self.norm(states) + 5 * self.cues(shapes, marks)) * (shapes > 0)[..., None]
        hidden = gelu(self.neighbours(torch.cat([states.roll(1, 1), states, states.roll(-1, 1)], -1)))
        roles = self.roles(hidden)
        opens, closes, inside = (-softplus(-roles)).chunk(3, -1)  # as logsigmoid, whose export underflows
        head, tail, body = self.parts(hidden).chunk(3, -1)
        head, tail = head.flatten(0, 1).index_select(0, first), tail.flatten(0, 1).index_select(0, last)
        mean = _sums(body, first, last) / (last - first + 1)[:, None]
        spans = self.out(gelu(head + tail + head * tail + mean + self.length.index_select(0, last - first)))
        edges = opens.flatten(0, 1).index_select(0, first) + closes.flatten(0, 1).index_select(0, last)
        return spans + edges + self.inside_weight * _sums(inside, first, last), roles


class Network(nn.Module):
    def __init__(self, encoder: Any, labels: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.cues = Cues(encoder.get_input_embeddings().embedding_dim)
        self.head = SpanHead(encoder.config.hidden_size, labels)

    def logits(self, inputs: dict[str, Tensor], mask: Tensor | None) -> tuple[Tensor, ...]:
        """Of a batch of windows; `first` and `last` count tokens through the whole batch."""
        shapes, marks = inputs["shapes"], inputs["marks"]
        embedded = self.encoder.get_input_embeddings()(inputs["tokens"]) + 0.2 * self.cues(shapes, marks)
        states = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        with torch.autocast(states.device.type, enabled=False):  # the head's running sums need full precision
            return tuple(self.head(states.float(), shapes, marks, inputs["first"], inputs["last"]))

    def forward(self, tokens: Tensor, shapes: Tensor, marks: Tensor, first: Tensor, last: Tensor) -> Tensor:
        """The probabilities for one window. This is the exported graph."""
        inputs = {"tokens": tokens[None], "shapes": shapes[None], "marks": marks[None], "first": first, "last": last}
        return self.logits(inputs, None)[0].sigmoid()
