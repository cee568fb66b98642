"""Needs the finetune extra. The base model is made here, with random weights, so that nothing is downloaded."""

import json
import shutil
from pathlib import Path

import pytest
from support.paths import EXAMPLES

import sotakit
from sotakit import SotakitError

torch = pytest.importorskip("torch")
pytest.importorskip("peft")

CHAT = (
    "{% for turn in messages %}<s>{{ turn.role }}\n{{ turn.content }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    from tokenizers import ByteLevelBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    folder, pieces = tmp_path_factory.mktemp("base"), ByteLevelBPETokenizer()
    texts = [file.read_text() for file in sorted(EXAMPLES.glob("*/*.*"))]
    pieces.train_from_iterator(texts, 600, special_tokens=["<s>", "</s>"], show_progress=False)
    pieces.save(str(folder / "tokenizer.json"))
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"), eos_token="</s>", chat_template=CHAT
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2}
    LlamaForCausalLM(LlamaConfig(vocab_size=600, **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture
def train(base, tmp_path):
    usual = {"model": base, "prompt": "drop-3", "context_tokens": 100, "batch_size": 2, "epochs": 3, "jobs": 1}
    usual |= {"learning_rate": 0.01, "quantize": "none"}
    return lambda out="out", **options: sotakit.train_llm(EXAMPLES, tmp_path / out, **usual | options)


def losses(folder):
    return json.loads((folder / "training.json").read_text())["losses"]


def test_the_loss_falls_and_the_merged_model_equals_base_plus_adapter(train, base):
    from peft import PeftModel
    from transformers import AutoModelForCausalLM

    out = train(merge=True)
    assert len(losses(out)) == 9
    assert sum(losses(out)[-3:]) < sum(losses(out)[:3]) - 0.5
    tokens = torch.arange(20)[None]
    plain, merged = (AutoModelForCausalLM.from_pretrained(folder) for folder in (base, out / "merged"))
    before = plain(tokens).logits
    adapted = PeftModel.from_pretrained(plain, out / "adapter")(tokens).logits
    assert torch.allclose(merged(tokens).logits, adapted, atol=1e-4)
    assert not torch.allclose(before, adapted, atol=1e-2)
    assert '"""<s>user\n{{ .Prompt }}</s>\n<s>assistant\n{{ .Response }}</s>\n"""' in (out / "Modelfile").read_text()


def test_the_loss_is_on_the_reply_and_its_end_only(base):
    from sotakit.training.llm.base_model import load_model, load_tokenizer
    from sotakit.training.llm.lora import encode, reply_loss

    tokenizer, model = load_tokenizer(str(base)), load_model(str(base), "none")
    example = encode([{"role": "user", "content": "A paper."}, {"role": "assistant", "content": "[]"}], tokenizer)
    assert tokenizer.decode(list(example.tokens[-example.reply_length :])) == "[]</s>"
    tokens = torch.tensor([list(example.tokens)], device=model.device)
    labels = tokens.clone()
    labels[0, : -example.reply_length] = -100
    expected = model(tokens, labels=labels).loss.item() * example.reply_length
    assert reply_loss(model, example).item() == pytest.approx(expected, rel=1e-3)


def test_an_interrupted_training_resumes_to_the_same_weights(train, monkeypatch):
    from sotakit.training.llm.lora import Tuner

    whole, steps, step = train("whole"), [], Tuner._backward

    def interrupted(*arguments):
        steps.append(1)
        if len(steps) == 6:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(Tuner, "_backward", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(checkpoint_steps=2)
    resumed = train()
    assert len(steps) == 6 + 5  # from the checkpoint after step 4
    weights = "adapter/adapter_model.safetensors"
    assert (losses(resumed), (resumed / weights).read_bytes()) == (losses(whole), (whole / weights).read_bytes())


def test_qlora_trains(train):
    pytest.importorskip("bitsandbytes")
    found = losses(train(quantize="4bit"))
    assert sum(found[-3:]) < sum(found[:3]) - 0.5


def test_other_settings_or_a_damaged_checkpoint_are_refused(train):
    out = train(max_steps=1)
    with pytest.raises(SotakitError, match=r"other settings \(rank\)"):
        train(max_steps=1, rank=4)
    (out / "checkpoint.safetensors").write_bytes(b"half")
    with pytest.raises(SotakitError, match=r"checkpoint\.safetensors: damaged"):
        train(max_steps=1)


def test_a_folder_that_is_no_model_is_named(train, tmp_path):
    with pytest.raises(SotakitError, match="cannot be loaded"):
        train(model=EXAMPLES)
    assert not (tmp_path / "out/training.json").exists()


def test_activations_are_recomputed_without_a_deprecated_call(base, recwarn):
    from sotakit.training.llm.base_model import load_model
    from sotakit.training.llm.lora import recompute_activations

    recompute_activations(model := load_model(str(base), "none"))
    assert not [warning for warning in recwarn if "checkpointing" in str(warning.message)]
    assert model.is_gradient_checkpointing


def test_a_gpu_that_only_emulates_bfloat16_trains_in_float32(monkeypatch, caplog):
    from sotakit.training.llm import base_model

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation)
    monkeypatch.setattr(base_model, "load_weights", lambda base, **arguments: arguments)
    assert (base_model.load_model("any", "none")["dtype"], "Ampere" in caplog.text) == (torch.float32, True)


def test_a_mistral_model_with_its_own_tokenizer_file_keeps_its_chat_template(base, tmp_path):
    from sotakit.training.llm.base_model import load_tokenizer

    data = Path(pytest.importorskip("mistral_common").__file__).parent / "data"
    folder = shutil.copytree(base, tmp_path / "mistral")
    shutil.copy(next(data.glob("tekken*.json")), folder / "tekken.json")
    config = json.loads((folder / "config.json").read_text()) | {"model_type": "mistral"}
    (folder / "config.json").write_text(json.dumps(config))
    assert load_tokenizer(str(folder)).chat_template == CHAT
