"""The options of `train llm`. The defaults are meant for Mistral-7B on one GPU."""

import os
from dataclasses import dataclass

from sotakit.errors import SotakitError
from sotakit.llm.options import SMALLEST_CONTEXT
from sotakit.options import Options, option

FRAMES = (*(f"squad-{n}" for n in range(1, 9)), *(f"drop-{n}" for n in range(1, 8)))


@dataclass(frozen=True)
class TuningOptions(Options):
    model: str = option("mistral-7b", "NAME", "The base model: a preset, a Hugging Face name or a folder.")
    context: list[str] | None = option(None, "C", "A context to train on; may be repeated. By default, evidence.")
    context_tokens: int | None = option(None, "N", "The contexts' budget.", least=SMALLEST_CONTEXT)
    prompt: list[str] | None = option(None, "P", "A prompt to train on; may be repeated. By default, hints and frames.")
    frames: int = option(1, "N", "How many of the 15 frames `--prompt frames` deals to each paper.", least=1)
    window: int = option(6144, "N", "The longest example, with its reply.", least=128)
    reply_tokens: int | None = option(None, "N", "The longest reply; by default a quarter of the window.", least=16)
    tokenizer: str | None = option(None, "NAME", "As for `extract`; by default the model's own.")
    only_shown_scores: bool = option(False, None, "Teach null for a gold score that the context does not show.")
    sample: int | None = option(None, "N", "Train on a stratified sample of N papers.", least=1)
    seed: int = option(0, "N", "For the sample, the order of examples and the adapter.", least=0)
    epochs: int = option(1, "N", "Passes over the examples.", least=1)
    max_steps: int | None = option(None, "N", "Train for at most N steps.", least=1)
    batch_size: int = option(8, "N", "Examples a step. They are read one by one, so it costs no memory.", least=1)
    learning_rate: float = option(2e-4, "RATE", "The peak of the schedule.", least=1e-9)
    rank: int = option(16, "N", "The rank of the LoRA matrices.", least=1)
    quantize: str = option("auto", "auto|4bit|none", "4bit is QLoRA; auto takes it on a GPU.", among="auto 4bit none")
    checkpoint_steps: int = option(20, "N", "Steps between checkpoints.", least=1)
    merge: bool = option(False, None, "Also write the merged model, with a Modelfile for Ollama.")

    def __post_init__(self) -> None:
        for name, usual in (("context", ["evidence"]), ("prompt", ["hints", "frames"])):
            given = getattr(self, name) or usual
            listed = [given] if isinstance(given, str | os.PathLike) else given
            object.__setattr__(self, name, list(dict.fromkeys(map(str, listed))))
        super().__post_init__()
        if self.frames > len(FRAMES):
            raise SotakitError(f"--frames is {self.frames}, and there are {len(FRAMES)}. Give that many or fewer.")
