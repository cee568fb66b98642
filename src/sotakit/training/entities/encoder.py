"""Loads the pretrained encoder. Its weights must be safetensors, and none of its own code is run."""

from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from sotakit.errors import SotakitError
from sotakit.training.pretrained import loading


def load_encoder(name: str, window: int) -> tuple[Any, Any]:
    """The model, and its tokenizer in the form that needs no transformers."""
    with loading(name, "--encoder"):
        config: Any = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        for setting in ("attention_probs_dropout_prob", "attention_dropout"):
            if hasattr(config, setting):
                setattr(config, setting, 0.0)  # it costs a fifth of a step on a CPU
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = transformers.AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
        )
    if config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
        raise SotakitError(f"{name}: is no encoder with a fast tokenizer. Give an --encoder like BERT or RoBERTa.")
    if window > (room := min(getattr(config, "max_position_embeddings", window), tokenizer.model_max_length)):
        raise SotakitError(f"{name}: reads {room} tokens at once, and --window is {window}. Lower it.")
    return model, Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
