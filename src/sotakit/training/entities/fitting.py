"""The training loop. Every step is seeded by its number, so a resumed run equals an undisturbed one."""

import random
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from sotakit.paper.entity import TaggedText
from sotakit.taggers.entities.windows import Windows
from sotakit.training.entities.batches import Batch, Example, batch_of, grouped
from sotakit.training.entities.network import Network
from sotakit.training.entities.options import EntityOptions
from sotakit.training.entities.swapping import Swapper
from sotakit.training.progress import Progress

_NEW_WEIGHTS_RATE = 1e-3
_ROLE_LOSS = 0.5


def plan(texts: list[TaggedText], windows: Windows, swapper: Swapper, options: EntityOptions) -> list[list[Example]]:
    dice, steps = random.Random(options.seed), []
    for _ in range(options.epochs):
        swapped = [swapper(text, dice) for text in texts]
        examples = [(window, text.entities) for text in swapped for window in windows(text.text)]
        steps += grouped(examples, options.batch_tokens, dice)
    return steps


def _optimiser(network: Network, rate: float) -> torch.optim.AdamW:
    groups: list[dict[str, Any]] = [
        {"params": [w for w in network.encoder.parameters() if w.requires_grad], "peak": rate},
        {"params": [*network.cues.parameters(), *network.head.parameters()], "peak": _NEW_WEIGHTS_RATE},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def _loss(network: Network, batch: Batch) -> torch.Tensor:
    spans, roles = network.logits(batch.inputs, batch.mask)
    is_text = batch.inputs["shapes"] > 0
    span_loss = binary_cross_entropy_with_logits(spans, batch.spans, reduction="sum")
    role_loss = binary_cross_entropy_with_logits(roles[is_text], batch.roles[is_text], reduction="sum")
    return (span_loss + _ROLE_LOSS * role_loss) / is_text.sum()


def _has_bfloat16(device: str) -> bool:
    """In hardware, where it halves the time of a step. Emulated, it is slower than float32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return hasattr(torch.cpu, "get_capabilities") and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fit(
    network: Network, steps: list[list[Example]], labels: list[str], options: EntityOptions, checkpoint: Path
) -> None:
    device = "cuda" if options.device != "cpu" and torch.cuda.is_available() else "cpu"
    # Few words of the vocabulary occur in a small corpus; moving only those would part them from the rest.
    network.encoder.get_input_embeddings().requires_grad_(False)
    network.to(device).train()
    progress = Progress(dict(network.named_parameters()), _optimiser(network, options.learning_rate), checkpoint)
    halved, attention = _has_bfloat16(device), network.encoder.config._attn_implementation
    if device == "cpu":  # the fused kernel's backward pass is the slower one there
        network.encoder.set_attn_implementation("eager")
    for step in range(len(progress.losses), len(steps)):
        torch.manual_seed(options.seed * len(steps) + step)
        with torch.autocast(device, torch.bfloat16, enabled=halved):
            loss = _loss(network, batch_of(steps[step], labels, device))
        torch.autograd.backward(loss)
        progress.step(loss.item(), len(steps), options.checkpoint_steps)
    network.encoder.set_attn_implementation(attention)
    network.cpu().eval()
