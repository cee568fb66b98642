"""Whether two names are the same: they are if their keys are equal.

Spellings merge. Every word, number or sign that could mark a variant (`+`, `-Pro`, `2.0`, a year, a size) keeps names
apart. A key is for comparing, and is neither shown nor stored.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

Key = Callable[[str], str]

_SPELLED = str.maketrans(
    {"×": " x ", "→": " to ", "&": " and ", "∞": " infinite ", "τ": " tau ", "δ": " delta ", "ρ": " rho ", "−": "-"}
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\ufeff")
    | dict.fromkeys(range(0x300, 0x370))  # accents, once they stand apart from their letters
)
_CITATION = re.compile(
    r"\[[\d,;\s–-]{0,40}\]|\[[a-z][^\[\]]{0,60}\d{4}[a-z]{0,30}\]"
    r"|\([^()]{0,60}(?:\bet al\b|[a-z]{3}, (?:19|20)\d\d[a-z]?(?=[;)]))[^()]{0,80}\)"
    r"|(?<=\S) [a-z]{2,30} et al\.?,? ?[(\[]?(?:19|20)\d\d[a-z]?[)\]]?"
)
_SIGNS = re.compile(r"->|(?<=\d),(?=\d{3}\b)|(?<=\b[av])[*∗]|\bw/o\b|\bw/")
_SIGN_WORDS = {"->": " to ", ",": "", "*": " star ", "∗": " star ", "w/o": " without ", "w/": " with "}
_WORD = re.compile(r"\d+(?:\.\d+)*|(?<![\w.])\.\d+|[^\W\d_]+|[+<>]|(?<=[cf])#")
_LOOSE_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_IN_BRACKETS = re.compile(r"([^()]+?) ?\(([^()]+)\)")
_SMALL_WORDS = frozenset({"of", "the", "in", "and", "for", "a", "on", "to", "with"})


class _Rewrites:
    """Patterns with their replacements, applied in order."""

    def __init__(self, usual: dict[str, str]) -> None:
        self._steps = [(re.compile(pattern), replacement) for pattern, replacement in usual.items()]

    def __call__(self, text: str) -> str:
        for pattern, replacement in self._steps:
            if pattern.search(text):  # seldom, and `sub` would first prepare the replacement
                text = pattern.sub(replacement, text)
        return text


def _whole_words(usual: dict[str, str]) -> Key:
    """Replaces words and phrases in one pass. A key of `usual` lists them with `|` between."""
    by_phrase = {phrase: word for phrases, word in usual.items() for phrase in phrases.split("|")}
    pattern = re.compile(rf"\b(?:{'|'.join(sorted(by_phrase, key=len, reverse=True))})\b")
    return lambda text: pattern.sub(lambda found: by_phrase[found[0]], text)


_SPLITS = {
    "valid|validation|dev|development": "val",
    "test dev": "testdev",
    "test standard": "test std",
    "testing": "test",
    "training": "train",
}
_split_words = _whole_words(_SPLITS)
_dataset_words = _whole_words(_SPLITS | {"plus": "+", "ms coco|mscoco|microsoft coco": "coco", "avg": "average"})
_metric_words = _whole_words(
    _SPLITS
    | {
        "f measure|f score|fscore|fmeasure|f 1 measure|f 1 score": "f 1",
        "acc|accuracies|percentage correct": "accuracy",
        "prec": "precision",
        "rec": "recall",
        "err|error rate|err rate": "error",
        "word error rate": "wer",
        "character error rate": "cer",
        "equal error rate": "eer",
        "intersection over union": "iou",
        "mean iou|mean intersection over union": "miou",
        "average precision": "ap",
        "mean average precision|mean ap": "map",
        "mean reciprocal rank": "mrr",
        "mean absolute error": "mae",
        "mean squared error|mean square error": "mse",
        "root mean squared error|root mean square error": "rmse",
        "frechet inception distance": "fid",
        "inception score": "is",
        "exact match": "em",
        "ppl": "perplexity",
        "roc auc|auc roc|rocauc|auroc": "auc",
        "length controlled": "lc",
        "avg": "average",
        "param|parameter|parameters|number of params|number of parameters|num params|num parameters": "params",
    }
)
_task_words = _whole_words(
    {
        "modelling": "modeling",
        "labelling": "labeling",
        "dialog": "dialogue",
        "math|maths": "mathematical",
        "qa": "question answering",
        "vqa": "visual question answering",
        "ner": "named entity recognition",
        "nli": "natural language inference",
        "asr|automatic speech recognition": "speech recognition",
        "text summarization": "summarization",
    }
)
_setting_words = _whole_words(
    {word: str(n) for n, word in enumerate(["zero", "one", "two", "three", "four", "five", "six", "seven", "eight"])}
    | {
        "ten": "10",
        "zeroshot": "0 shot",
        "oneshot": "1 shot",
        "fewshot": "few shot",
        "shots": "shot",
        "chain of thought|with cot|with chain of thought": "cot",
        "no cot|without cot|without chain of thought": "nocot",
        "fine tuned|fine tuning|fine tune|finetuned|finetuning": "finetune",
        "setting": "",
    }
)

_FILLER = re.compile(r"^the |(?<=\S) (?:data ?sets?|benchmarks?|corpus|split|set(?! ?\d))\b")
_VERSIONS = _Rewrites(
    {
        r"(?<![\d.])20([0-3]\d)(?![\d.])": r"\1",  # AIME 2024 is AIME24
        r"v ?(?=\d)|(?<=(?<![\d.])\d)\.0(?![\d.])": "",  # SQuAD v2 is SQuAD 2.0
        r"\b(\d+) x \1\b": r"\1",
        r"(?<=[a-z]{4})plus\b": "+",
    }
)
_UNIT = re.compile(r"[(\[] ?(?:in )?(?:%|db)[ ,↑↓]*[)\]]|(?<=pjpe) ?\(mm\)|\(?(?:higher|lower) is better\)?")
_TRAILING_QUALIFIER = re.compile(r"([^()]+)\(([^()]*[a-z]{3}[^()]*)\)\W*")
_METRIC_FORMS = _Rewrites(
    {
        r"(?<=.) ?score$| percent(?:age)?$": "",
        r"\baccuracy ([15])$|^top (\d+)$": r"top \1\2 accuracy",
        r"\brecall (?:at )?(?=\d)": "r ",
        r"\bhits? (?:at )?(?=\d)": "hits ",
        r" at (?=\d)": " ",
        r"(ap (?:\d+ )?)0?\.(\d)\b": r"\g<1>\g<2>0",  # AP@0.5 is AP50
        r"(ap (?:\d+ )?)0?\.(\d\d)\b": r"\1\2",
    }
)
_QUALIFIER = re.compile(r"\b(?:m[ai]cro|(?:top \d+|weighted|average|mean|overall|test|val|train|box|mask)\b)")
_OURS = re.compile(r"[(\[] ?(?:ours?|proposed|this (?:work|paper)) ?[)\]]|^ours\b(?= ?[(:])|[,-] ?ours$")
_SYSTEM_FORMS = _Rewrites(
    {
        r"^open ?ai (?=gpt|o \d)|^meta (?:llama )?(?=llama)": "",
        r"(?<=\d)\.0\b(?!\.)": "",
        r"(?<=\d [bm] )(?:it|ins|inst)$": "instruct",
        r"^claude (\d) (\d)\b(?! b\b)": r"claude \1.\2",
        r"^claude (opus|sonnet|haiku) (\d) (\d)\b": r"claude \1 \2.\3",
        r"^claude (opus|sonnet|haiku) ([\d.]{1,3})\b": r"claude \2 \1",
        r"\b(vit|deit|swin|convnext|bert|roberta) b\b": r"\1 base",
        r"\b(vit|deit|swin|convnext|bert|roberta) l\b": r"\1 large",
    }
)
_MINUS = re.compile(r"^[-–] ?(?=\w)|(?<=[\s(=])[-–](?=\w)")
_PROMPTING = re.compile(r"\b(?:(?:\d+ ){1,2}shot|few shot|\d+ way|(?:no)?cot)\b")


def _folded(name: str) -> str:
    """In lower case, without accents and citations, and with signs spelled out."""
    if not name.isascii():
        name = unicodedata.normalize("NFKD", name).casefold().translate(_SPELLED)
    text = " ".join(name.lower().replace("&", " and ").split())
    if text.replace("-", "").replace(" ", "").isalnum() and " et al" not in text:  # as most are
        return text
    return _SIGNS.sub(lambda sign: _SIGN_WORDS[sign[0]], _CITATION.sub("", text) or text)


def _spaced(text: str) -> str:
    return " ".join(_WORD.findall(text))


def _joined(text: str, name: str) -> str:
    """Only two numbers keep a space between them. A name of signs alone is its own key."""
    return _LOOSE_SPACE.sub("", " ".join(text.split())) or name.strip()


def _stands_for(short: str, long: str) -> bool:
    words = re.findall(r"[^\W_]+(?:['’]s)?", long.lower())
    initials = {"".join(word[0] for word in words if word not in left_out) for left_out in ((), _SMALL_WORDS)}
    return len(short) > 1 and short.lower() in initials


def forms(name: str) -> tuple[str, ...]:
    """`Word Error Rate (WER)` in its long and its short form. `CoNLL 2003 (German)` has only one."""
    if ")" in name and (match := _IN_BRACKETS.fullmatch(name.strip())):
        for long, short in (match.group(1, 2), match.group(2, 1)):
            if _stands_for(short, long):
                return long, short
    return (name,)


@lru_cache(maxsize=50_000)
def dataset_key(name: str) -> str:
    """`AIME24` is `AIME 2024`, but `HumanEval+` is not `HumanEval`. `Benchmarks.key` also knows other names."""
    text = _spaced(_FILLER.sub("", _folded(forms(name)[0])))
    return _joined(_VERSIONS(_dataset_words(text)), name)


@lru_cache(maxsize=50_000)
def metric_key(name: str) -> str:
    """`Acc. (%)↑` is `Accuracy` and `F1 (micro)` is `Micro-F1`, but `Top-1 Accuracy` is neither."""
    text = _folded(forms(_UNIT.sub("", name.lower()).strip(" ↑↓"))[0])
    if match := _TRAILING_QUALIFIER.fullmatch(text):
        text = f"{match[2]} {match[1]}"
    text = _METRIC_FORMS(_metric_words(_spaced(text)))
    return _joined(" ".join([*sorted(_QUALIFIER.findall(text)), _QUALIFIER.sub("", text)]), name)


@lru_cache(maxsize=20_000)
def task_key(name: str) -> str:
    text = _spaced(_folded(forms(name)[0])).removesuffix(" task").replace("isation", "ization")
    return _joined(_task_words(text), name)


@lru_cache(maxsize=50_000)
def system_key(name: str) -> str:
    """`LLaMA2-7B [12]` is `Llama 2 (7B)`, but neither `Llama 2 13B` nor `Llama 2`."""
    text = _folded(name)
    text = _MINUS.sub(" without ", _OURS.sub("", text).strip() or text)
    return _joined(_SYSTEM_FORMS(_spaced(text)), name)


@lru_cache(maxsize=20_000)
def setting_key(name: str) -> str:
    """`zero-shot CoT` is `CoT, 0-shot`, and `×4` is `4x`."""
    parts = []
    for part in re.split(r"[,;]", _MINUS.sub(" minus ", _folded(name)).replace("%", " percent ")):
        text = re.sub(r"^x ([\d.]+)$", r"\1 x", _setting_words(_spaced(part)))
        parts += [*_PROMPTING.findall(text), _PROMPTING.sub("", text)]
    return ",".join(sorted({_joined(part, "") for part in parts} - {""})) or name.strip()


@lru_cache(maxsize=5_000)
def split_key(name: str) -> str:
    """`dev` is `validation set`, but `test-dev` is neither that nor `test`."""
    return _joined(_split_words(_spaced(_FILLER.sub("", _folded(name)))), name)


KEYS: dict[str, Key] = {
    "task": task_key,
    "dataset": dataset_key,
    "metric": metric_key,
    "subset": dataset_key,
    "split": split_key,
    "setting": setting_key,
    "system": system_key,
}


def with_acronyms(key: Key, names: Iterable[str]) -> Key:
    """`key`, by which an acronym also equals its long form where one of `names` spells out both."""
    pairs = sorted(pair for pair in map(forms, set(names)) if len(pair) == 2)
    long_keys = {key(short): key(long) for long, short in pairs}
    return lambda name: long_keys.get(key(name), key(name))
