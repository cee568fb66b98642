"""The options of `train entities`. The defaults made the shipped bundle."""

from dataclasses import dataclass

from sotakit.errors import SotakitError
from sotakit.options import Options, option
from sotakit.taggers.entities.bundle import SMALLEST_WINDOW


@dataclass(frozen=True)
class EntityOptions(Options):
    encoder: str = option(
        "sentence-transformers/all-MiniLM-L12-v2", "NAME", "The encoder to fine-tune: a Hugging Face name or a folder."
    )
    epochs: int = option(3, "N", "Passes over the paragraphs.", least=1)
    learning_rate: float = option(1.5e-4, "RATE", "The encoder's peak rate; try 4e-5 for a base-sized one.", least=1e-9)
    batch_tokens: int = option(900, "N", "Tokens a step.", least=1)
    window: int = option(320, "N", "Tokens that the encoder reads at once.", least=SMALLEST_WINDOW)
    swap_names: float = option(0.25, "SHARE", "How often a model or dataset name is swapped for another.", least=0)
    dev_share: float = option(0.05, "SHARE", "The share of papers kept back to set the threshold.", least=0)
    seed: int = option(0, "N", "For the papers kept back, the order of examples and the new weights.", least=0)
    device: str = option("auto", "auto|cpu|cuda", "auto takes a GPU if there is one.", among="auto cpu cuda")
    checkpoint_steps: int = option(200, "N", "Steps between checkpoints.", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.swap_names > 1 or self.dev_share > 0.5:
            raise SotakitError("--swap-names is at most 1, and --dev-share at most 0.5. Give a smaller share.")
