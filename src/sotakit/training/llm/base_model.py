"""Loads the model that is fine-tuned. Its weights must be safetensors, and none of its own code is run."""

import importlib.util
import logging
from typing import Any

import torch
import transformers

from sotakit.errors import SotakitError
from sotakit.training.pretrained import loading

log = logging.getLogger("sotakit")


def load_tokenizer(base: str) -> Any:
    with loading(base):
        # Mistral's own tokenizer, which would be preferred where there is one, has no chat template.
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(base, trust_remote_code=False, mistral_format=False)
    if not tokenizer.chat_template:
        raise SotakitError(f"{base}: has no chat template. Give an instruction-tuned model.")
    return tokenizer


def _gpu_dtype() -> torch.dtype:
    """With emulated bfloat16, attention would build its whole matrix: gigabytes for one long prompt."""
    if torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.bfloat16
    log.warning("this GPU has no bfloat16, which needs Ampere or later; training in float32 is slower and larger")
    return torch.float32


def load_model(base: str, quantize: str) -> Any:
    """On the first GPU if there is one."""
    has_gpu = torch.cuda.is_available()
    dtype = _gpu_dtype() if has_gpu else torch.float32
    arguments: dict[str, Any] = {"dtype": dtype, "device_map": {"": 0 if has_gpu else "cpu"}}
    if quantize == "4bit" or (quantize == "auto" and has_gpu):
        if importlib.util.find_spec("bitsandbytes") is None:
            raise SotakitError("QLoRA needs bitsandbytes. Install it, or give --quantize none.")
        four_bits: Any = transformers.BitsAndBytesConfig
        arguments["quantization_config"] = four_bits(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype, bnb_4bit_use_double_quant=True
        )
    return load_weights(base, **arguments)


def load_weights(base: str, **arguments: Any) -> Any:
    with loading(base):
        return transformers.AutoModelForCausalLM.from_pretrained(
            base, use_safetensors=True, trust_remote_code=False, **arguments
        )
