import json
import pickle

import pytest

from sotakit.errors import SotakitError
from sotakit.names import Benchmark, Benchmarks, Source, Sources, dataset_key, metric_key
from sotakit.names.directions import by_name
from sotakit.names.identity import KEYS, with_acronyms

SAME = {
    "dataset": [
        "AIME24|AIME 2024|AIME'24|AIME (2024)|aime-2024",
        "CIFAR10|CIFAR-10|Cifar 10|CIFAR‑10 [12]|the CIFAR-10 dataset|CIFAR-10 (Krizhevsky et al., 2009)",
        "HumanEval+|HumanEval Plus|HumanEvalPlus|HumanEval⁺",
        "SQuAD 2.0|SQuAD v2|SQuADv2.0|squad_2",
        "MS-COCO val|COCO validation set|MSCOCO dev",
        "ImageNet 256×256|ImageNet-256|ImageNet 256x256",
        "τ²-Bench|tau2-bench",
        "Tanks & Temples|Tanks and Temples",
        "Humanity's Last Exam (HLE)|Humanity’s Last Exam|HLE (Humanity's Last Exam)",
        "GTA5→Cityscapes|GTA5 -> Cityscapes|GTA5-to-Cityscapes",
    ],
    "metric": [
        "Accuracy|Acc. (%)↑|ACC|Accuracy [%]|acc (↑)|Accuracy (%, ↑)",
        "F1|F-measure|F1-score|F_1|F1 Score (%)",
        "Macro-F1|F1 (macro)|MacroF1|F1-macro",
        "Top-1|Top-1 Acc.|Acc@1|Accuracy (Top-1)|top1 accuracy",
        "AP50|AP@0.5|AP@.50|AP_50",
        "mAP@0.5:0.95|mAP50-95",
        "ROUGE-L|RougeL",
        "PA-MPJPE|PAMPJPE (mm)",
        "WER|Word Error Rate|Word Error Rate (WER) ↓",
        "BERTScore|BERT Score",
        "Recall@10|R@10|recall at 10",
        "Fréchet Inception Distance|FID↓",
    ],
    "task": ["Math Reasoning|Mathematical Reasoning", "Language Modelling|language modeling task", "VQA|Visual QA"],
    "system": [
        "Llama 2 7B|LLaMA2-7B|Llama-2 (7B) [31]|Llama 2 7B (Touvron et al., 2023)|Llama-2-7b†",
        "Heron|Heron (ours)|Ours (Heron)|Heron, ours",
        "o1-mini|OpenAI o1-mini|OpenAI-o1-mini",
        "Claude 3.5 Sonnet|claude-3-5-sonnet|Claude-Sonnet-3.5",
        "Gemma-2-9B-it|Gemma 2 9B Instruct",
        "ViT-B/16|ViT-Base/16",
        "Heron w/o memory|Heron without memory",
    ],
    "setting": ["zero-shot|0-shot|Zero Shot|0 shots", "5-shot, CoT|CoT 5-shot|five-shot chain-of-thought", "×4|4x|x4"],
    "split": ["dev|val|Validation set|development", "test|Testing|test split"],
}
APART = {
    "dataset": "HumanEval|HumanEval+|HumanEval++|RefCOCO|RefCOCO+|RefCOCOg|MMLU|MMLU-Pro|MATH|MATH-500|AIME|AIME 2024"
    "|AIME 2025|SQuAD|SQuAD 1.1|SQuAD 11|SQuAD 2.0|CIFAR-10|CIFAR-100|Set5|5|V* Bench|VBench|ImageNet-1K|ImageNet-21K"
    "|COCO test|COCO test-dev|COCO val|CoNLL 2003 (German)|CoNLL 2003 (English)|LiveCodeBench v5|LiveCodeBench v6|?|%",
    "metric": "Accuracy|Top-1 Accuracy|Top-5 Accuracy|Top-1 Error|Pass@1|Pass@10|Pass@100|F1|Macro F1|Micro F1|F0.5|AP"
    "|AP50|AP75|mAP|IoU|mIoU|Score|text-to-video R@1|video-to-text R@1|Win Rate|LC Win Rate"
    "|RMSE (m)|RMSE (mm)|?",
    "system": "Llama 2|Llama 2 7B|Llama 2 70B|Llama 27B|Llama 2 7B Chat|Qwen2.5-7B|Qwen2-57B|Qwen1.5B|Qwen15B|o1"
    "|o1-mini|o1-1217|GPT-4|GPT-4o|DeepSeek-V3|DeepSeek-R1|Heron"
    "|Heron + memory|Heron w/ memory|Heron w/o memory|Heron++"
    "|Ours|+ memory|- memory|Smith et al. (2019)|Smith et al. (2020)|[3]|[4]",
    "setting": "0-shot|5-shot|25-shot|5-shot CoT|CoT|w/o CoT|1% labels|10% labels|10 labels|×2|×4|t=1|t=-1"
    "|5-way 1-shot",
    "split": "test|val|test-dev|test-std|testA|testB|train|minival",
}


@pytest.mark.parametrize(("facet", "names"), [(facet, names) for facet, groups in SAME.items() for names in groups])
def test_spellings_have_one_key(facet, names):
    keys = {name: KEYS[facet](name) for name in names.split("|")}
    assert len(set(keys.values())) == 1, keys


@pytest.mark.parametrize("facet", APART)
def test_variants_have_keys_of_their_own(facet):
    names = APART[facet].split("|")
    assert list({KEYS[facet](name): name for name in names}.values()) == names


def test_an_acronym_equals_its_long_form_once_a_name_spells_out_both():
    key = with_acronyms(metric_key, ["Mean Wobble Index (MWI)"])
    assert key("MWI") == key("mean wobble index") != metric_key("MWI")


@pytest.mark.parametrize(
    ("metric", "direction"), [("Link & Rel F1", "higher"), ("Abs Rel", "lower"), ("REL", "lower"), ("Elo", "higher")]
)
def test_directions(metric, direction):
    assert by_name(metric) == direction


def test_the_shipped_list_knows_current_benchmarks():
    known = Benchmarks.load()
    assert known.key("MultiNLI") == known.key("MNLI") != known.key("SNLI")
    assert known.find("aime24").name == "AIME 2024"
    assert known.find("BIG-Bench Hard (BBH)").name == "BBH"
    assert (known.task_of("MBPP+"), known.find("MBPP Plus").metrics[0]) == ("Code Generation", "Pass@1")
    assert known.find("LibriSpeech").lower_is_better
    assert known.find("Average") is known.find("Wobble-7") is None
    assert known.key("Wobble-7") == dataset_key("wobble 7")


def test_every_shipped_spelling_leads_to_its_own_entry():
    known = Benchmarks.load()
    assert [name for entry in known.entries for name in entry.names if known.find(name) is not entry] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("On MMLU-Pro, MMLU and gsm8k.", ["MMLU-Pro", "MMLU", "gsm8k"]),
        ("HumanEval+ and HumanEval; MBPP + GSM8K", ["HumanEval+", "HumanEval", "MBPP", "GSM8K"]),
        ("The math race drops multiple natural questions, with a ruler.", []),
        ("MATH, RACE, MATH-500 and Natural Questions", ["MATH", "RACE", "MATH-500", "Natural Questions"]),
        ("AIME'24, AIME (2025) and (AIME) and AIME 24.0", ["AIME'24", "AIME (2025)", "AIME", "AIME"]),
        (
            "SQuADv2, CIFAR-10/100, CIFAR100, LiveCodeBench (v5)",
            ["SQuADv2", "CIFAR-10", "CIFAR100", "LiveCodeBench (v5)"],
        ),
        ("MMLU-XXL, GSM8K+, preMMLU, MMLUs, but MMLU-based and COCO-Val", ["MMLU", "COCO"]),
        ("SWE-bench Verified (500) and τ²-Bench", ["SWE-bench Verified", "τ²-Bench"]),
    ],
)
def test_mentions(text, expected):
    known = Benchmarks.load()
    found = known.mentions(text)
    assert [text[start:end] for start, end, _ in found] == expected
    assert [entry for _, _, entry in found] == [known.find(name) for name in expected]


def test_what_one_papers_labels_tell_can_be_left_out():
    listed, once, twice = Source(("catalogue",)), Source((), 1), Source((), 2)
    known = Benchmarks(
        [
            Benchmark("Wren", ("WRN",), "Birding", ("F1",), False, Sources({"Wren": listed, "WRN": once}, once, twice)),
            Benchmark("Lark", sources=Sources({"Lark": once})),
        ]
    )
    assert known.attested(1).entries == known.entries
    assert known.attested(2).entries == (Benchmark("Wren", (), None, ("F1",), False),)
    assert Benchmarks.load().attested(2).fingerprint != Benchmarks.load().fingerprint


TOML = """
[[benchmark]]
name = "Café-QA"
spellings = ["CQ 2", "Coffee Questions"]
task = "Brewing"
metrics = ["Wobble", "Accuracy"]
direction = "lower"

[[benchmark]]
name = "Grade School Math"
spellings = "GSM8K"
"""
CSV = "name,spellings,task,metrics,direction\nCafé-QA,CQ 2|Coffee Questions,Brewing,Wobble|Accuracy,lower\n"
CSV += "Grade School Math,GSM8K\n"
SPREADSHEET = (
    "sep=;\r\nBenchmark ;Spellings;Task;Metric;Direction;\r\n"
    ' Café-QA;"CQ 2; Coffee Questions";Brewing;Wobble, Accuracy;'
    "Lower is better;\r\n;;;;;\r\nGrade School Math;GSM8K;;;;\r\n"
)


def saved(tmp_path, name, text, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("b.toml", TOML, "utf-8"),
        ("b.csv", CSV, "utf-8-sig"),
        ("b.CSV", SPREADSHEET, "cp1252"),
        ("b.txt", CSV.replace(",", "\t"), "utf-16"),
    ],
)
def test_the_users_benchmarks_win(tmp_path, name, text, encoding):
    known = Benchmarks.load(saved(tmp_path, name, text, encoding))
    own = Benchmark("Café-QA", ("CQ 2", "Coffee Questions"), "Brewing", ("Wobble", "Accuracy"), True)
    assert known.find("cq2") == own
    assert [entry for _, _, entry in known.mentions("On Café QA we win.")] == [own]
    assert (known.direction("CafeQA", "wobble"), known.direction("CafeQA", "Acc.")) == ("lower", "higher")
    assert (known.find("GSM-8K").name, known.task_of("GSM-8K")) == ("Grade School Math", "Mathematical Reasoning")
    assert known.fingerprint != Benchmarks.load().fingerprint
    assert Benchmarks.load().find("GSM8K").name == "GSM8K"


def test_a_column_that_is_not_known_is_left_out_with_a_warning(tmp_path, caplog):
    known = Benchmarks.load(saved(tmp_path, "b.csv", "notes,name,tusk\nask Kim,Wren\0,Birding\n"))
    assert known.user == (Benchmark("Wren"),)
    assert "'tusk' is not known, and is left out (did you mean task?)" in caplog.text


def test_the_users_direction_goes_before_the_metrics_name():
    known = Benchmarks.load().with_user([Benchmark("Golf", lower_is_better=True), Benchmark("MultiNLI", task="Logic")])
    assert (known.direction("Golf", "Score"), known.direction("Darts", "Score")) == ("lower", "higher")
    assert (known.find("MNLI").name, known.task_of("MNLI")) == ("MultiNLI", "Logic")
    assert known.mentions("a round of golf") == []


def test_the_users_benchmarks_can_be_stored_and_sent_to_a_worker(tmp_path):
    known = Benchmarks.load(saved(tmp_path, "b.toml", TOML))
    stored = json.loads(json.dumps([entry.to_dict() for entry in known.user]))
    assert Benchmarks.load().with_user(map(Benchmark.from_dict, stored)).fingerprint == known.fingerprint
    assert pickle.loads(pickle.dumps(known)).task_of("CQ2") == "Brewing"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("b.xlsx", "PK", "not a .toml or .csv"),
        ("b.toml", "", "lists no benchmark"),
        ("b.toml", TOML.replace("task", "tusk"), "did you mean task"),
        ("b.toml", TOML.replace('"lower"', '"down"'), "benchmark.1.direction"),
        ("b.csv", "name\n", "lists no benchmark"),
        ("b.csv", "Wren,Birding\n", "The first row must name the columns"),
        ("b.csv", "task\nBirding\n", "no column called name"),
        ("b.csv", "name,task\n,Birding\n", "line 2: name"),
        ("b.csv", "name,task\nWren,Birding,F1\n", "line 2: a cell stands under no heading"),
        ("b.csv", 'name,task\n"Wren,Birding\nLark,Birding\n', "not valid CSV"),
        ("b.csv", "name,spellings\nWren,W1\nLark,W-1\n", "two entries, 'Wren' and 'Lark'"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, name, text, cause):
    with pytest.raises(SotakitError, match=f"{name}.*{cause}"):
        Benchmarks.load(saved(tmp_path, name, text))
