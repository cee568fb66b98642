"""The state of a torch training loop: its checkpoint, its schedule and its log."""

import logging
import math
import time
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from sotakit.errors import SotakitError
from sotakit.files import replacing

log = logging.getLogger("sotakit")
_WARM_UP = 0.05  # of the steps
_SECONDS_BETWEEN_LINES = 30
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def rate_share(step: int, steps: int) -> float:
    warm_up = math.ceil(_WARM_UP * steps)
    return min((step + 1) / warm_up, (steps - step) / max(steps - warm_up, 1))


class Progress:
    """Checkpoints are safetensors, since torch's own are pickles."""

    def __init__(self, weights: dict[str, torch.nn.Parameter], optimiser: torch.optim.AdamW, checkpoint: Path) -> None:
        self.weights, self.optimiser, self.checkpoint = weights, optimiser, checkpoint
        self.losses: list[float] = []  # one for each step that is done
        if checkpoint.exists():
            self._resume()
        self._first, self._started = len(self.losses), time.monotonic()
        self._said_at, self._said_step = -math.inf, self._first

    def _save(self) -> None:
        tensors = {"losses": torch.tensor(self.losses, dtype=torch.float64)}
        for name, weight in self.weights.items():
            parts = {"weight": weight.detach(), **self.optimiser.state[weight]}
            tensors |= {f"{name}/{part}": tensor.cpu().contiguous() for part, tensor in parts.items()}
        with replacing(self.checkpoint) as temporary:
            save_file(tensors, temporary)

    def _resume(self) -> None:
        try:
            tensors = load_file(self.checkpoint)
            for name, weight in self.weights.items():
                weight.data.copy_(tensors[f"{name}/weight"])
            names = {id(weight): name for name, weight in self.weights.items()}
            ordered = [names[id(weight)] for group in self.optimiser.param_groups for weight in group["params"]]
            state = {
                place: {part: tensors[f"{name}/{part}"] for part in _MOMENTS}
                for place, name in enumerate(ordered)
                if f"{name}/step" in tensors  # a weight that the loss never reaches has no moments
            }
            self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
            self.losses = tensors["losses"].tolist()
        except (SafetensorError, KeyError, RuntimeError) as error:
            raise SotakitError(f"{self.checkpoint}: damaged ({error}). Delete it to train from the start.") from error
        log.info("resuming after step %d", len(self.losses))

    def step(self, loss: float, steps: int, checkpoint_steps: int) -> None:
        """Applies the gradients of `loss`, which the caller has computed."""
        if not math.isfinite(loss):
            raise SotakitError(f"the loss is {loss} at step {len(self.losses) + 1}. Lower --learning-rate.")
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 1)
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak"] * rate_share(len(self.losses), steps)
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.losses.append(loss)
        done, now = len(self.losses), time.monotonic()
        if done % checkpoint_steps == 0 or done == steps:
            self._save()
        if now - self._said_at > _SECONDS_BETWEEN_LINES or done == steps:
            minutes, recent = (now - self._started) / (done - self._first) * (steps - done) / 60, self._said_step
            mean = sum(self.losses[recent:]) / (done - recent)
            log.info("step %d of %d: loss %.3f, %.0f min left", done, steps, mean, minutes)
            self._said_at, self._said_step = now, done
