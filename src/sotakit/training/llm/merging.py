"""Writes the base model with the adapter merged in, as a folder that vLLM and Ollama load."""

import json
import shutil
from pathlib import Path
from typing import Any

from peft import PeftModel
from transformers.utils.hub import cached_file

from sotakit.training.llm.base_model import load_tokenizer, load_weights

# Servers lag behind transformers, and silently misread the newer forms in which it would save these.
_AS_PUBLISHED = ("config.json", "tokenizer.json", "tokenizer.model", "tokenizer_config.json", "special_tokens_map.json")
_USER, _ASSISTANT = "SOTAKIT-USER-TURN", "SOTAKIT-ASSISTANT-TURN"


def modelfile(tokenizer: Any, window: int) -> str:
    """With the chat template that training used; the one that Ollama would guess may lack its system message."""
    turns = [{"role": "user", "content": _USER}, {"role": "assistant", "content": _ASSISTANT}]
    prompt = tokenizer.apply_chat_template(turns[:1], tokenize=False, add_generation_prompt=True)
    end = tokenizer.apply_chat_template(turns, tokenize=False).partition(_ASSISTANT)[2]
    if tokenizer("a")["input_ids"][0] == tokenizer.bos_token_id:  # then Ollama adds it too
        prompt = prompt.removeprefix(tokenizer.bos_token)
    template = prompt.replace("{{", '{{ "{{" }}').replace(_USER, "{{ .Prompt }}") + "{{ .Response }}" + end
    stop = json.dumps(end.strip() or tokenizer.eos_token, ensure_ascii=False)
    # Ollama's usual penalty on repeats falls on JSON's quotes, and turns scores into null.
    parameters = {"stop": stop, "num_ctx": window, "repeat_penalty": 1}
    lines = ["FROM ./merged", f'TEMPLATE """{template}"""', *(f"PARAMETER {n} {v}" for n, v in parameters.items())]
    return "\n".join(lines) + "\n"


def merge(base: str, adapter: Path, out: Path, window: int) -> None:
    """Into the unquantised weights, on the CPU."""
    model: Any = PeftModel.from_pretrained(load_weights(base, dtype="auto"), adapter, torch_device="cpu")
    model.merge_and_unload().save_pretrained(out)
    tokenizer = load_tokenizer(base)
    tokenizer.save_pretrained(out)
    for name in _AS_PUBLISHED:
        if published := cached_file(base, name, _raise_exceptions_for_missing_entries=False):
            shutil.copyfile(published, out / name)
    (out.parent / "Modelfile").write_text(modelfile(tokenizer, window), encoding="utf-8")
