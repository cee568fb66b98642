"""LoRA and QLoRA training, with the loss on the reply alone."""

import json
import logging
import math
import random
import time
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from sotakit.errors import SotakitError
from sotakit.files import replacing
from sotakit.training.llm.base_model import load_model, load_tokenizer
from sotakit.training.llm.options import TuningOptions

log = logging.getLogger("sotakit")
_WARM_UP = 0.05  # of the steps
_SECONDS_BETWEEN_LINES = 30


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


def _rate_share(step: int, steps: int) -> float:
    warm_up = math.ceil(_WARM_UP * steps)
    return min((step + 1) / warm_up, (steps - step) / max(steps - warm_up, 1))


class Tuner:
    def __init__(self, base: str, options: TuningOptions, checkpoint: Path) -> None:
        self.options, self.checkpoint = options, checkpoint
        self.tokenizer = load_tokenizer(base)
        model = load_model(base, options.quantize)
        if model.device.type == "cuda":
            model.gradient_checkpointing_enable(gradient_checkpointing_kwargs={"use_reentrant": False})
        torch.manual_seed(options.seed)
        lora = LoraConfig(
            r=options.rank, lora_alpha=2 * options.rank, target_modules="all-linear", task_type="CAUSAL_LM"
        )
        self.model: Any = get_peft_model(model, lora).train()
        self.weights = {name: weight for name, weight in self.model.named_parameters() if weight.requires_grad}
        self.optimiser = torch.optim.AdamW(self.weights.values(), options.learning_rate, weight_decay=0)
        self.losses: list[float] = []  # one for each step that is done

    def _save(self) -> None:
        """As safetensors, since a torch checkpoint is a pickle."""
        tensors = {"losses": torch.tensor(self.losses, dtype=torch.float64)}
        for name, weight in self.weights.items():
            parts = {"weight": weight.detach(), **self.optimiser.state[weight]}
            tensors |= {f"{name}/{part}": tensor.cpu() for part, tensor in parts.items()}
        with replacing(self.checkpoint) as temporary:
            save_file(tensors, temporary)

    def _resume(self) -> None:
        try:
            tensors = load_file(self.checkpoint)
            state = {}
            for place, (name, weight) in enumerate(self.weights.items()):
                weight.data.copy_(tensors[f"{name}/weight"])
                state[place] = {part: tensors[f"{name}/{part}"] for part in ("step", "exp_avg", "exp_avg_sq")}
            self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
            self.losses = tensors["losses"].tolist()
        except (SafetensorError, KeyError, RuntimeError) as error:
            raise SotakitError(f"{self.checkpoint}: damaged ({error}). Delete it to train from the start.") from error
        log.info("resuming after step %d", len(self.losses))

    def _step(self, batch: list[Encoded], rate: float) -> float:
        reply_tokens, total = sum(example.reply_length for example in batch), 0.0
        for example in batch:
            loss = reply_loss(self.model, example) / reply_tokens
            torch.autograd.backward(loss)
            total += loss.item()
        if not math.isfinite(total):
            raise SotakitError(f"the loss is {total} at step {len(self.losses) + 1}. Lower --learning-rate.")
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 1)
        self.optimiser.param_groups[0]["lr"] = rate
        self.optimiser.step()
        self.optimiser.zero_grad()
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
        if self.checkpoint.exists():
            self._resume()
        first, started, said = len(self.losses), time.monotonic(), -math.inf
        for step in range(first, len(batches)):
            rate = self.options.learning_rate * _rate_share(step, len(batches))
            try:
                self.losses.append(self._step([examples[place] for place in batches[step]], rate))
            except torch.OutOfMemoryError as error:
                raise SotakitError("the GPU is out of memory. Lower --window or --context-tokens.") from error
            done, now = step + 1, time.monotonic()
            if done % self.options.checkpoint_steps == 0 or done == len(batches):
                self._save()
            if now - said > _SECONDS_BETWEEN_LINES or done == len(batches):
                minutes, said = (now - started) / (done - first) * (len(batches) - done) / 60, now
                log.info("step %d of %d: loss %.3f, %.0f min left", done, len(batches), self.losses[-1], minutes)
