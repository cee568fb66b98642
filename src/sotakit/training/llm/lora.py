"""LoRA and QLoRA training, with the loss on the reply alone."""

import json
import random
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model

from sotakit.errors import SotakitError
from sotakit.training.llm.base_model import load_model, load_tokenizer
from sotakit.training.llm.options import TuningOptions
from sotakit.training.progress import Progress


@dataclass(frozen=True, slots=True)
class Encoded:
    tokens: "array[int]"
    reply_length: int  # with the token that ends the turn


def encode(messages: list[dict[str, str]], tokenizer: Any) -> Encoded:
    """The prompt is tokenised alone, as a server does it, so that no token straddles prompt and reply."""
    prompt = tokenizer.apply_chat_template(messages[:-1], tokenize=False, add_generation_prompt=True)
    whole = tokenizer.apply_chat_template(messages, tokenize=False)
    reply = whole[len(prompt) :] if whole.startswith(prompt) else messages[-1]["content"] + tokenizer.eos_token
    asked, said = (tokenizer(text, add_special_tokens=False)["input_ids"] for text in (prompt, reply.rstrip("\n")))
    return Encoded(array("i", asked + said), len(said))


def reply_loss(model: Any, example: Encoded) -> torch.Tensor:
    """Summed over the reply's tokens. The prompt's logits are never computed, which saves most of the memory."""
    tokens = torch.tensor([example.tokens.tolist()], device=model.device)
    logits = model(input_ids=tokens[:, :-1], logits_to_keep=example.reply_length, use_cache=False).logits
    kept = logits[0, -example.reply_length :].float()
    return torch.nn.functional.cross_entropy(kept, tokens[0, -example.reply_length :], reduction="sum")


def _batches(count: int, options: TuningOptions) -> list[list[int]]:
    dice, batches = random.Random(options.seed), []
    for _ in range(options.epochs):
        order = dice.sample(range(count), count)
        batches += [order[start : start + options.batch_size] for start in range(0, count, options.batch_size)]
    return batches[: options.max_steps]


def recompute_activations(model: Any) -> None:
    """Trades time for memory. transformers 5 has renamed the method."""
    enable = getattr(model, "activation_checkpointing_enable", None) or model.gradient_checkpointing_enable
    enable({"use_reentrant": False})


class Tuner:
    def __init__(self, base: str, options: TuningOptions, checkpoint: Path) -> None:
        self.options = options
        self.tokenizer = load_tokenizer(base)
        model = load_model(base, options.quantize)
        if model.device.type == "cuda":
            recompute_activations(model)
        torch.manual_seed(options.seed)
        lora = LoraConfig(
            r=options.rank, lora_alpha=2 * options.rank, target_modules="all-linear", task_type="CAUSAL_LM"
        )
        self.model: Any = get_peft_model(model, lora).train()
        self.weights = {name: weight for name, weight in self.model.named_parameters() if weight.requires_grad}
        optimiser = torch.optim.AdamW(
            [{"params": list(self.weights.values()), "peak": options.learning_rate}], weight_decay=0
        )
        self.progress = Progress(self.weights, optimiser, checkpoint)

    def _backward(self, batch: list[Encoded]) -> float:
        reply_tokens, total = sum(example.reply_length for example in batch), 0.0
        for example in batch:
            loss = reply_loss(self.model, example) / reply_tokens
            torch.autograd.backward(loss)
            total += loss.item()
        return total

    def _encoded(self, instructions: Path) -> Iterator[Encoded]:
        with instructions.open(encoding="utf-8") as file:
            for number, line in enumerate(file, 1):
                try:
                    yield encode(json.loads(line)["messages"], self.tokenizer)
                except (ValueError, LookupError, TypeError) as error:
                    raise SotakitError(f"{instructions}: line {number} is damaged. Delete the file.") from error

    def train(self, instructions: Path) -> None:
        examples = list(self._encoded(instructions))
        batches = _batches(len(examples), self.options)
        for batch in batches[len(self.progress.losses) :]:
            try:
                loss = self._backward([examples[place] for place in batch])
                self.progress.step(loss, len(batches), self.options.checkpoint_steps)
            except torch.OutOfMemoryError as error:
                raise SotakitError("the GPU is out of memory. Lower --window or --context-tokens.") from error
